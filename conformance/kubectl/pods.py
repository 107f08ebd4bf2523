"""Holds `pods-refused` against the events of a real kube-controller-manager, on the charts of ../shared/charts.

    make conformance-pods

Each workload of each chart is deployed into a namespace of its own, once under each constraint, beside its chart's
ServiceAccounts. It must be `pods-refused` exactly if its controller reports that it failed to create a Pod or a claim.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from harness.manifests import Object, read_objects
from kubectl.controllers import WORKLOADS, ControlledCluster

CHARTS = sorted((Path(__file__).absolute().parents[3] / "shared/charts").glob("*/new.yaml"))
ENFORCE = "pod-security.kubernetes.io/enforce"
LIMITS = {"type": "Container", "default": {"cpu": "200m", "memory": "256Mi"}, "max": {"cpu": "500m", "memory": "1Gi"}}
HARD = {"requests.cpu": "400m", "requests.memory": "2Gi", "requests.storage": "20Gi"}
# For each constraint, the labels of a namespace and the objects in it.
CONSTRAINTS: dict[str, tuple[dict[str, str], list[Object]]] = {
    "baseline": ({ENFORCE: "baseline"}, []),
    "restricted": ({ENFORCE: "restricted"}, []),
    "quota": ({}, [{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "a"}, "spec": {"hard": HARD}}]),
    "limits": (
        {},
        [{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "a"}, "spec": {"limits": [LIMITS]}}],
    ),
}
NODE = {"metadata": {"name": "node", "labels": {"kubernetes.io/os": "linux"}}}
# The server reads LimitRanges from a cache, and nothing tells when that has a new one.
CACHE_SECONDS = 2


def placed(manifest: Object, namespace: str) -> Object:
    return {**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}}


def all_at_once(workload: Object) -> Object:
    """No Pod runs here, so a StatefulSet must not wait for one before it makes the next."""
    if workload["kind"] != "StatefulSet":
        return workload
    return {**workload, "spec": {**workload["spec"], "podManagementPolicy": "Parallel"}}


def deploys(cluster: ControlledCluster) -> tuple[list[Object], list[Object]]:
    """The namespaces with what is in them, and the workloads."""
    settings, workloads = [], []
    for chart in CHARTS:
        objects = read_objects(cluster.kubectl("label", "--local", "never-set-", "-o=json", f"-f={chart}").stdout)
        accounts = [it for it in objects if it["kind"] == "ServiceAccount"]
        for number, workload in enumerate(it for it in objects if it["kind"] in WORKLOADS):
            for constraint, (labels, others) in CONSTRAINTS.items():
                name = f"{constraint}-{chart.parent.name}-{number}"
                settings.append({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
                settings += [placed(it, name) for it in (*accounts, *others)]
                workloads.append(placed(all_at_once(workload), name))
    return settings, workloads


def create(cluster: ControlledCluster, objects: list[Object]) -> list[Object]:
    done = cluster.kubectl("create", "-f", "-", "-o=json", stdin="\n".join(map(json.dumps, objects)))
    if done.returncode:
        raise RuntimeError(done.stderr)
    return read_objects(done.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    command = parser.parse_args().command
    if not CHARTS:
        print("skipped: ../shared/charts is absent")
        return 0
    agreed: Counter[str] = Counter()
    failures = []
    with ControlledCluster() as cluster:
        settings, workloads = deploys(cluster)
        words = [command, "check", "-", "-o=json", "--complete", f"--kubernetes-version={cluster.release()}"]
        text = json.dumps(settings + workloads)
        outcomes = json.loads(subprocess.run(words, input=text, capture_output=True, text=True, check=False).stdout)

        cluster.request("POST", "/api/v1/nodes", NODE)
        cluster.request("PATCH", "/api/v1/nodes/node", {"spec": {"taints": None}}, "merge")
        create(cluster, settings)
        for workload in workloads:
            cluster.add_namespace(workload["metadata"]["namespace"])
        cluster.await_quotas()
        time.sleep(CACHE_SECONDS)
        for outcome, stored in zip(outcomes[len(settings) :], create(cluster, workloads), strict=True):
            refusal = cluster.refusal_of_pods(stored)
            expected = "pods-refused" if refusal else "created"
            if outcome["verdict"] == expected:
                agreed[f"{outcome['namespace'].partition('-')[0]}: {expected}"] += 1
            else:
                ours = [it["message"] for it in outcome["errors"]]
                failures.append(f"{outcome['namespace']}: {outcome['verdict']} {ours}, but the controller: {refusal}")
    # A constraint that refuses all or nothing would prove too little.
    wanted = [f"{constraint}: {verdict}" for constraint in CONSTRAINTS for verdict in ("created", "pods-refused")]
    failures += [f"no workload under {it}" for it in wanted if not agreed[it]]
    print(*(f"{name} {count}" for name, count in sorted(agreed.items())), sep="\n")
    print(*failures, f"{len(failures)} differences", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
