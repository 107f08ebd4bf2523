"""A copy of the sources to pack from, with the metadata that only the repository's address can give."""

import json
import posixpath
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import notices
from .project import ROOT, run

# The crates that are published, by their folders.
CRATES = {"schemas": "kubepatch-schemas", "core": "kubepatch", "cluster": "kubepatch-cluster", "cli": "kubepatch-cli"}
CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`|(?P<image>!?)\[(?P<text>[^\]]*)\]\((?P<target>[^)\s]+)\)", re.DOTALL | re.MULTILINE
)


@dataclass(frozen=True)
class Repository:
    """A repository on GitHub, and the commit that is released."""

    url: str
    commit: str

    @staticmethod
    def at(url: str) -> "Repository":
        if not re.fullmatch(r"https://[\w.:-]+/[\w.-]+/[\w.-]+", url):
            raise SystemExit(f"the repository must be as https://HOST/OWNER/NAME, not {url!r}")
        return Repository(url, run("git", "rev-parse", "HEAD").strip())


def copy(folder: Path, repository: Repository | None) -> None:
    """Fills `folder` with the files that git tracks, as they are now."""
    for name in run("git", "ls-files", "-z").rstrip("\0").split("\0"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for page in [folder / "README.md", *folder.glob("docs/*.md")]:
        text = standalone(page.read_text("utf-8"), page.relative_to(folder).as_posix(), repository)
        page.write_bytes(text.encode())
    _describe_npm_package(folder / "package.json", repository)
    if repository:
        _describe_other_packages(folder, repository)


def add_notices(folder: Path) -> None:
    """Gives the packages that hold compiled code the licences of its crates."""
    name = notices.FILE_NAME
    (folder / name).write_bytes(notices.text().encode())
    replace_once(folder / "pyproject.toml", '["LICENSE"]', f'["LICENSE", "{name}"]')
    replace_once(folder / "package.json", '"files": [', f'"files": [\n    "{name}",')
    own = "<include>LICENSE</include>"
    replace_once(folder / "bindings-jvm/pom.xml", own, f"{own}<include>{name}</include>")


def standalone(text: str, page: str, repository: Repository | None) -> str:
    """A page as a package's README: its links lead to the repository, or with none become plain text."""

    def rewrite(found: re.Match[str]) -> str:
        target = found["target"]
        if target is None or "://" in target:
            return found[0]
        if repository is None:
            return "" if found["image"] else found["text"]
        file, mark, anchor = target.partition("#")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), file)) if file else page
        view = "raw" if found["image"] else "blob"
        return f"{found['image']}[{found['text']}]({repository.url}/{view}/{repository.commit}/{path}{mark}{anchor})"

    return CODE_OR_LINK.sub(rewrite, text)


def replace_once(path: Path, old: str, new: str) -> None:
    text = path.read_text("utf-8")
    if text.count(old) != 1:
        raise SystemExit(f"{path.name} must hold {old!r} once")
    path.write_bytes(text.replace(old, new).encode())


def _describe_npm_package(path: Path, repository: Repository | None) -> None:
    package = json.loads(path.read_bytes())
    # They would compile the engine, whose sources the package does not hold.
    del package["scripts"], package["devDependencies"]
    if repository:
        package["repository"] = {"type": "git", "url": f"git+{repository.url}.git"}
        package["homepage"] = repository.url
        package["bugs"] = f"{repository.url}/issues"
    path.write_bytes(json.dumps(package, indent=2).encode() + b"\n")


def _describe_other_packages(folder: Path, repository: Repository) -> None:
    url = repository.url
    for crate in CRATES:
        replace_once(folder / crate / "Cargo.toml", "[package]\n", f'[package]\nrepository = "{url}"\n')

    urls = f'urls = {{ Repository = "{url}", Issues = "{url}/issues", Changelog = "{url}/releases" }}'
    replace_once(folder / "pyproject.toml", "[project]\n", f"[project]\n{urls}\n")

    # Maven Central demands a developer, and the account that owns the repository is the one that is known.
    owner_url = posixpath.dirname(url)
    owner = posixpath.basename(owner_url)
    elements = f"""\
  <url>{url}</url>
  <scm>
    <url>{url}</url>
    <connection>scm:git:{url}.git</connection>
    <developerConnection>scm:git:{url}.git</developerConnection>
    <tag>{repository.commit}</tag>
  </scm>
  <developers>
    <developer>
      <id>{owner}</id>
      <name>{owner}</name>
      <url>{owner_url}</url>
    </developer>
  </developers>
"""
    replace_once(folder / "bindings-jvm/pom.xml", "  <licenses>\n", f"{elements}  <licenses>\n")
