import json
import re

import pytest
from conftest import CHART

APPLY = ("apply", "-f", "-")


def deployment(*containers, **spec):
    pod = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": list(containers or [container("web")])}}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": pod, **spec}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def container(name, tag=1):
    return {"name": name, "image": f"{name}:{tag}"}


def config_map(name, **more):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, **more}


def images(kubectl):
    return kubectl("get", "deploy", "web", "-o", "jsonpath={.spec.template.spec.containers[*].image}").split()


@pytest.mark.parametrize("how", [(), ("--server-side",)], ids=["client", "server"])
def test_apply_merges_with_other_writers(kubectl, how):
    kubectl(*APPLY, *how, stdin=deployment(container("web"), container("old")))
    patch = {"spec": {"template": {"spec": {"containers": [container("injected")]}}}}
    kubectl("patch", "deploy", "web", "-p", json.dumps(patch))
    kubectl(*APPLY, *how, stdin=deployment(container("web", 2)))
    assert sorted(images(kubectl)) == ["injected:1", "web:2"]


def test_client_side_apply_retains_keys_and_then_moves_to_the_server(kubectl):
    assert kubectl(*APPLY, stdin=deployment()) == "deployment.apps/web created\n"
    recreated = deployment(strategy={"type": "Recreate"})
    assert kubectl(*APPLY, stdin=recreated) == "deployment.apps/web configured\n"
    assert kubectl(*APPLY, stdin=recreated) == "deployment.apps/web unchanged\n"
    assert kubectl.get("deploy", "web")["spec"]["strategy"] == {"type": "Recreate"}
    kubectl(*APPLY, "--server-side", stdin=deployment(container("next"), strategy={"type": "Recreate"}))
    assert images(kubectl) == ["next:1"]


def test_apply_reports_conflicts(kubectl):
    kubectl(*APPLY, "--server-side", stdin=deployment(replicas=1))
    rival = (*APPLY, "--server-side", "--field-manager=rival")
    assert 'conflict with "kubectl": .spec.replicas' in kubectl.refusal(*rival, stdin=deployment(replicas=2))
    kubectl(*rival, "--force-conflicts", stdin=deployment(replicas=2))
    assert kubectl.get("deploy", "web")["spec"]["replicas"] == 2


def test_a_list_is_applied_and_a_misspelt_field_refused(kubectl):
    items = {"apiVersion": "v1", "kind": "List", "items": [config_map("a"), config_map("b")]}
    assert kubectl(*APPLY, stdin=items) == "configmap/a created\nconfigmap/b created\n"
    misspelt = config_map("c", dta={})
    for manifest in [misspelt, {**items, "items": [misspelt]}]:
        assert 'unknown field "dta"' in kubectl.refusal(*APPLY, stdin=manifest)


def test_create_sends_protobuf(kubectl):
    kubectl("create", "secret", "generic", "login", "--from-literal=password=é")
    kubectl("create", "deployment", "web", "--image=web:1", "--port=80", "--replicas=0")
    kubectl("create", "service", "clusterip", "web", "--tcp=80:http")
    kubectl("create", "quota", "small", "--hard=cpu=1500m")
    secret, web, service, quota = kubectl.get("secret/login", "deploy/web", "svc/web", "quota/small")["items"]
    assert secret["data"] == {"password": "w6k="}
    assert web["spec"]["replicas"] == 0
    assert service["spec"]["ports"] == [{"name": "80-http", "port": 80, "protocol": "TCP", "targetPort": "http"}]
    assert quota["spec"] == {"hard": {"cpu": "1500m"}}
    assert "already exists" in kubectl.refusal("create", "secret", "generic", "login")


def test_diff_changes_nothing(kubectl):
    kubectl(*APPLY, stdin=deployment())
    assert kubectl("diff", "-f", "-", stdin=deployment()) == ""
    result = kubectl.run("diff", "-f", "-", stdin=deployment(container("web", 2)))
    assert (result.returncode, result.stderr) == (1, "")
    assert "+      - image: web:2\n" in result.stdout
    assert images(kubectl) == ["web:1"]


def test_edits(kubectl):
    kubectl("create", "-f", "-", stdin=deployment())
    kubectl("replace", "-f", "-", stdin=deployment(container("web", 2)))
    kubectl("patch", "deploy/web", "--type=merge", "-p", '{"spec": {"minReadySeconds": 5}}')
    kubectl(
        "patch", "deploy/web", "--type=json", "-p", '[{"op": "add", "path": "/spec/revisionHistoryLimit", "value": 4}]'
    )
    kubectl("label", "deploy/web", "tier=front")
    kubectl("scale", "deploy/web", "--replicas=2")
    kubectl("scale", "deploy/web", "--current-replicas=2", "--replicas=3")
    kubectl("rollout", "restart", "deploy/web")
    [web] = kubectl.get("deploy", "-l", "tier=front")["items"]
    assert [web["spec"][key] for key in ["minReadySeconds", "revisionHistoryLimit", "replicas"]] == [5, 4, 3]
    assert "kubectl.kubernetes.io/restartedAt" in web["spec"]["template"]["metadata"]["annotations"]
    assert re.search(r"Image: +web:2\n.*Events: +<none>", kubectl("describe", "deploy/web"), re.DOTALL)


def test_wait_sees_a_status(kubectl):
    kubectl(*APPLY, stdin=deployment())
    available = ("wait", "deploy/web", "--for=condition=Available")
    assert "timed out" in kubectl.refusal(*available, "--timeout=1s")
    with kubectl.start(*available, "--timeout=60s") as waiting:
        status = {"status": {"conditions": [{"type": "Available", "status": "True"}]}}
        kubectl("patch", "deploy/web", "--subresource=status", "-p", json.dumps(status))
        assert waiting.communicate() == ("deployment.apps/web condition met\n", "")


def test_delete_waits_for_a_finalizer(kubectl):
    kubectl(*APPLY, stdin=config_map("held", metadata={"name": "held", "finalizers": ["example.com/hold"]}))
    with kubectl.start("delete", "cm/held", "--timeout=60s") as deleting:
        kubectl("wait", "cm/held", "--for=jsonpath={.metadata.deletionTimestamp}", "--timeout=60s")
        assert deleting.poll() is None
        kubectl("patch", "cm/held", "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
        assert (deleting.communicate()[1], deleting.returncode) == ("", 0)
    assert 'configmaps "held" not found' in kubectl.refusal("get", "cm/held")


def test_get_watches_rows(kubectl):
    kubectl(*APPLY, stdin=config_map("watched"))
    with kubectl.start("get", "cm/watched", "--watch", "--request-timeout=60s") as watching:
        try:
            rows = [watching.stdout.readline() for _ in range(2)]
            kubectl(*APPLY, stdin=config_map("watched", data={"a": "b"}))
            rows.append(watching.stdout.readline())
        finally:
            watching.terminate()
    assert [row.split()[:2] for row in rows] == [["NAME", "DATA"], ["watched", "0"], ["watched", "1"]]


def test_a_custom_resource(kubectl):
    kubectl("apply", "--server-side", "--force-conflicts", "-f", CHART / "crds")
    kubectl("wait", "crd/widgets.example.com", "--for=condition=Established", "--timeout=60s")
    widget = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}}
    kubectl(*APPLY, stdin={**widget, "spec": {"parts": ["x"]}})
    kubectl(*APPLY, stdin={**widget, "spec": {"parts": ["y"]}})
    kubectl("scale", "widget/a", "--replicas=3")
    assert kubectl.get("widget/a")["spec"] == {"parts": ["y"], "size": 3}
    assert 'unknown field "spec.sise"' in kubectl.refusal(*APPLY, stdin={**widget, "spec": {"sise": 1}})
    assert "parts\t<[]string>" in kubectl("explain", "widget.spec")


def test_discovery(kubectl):
    assert "Server Version: v1.34." in kubectl("version")
    assert re.search(r"\ndeployments +deploy +apps/v1 +true +Deployment\n", kubectl("api-resources"))
    assert "ports\t<[]ContainerPort>" in kubectl("explain", "deploy.spec.template.spec.containers")
