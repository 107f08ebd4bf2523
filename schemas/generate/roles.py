"""Prints the table of the roles and bindings that each release's server makes at its start.

A line starts with one mark for each release, oldest first: `x` if that release has the line, and otherwise a dot. An
object's line has its kind and `[NAMESPACE/]NAME`. The indented lines that follow are its details:

    label KEY                       a label, whose value is "true"
    aggregates KEY                  it gathers the rules of the roles with this label
    role KIND NAME                  a binding's `roleRef`
    subject KIND [NAMESPACE/]NAME
    verbs=A,B apiGroups=C ...       a rule
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kubepatch import load_yaml

RELEASES = Path(__file__).with_name("releases.txt").read_text().split()
# Kubernetes' tests hold these files equal to what a server with the default feature gates makes.
FOLDER = "plugin/pkg/auth/authorizer/rbac/bootstrappolicy/testdata"
FILES = [
    f"{scope}-{kind}.yaml" for kind in ("roles", "role-bindings") for scope in ("cluster", "controller", "namespace")
]
RULE_KEYS = ("verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs")


@dataclass
class Line:
    text: str
    releases: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return "".join("x" if release in self.releases else "." for release in RELEASES) + f" {self.text}"


def objects_of(release: str) -> Iterator[dict[str, Any]]:
    command = ["go", "mod", "download", "-json", f"k8s.io/kubernetes@v{release}"]
    source = Path(json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["Dir"])
    for name in FILES:
        yield from load_yaml((source / FOLDER / name).read_bytes())[0]["items"]


def full_name(named: dict[str, str]) -> str:
    return "/".join(filter(None, [named.get("namespace"), named["name"]]))


def details(item: dict[str, Any]) -> Iterator[str]:
    yield from (f"label {key}" for key, value in item["metadata"]["labels"].items() if value == "true")
    for selector in item.get("aggregationRule", {}).get("clusterRoleSelectors", []):
        yield from (f"aggregates {key}" for key in selector["matchLabels"])
    if "roleRef" in item:
        yield f"role {item['roleRef']['kind']} {item['roleRef']['name']}"
    yield from (f"subject {subject['kind']} {full_name(subject)}" for subject in item.get("subjects") or [])
    for rule in item.get("rules") or []:
        yield " ".join(f"{key}={','.join(rule[key])}" for key in RULE_KEYS if key in rule)


def weave(lines: list[Line], texts: list[str], release: str) -> None:
    """Marks `texts` among `lines` in their order, and adds those that are not there."""
    position = 0
    for text in texts:
        found = next((index for index in range(position, len(lines)) if lines[index].text == text), None)
        if found is None:
            lines.insert(position, Line(text))
        position = position if found is None else found
        lines[position].releases.add(release)
        position += 1


def main() -> None:
    table: dict[str, list[Line]] = {}
    for release in RELEASES:
        for item in objects_of(release):
            head = f"{item['kind']} {full_name(item['metadata'])}"
            weave(table.setdefault(head, []), [head, *(f" {text}" for text in details(item))], release)
    sys.stdout.writelines(f"{line}\n" for head in sorted(table) for line in table[head])


if __name__ == "__main__":
    main()
