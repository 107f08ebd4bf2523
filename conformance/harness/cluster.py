"""A throwaway kube-apiserver and etcd on loopback, with the default admission plugins.

    with Cluster() as c:
        status, body = c.request("GET", "/version")
        c.kubectl("apply", "-f", "-", stdin=text)

KUBE_BIN names the folder that holds kube-apiserver, kubectl and etcd.
"""

import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

C = TypeVar("C", bound="Cluster")

# That of the server which `make kube` installs. A judge has kubepatch predict it.
RELEASE = "1.34"

CONTENT_TYPES = {
    "strategic": "application/strategic-merge-patch+json",
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "apply": "application/apply-patch+yaml",
    "object": "application/json",
}

START_SECONDS = 180
# The server closes a connection that stays idle for 90 seconds.
IDLE_SECONDS = 30


def free_port() -> int:
    with socket.socket() as s:
        s.bind(("127.0.0.1", 0))
        return int(s.getsockname()[1])


def _encoded(body: Any) -> bytes:
    """Spelled as kubectl does: the server compares free-form values by their bytes."""
    return json.dumps(body, separators=(",", ":"), sort_keys=True).encode()


def _warning_text(header: str) -> str:
    """The header is like `299 - "a \\"quoted\\" text"`."""
    return re.sub(r"\\(.)", r"\1", header.partition('"')[2].removesuffix('"'))


class Cluster:
    """Runs inside a `with` block. `flags` go to kube-apiserver. Use it from one thread."""

    AUTHORIZATION_MODE = "AlwaysAllow"

    def __init__(self, *flags: str) -> None:
        if "KUBE_BIN" not in os.environ:
            raise RuntimeError("set KUBE_BIN to the folder that holds kube-apiserver, kubectl and etcd")
        self.bin = Path(os.environ["KUBE_BIN"]).resolve()
        self.flags = flags
        self.processes: list[subprocess.Popen[bytes]] = []
        # The texts of the last answer's Warning headers.
        self.warnings: list[str] = []

    def __enter__(self: C) -> C:
        self.dir = Path(tempfile.mkdtemp(prefix="cluster-"))
        self.port = free_port()
        self.kubeconfig = self.dir / "kubeconfig"
        # The server signs its own certificate.
        tls = ssl.create_default_context()
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
        self._connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=tls)
        self._last_used = time.monotonic()
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.dir)

    def _spawn(self, name: str, *args: str) -> None:
        with open(self.dir / f"{name}.log", "wb") as log:
            self.processes.append(subprocess.Popen([self.bin / name, *args], cwd=self.dir, stdout=log, stderr=log))

    def _write_credentials(self) -> None:
        subprocess.run(["openssl", "genrsa", "-out", "sa.key", "2048"], cwd=self.dir, check=True, capture_output=True)
        (self.dir / "tokens.csv").write_text('local,admin,1,"system:masters"\n')
        server = {"server": f"https://127.0.0.1:{self.port}", "insecure-skip-tls-verify": True}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "local",
            "clusters": [{"name": "local", "cluster": server}],
            "users": [{"name": "local", "user": {"token": "local"}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local", "namespace": "default"}}],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def _start(self) -> None:
        client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._write_credentials()
        self._spawn(
            "etcd",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={client}",
            f"--advertise-client-urls={client}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={client}",
            "--cert-dir=certs",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-account-key-file=sa.key",
            "--service-account-signing-key-file=sa.key",
            "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
            "--token-auth-file=tokens.csv",
            f"--authorization-mode={self.AUTHORIZATION_MODE}",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged",
            *self.flags,
        )
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and all(process.poll() is None for process in self.processes):
            if self._is_ready():
                self.add_default_account("default")
                return
            time.sleep(0.2)
        raise RuntimeError("kube-apiserver did not start:\n" + (self.dir / "kube-apiserver.log").read_text()[-2000:])

    def _is_ready(self) -> bool:
        try:
            return all(self.request("GET", path)[0] == 200 for path in ("/api/v1/namespaces/default", "/readyz"))
        except OSError:
            return False

    def request(self, method: str, path: str, body: Any = None, kind: str = "object") -> tuple[int, Any]:
        """Sends one request; `kind` is a key of CONTENT_TYPES."""
        if time.monotonic() - self._last_used > IDLE_SECONDS:
            self._connection.close()
        headers = {
            "Authorization": "Bearer local",
            "Content-Type": CONTENT_TYPES[kind],
            "Accept": "application/json, */*",
        }
        try:
            self._connection.request(method, path, None if body is None else _encoded(body), headers)
            response = self._connection.getresponse()
            data = response.read()
        except BaseException:
            self._connection.close()
            raise
        self._last_used = time.monotonic()
        self.warnings = [_warning_text(header) for header in response.headers.get_all("Warning", [])]
        is_json = "json" in (response.getheader("Content-Type") or "")
        return response.status, json.loads(data) if is_json else data.decode(errors="replace")

    def add_default_account(self, namespace: str) -> None:
        """A controller would do this, and until then the namespace takes no Pod."""
        self.request("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": {"name": "default"}})

    def kubectl(self, *args: str, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
        command = [str(self.bin / "kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.dir}/cache", *args]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120, check=False)


@contextmanager
def serving(command: Path, *flags: str) -> Iterator[Path]:
    """Runs `kubepatch serve`, and gives its kubeconfig, which is in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(folder, "kubeconfig")
        words = [str(command), "serve", f"--kubeconfig={kubeconfig}", f"--kubernetes-version={RELEASE}", *flags]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as server:
            try:
                deadline = time.monotonic() + START_SECONDS
                while not kubeconfig.exists():
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"{command} serve did not start")
                    time.sleep(0.01)
                yield kubeconfig
            finally:
                server.kill()
