"""The examples that are parts of a larger program."""

import base64
import json
import runpy

from kopf.testing import KopfRunner
from kubernetes import client, config
from support import ROOT, pod
from test_testing import WIDGETS, eventually

import kubepatch

EXAMPLES = ROOT / "examples/python"


def test_the_mutating_webhook():
    mutate = runpy.run_path(str(EXAMPLES / "mutating_webhook.py"))["mutate"]
    original = pod(tolerations=[{"key": "gpu"}])
    response = mutate({"request": {"uid": "1", "object": original}})["response"]
    patched = kubepatch.patch(original, json.loads(base64.b64decode(response["patch"])), type="json")
    assert patched["spec"]["containers"][-1]["name"] == "proxy"
    assert [toleration["key"] for toleration in patched["spec"]["tolerations"]] == ["gpu", "mesh"]
    assert mutate({"request": {"uid": "2", "object": patched}})["response"] == {"uid": "2", "allowed": True}


def test_the_operator_skips_a_needless_write(kubepatch_cluster, caplog):
    kubepatch_cluster.seed(WIDGETS)
    [definition] = kubepatch.load_yaml(WIDGETS.read_bytes())
    group = definition["spec"]["group"]
    widgets = (group, "v1", "default", "widgets")
    api = config.new_client_from_config()
    custom = client.CustomObjectsApi(api)
    caplog.set_level("INFO")

    with KopfRunner(["run", "--all-namespaces", str(EXAMPLES / "kopf_operator.py")]):
        widget = {"apiVersion": f"{group}/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"size": 1}}
        custom.create_namespaced_custom_object(*widgets, widget)
        eventually(lambda: "Creation is processed" in caplog.text)
        custom.patch_namespaced_custom_object(*widgets, "w", {"metadata": {"labels": {"team": "shop"}}})
        eventually(lambda: "The ConfigMap is up to date" in caplog.text)
    assert client.CoreV1Api(api).read_namespaced_config_map("w", "default").data == {"size": "1"}
