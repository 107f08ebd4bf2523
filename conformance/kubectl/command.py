"""Checks the kubepatch command against a real kube-apiserver and kubectl.

    make conformance-command

Its YAML must read back the same in kubectl, and its applies must store what kubectl's do. For each
release pair in ../shared/manifests and each way to write, a preview of the old release must say
"no change", and a preview of the new one must give the object that the server's dry run returns.
"""

import itertools
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from harness.cluster import RELEASE, Cluster
from harness.manifests import PROJECTS, SKIPPED, WITHOUT_WEBHOOKS, Object, read_objects, remove, url
from kubectl.histories import KubectlApply

HERE = Path(__file__).absolute().parents[1]
WAYS = ("server-side", "client-side", "update", "strategic", "merge", "json")
APPLY_FLAGS = {"server-side": ["--server-side"], "client-side": []}
MANAGER = "ci"


class Check:
    def __init__(self, command: str, cluster: Cluster) -> None:
        self.command, self.cluster = command, cluster
        self.counts: Counter[str] = Counter()
        self.failures: list[str] = []

    def expect(self, outcome: str, subject: str, holds: bool) -> None:
        self.counts[outcome] += holds
        if not holds:
            self.failures.append(f"{subject}: expected: {outcome}")

    def kubepatch(self, subcommand: str, first: Any, second: Any, *flags: str) -> str:
        files = [self.cluster.dir / "first.json", self.cluster.dir / "second.json"]
        for file, document in zip(files, (first, second), strict=True):
            file.write_text(json.dumps(document))
        done = subprocess.run([self.command, subcommand, *files, *flags], capture_output=True, text=True, check=False)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return done.stdout

    def kubectl(self, *args: str, stdin: str) -> list[Object]:
        done = self.cluster.kubectl(*args, "-f", "-", "-o", "json", "--show-managed-fields", stdin=stdin)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return read_objects(done.stdout)

    def read(self, text: str) -> list[Object]:
        return self.kubectl("label", "--local", "never-set-", stdin=text)

    def yaml_reads_back(self) -> None:
        pieces = json.loads((HERE / "cases/awkward-strings.json").read_text())
        texts = [*map("".join, itertools.product(pieces, repeat=2)), "k" * 2000]
        values = [*({text: [text, {text: text}]} for text in texts), 0.1, 1e21, 1e-7, -(2**63), 2**63 - 1]
        document = {"apiVersion": "example.com/v1", "kind": "T", "metadata": {"name": "a"}, "values": values}
        [read] = self.read(self.kubepatch("patch", document, {}, "--type=merge", "-o=yaml"))
        for value, found in zip(values, read["values"], strict=True):
            self.expect("values read back from YAML", repr(value), value == found)

    def releases(self, project: Path) -> None:
        old, new = (self.read((project / name).read_text()) for name in ("old.yaml", "new.yaml"))
        for via in WAYS:
            # Updates and patches are dry runs on what the client-side apply has left.
            if via in APPLY_FLAGS:
                remove(self.cluster, old)
                live = self.apply(via, old)
            self.unchanged(via, live, old)
            self.upgrade(via, live, old, new)

    def apply(self, via: str, objects: list[Object], *flags: str) -> list[Object]:
        bundle = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return self.kubectl("apply", *APPLY_FLAGS[via], f"--field-manager={MANAGER}", *flags, stdin=bundle)

    def preview(self, via: str, live: Object, body: Any) -> Object:
        flags = [f"--via={via}", f"--field-manager={MANAGER}", "--show-secrets", "-o=json"]
        flags.append(f"--kubernetes-version={RELEASE}")
        report: Object = json.loads(self.kubepatch("preview", live, body, *flags))[0]
        return report

    def unchanged(self, via: str, live: list[Object], old: list[Object]) -> None:
        for stored, manifest in zip(live, old, strict=True):
            body = [{"op": "test", "path": "/kind", "value": manifest["kind"]}] if via == "json" else manifest
            if via not in APPLY_FLAGS and self.dry_run(via, stored, body) is None:
                continue
            report = self.preview(via, stored, body)
            is_quiet = report.get("changed") is False and not report["warnings"] and not report["conflicts"]
            self.expect("previews of the old release said no change", f"{via} {url(stored)}", is_quiet)

    def upgrade(self, via: str, live: list[Object], old: list[Object], new: list[Object]) -> None:
        successors = {url(manifest): manifest for manifest in new}
        # A Job's template cannot change, and validation is not modelled.
        changeable = [manifest for manifest in new if manifest["kind"] != "Job"]
        applied = self.apply(via, changeable, "--dry-run=server") if via in APPLY_FLAGS else []
        answers = {url(answer): answer for answer in applied}
        for stored, manifest in zip(live, old, strict=True):
            body: Any = successors[url(manifest)]
            if via in ("strategic", "merge", "json"):
                body = json.loads(self.kubepatch("diff", manifest, body, f"--type={via}"))
            if body == [] or stored["kind"] == "Job":
                continue
            answer = answers.get(url(stored)) if via in APPLY_FLAGS else self.dry_run(via, stored, body)
            predicted = self.preview(via, stored, body).get("object")
            agrees = predicted is not None and answer is not None and timeless(predicted) == timeless(answer)
            self.expect("previews of the new release gave the dry run's object", f"{via} {url(stored)}", agrees)

    def dry_run(self, via: str, stored: Object, body: Any) -> Object | None:
        method, kind = ("PUT", "object") if via == "update" else ("PATCH", via)
        if via == "update":
            body["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]
        status, answer = self.cluster.request(method, f"{url(stored)}?dryRun=All&fieldManager={MANAGER}", body, kind)
        return answer if status == 200 else None


def timeless(stored: Object) -> Object:
    entries = [{**entry, "time": None} for entry in stored["metadata"].get("managedFields", [])]
    return {**stored, "metadata": {**stored["metadata"], "managedFields": entries}}


def main() -> int:
    with Cluster(WITHOUT_WEBHOOKS) as cluster:
        check = Check(sys.argv[1], cluster)
        check.yaml_reads_back()
        KubectlApply(sys.argv[1], cluster, check.expect).run()
        if not PROJECTS:
            print(SKIPPED)
        for project in PROJECTS:
            check.releases(project)
    print(*(f"{count} {outcome}" for outcome, count in check.counts.items()), *check.failures, sep="\n")
    return 1 if check.failures else 0


if __name__ == "__main__":
    sys.exit(main())
