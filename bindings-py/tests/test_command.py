"""The command that the package installs behaves as the executable does."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest
from support import ROOT

import kubepatch

COMMAND = str(Path(sys.executable).with_name("kubepatch"))
MANIFESTS = [str(ROOT / "examples/manifests" / name) for name in ("old.yaml", "new.yaml")]
on_unix = pytest.mark.skipif(os.name != "posix", reason="it needs Unix's signals and scripts")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=60, **options)


@pytest.mark.parametrize("start", [[COMMAND], [sys.executable, "-m", "kubepatch"]])
def test_it_prints_the_patch(start):
    expected = json.loads((ROOT / "scripts/check-install/patch.json").read_text())
    assert json.loads(run(*start, "diff", *MANIFESTS).stdout) == expected
    assert run(*start, "--version").stdout == f"kubepatch {kubepatch.__version__}\n"
    assert "Usage: kubepatch diff" in run(*start, "diff").stderr


def test_exit_codes():
    paths = [MANIFESTS[0], ROOT / "examples/refused.yaml", "absent.yaml", "--no-such-flag"]
    assert [run(COMMAND, "check", path).returncode for path in paths] == [0, 1, 2, 2]


@on_unix
def test_a_file_name_need_not_be_utf_8(tmp_path):
    path = os.fsencode(tmp_path) + b"/caf\xe9.yaml"
    os.symlink(MANIFESTS[0], path)
    assert run(COMMAND, "diff", path, MANIFESTS[0]).stdout == "{}\n"


@on_unix
def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        ended = subprocess.run([COMMAND, "completions", "bash"], stdout=closed, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (0, b"")


@on_unix
def test_ctrl_c_ends_it_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    process = subprocess.Popen(
        [COMMAND, "owners", tmp_path / "pipe"],
        stderr=subprocess.PIPE,
        # A test run in the background ignores the signal, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    # This opens only when the command is reading.
    with process, open(tmp_path / "pipe", "wb"):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (None, b"")
    assert process.returncode == -signal.SIGINT


@on_unix
@pytest.mark.parametrize("name", ["PIPE", "XFSZ"])
def test_serve_passes_on_no_signal_that_python_ignores(name):
    script = f'ulimit -c 0; test -s "$KUBECONFIG" && kill -{name} $$'
    assert run(COMMAND, "serve", "--", "sh", "-c", script).returncode == 128 + signal.Signals[f"SIG{name}"]


@on_unix
def test_serve_cleans_up_after_a_signal(tmp_path):
    kubeconfig = tmp_path / "kubeconfig"
    with subprocess.Popen([COMMAND, "serve", "--kubeconfig", kubeconfig], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"Serving")
        process.send_signal(signal.SIGINT)
    assert (process.returncode, kubeconfig.exists()) == (0, False)


@on_unix
def test_envtest_leaves_programs_that_run_anywhere(tmp_path):
    environment = tmp_path / 'it\'s "a $venv"'
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "kubepatch").symlink_to(Path(kubepatch.__file__).parent)
    assets = Path(run(environment / "bin/python", "-m", "kubepatch", "envtest", tmp_path / "bin").stdout.strip())
    assert {path.name for path in assets.iterdir()} - {"kubectl"} == {
        "etcd",
        "kube-apiserver",
        "kubepatch-envtest.json",
    }

    (tmp_path / "signal.py").write_text("raise SystemExit('a file of the suite was imported')")
    (assets / "kubepatch-envtest.json").write_text('{"version": "0.1"}')
    refused = run(assets / "kube-apiserver", cwd=tmp_path)
    assert refused.returncode == 2
    assert "kubepatch-envtest.json" in refused.stderr

    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with subprocess.Popen([assets / "etcd", f"--listen-client-urls=http://127.0.0.1:{address[1]}"]) as etcd:
        try:
            assert b'"health":"true"' in health(address, etcd)
        finally:
            etcd.terminate()
    assert etcd.returncode == -signal.SIGTERM


def health(address, process):
    while process.poll() is None:
        try:
            with socket.create_connection(address) as connection:
                connection.sendall(b"GET /health HTTP/1.1\r\n\r\n")
                return connection.makefile("rb").read()
        except ConnectionRefusedError:
            time.sleep(0.02)
    return b""
