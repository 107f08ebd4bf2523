"""Takes real releases from old.yaml to new.yaml, in every language and on a real kube-apiserver.

    make conformance-releases

For each patch type, the command, Python and Node must compute the same patches, and applying them
must give the new release. A server that holds the old release must then store what it stores when
the new one is created from nothing.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

import kubepatch
from harness.chosen import CHOSEN
from harness.cluster import Cluster
from harness.manifests import PROJECTS, SKIPPED, WITHOUT_WEBHOOKS, Object, remove, url

PatchType = Literal["strategic", "merge", "json"]
# A claim, the URL of the object that it is about, and whether it holds.
Finding = tuple[str, str, bool]

# An upgraded object and a fresh one also differ in their history.
CHOSEN_BY_THE_SERVER = {*CHOSEN["identity"], *CHOSEN["clock"], *CHOSEN["allocated"], "generation", "managedFields"}


def output_of(*command: str | Path, stdin: str = "") -> Any:
    return json.loads(subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout)


def content(value: Any) -> Any:
    """`value` without null members, which count as absent, and without the server's own choices."""
    if isinstance(value, dict):
        return {key: content(it) for key, it in value.items() if it is not None and key not in CHOSEN_BY_THE_SERVER}
    return [content(item) for item in value] if isinstance(value, list) else value


class Upgrade:
    def __init__(self, project: Path, patch_type: PatchType) -> None:
        self.files, self.type = (project / "old.yaml", project / "new.yaml"), patch_type
        self.old, new = (kubepatch.load_yaml(file.read_bytes()) for file in self.files)
        successors = {url(manifest): manifest for manifest in new}
        self.new = [successors[url(manifest)] for manifest in self.old]
        self.patches = [kubepatch.diff(old, new, type=patch_type) for old, new in zip(self.old, self.new, strict=True)]

    def by_command(self, command: str) -> tuple[list[Any], list[Object]]:
        entries = output_of(command, "diff", *self.files, f"--type={self.type}")
        listed = {(entry["kind"], entry["name"]): entry["patch"] for entry in entries}
        nothing: Any = [] if self.type == "json" else {}
        patches = [listed.get((old["kind"], old["metadata"]["name"]), nothing) for old in self.old]
        return patches, output_of(command, "patch", self.files[0], "-", stdin=json.dumps(entries))["items"]

    def offline(self, command: str) -> Iterator[Finding]:
        command_patches, command_objects = self.by_command(command)
        node_patches, node_objects = output_of("node", Path(__file__).with_name("node.mjs"), *self.files, self.type)
        for at, (old, new, patch) in enumerate(zip(self.old, self.new, self.patches, strict=True)):
            yield "patches are the same in all three", url(old), patch == command_patches[at] == node_patches[at]
            results = kubepatch.patch(old, patch, type=self.type), command_objects[at], node_objects[at]
            yield "give the new object in all three", url(old), all(content(it) == content(new) for it in results)

    def on_server(self, cluster: Cluster) -> Iterator[Finding]:
        wanted = install(cluster, self.new)
        install(cluster, self.old)
        for old, patch, created in zip(self.old, self.patches, wanted, strict=True):
            status, answer = cluster.request("PATCH", url(old), patch, self.type)
            if old["kind"] == "Job" and status == 422:
                yield "are refused, as a Job's template is immutable", url(old), "immutable" in answer["message"]
            else:
                stored = cluster.request("GET", url(old))[1]
                yield "are accepted and stored", url(old), status == 200 and content(stored) == content(created)


def install(cluster: Cluster, objects: list[Object]) -> list[Object]:
    remove(cluster, objects)
    stored = []
    for manifest in objects:
        status, answer = cluster.request("POST", url(manifest).rpartition("/")[0], manifest)
        if status == 409 and manifest["kind"] == "Namespace":
            status, answer = cluster.request("PUT", url(manifest), manifest)
        if status not in (200, 201):
            raise RuntimeError(f"{url(manifest)}: {answer}")
        stored.append(answer)
    return stored


def main() -> int:
    if not PROJECTS:
        print(SKIPPED)
        return 0
    counts: Counter[str] = Counter()
    failures = []
    with Cluster(WITHOUT_WEBHOOKS) as cluster:
        for upgrade in (Upgrade(project, patch_type) for project in PROJECTS for patch_type in get_args(PatchType)):
            counts["patches are not empty"] += sum(map(bool, upgrade.patches))
            for claim, subject, holds in (*upgrade.offline(sys.argv[1]), *upgrade.on_server(cluster)):
                counts[claim] += holds
                if not holds:
                    failures.append(f"{upgrade.type} {subject}: expected: {claim}")
    print(*(f"{count} {claim}" for claim, count in counts.items()), *failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
