"""The checkout, its version, and running tools."""

import json
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(program: str, *arguments: str | Path, folder: Path = ROOT) -> str:
    """Gives what the program prints, and ends the build if it fails."""
    # On Windows, npm and mvn are batch files, which only this finds.
    path = shutil.which(program)
    if path is None:
        raise SystemExit(f"{program} is needed, and is not on PATH")
    ended = subprocess.run([path, *arguments], cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
    if ended.returncode != 0:
        raise SystemExit(f"{ended.stdout}{program} failed with exit code {ended.returncode}")
    return ended.stdout


def _first_match(path: str, pattern: str) -> str:
    return str(re.findall(pattern, (ROOT / path).read_text("utf-8"), re.MULTILINE)[0])


def version() -> str:
    """The version, on which the three manifests must agree."""
    versions = {
        "Cargo.toml": _first_match("Cargo.toml", r'^version = "(.*)"'),
        "package.json": json.loads((ROOT / "package.json").read_bytes())["version"],
        "bindings-jvm/pom.xml": _first_match("bindings-jvm/pom.xml", r"^  <version>(.*)</version>"),
    }
    if len(set(versions.values())) > 1:
        raise SystemExit(f"the versions differ: {versions}")
    return str(versions["Cargo.toml"])
