"""A DaemonSetPatch for kube-proxy, whose fields two other managers own."""

import json
import os
import re
import time
from contextlib import contextmanager

import pytest
from projects import COMMAND, SECRET, kubectl

from harness.cluster import serving
from kubectl.controllers import ControlledCluster

CONTAINER = '.spec.template.spec.containers[name="kube-proxy"]'
CONFLICTS = [["kubeadm", f"{CONTAINER}.command"], ["kubectl-client-side-apply", f"{CONTAINER}.image"]]


def install_kube_proxy(kubeconfig):
    def manifest(**fields):
        labels = {"k8s-app": "kube-proxy"}
        pod = {"containers": [{"name": "kube-proxy", **fields}]}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        metadata = {"name": "kube-proxy", "namespace": "kube-system"}
        return json.dumps({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata, "spec": spec})

    first = manifest(image="example.test/kube-proxy:v0", command=["/bin/kube-proxy"])
    kubectl(kubeconfig, "create", "--field-manager=kubeadm", "-f-", stdin=first)
    kubectl(kubeconfig, "apply", "-f-", stdin=manifest(image="example.test/kube-proxy:v1"))


def stored_container(kubeconfig):
    stored = kubectl(kubeconfig, "get", "daemonset", "kube-proxy", "--namespace=kube-system")
    return stored["spec"]["template"]["spec"]["containers"][0]


def predicted(run):
    found = re.search(r"^ +predicted (\[.*\])$", run.output, re.MULTILINE)
    assert found, run.output
    return json.loads(found[1])


def reported(run):
    """The conflicts in the server's refusal, as Pulumi prints it."""
    found = re.findall(r'conflicts? with "([^"]+)"[^:\n]*:\s+- (\S+)', run.output)
    return [list(pair) for pair in sorted(set(found))]


@contextmanager
def real_server():
    with ControlledCluster() as cluster:
        yield cluster.kubeconfig


SERVERS = {"kube-apiserver": real_server, "in-memory": lambda: serving(COMMAND, "--controllers=workloads")}


def cpu_seconds():
    """Of this process and of all that it has started and that have ended."""
    return sum(os.times()[:4])


@pytest.mark.parametrize("server", SERVERS)
def test_the_story(new_project, server, capsys):
    began = time.monotonic()
    cpu_before = cpu_seconds()
    with SERVERS[server]() as kubeconfig:
        start_seconds = time.monotonic() - began
        install_kube_proxy(kubeconfig)
        project = new_project(kubeconfig, "plain", "oldest")

        failed = project.up("kubeProxy", version="v2")
        assert not failed.ok, failed.output
        assert predicted(failed) == reported(failed) == CONFLICTS, failed.output

        forced = project.up("kubeProxy", version="v2", force=True)
        assert forced.ok, forced.output
        assert predicted(forced) == []
        container = stored_container(kubeconfig)
        assert (container["image"], container["command"][-1]) == ("example.test/kube-proxy:v2", "--v=2")
        assert container["env"] == [{"name": "TOKEN", "value": SECRET}]
        cpu_of_clients = cpu_seconds() - cpu_before
    wall = time.monotonic() - began
    cpu = cpu_seconds() - cpu_before
    with capsys.disabled():
        print(f"\nThe story in {project.language} on {server}")
        print(f"  {wall:.1f} s, of which the server's start took {start_seconds:.2f}")
        print(f"  {cpu:.1f} CPU s, of which the server took {cpu - cpu_of_clients:.2f}")


@pytest.mark.parametrize("mode", ["plain", "inline"])
def test_the_guard_fails_a_preview_and_knows_a_deployed_patch(new_project, in_memory, mode):
    install_kube_proxy(in_memory)
    project = new_project(in_memory, mode, "newest")

    exposure = r'the patch has a secret, .*\["spec", ?"__inputs"\]'
    unguarded = project.preview("kubeProxy", version="v2", exposed=True)
    assert unguarded.ok and re.search(f"warning: {exposure}", unguarded.output), unguarded.output
    exposed = project.preview("kubeProxy", version="v2", guard=True, force=True, exposed=True)
    assert not exposed.ok and re.search(f"PatchError: {exposure}", exposed.output), exposed.output
    guarded = project.preview("kubeProxy", version="v2", guard=True)
    assert not guarded.ok and reported(guarded) == CONFLICTS, guarded.output
    refused = project.preview("kubeProxy", version="v2", guard=True, force=True, wait=-1)
    assert not refused.ok and re.search(r"PatchError: .*minReadySeconds", refused.output), refused.output

    forced = project.up("kubeProxy", version="v2", guard=True, force=True)
    assert forced.ok, forced.output
    # Pulumi's manager now owns the image, and does not conflict with itself. The `get` now reads the secret.
    changed = project.up("kubeProxy", version="v3", guard=True)
    assert changed.ok and predicted(changed) == [], changed.output
    assert stored_container(in_memory)["image"] == "example.test/kube-proxy:v3"
