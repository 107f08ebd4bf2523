"""Against a real kube-apiserver. `make conformance` runs these."""

import json
import os
import random
import subprocess
import sys
import time

import pytest
from support import ROOT, overlay, pod, widget, widget_crd

import kubepatch
from harness.cluster import Cluster

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as running:
        yield running


def kubectl(cluster, *args, stdin=None):
    result = cluster.kubectl(*args, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout


def service(*protocols, **labels):
    ports = [{"name": protocol.lower(), "port": 53, "protocol": protocol} for protocol in protocols]
    metadata = {"name": "dns", "labels": {"app": "dns", **labels}}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": ports}}


def test_the_kubectl_apply_example(cluster, tmp_path):
    kubectl(cluster, "create", "-f", "-", stdin=json.dumps(widget_crd()))
    for _ in range(300):
        if "apis/example.test/v1" in kubectl(cluster, "get", "--raw", "/openapi/v3"):
            break
        time.sleep(0.2)
    file = tmp_path / "manifests.yaml"

    def apply(*manifests):
        file.write_text("\n---\n".join(map(json.dumps, manifests)))
        command = [sys.executable, ROOT / "examples/python/kubectl_apply.py", cluster.kubeconfig, file]
        # The client keeps its discovery cache in the temporary folder.
        return subprocess.check_output(command, text=True, env=os.environ | {"TMPDIR": str(tmp_path)}).split()[1::2]

    assert apply(pod(), widget(a=1, b=2), service("TCP", old="x")) == ["created"] * 3
    kubectl(cluster, "label", "service/dns", "other=writer")
    changed = [pod("web:2"), widget(b=3), service("TCP", "UDP")]
    assert apply(*changed) == ["configured"] * 3
    assert apply(*changed) == ["unchanged"] * 3

    stored_pod, stored_widget, stored_service = json.loads(kubectl(cluster, "get", "-f", file, "-o", "json"))["items"]
    assert stored_pod["spec"]["containers"][0]["image"] == "web:2"
    assert stored_widget["parts"] == [{"id": "b", "size": 3}]
    assert stored_service["metadata"]["labels"] == {"app": "dns", "other": "writer"}
    assert [port["protocol"] for port in stored_service["spec"]["ports"]] == ["TCP", "UDP"]
    assert kubectl(cluster, "apply", "-f", file).split()[1::2] == ["unchanged"] * 3


def test_the_official_client_sends_our_patches_and_models(cluster):
    from kubernetes import client, config

    api = client.CoreV1Api(config.new_client_from_config(str(cluster.kubeconfig)))
    api.create_namespaced_pod("default", pod() | {"metadata": {"name": "typed"}})
    [read] = api.list_namespaced_pod("default", field_selector="metadata.name=typed").items
    edited = kubepatch.patch(read, overlay(image="web:2"))

    patch = kubepatch.diff(read, edited, lock=True)
    schema = kubepatch.Schema.builtin("1.34")
    predicted = kubepatch.server_patch(read, patch, type="strategic", field_manager="editor", schema=schema)
    stored = api.patch_namespaced_pod("typed", "default", patch, _content_type=kubepatch.content_type("strategic"))
    assert stored.spec == edited.spec == predicted.spec

    replaced = api.replace_namespaced_pod("typed", "default", kubepatch.patch(stored, overlay(image="web:3")))
    assert [container.image for container in replaced.spec.containers] == ["web:3", "proxy:1"]


def test_kubectl_reads_dumped_yaml_back_the_same(cluster):
    pieces = json.loads((ROOT / "conformance/cases/awkward-strings.json").read_text("utf-8"))
    dice = random.Random(0)

    def text():
        return "".join(dice.choices(pieces, k=dice.randrange(4)))

    # Each document ends in a string, which a careless writer would run into the next one.
    head = {"apiVersion": "example.test/v1", "kind": "T", "metadata": {"name": "a"}}
    documents = [{**head, "values": [{text(): [text()]}, text()]} for _ in range(500)]
    dumped = kubepatch.dump_yaml(documents)
    rest = kubectl(cluster, "label", "--local", "never-set-", "-f", "-", "-o", "json", stdin=dumped)
    for document in documents:
        read, end = json.JSONDecoder().raw_decode(rest)
        assert read["values"] == document["values"]
        rest = rest[end:].lstrip()
