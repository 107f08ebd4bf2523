"""The workloads' objects at rest, beside those of a real kube-controller-manager whose Pods this test runs.

`make conformance-workloads` runs it. No kubelet or provisioner runs there, so what they write is left out.
"""

import json
import re
import time

from conftest import ROOT, WORKLOADS, kubectl_for

from harness.cluster import Cluster, serving

CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,endpoint,endpointslice,disruption,serviceaccount"
KINDS = "deployments,replicasets,statefulsets,daemonsets,jobs,controllerrevisions,pods,endpoints,endpointslices,pdb"
PODS = "/api/v1/namespaces/shop/pods"
# What each server chooses for itself, and how often a real controller happened to write.
CHOSEN = {"uid", "resourceVersion", "managedFields", "generation", "observedGeneration", "ip"}
# Only a real controller writes these.
ONLY_REAL = {"endpoints.kubernetes.io/last-change-trigger-time"}
LETTERS = "[bcdfghjklmnpqrstvwxz2456789]"


class RealCluster(Cluster):
    def start_controllers(self):
        node = {"metadata": {"name": "kubepatch"}}
        self.request("POST", "/api/v1/nodes", node)
        self.request("PATCH", "/api/v1/nodes/kubepatch", {"spec": {"taints": None}}, "merge")
        flags = [f"--controllers={CONTROLLERS}", "--leader-elect=false", "--secure-port=0"]
        self._spawn("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", *flags)

    def run_pods(self):
        for pod in self.request("GET", PODS)[1]["items"]:
            metadata = pod["metadata"]
            path = f"{PODS}/{metadata['name']}"
            if "deletionTimestamp" in metadata:
                self.request("DELETE", f"{path}?gracePeriodSeconds=0")
            elif "nodeName" not in pod["spec"]:
                binding = {"metadata": {"name": metadata["name"]}, "target": {"name": "kubepatch"}}
                self.request("POST", f"{path}/binding", binding)
            elif pod["status"]["phase"] == "Pending":
                is_jobs = "job-name" in metadata["labels"]
                ready = {"type": "Ready", "status": str(not is_jobs), "lastTransitionTime": "2020-01-01T00:00:00Z"}
                ip = f"10.128.0.{int(metadata['resourceVersion']) % 250 + 1}"
                status = {"phase": "Succeeded" if is_jobs else "Running", "conditions": [ready], "podIP": ip}
                self.request("PATCH", f"{path}/status", {"status": status}, "strategic")


def comparable(value):
    if isinstance(value, dict):
        kept = {key: comparable(item) for key, item in value.items() if key not in CHOSEN | ONLY_REAL}
        return {key: item for key, item in kept.items() if item not in (None, {})}
    if isinstance(value, list):
        return sorted(map(comparable, value), key=lambda item: json.dumps(item, sort_keys=True))
    if isinstance(value, str):
        value = re.sub(r"^[0-9a-f-]{36}$|^20\d\d-\S+Z$|^10\.128\.\S+$", "CHOSEN", value)
        return re.sub(rf"(?<![a-z0-9]){LETTERS}{{5,10}}(?![a-z0-9])", "HASH", value)
    return value


def objects(kubectl):
    found = json.loads(kubectl.run("get", KINDS, "-o", "json").stdout)["items"]
    for it in found:
        if it["kind"] == "Pod":
            it["status"] = it["status"]["phase"]
    return comparable(found)


def test_the_objects_at_rest_are_the_same():
    steps = [
        ("create", "-f", WORKLOADS / "templates"),
        ("set", "image", "deployment/web", "statefulset/db", "daemonset/agent", "*=next"),
        ("scale", "deployment/web", "statefulset/db", "--replicas=1"),
    ]
    with RealCluster() as real, serving(ROOT / "target/debug/kubepatch", "--controllers=workloads") as path:
        real.start_controllers()
        in_memory = kubectl_for(path, "shop")
        on_real = kubectl_for(real.kubeconfig, "shop")
        for step in steps:
            in_memory(*step)
            on_real(*step)
            ours = objects(in_memory)
            assert len(ours) > 18
            deadline = time.monotonic() + 90
            while (theirs := objects(on_real)) != ours and time.monotonic() < deadline:
                real.run_pods()
                time.sleep(0.5)
            assert json.dumps(ours, indent=1, sort_keys=True) == json.dumps(theirs, indent=1, sort_keys=True), step
