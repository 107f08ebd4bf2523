"""The commands that wait for a cluster's controllers."""

import os

import pytest
from conftest import ROOT, WORKLOADS, Client, kubectl_for

from harness.cluster import serving


@pytest.fixture
def kubeconfig():
    with serving(ROOT / "target/debug/kubepatch", "--controllers=workloads") as path:
        yield path


def test_helm_waits_kubectl_rolls_out_and_drains(kubeconfig):
    kubectl = kubectl_for(kubeconfig, "shop")
    helm = Client(os.environ["HELM"], kubeconfig, "--namespace", "shop")
    helm("install", "shop", WORKLOADS, "--wait", "--wait-for-jobs", "--timeout=100s")

    def images():
        return sorted(pod["spec"]["containers"][0]["image"] for pod in kubectl.get("pods", "-l", "app")["items"])

    workloads = {"deployment/web": "web", "statefulset/db": "db", "daemonset/agent": "agent"}
    for workload, container in workloads.items():
        kubectl("set", "image", workload, f"{container}={container}:2")
        kubectl("rollout", "status", workload, "--timeout=60s")
    assert images() == ["agent:2", "db:2", "db:2", "web:2", "web:2"]
    for workload in workloads:
        kubectl("rollout", "undo", workload)
    assert images() == ["agent:1", "db:1", "db:1", "web:1", "web:1"]

    drained = kubectl.run("drain", "kubepatch", "--ignore-daemonsets", "--timeout=60s")
    assert drained.returncode == 0, drained.stderr
    assert len(kubectl.get("pods", "--field-selector=spec.nodeName=kubepatch")["items"]) == 1
    kubectl("uncordon", "kubepatch")
    kubectl("rollout", "status", "statefulset/db", "--timeout=60s")

    helm("uninstall", "shop", "--wait")
    assert kubectl.get("pods")["items"] == []
