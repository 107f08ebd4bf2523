"""Holds the verdicts of `kubepatch check` against real `kubectl apply`, object by object.

    make conformance-check

The old releases of ../shared/manifests are applied for real. The old and the new ones, as they are and
with one seeded edit in each object, then go to `kubectl apply --dry-run=server`: once over the old
releases, and once after those are deleted, which tells what needs replacing.
"""

import argparse
import copy
import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness.cluster import RELEASE, Cluster
from harness.manifests import PROJECTS, SKIPPED, WITHOUT_WEBHOOKS, Object, read_objects, remove, url

WAYS = {"client-side": [], "server-side": ["--server-side"]}
BOOKKEEPING = ("managedFields", "resourceVersion", "generation")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# Every way to call the command must meet each of these, or the comparison proves too little.
EXPECTED = {"created", "changed", "unchanged", "refused", "needs-replace"}

Key = tuple[str, str]


class Bundle(NamedTuple):
    objects: list[Object]
    edits: list[str]


def key(manifest: Object) -> Key:
    return manifest["kind"], manifest["metadata"]["name"]


def places(value: Any, path: str = "") -> Iterator[tuple[Any, Any, str]]:
    """Each member and item below `value`: its parent, its key or index, and its path."""
    steps = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in steps:
        yield value, step, f"{path}.{step}"
        yield from places(child, f"{path}.{step}")


def edit(manifest: Object, dice: random.Random) -> str:
    """Changes one thing, which may or may not be a mistake, and says what."""
    parent, step, path = dice.choice([place for place in places(manifest) if place[2] != ".metadata"])
    value = parent[step]
    if path == ".metadata.namespace":
        return "nothing"
    if path in (".apiVersion", ".kind", ".metadata.name"):
        parent[step] += dice.choice(["x", "_"])
        return f"{path} = {parent[step]}"
    action = dice.choice(["drop", "repeat or misspell", "retype", "replace", "replace", "replace"])
    if action == "drop":
        del parent[step]
    elif action == "repeat or misspell" and isinstance(parent, list):
        parent.append(value)
    elif action == "repeat or misspell":
        parent[step + "x"] = parent.pop(step)
    else:
        others: dict[type, list[Any]] = {
            str: ["other", "other", "Not valid!", "", "x" * 300],
            int: [-1, 0, 7, 70000],
            bool: [not value],
        }
        wrong_types: list[Any] = [None, 5, "5", True, [], {}]
        parent[step] = dice.choice(others.get(type(value), wrong_types) if action == "replace" else wrong_types)
        return f"{path} = {json.dumps(parent[step])[:20]}"
    return f"{action} {path}"


def edited(objects: list[Object], dice: random.Random) -> Bundle:
    objects = copy.deepcopy(objects)
    # With no controllers a namespace cannot be deleted, so it stays as it is.
    return Bundle(objects, ["nothing" if it["kind"] == "Namespace" else edit(it, dice) for it in objects])


def content(stored: Object) -> Object:
    metadata = {name: value for name, value in stored["metadata"].items() if name not in BOOKKEEPING}
    metadata["annotations"] = {**metadata.get("annotations", {}), LAST_APPLIED: None}
    return {**stored, "metadata": metadata}


class Trial:
    """One way to apply, from the old releases on."""

    def __init__(self, command: str, cluster: Cluster, way: str, old: list[Object]) -> None:
        self.command, self.cluster, self.way, self.old = command, cluster, way, old
        self.agreed: Counter[tuple[str, str]] = Counter()
        self.failures: list[str] = []

    def file(self, name: str, objects: list[Object]) -> Path:
        path = self.cluster.dir / f"{name}.yaml"
        path.write_text("\n---\n".join(["# Objects", *map(json.dumps, objects)]))
        return path

    def kubectl(self, objects: list[Object], *words: str) -> dict[Key, Object]:
        """The objects that the server answered with."""
        flags = ["-f", str(self.file("sent", objects)), "-o=json", "--show-managed-fields"]
        done = self.cluster.kubectl(*words, *flags)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return {key(answer): answer for answer in read_objects(done.stdout)}

    def accepted(self, objects: list[Object]) -> dict[Key, Object]:
        """The manifests that a dry run takes. After any refusal, kubectl prints only their names."""
        flags = ["-f", str(self.file("sent", objects)), "-o=name", *WAYS[self.way]]
        done = self.cluster.kubectl("apply", "--dry-run=server", *flags)
        # A manifest that crashes kubectl is refused, but those after it must still be sent.
        if "panic: " in done.stderr and (half := len(objects) // 2):
            return self.accepted(objects[:half]) | self.accepted(objects[half:])
        names = {(line.split("/")[0].split(".")[0], line.split("/")[1]) for line in done.stdout.splitlines()}
        return {key(it): it for it in objects if (it["kind"].lower(), it["metadata"]["name"]) in names}

    def dry_run(self, bundle: Bundle) -> dict[Key, Object]:
        accepted = list(self.accepted(bundle.objects).values())
        return self.kubectl(accepted, "apply", "--dry-run=server", *WAYS[self.way])

    def run(self, bundles: list[Bundle]) -> None:
        if len(self.kubectl(self.old, "apply", *WAYS[self.way])) != len(self.old):
            raise RuntimeError("an old release was refused")
        live = self.kubectl(self.old, "get")
        updates = [self.dry_run(bundle) for bundle in bundles]
        self.let_another_manager_edit()
        shared = self.kubectl(self.old, "get")
        contested = self.dry_run(bundles[0]) if self.way == "server-side" else None
        remove(self.cluster, self.old)

        for number, (bundle, updated) in enumerate(zip(bundles, updates, strict=True)):
            created = self.accepted(bundle.objects)
            self.compare(bundle, [verdict(key(it), {}, created, {}) for it in bundle.objects], "alone", [])
            verdicts = [verdict(key(it), live, updated, created) for it in bundle.objects]
            self.compare(bundle, verdicts, "--base", self.old)
            self.compare(bundle, verdicts, "--live", list(live.values()))
            if number == 0 and contested is not None:
                # Replacing an object would end a conflict too, but forcing is the cure.
                verdicts = [verdict(key(it), shared, contested, {}) for it in bundle.objects]
                self.compare(bundle, verdicts, "--live", list(shared.values()))
        for mode in ("--base", "--live"):
            self.failures += [f"{self.way} {mode}: no object was {it}" for it in EXPECTED if not self.agreed[mode, it]]

    def let_another_manager_edit(self) -> None:
        for manifest in self.old:
            if manifest["kind"] != "Namespace" and (labels := manifest["metadata"].get("labels")):
                patch = {"metadata": {"labels": {min(labels): "edited"}}}
                self.cluster.request("PATCH", f"{url(manifest)}?fieldManager=editor", patch, "merge")

    def compare(self, bundle: Bundle, verdicts: list[str], mode: str, earlier: list[Object]) -> None:
        flags = [*WAYS[self.way], *([mode, str(self.file("earlier", earlier))] if earlier else [])]
        flags.append(f"--kubernetes-version={RELEASE}")
        words = [self.command, "check", str(self.file("checked", bundle.objects)), "-o=json", *flags]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        entries = [entry for entry in json.loads(done.stdout) if entry["verdict"] != "removed"]
        without_pods = [entry for entry in entries if entry["verdict"] == "pods-refused"]
        if done.returncode != bool(without_pods or {"refused", "needs-replace"} & set(verdicts)):
            self.failures.append(f"{self.way} {mode}: the exit code is {done.returncode}")
        # A dry run sees only the workload itself. The judges that have controllers see its Pods.
        for entry in without_pods:
            entry["verdict"] = "created" if not entry["exists"] else "changed" if entry["changed"] else "unchanged"
        for entry, expected, what in zip(entries, verdicts, bundle.edits, strict=True):
            if entry["verdict"] == expected:
                self.agreed[mode, expected] += 1
                continue
            said = [found.get("message", found["path"]) for found in entry["errors"] or entry["changes"]]
            subject = f"{self.way} {mode}: {entry['kind']} {entry['name']}, {what}"
            self.failures.append(f"{subject}: {entry['verdict']}, but kubectl: {expected} {said[:2]}")


def verdict(name: Key, live: dict[Key, Object], answers: dict[Key, Object], anew: dict[Key, Object]) -> str:
    if name not in answers:
        return "needs-replace" if name in live and name in anew else "refused"
    if name not in live:
        return "created"
    return "unchanged" if content(live[name]) == content(answers[name]) else "changed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("--rounds", type=int, default=2, help="how often each object is edited")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not PROJECTS:
        print(SKIPPED)
        return 0
    failures = []
    with Cluster(WITHOUT_WEBHOOKS) as cluster:

        def release(name: str) -> list[Object]:
            files = [f"--filename={project / name}" for project in PROJECTS]
            return read_objects(cluster.kubectl("label", "--local", "never-set-", "-o=json", *files).stdout)

        old, new, dice = release("old.yaml"), release("new.yaml"), random.Random(arguments.seed)
        for way in WAYS:
            bundles = [Bundle(objects, ["nothing"] * len(objects)) for objects in (old, new)]
            bundles += [edited((new, old)[number % 2], dice) for number in range(arguments.rounds)]
            trial = Trial(arguments.command, cluster, way, old)
            trial.run(bundles)
            for mode in ("alone", "--base", "--live"):
                counts = [f"{count} {name}" for (at, name), count in sorted(trial.agreed.items()) if at == mode]
                print(f"{way} {mode}, as kubectl: {', '.join(counts)}")
            failures += trial.failures
    print(*failures, f"{len(failures)} differences", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
