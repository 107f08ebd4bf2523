"""The hook of .pre-commit-hooks.yaml, under the real pre-commit and a real `git commit`."""

import os
import subprocess
import sys

import pytest
import yaml

from release.project import ROOT, version

HOOK_FILES = [".pre-commit-hooks.yaml", "Cargo.toml", *(it.relative_to(ROOT) for it in ROOT.glob("scripts/action/*"))]


@pytest.fixture
def published(new_repository):
    repository = new_repository("kubepatch")
    for name in HOOK_FILES:
        repository.add(str(name), name)
    repository.git("commit", "--message", "Release")
    repository.git("tag", f"v{version()}")
    return repository


@pytest.fixture
def use_hook(shop, published, documented, github):
    """Sets the shop up as the docs say. Git finds the mock's repository in a folder."""

    def use(url):
        shop.git("config", "--global", f"url.{published.folder}.insteadOf", f"{github.url}/owner/kubepatch.git")
        config = yaml.safe_load(documented("hooks:"))
        config["repos"][0]["repo"] = url
        (shop.folder / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
        shop.git("add", ".")
        assert shop.run(sys.executable, "-m", "pre_commit", "install").returncode == 0

    return use


def commit(shop, source, **variables):
    shop.add("deploy/next.yaml", source)
    return shop.run("git", "commit", "--message", "Next", **variables)


def test_it_downloads_once_and_stops_a_refused_commit(use_hook, shop, github):
    use_hook(f"{github.url}/owner/kubepatch.git")
    refused = commit(shop, "examples/refused.yaml")
    assert refused.returncode == 1
    assert "deploy/next.yaml:10: error[FieldValueInvalid]" in refused.stdout

    passed = commit(shop, "examples/manifests/old.yaml")
    assert passed.returncode == 0, passed.stdout
    assert "Passed" in passed.stdout
    assert len(github.downloads) == 2

    manifest = shop.folder / "deploy/next.yaml"
    manifest.write_text(manifest.read_text().replace("app: shop", "app: store"))
    renamed = shop.run("git", "commit", "--all", "--message", "Rename")
    assert renamed.returncode == 1
    assert "in need of replacing" in renamed.stdout


def test_a_wrong_checksum_stops_it(use_hook, shop, github):
    use_hook(f"{github.url}/owner/kubepatch.git")
    github.replaced_files = {path.name: b"other bytes" for path in ROOT.glob("dist/kubepatch-*.tar.gz")}
    ended = commit(shop, "examples/manifests/old.yaml")
    assert ended.returncode == 1
    assert "the checksum of kubepatch-" in ended.stdout


def test_with_no_release_it_uses_the_installed_command(use_hook, shop, published, github, tmp_path):
    use_hook(str(published.folder))
    assert f"Put kubepatch {version()} on PATH" in commit(shop, "examples/refused.yaml").stdout

    subprocess.run([ROOT / "scripts/action/install", f"{github.url}/owner/kubepatch", tmp_path / "bin"], check=True)
    path = os.pathsep.join([str(tmp_path / "bin"), shop.environment["PATH"]])
    assert "error[FieldValueInvalid]" in commit(shop, "examples/refused.yaml", PATH=path).stdout
