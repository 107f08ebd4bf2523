"""Predicts each upgrade of upgrades.toml with `kubepatch check --helm`, and then runs it on a real server.

    make conformance-helm

The outcome must be the same. After a success, each object must be the predicted one, and just those
that are predicted to be removed must be gone.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import tomllib

from harness.cluster import Cluster
from harness.manifests import Object, read_objects

TABLE = tomllib.loads(Path(__file__).with_name("upgrades.toml").read_text())
RELEASE = "shop"
KINDS = "services,deployments,configmaps,widgets"
SPEC = {"type": "object", "properties": {"size": {"type": "integer"}, "colour": {"type": "string"}}}
VERSION = {"name": "v1", "served": True, "storage": True}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [VERSION | {"schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": SPEC}}}}],
    },
}


def content(stored: Object) -> Object:
    metadata = {key: stored["metadata"].get(key) for key in ("name", "labels", "annotations")}
    return {key: value for key, value in stored.items() if key != "status"} | {"metadata": metadata}


def key_of(kind: str, name: str) -> str:
    return f"{kind} {name}"


class Upgrade:
    def __init__(self, cluster: Cluster, command: Path, helm: Path, folder: Path) -> None:
        self.cluster = cluster
        self.command = command
        self.program = helm
        self.folder = folder
        self.namespace = folder.name
        (folder / "chart/templates").mkdir(parents=True)
        (folder / "chart/Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")

    def helm(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.program), "--kubeconfig", str(self.cluster.kubeconfig), "-n", self.namespace, *arguments]
        environment = os.environ | {"HOME": str(self.folder)}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def kubectl(self, *arguments: str, stdin: str | None = None) -> str:
        done = self.cluster.kubectl("-n", self.namespace, *arguments, stdin=stdin)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout

    def dump(self) -> str:
        return self.kubectl("get", KINDS, "--show-managed-fields", "-o", "json")

    def predict(self, *flags: str) -> tuple[bool, list[Any]]:
        command = [str(self.command), "check", "new", "--helm", RELEASE, "-n", self.namespace, "--base", "base"]
        command += ["--crd", "../definition", "--kubernetes-version", "1.34", "-o", "json", *flags]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode > 1:
            raise RuntimeError(done.stderr)
        return done.returncode == 0, json.loads(done.stdout)

    def differences(self, case: dict[str, Any], major: str) -> list[str]:
        template = self.folder / "chart/templates/all.yaml"
        template.write_text(TABLE["chart"])
        self.helm("install", RELEASE, "chart", "--create-namespace").check_returncode()
        if "others" in case:
            theirs = "---\n" + case["others"].replace("NAMESPACE", self.namespace)
            self.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=theirs)
        before = self.dump()
        (self.folder / "live").write_text(before)
        (self.folder / "base").write_text(self.helm("template", RELEASE, "chart").stdout)
        template.write_text(TABLE["chart"].replace(case.get("before", ""), case.get("after", "")))
        (self.folder / "new").write_text(self.helm("template", RELEASE, "chart", "--is-upgrade").stdout)

        flags = ["--server-side"] if major == "helm4" else []
        predicted, outcomes = self.predict("--live", "live", *flags)
        real = self.helm("upgrade", RELEASE, "chart")
        succeeded = real.returncode == 0
        answers = {"upgrades.toml": case.get(major, True), "with the dump": predicted}
        if "others" not in case:
            answers["with the base alone"] = self.predict(*flags)[0]
        done = real.stderr or "it succeeded"
        wrong = [f"{who}: {said}, but Helm: {done}" for who, said in answers.items() if said != succeeded]
        return wrong or (self.wrong_objects(read_objects(before), outcomes) if succeeded else [])

    def wrong_objects(self, before: list[Object], outcomes: list[Any]) -> list[str]:
        expected = {key_of(it["kind"], it["metadata"]["name"]): content(it) for it in before}
        for outcome in outcomes:
            key = key_of(outcome["kind"], outcome["name"])
            if outcome["verdict"] == "removed":
                del expected[key]
            elif "object" in outcome:
                expected[key] = content(outcome["object"])
        found = {key_of(it["kind"], it["metadata"]["name"]): content(it) for it in read_objects(self.dump())}
        keys = sorted(key for key in expected | found if expected.get(key) != found.get(key))
        return [f"{key}: predicted {expected.get(key)}, stored {found.get(key)}" for key in keys]


def main(command: Path, helms: dict[str, Path]) -> int:
    wrong = 0
    with Cluster() as cluster, tempfile.TemporaryDirectory() as temporary:
        definition = Path(temporary, "definition")
        definition.write_text(json.dumps(DEFINITION))
        cluster.kubectl("create", "-f", str(definition)).check_returncode()
        cluster.kubectl("wait", "--for=condition=Established", "crd/widgets.example.com").check_returncode()
        for major, helm in helms.items():
            for number, case in enumerate(TABLE["upgrades"]):
                upgrade = Upgrade(cluster, command, helm, Path(temporary, f"{major}-{number}"))
                differences = upgrade.differences(case, major)
                wrong += bool(differences)
                for difference in differences:
                    print(f"{major}, {case['name']}: {difference}")
    print(f"{wrong} of {len(helms) * len(TABLE['upgrades'])} upgrades differ")
    return int(wrong > 0)


if __name__ == "__main__":
    kubepatch, helm3, helm4 = (Path(argument).absolute() for argument in sys.argv[1:])
    sys.exit(main(kubepatch, {"helm3": helm3, "helm4": helm4}))
