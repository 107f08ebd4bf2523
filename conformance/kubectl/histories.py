"""Holds the command's `apply` and `preview` against what the real `kubectl apply` stores.

Each case gives an object a history, predicts the next apply from the live object, runs kubectl, and
compares the whole stored object, with its managedFields.
"""

import copy
import itertools
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from harness.chosen import CHOSEN
from harness.cluster import Cluster
from harness.manifests import Object, url

Expect = Callable[[str, str, bool], None]

# kubectl's arguments, or the manager and body of a merge patch by another writer.
Step = list[str] | tuple[str, Object]
CLIENT_SIDE: Step = ["apply"]
HISTORIES: dict[str, list[Step]] = {
    "applied": [CLIENT_SIDE],
    "applied-by-name": [["apply", "--field-manager=ci"]],
    "saved-config": [["create", "--save-config"]],
    "created": [["create"]],
    "scaled": [CLIENT_SIDE, ("autoscaler", {"spec": {"replicas": 9}})],
    "edited": [CLIENT_SIDE, ("editor", {"spec": {"minReadySeconds": 7}, "metadata": {"labels": {"a": "b"}}})],
    "migrated": [CLIENT_SIDE, ["apply", "--server-side"]],
    "back-and-forth": [["apply", "--server-side"], CLIENT_SIDE],
}
FLAGS = [[], ["--field-manager=ci"], ["--force-conflicts"], ["--field-manager=ci", "--force-conflicts"]]


def deployment(name: str, image: str, variables: list[str], **spec: int) -> Object:
    container = {"name": "app", "image": image, "env": [{"name": name, "value": "1"} for name in variables]}
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [container]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"selector": {"matchLabels": {"app": "a"}}, "template": template, **spec},
    }


def objects_with_nulls() -> Iterator[Object]:
    def named(name: str, **metadata: Any) -> Object:
        return {"name": name, "namespace": "default", **metadata}

    yield {"apiVersion": "v1", "kind": "ConfigMap", "metadata": named("null-data"), "data": {"a": None, "b": "1"}}
    yield {"apiVersion": "v1", "kind": "Secret", "metadata": named("null-text"), "stringData": {"a": None, "b": "1"}}
    yield {"apiVersion": "v1", "kind": "ConfigMap", "metadata": named("null-note", annotations={"a": None})}
    nested = deployment("null-in-a-list", "app:1", [])
    nested["spec"]["template"]["spec"]["containers"][0]["resources"] = {"limits": {"cpu": None, "memory": "1Gi"}}
    nested["spec"]["template"]["spec"]["nodeSelector"] = {"a": None}
    yield nested


class KubectlApply:
    def __init__(self, command: str, cluster: Cluster, expect: Expect) -> None:
        self.command, self.cluster, self.expect = command, cluster, expect

    def run(self) -> None:
        for manifest in objects_with_nulls():
            self.compare(manifest["metadata"]["name"], manifest, [])
        cases = itertools.product(HISTORIES.items(), FLAGS, (False, True))
        for number, ((history, steps), flags, edits) in enumerate(cases):
            name = f"{history}-{number}"
            first = deployment(name, "app:1", ["KEEP", "OLD"], replicas=5, minReadySeconds=3)
            for step in steps:
                self.take(step, first)
            # One manifest only drops fields. The other also changes some, which may conflict.
            second = deployment(name, "app:1", ["KEEP"])
            if edits:
                second = deployment(name, "app:2", ["NEW", "KEEP"], replicas=2, minReadySeconds=4)
            self.compare(f"{name} {' '.join(flags)}", second, ["--server-side", *flags])

    def take(self, step: Step, manifest: Object) -> None:
        if isinstance(step, list):
            self.cluster.kubectl(*step, "-f", "-", stdin=json.dumps(manifest)).check_returncode()
            return
        manager, patch = step
        path = url(manifest) + ("/scale" if manager == "autoscaler" else "")
        status, answer = self.cluster.request("PATCH", f"{path}?fieldManager={manager}", patch, "merge")
        if status != 200:
            raise RuntimeError(answer)

    def compare(self, subject: str, manifest: Object, flags: list[str]) -> None:
        status, live = self.cluster.request("GET", url(manifest))
        files = [self.cluster.dir / "live.json", self.cluster.dir / "manifest.json"]
        files[0].write_text(json.dumps(live if status == 200 else []))
        files[1].write_text(json.dumps(manifest))
        applied, previewed = (
            subprocess.run([self.command, *words, *files, *flags], capture_output=True, text=True, check=False)
            for words in (["apply"], ["preview", "--show-secrets", "-o=json"])
        )
        [report] = json.loads(previewed.stdout)
        real = self.cluster.kubectl("apply", "-f", str(files[1]), *flags)
        if real.returncode:
            fields = conflicting_fields(real.stderr)
            ours = [conflicting_fields(applied.stderr), sorted(conflict["path"] for conflict in report["conflicts"])]
            self.expect("applies had kubectl's conflicts", subject, bool(fields) and ours == [fields, fields])
            return
        stored = comparable(self.cluster.request("GET", url(manifest))[1])
        predictions = [json.loads(applied.stdout or "{}"), report.get("object", {})]
        agrees = not report.get("conflicts") and all(comparable(predicted) == stored for predicted in predictions)
        self.expect("applies gave the object that kubectl stored", subject, agrees)


def conflicting_fields(message: str) -> list[str]:
    return sorted(re.findall(r"(?:^- |conflict with .*: )(\.[^\s;]+)(?:;|$)", message, re.MULTILINE))


def comparable(stored: Object) -> Object:
    """Without what the server's clock and counters choose. The order of managedFields follows their times."""
    stored = copy.deepcopy(stored)
    metadata = stored.get("metadata", {})
    for key in CHOSEN["identity"] + CHOSEN["clock"]:
        metadata.pop(key, None)
    entries = [{**entry, "time": None} for entry in metadata.get("managedFields", [])]
    metadata["managedFields"] = sorted(entries, key=lambda entry: json.dumps(entry, sort_keys=True))
    return stored
