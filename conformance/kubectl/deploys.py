"""Holds `kubepatch check` against real `kubectl apply` on the small deploys of cases/deploys.

    make conformance-deploys

Each base is applied for real, and then its manifests, once, in the order of their files. With `--base` and with
`--live`, an object must fail exactly if kubectl or its controller fails it. Only a warning of what the input cannot
prove may stand in for a failure, and it must not be given for an object that passes. A deploy with a folder for each
cluster is applied one folder at a time.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from harness.manifests import Object, read_objects
from kubectl.controllers import WORKLOADS, ControlledCluster

Case = dict[str, Any]

CASES = Path(__file__).parents[1] / "cases/deploys/deploys.jsonl"
UNPROVEN = {"apply-order", "chosen-by-cluster", "near-miss"}
# With a dump, a manifest that has no namespace meets its only namesake, as the context may name that namespace.
NOT_WITH_A_DUMP = ("namespace-dropped",)
# Admission reads a new policy or class from a cache, and nothing tells when that has it.
CACHE_SECONDS = 1.5
CACHED = ("ValidatingAdmissionPolicyBinding", "StorageClass", "LimitRange")


def too_large() -> Case:
    large = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "large"}, "data": {"a": "x" * 300_000}}
    return {"name": "too-large", "manifests": [{"file": "large.json", "text": json.dumps(large)}]}


def folder_of(file: dict[str, str]) -> str:
    return str(PurePosixPath(file["file"]).parent)


class Trial:
    def __init__(self, command: Path, cluster: ControlledCluster, case: Case) -> None:
        self.command, self.cluster, self.case = command, cluster, case
        self.root = cluster.dir / "deploy"
        options = case.get("options", {})
        self.flags = [f"--namespace={options['namespace']}"] if "namespace" in options else []
        self.complete = ["--complete"] if options.get("complete") else []
        self.agreed: Counter[str] = Counter()
        self.failures: list[str] = []
        self.complaints = ""
        shutil.rmtree(self.root, ignore_errors=True)
        for side in ("unseen", "base", "manifests"):
            for file in case.get(side, ()):
                path = self.root / side / file["file"]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(file["text"])

    def check(self, *words: str) -> list[Object]:
        command = [
            str(self.command),
            "check",
            "-o=json",
            f"--kubernetes-version={self.cluster.release()}",
            *self.flags,
            *words,
        ]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return [entry for entry in json.loads(done.stdout) if entry["verdict"] != "removed"]

    def kubectl(self, verb: str, folder: str, *words: str) -> subprocess.CompletedProcess[str]:
        return self.cluster.kubectl(verb, f"--filename={self.root / folder}", *self.flags, *words)

    def stored(self, folder: str) -> list[Object]:
        return read_objects(self.kubectl("get", folder, "-o=json", "--show-managed-fields").stdout)

    def install(self, folder: str) -> list[Object]:
        """Applies a folder, and returns its objects as they are once a cluster has settled."""
        if not (self.root / folder).exists():
            return []
        # A custom resource that comes with its definition passes only a later time.
        if not any(self.kubectl("apply", folder).returncode == 0 for _ in range(5)):
            raise RuntimeError(f"{self.case['name']}: {folder} is refused")
        for found in self.stored(folder):
            metadata = found["metadata"]
            if found["kind"] == "CustomResourceDefinition":
                self.cluster.kubectl("wait", "--for=condition=Established", "crd", metadata["name"])
            elif found["kind"] == "PersistentVolumeClaim":
                status = {"phase": "Bound", "capacity": found["spec"]["resources"]["requests"]}
                url = f"/api/v1/namespaces/{metadata['namespace']}/persistentvolumeclaims/{metadata['name']}/status"
                self.cluster.request("PATCH", url, {"status": status}, "merge")
            elif found["kind"] in CACHED:
                time.sleep(CACHE_SECONDS)
        self.cluster.await_quotas()
        return self.stored(folder)

    def run(self) -> None:
        has_base = "base" in self.case
        whole = self.check("manifests", *self.complete, *(["--base=base"] if has_base else []))
        self.add_namespaces(whole + (self.check("base") if has_base else []))
        self.install("unseen")
        for folder in sorted({folder_of(file) for file in self.case["manifests"]}):
            manifests = str(PurePosixPath("manifests", folder))
            live = self.install(f"base/{folder}")
            (self.root / "live.json").write_text(json.dumps(live))
            entries = [entry for entry in whole if str(Path(entry["file"]).parent) == manifests]
            answers = self.answers(manifests, entries)
            self.compare("--base" if has_base else "alone", entries, answers)
            if live and self.case["name"] not in NOT_WITH_A_DUMP:
                self.compare("--live", self.check(manifests, "--live=live.json", *self.complete), answers)
            for applied in (manifests, f"base/{folder}"):
                self.remove(applied)
        self.remove("unseen")

    def add_namespaces(self, entries: list[Object]) -> None:
        """Those that the deploy takes for granted."""
        made = {entry["name"] for entry in entries if entry.get("kind") == "Namespace"}
        if not self.complete:
            for name in {entry["namespace"] for entry in entries if "namespace" in entry} - made:
                self.cluster.add_namespace(name)

    def remove(self, folder: str) -> None:
        if (self.root / folder).exists():
            self.kubectl("delete", folder, "--ignore-not-found", "--wait=false")

    def answers(self, folder: str, entries: list[Object]) -> list[str]:
        """For each manifest: `created`, `applied`, `refused` or `pods-refused`."""
        applied = self.kubectl("apply", folder)
        self.complaints = applied.stderr
        lines = [line.split() for line in applied.stdout.splitlines()]
        workloads = {(it["kind"], it["metadata"]["name"]): it for it in self.stored(folder) if it["kind"] in WORKLOADS}
        answers = []
        for entry in entries:
            kind, name = entry.get("kind", ""), entry.get("name")
            resource, _, printed_name = lines[0][0].partition("/") if lines else ("", "", "")
            if (resource.split(".")[0], printed_name) != (kind.lower(), name):
                answers.append("refused")
                continue
            answer = "created" if lines.pop(0)[1] == "created" else "applied"
            is_refused = (kind, name) in workloads and self.cluster.refusal_of_pods(workloads[kind, name])
            answers.append("pods-refused" if is_refused else answer)
        return answers

    def compare(self, mode: str, entries: list[Object], answers: list[str]) -> None:
        for entry, answer in zip(entries, answers, strict=True):
            if outcome := agreement(entry, answer, is_complete=bool(self.complete)):
                self.agreed[outcome] += 1
            else:
                subject = f"{self.case['name']} {mode}: {entry.get('kind')} {entry.get('name')}"
                self.failures.append(f"{subject} is {entry['verdict']}, but for kubectl {answer}\n{self.complaints}")


def agreement(entry: Object, answer: str, *, is_complete: bool) -> str | None:
    """How an outcome agrees with what really happened, or None if it does not."""
    codes = {finding["code"] for finding in entry["findings"]}
    verdict = {"needs-replace": "refused", "changed": "applied", "unchanged": "applied"}.get(
        entry["verdict"], entry["verdict"]
    )
    if codes & UNPROVEN:
        return "failures drew a warning" if answer == "refused" else None
    if answer == "pods-refused" and "missing-reference" in codes and not is_complete:
        return "failures drew a warning"
    if verdict == "unchecked":
        return "unchecked" if answer != "refused" else None
    return answer if verdict == answer else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path)
    parser.add_argument("names", nargs="*", help="only these cases")
    arguments = parser.parse_args()
    cases = [*map(json.loads, CASES.read_text().splitlines()), too_large()]
    agreed: Counter[str] = Counter()
    failures = []
    with ControlledCluster() as cluster:
        for case in cases:
            if case["name"] in arguments.names or not arguments.names:
                trial = Trial(arguments.command.resolve(), cluster, case)
                trial.run()
                agreed += trial.agreed
                failures += trial.failures
    print("as kubectl:", ", ".join(f"{count} {name}" for name, count in sorted(agreed.items())))
    print(*failures, f"{len(failures)} differences", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
