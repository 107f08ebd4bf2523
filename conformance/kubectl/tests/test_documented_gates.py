"""The gates of docs/check.md and the configuration of docs/repositories.md, with git, kustomize and Helm."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MANIFEST = (ROOT / "examples/manifests/old.yaml").read_text()
COPIES = ["deploy/shop.yaml", "base/shop.yaml", "charts/shop/templates/shop.yaml"]


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def run(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def repository(tmp_path):
    write(tmp_path, dict.fromkeys(COPIES, MANIFEST))
    others = {
        "base/kustomization.yaml": "resources: [shop.yaml]",
        "clusters/prod/kustomization.yaml": "{namespace: prod, resources: [../../base]}",
        "charts/shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
    }
    write(tmp_path, others)
    commit = "git -c user.name=test -c user.email=test@example.com -c commit.gpgSign=false commit -qm first"
    run(f"git init -q && git add -A && {commit} && git update-ref refs/remotes/origin/main HEAD", tmp_path)
    return tmp_path


@pytest.mark.parametrize("command", block("check.md", "sh").splitlines())
def test_a_gate_shows_a_bump_and_stops_a_new_selector(repository, command):
    write(repository, dict.fromkeys(COPIES, MANIFEST.replace("shop:1.4", "shop:1.5")))
    bumped = run(command, repository)
    assert (bumped.returncode, "- shop:1.4\n+ shop:1.5\n" in bumped.stdout) == (0, True), bumped.stderr
    write(repository, dict.fromkeys(COPIES, MANIFEST.replace("app: shop", "app: store")))
    renamed = run(command, repository)
    assert (renamed.returncode, "1 in need of replacing" in renamed.stdout) == (1, True), renamed.stderr


def test_the_configuration_waives_its_failure(repository):
    renamed = MANIFEST.replace("app: shop", "app: store")
    write(repository, {".kubepatch.yaml": block("repositories.md", "yaml"), "deploy/shop.yaml": renamed})
    done = run("kubepatch check deploy", repository)
    assert (done.returncode, done.stderr) == (0, "")
    assert "in need of replacing, waived" in done.stdout
    assert "(server-side) on Kubernetes 1.36" in done.stdout
