"""Each kind of release file. What is compiled comes from the checkout, whose build folder is reused."""

import hashlib
import json
import platform
import shutil
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from . import notices
from .project import ROOT, run
from .sources import CRATES, replace_once

SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
PROCESSOR = {"x86_64": "x64", "AMD64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine().lower())
# The first of each is the shared library.
LIBRARIES = {
    "linux": ["libkubepatch_c.so", "libkubepatch_c.a"],
    "macos": ["libkubepatch_c.dylib", "libkubepatch_c.a"],
    "windows": ["kubepatch_c.dll", "kubepatch_c.dll.lib", "kubepatch_c.lib"],
}
# Each platform of a release, and Java's `os.arch` there.
JAVA_ARCHITECTURES = {
    "linux-x64": "amd64",
    "linux-arm64": "aarch64",
    "macos-x64": "x86_64",
    "macos-arm64": "aarch64",
    "windows-x64": "amd64",
}


@dataclass(frozen=True)
class Build:
    """What the steps share."""

    version: str
    profile: str
    sources: Path
    scratch: Path
    out: Path


def native(build: Build) -> None:
    """The command and the C library, from one compilation of the engine."""
    run("cargo", "build", "--locked", "--profile", build.profile, "-p", "kubepatch-cli", "-p", "kubepatch-c")
    target = Path(json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))["target_directory"])
    compiled = target / ("debug" if build.profile == "dev" else build.profile)

    command = _archive_folder(build, "kubepatch", readme="command.md")
    _copy_stripped(compiled / ("kubepatch.exe" if SYSTEM == "windows" else "kubepatch"), command)
    _archive(command, build.out)

    library = _archive_folder(build, "libkubepatch", readme="c.md")
    shutil.copytree(build.sources / "bindings-c/include", library / "include")
    (library / "lib/pkgconfig").mkdir(parents=True)
    for name in LIBRARIES[SYSTEM]:
        _copy_stripped(compiled / name, library / "lib")
    if SYSTEM == "macos":
        run("install_name_tool", "-id", "@rpath/libkubepatch_c.dylib", library / "lib/libkubepatch_c.dylib")
    description = library / "lib/pkgconfig/kubepatch.pc"
    shutil.copy(build.sources / "bindings-c/kubepatch.pc.in", description)
    # It then holds wherever the archive is unpacked.
    replace_once(description, "@PREFIX@", "${pcfiledir}/../..")
    replace_once(description, "@VERSION@", build.version)
    _archive(library, build.out)


def wheel(build: Build) -> None:
    # Below the checkout, so that Cargo reads the same configuration as for the other files.
    project = ROOT / "target/wheel"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(build.sources / "bindings-py/python", project / "bindings-py/python")
    shutil.copytree(build.sources / "docs", project / "docs")
    for name in ("LICENSE", notices.FILE_NAME, "pyproject.toml"):
        shutil.copy(build.sources / name, project)
    manifest = "bindings-py/Cargo.toml"
    replace_once(project / "pyproject.toml", f'"{manifest}"', json.dumps(str(ROOT / manifest), ensure_ascii=False))
    run("maturin", "build", "--quiet", "--locked", "--profile", build.profile, "--out", build.out, folder=project)


def sdist(build: Build) -> None:
    run("maturin", "sdist", "--out", build.out, folder=build.sources)


def npm(build: Build) -> None:
    """It packs what `npm run build` made."""
    shutil.copytree(ROOT / "bindings-wasm/dist", build.sources / "bindings-wasm/dist")
    run("npm", "pack", "--loglevel=error", "--pack-destination", build.out, folder=build.sources)


def crates(build: Build) -> None:
    target = build.scratch / "crates"
    names = [f"--package={name}" for name in CRATES.values()]
    run("cargo", "package", "--quiet", "--locked", "--no-verify", "--target-dir", target, *names, folder=build.sources)
    for crate in target.glob("package/*.crate"):
        shutil.copy(crate, build.out)


def jar(build: Build) -> None:
    """It holds the library of each platform whose archive is among the files."""
    project = build.sources / "bindings-jvm"
    for name, architecture in JAVA_ARCHITECTURES.items():
        folder = f"libkubepatch-{build.version}-{name}"
        if (build.out / f"{folder}.tar.gz").exists():
            library = LIBRARIES[name.split("-")[0]][0]
            _extract(build.out / f"{folder}.tar.gz", f"{folder}/lib/{library}", project / "native" / architecture)
    if not (project / "native").exists():
        raise SystemExit(f"the jar needs an archive of the C library in {build.out}")
    goals = ["package", "source:jar-no-fork", "javadoc:jar"]
    run("mvn", "--batch-mode", "--quiet", "-Dcargo.skip", "-Dmaven.test.skip", *goals, folder=project)
    for path in project.glob("target/*.jar"):
        shutil.copy(path, build.out)
    shutil.copy(project / "pom.xml", build.out / f"kubepatch-{build.version}.pom")


def checksums(build: Build) -> None:
    listing = build.out / "SHA256SUMS"
    paths = sorted(path for path in build.out.iterdir() if path != listing)
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths]
    listing.write_bytes("".join(lines).encode())


def _archive_folder(build: Build, name: str, readme: str) -> Path:
    folder = build.scratch / f"{name}-{build.version}-{SYSTEM}-{PROCESSOR}"
    folder.mkdir()
    shutil.copy(build.sources / "LICENSE", folder)
    shutil.copy(build.sources / notices.FILE_NAME, folder)
    shutil.copy(build.sources / "docs" / readme, folder / "README.md")
    return folder


def _copy_stripped(path: Path, folder: Path) -> None:
    shutil.copy(path, folder)
    # Windows keeps its debug information in other files.
    if SYSTEM != "windows":
        run("strip", "-S", "-x", folder / path.name)


def _archive(folder: Path, out: Path) -> None:
    def without_builder(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        return entry

    with tarfile.open(out / f"{folder.name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=without_builder)


def _extract(path: Path, member: str, folder: Path) -> None:
    with tarfile.open(path) as archive:
        content = archive.extractfile(member)
        if content is None:
            raise SystemExit(f"{member} in {path} is no file")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / Path(member).name).write_bytes(content.read())
