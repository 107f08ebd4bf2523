import json
import os

import pytest
from conftest import CHART, Client


@pytest.fixture
def helm(kubeconfig, namespace):
    return Client(os.environ["HELM"], kubeconfig, "--namespace", namespace)


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_a_release_from_install_to_uninstall(helm, kubectl, namespace, server_side):
    def objects():
        found = kubectl.get("deploy,svc,widgets,cm", "-l", "app.kubernetes.io/managed-by=Helm")["items"]
        return {it["kind"]: it for it in found}

    helm("install", "shop", CHART, f"--server-side={server_side}")
    installed = objects()
    assert installed["ConfigMap"]["data"] == {"namespace": namespace}
    assert "not found" in kubectl.refusal("get", "secret/shop-hook")

    helm("upgrade", "shop", CHART, "--set", "image=shop:2,replicas=3,banner=false")
    upgraded = objects()
    assert set(upgraded) == {"Deployment", "Service", "Widget"}
    assert upgraded["Deployment"]["spec"]["template"]["spec"]["containers"][0]["image"] == "shop:2"
    assert upgraded["Widget"]["spec"] == {"size": 3}
    assert upgraded["Service"]["spec"] == installed["Service"]["spec"]

    helm("rollback", "shop")
    assert objects()["Deployment"]["spec"] == installed["Deployment"]["spec"]
    history = json.loads(helm("history", "shop", "-o", "json"))
    assert [revision["status"] for revision in history] == ["superseded", "superseded", "deployed"]

    helm("uninstall", "shop", "--wait")
    assert objects() == {}
    assert kubectl.get("secrets")["items"] == []


def test_an_invalid_chart_is_refused(helm, kubectl):
    assert "spec.replicas: Invalid value: -1" in helm.refusal("install", "shop", CHART, "--set", "replicas=-1")
    assert kubectl.get("deploy")["items"] == []
