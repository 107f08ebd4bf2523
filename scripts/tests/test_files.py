"""What the files in dist/ hold, and what a repository's address adds to the packages."""

import hashlib
import json
import re
import tarfile
import zipfile
from xml.etree import ElementTree

import pytest

from release import sources
from release.project import ROOT, run, version

DIST = ROOT / "dist"
URL = "https://example.com/owner/kubepatch"
PACKAGES = [it for it in sorted(DIST.iterdir()) if it.suffix in (".gz", ".tgz", ".crate", ".whl", ".jar")]


def texts_of(package, names=r"LICENSE|README.md|METADATA|PKG-INFO|[a-z]+\.md"):
    """By default the licence and the README, by their names."""
    wanted = re.compile(rf"([^/]+/)?(licenses/)?({names})")
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist() if wanted.fullmatch(name)}
    with tarfile.open(package) as archive:
        return {it.name: archive.extractfile(it).read().decode() for it in archive if wanted.fullmatch(it.name)}


def links_of(text):
    return [found["target"] for found in sources.CODE_OR_LINK.finditer(text) if found["target"]]


def test_each_file_has_its_checksum():
    listed = dict(reversed(line.split("  ")) for line in (DIST / "SHA256SUMS").read_text().splitlines())
    files = [path for path in DIST.iterdir() if path.name != "SHA256SUMS"]
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


@pytest.mark.parametrize("package", [it for it in PACKAGES if "javadoc" not in it.name], ids=lambda it: it.name)
def test_a_package_has_its_licence_and_a_readme_with_no_relative_link(package):
    texts = texts_of(package)
    readmes = [text for name, text in texts.items() if not name.endswith("LICENSE")]
    assert (ROOT / "LICENSE").read_text() in texts.values()
    assert readmes
    assert all(re.search(r"^# ", text, re.MULTILINE) for text in readmes)
    assert [link for text in readmes for link in links_of(text) if "://" not in link] == []


@pytest.mark.parametrize(
    "package", [it for it in PACKAGES if not re.search(r"javadoc|sources|\.crate", it.name)], ids=lambda it: it.name
)
def test_compiled_code_comes_with_the_licences_of_its_crates(package):
    (text,) = texts_of(package, "THIRD-PARTY-LICENSES").values()
    assert re.search(r"^== .*\bbumpalo \d.* ==\n\nCopyright", text, re.MULTILINE)
    assert "criterion" not in text


def test_links_lead_to_the_repository_or_become_text():
    text = "[a](b.md#c) [d\ne](#f) ![g](../h.png) [i](https://example.org) `j[k](l)`\n```\nm[n](o)\n```"
    kept = "[i](https://example.org) `j[k](l)`\n```\nm[n](o)\n```"
    assert sources.standalone(text, "docs/page.md", None) == f"a d\ne  {kept}"
    assert sources.standalone(text, "docs/page.md", sources.Repository(URL, "1a")) == (
        f"[a]({URL}/blob/1a/docs/b.md#c) [d\ne]({URL}/blob/1a/docs/page.md#f) ![g]({URL}/raw/1a/h.png) {kept}"
    )


def test_an_address_gives_each_registry_its_metadata(tmp_path):
    repository = sources.Repository.at(URL)
    sources.copy(tmp_path, repository)

    assert json.loads((tmp_path / "package.json").read_text())["repository"]["url"] == f"git+{URL}.git"
    assert f'Repository = "{URL}"' in (tmp_path / "pyproject.toml").read_text()

    pom = ElementTree.parse(tmp_path / "bindings-jvm/pom.xml")
    for path in ["name", "description", "url", "licenses/license/url", "scm/connection", "developers/developer/name"]:
        assert pom.findtext(path, namespaces={"": "http://maven.apache.org/POM/4.0.0"}), path

    crates = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1", folder=tmp_path))["packages"]
    published = {crate["name"]: crate for crate in crates if crate["publish"] is None}
    assert published.keys() == set(sources.CRATES.values())
    for crate in published.values():
        assert crate["repository"] == URL
        assert all(crate[key] for key in ("description", "license", "readme", "keywords", "categories"))

    prefix = re.compile(rf"{URL}/(blob|raw)/{repository.commit}/([^#]*)")
    pages = [tmp_path / "README.md", *tmp_path.glob("docs/*.md")]
    paths = {found[2] for page in pages for link in links_of(page.read_text()) if (found := prefix.match(link))}
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_docs_name_the_files_that_are_built():
    rows = re.findall(r"^\| `(\S*kubepatch\S*)` \|", (ROOT / "docs/install.md").read_text(), re.MULTILINE)
    assert len(rows) > 4
    for name in rows:
        assert list(DIST.glob(re.sub(r"[A-Z]{4,}", "*", name.replace("VERSION", version())))), name
