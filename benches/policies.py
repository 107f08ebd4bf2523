"""Times `kubepatch check` of the charts under Pod Security and 20 policies, beside `kubectl apply --dry-run=server`.

    make bench-policies

Both costs are CPU time. The second is that of kubectl, and of a running kube-apiserver and etcd meanwhile.
"""

import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import tomllib
from kubeconform import ROOT, Cost, median_round
from serve import cpu_seconds

# isort: split
# Those two have put the judges on the path.
from harness.cluster import Cluster
from harness.manifests import Object

CHARTS = sorted((ROOT.parent / "shared/charts").glob("*/new.yaml"))
POLICIES = tomllib.loads(Path(__file__).with_name("policies.toml").read_text())
OUT = ROOT / "target/bench/policies"
LABELS = {"pod-security.kubernetes.io/enforce": "baseline", "pod-security.kubernetes.io/warn": "restricted"}
CONTAINERS = "object.spec.template.spec.containers + object.spec.template.spec.?initContainers.orValue([])"
# A server looks for new policies once a second.
SETTLING_SECONDS = 3


def world(namespaces: set[str]) -> Iterator[Object]:
    for name in sorted(namespaces):
        yield {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": LABELS}}
    for name, policy in POLICIES.items():
        rule = {"apiGroups": [policy["group"]], "apiVersions": ["*"], "resources": policy["resources"]}
        spec = {
            "matchConstraints": {"resourceRules": [{**rule, "operations": ["CREATE", "UPDATE"]}]},
            "variables": [{"name": "containers", "expression": CONTAINERS}] * ("variables." in policy["expression"]),
            "validations": [{"expression": policy["expression"]}],
        }
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
        yield {**head, "kind": "ValidatingAdmissionPolicy", "spec": spec}
        binding = {"policyName": name, "validationActions": ["Warn"]}
        yield {**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding}


def children_seconds() -> float:
    """Of those that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def objections(output: str) -> set[str]:
    return set(re.findall(r"(?<=ValidatingAdmissionPolicy ')[\w-]+|would violate PodSecurity", output))


def main(command: Path) -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    manifests, snapshot = OUT / "charts.yaml", OUT / "snapshot.json"
    manifests.write_text("\n---\n".join(chart.read_text() for chart in CHARTS))
    namespaces = set(re.findall(r'(?m)^  namespace: "?([\w-]+)', manifests.read_text()))
    snapshot.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(world(namespaces))}))

    with Cluster() as cluster:
        cluster.kubectl("apply", "-f", str(snapshot)).check_returncode()
        time.sleep(SETTLING_SECONDS)
        version = "{major}.{minor}".format(**cluster.request("GET", "/version")[1])

        def dry_run() -> subprocess.CompletedProcess[str]:
            return cluster.kubectl("apply", "--dry-run=server", "-f", str(manifests))

        def check() -> subprocess.CompletedProcess[str]:
            options = ["--snapshot", str(snapshot), "--kubernetes-version", version]
            return subprocess.run([command, "check", manifests, *options], capture_output=True, text=True, check=False)

        def cost(run: Callable[[], object], servers: list[int]) -> Cost:
            before = children_seconds() + cpu_seconds(servers)
            run()
            return Cost(children_seconds() + cpu_seconds(servers) - before)

        # This also fills kubectl's cache of discovery, and lets the server compile its policies.
        first = dry_run()
        first.check_returncode()
        if not objections(first.stderr) or objections(first.stderr) != objections(check().stdout):
            raise SystemExit("the two do not find the same policies broken, so they have not done the same job")
        servers = [process.pid for process in cluster.processes]
        theirs, ours = median_round(lambda: cost(dry_run, servers), lambda: cost(check, []))

    task = f"`check`, {len(first.stdout.splitlines())} objects under Pod Security and {len(POLICIES)} policies"
    print("\n| Task | kubectl and the server | kubepatch | Times faster |\n|---|--:|--:|--:|")
    cells = " | ".join(f"{it.seconds * 1e3:,.0f} ms" for it in (theirs, ours))
    print(f"| {task} | {cells} | {theirs.seconds / ours.seconds:.1f} |")


if __name__ == "__main__":
    if CHARTS:
        main(Path(sys.argv[1]))
    else:
        print("skipped the policies: ../shared/charts is absent")
