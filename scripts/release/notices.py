"""The licences of the crates that are compiled into the release files: python3 -m release.notices"""

import json
import re
from collections import defaultdict
from pathlib import Path

from .project import run

FILE_NAME = "THIRD-PARTY-LICENSES"
SHIPPED = ["kubepatch-c", "kubepatch-cli", "kubepatch-py", "kubepatch-wasm"]
LICENCE_FILE = re.compile("licen[sc]e|copying|notice|unlicense", re.IGNORECASE)


def text() -> str:
    """Each text stands once, below the crates that have it."""
    roots = [f"--package={name}" for name in SHIPPED]
    tree = run("cargo", "tree", "--locked", *roots, "--target=all", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in json.loads(run("cargo", "metadata", "--locked", "--format-version=1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            paths = sorted(Path(crate["manifest_path"]).parent.iterdir())
            texts = [it.read_text("utf-8") for it in paths if it.is_file() and LICENCE_FILE.match(it.name)]
            for licence in texts or [f"Its licence is {crate['license']}, and it has no text of its own."]:
                crates_by_text[licence.strip()].append(f"{crate['name']} {crate['version']}")
    return "".join(f"\n== {', '.join(crates)} ==\n\n{licence}\n" for licence, crates in crates_by_text.items())


if __name__ == "__main__":
    print(text(), end="")
