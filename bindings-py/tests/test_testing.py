"""`kubepatch.testing`, with the clients that people use."""

import os
import re
import socket
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kr8s
import lightkube
import pytest
from kubernetes import client, config, dynamic, watch
from lightkube.resources.core_v1 import ConfigMap
from support import ROOT

import kubepatch
from kubepatch.testing import Cluster

WIDGETS = ROOT / "cluster/clients/chart/crds/widget.yaml"
SHOP = ROOT / "examples/manifests/old.yaml"


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


@pytest.fixture
def api(kubepatch_cluster):
    with config.new_client_from_config(kubepatch_cluster.kubeconfig) as api:
        yield api


@pytest.fixture
def core(api):
    return client.CoreV1Api(api)


def names(core):
    return [item.metadata.name for item in core.list_namespaced_config_map("default").items]


def code_of(call, *arguments):
    with pytest.raises(client.ApiException) as raised:
        call(*arguments)
    return raised.value.status


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], text=True, timeout=120).strip()


def test_closing_frees_the_port_and_the_file():
    with Cluster() as cluster:
        assert stat.S_IMODE(os.stat(cluster.kubeconfig).st_mode) == 0o600
        address = ("127.0.0.1", int(cluster.url.removeprefix("https://127.0.0.1:")))
        socket.create_connection(address).close()
    cluster.close()
    assert not Path(cluster.kubeconfig).parent.exists()
    with socket.create_server(address), pytest.raises(ValueError, match="the cluster is closed"):
        cluster.requests()


def test_a_forgotten_cluster_leaves_no_file_and_a_forked_child_leaves_it_alone():
    code = """if True:
        import os, sys, kubepatch
        assert "kubepatch.testing" not in sys.modules
        kubeconfig = kubepatch.testing.Cluster().kubeconfig
        if os.fork() == 0:
            sys.exit()
        assert os.wait()[1] == 0 and os.path.exists(kubeconfig)
        print(kubeconfig)
    """
    assert not Path(python(code)).parent.exists()


def test_a_forked_child_gets_a_clear_error_and_can_still_be_a_client():
    code = """if True:
        import os
        from kubernetes import client, config
        from kubepatch.testing import Cluster
        cluster = Cluster()
        if os.fork() == 0:
            try:
                cluster.requests()
            except RuntimeError as error:
                print(error, flush=True)
            client.CoreV1Api(config.new_client_from_config(cluster.kubeconfig)).list_namespace()
            os._exit(0)
        assert os.wait()[1] == 0 and [it.resource for it in cluster.requests()] == ["namespaces"]
    """
    assert "started before a fork" in python(code)


@pytest.mark.parametrize("kubepatch_cluster", [{"controllers": "none"}], indirect=True)
def test_with_no_controllers_a_deleted_namespace_stays(core):
    core.create_namespace({"metadata": {"name": "shop"}})
    assert core.list_namespaced_service_account("shop").items == []
    core.delete_namespace("shop")
    assert core.read_namespace("shop").status.phase == "Terminating"
    with pytest.raises(kubepatch.PatchError, match=r'controllers must be .*"basic".*not "all"'):
        Cluster(controllers="all")


@pytest.mark.parametrize(("kubepatch_cluster", "minor"), [(None, "37"), ("1.31", "31")], indirect=["kubepatch_cluster"])
def test_the_fixture_has_a_version_and_is_the_default_of_clients(kubepatch_cluster, minor):
    assert os.environ["KUBECONFIG"] == config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION == kubepatch_cluster.kubeconfig
    assert client.VersionApi(config.new_client_from_config()).get_code().minor == minor


def test_a_bad_version_or_gate_is_refused():
    with pytest.raises(kubepatch.PatchError, match=r"1\.31"):
        Cluster("1.20")
    with pytest.raises(kubepatch.PatchError, match="ImageVolume"):
        Cluster(feature_gates={"ImageVolumes": True})


def test_seeding_takes_every_form(kubepatch_cluster, core, tmp_path):
    file = tmp_path / "saved.yaml"
    file.write_text(kubepatch.dump_yaml([config_map("a")]), "utf-16", newline="\r\n")
    model = client.V1ConfigMap(metadata=client.V1ObjectMeta(name="e"))
    text = kubepatch.dump_yaml([config_map("b"), config_map("c")])
    kubepatch_cluster.seed(tmp_path.glob("*.yaml"), text, [config_map("d"), model])
    assert names(core) == ["a", "b", "c", "d", "e"]


def test_a_refused_seed_stores_nothing(kubepatch_cluster, core, tmp_path):
    with pytest.raises(kubepatch.PatchError, match='cannot seed ConfigMap "B"') as raised:
        kubepatch_cluster.seed(config_map("a"), config_map("B"))
    error = raised.value
    assert (error.kind, error.status["code"], error.causes[0].field) == ("rejected", 422, "metadata.name")
    (tmp_path / "bad.yaml").write_text("a: [")
    with pytest.raises(kubepatch.PatchError, match=r"bad\.yaml") as raised:
        kubepatch_cluster.seed(config_map("a"), tmp_path / "bad.yaml")
    assert raised.value.kind == "syntax"
    with pytest.raises(kubepatch.PatchError, match="Path"):
        kubepatch_cluster.seed("manifests/a.yaml")
    assert names(core) == []


def test_failures_and_requests(kubepatch_cluster, core):
    kubepatch_cluster.fail(503, verb="create", resource="configmaps", times=1)
    kubepatch_cluster.fail(403, api_group="", namespace="default", name="b")
    assert code_of(core.create_namespaced_config_map, "default", config_map("a")) == 503
    core.create_namespaced_config_map("default", config_map("a"))
    assert code_of(core.read_namespaced_config_map, "b", "default") == 403
    kubepatch_cluster.clear_failures()
    assert code_of(core.read_namespaced_config_map, "b", "default") == 404
    assert [(it.verb, it.name, it.code, it.body) for it in kubepatch_cluster.requests()] == [
        ("create", "a", 503, config_map("a")),
        ("create", "a", 201, config_map("a")),
        ("get", "b", 403, None),
        ("get", "b", 404, None),
    ]
    kubepatch_cluster.clear_requests()
    assert kubepatch_cluster.requests() == []
    with pytest.raises(kubepatch.PatchError, match="verb must be one of"):
        kubepatch_cluster.fail(verb="POST")


def test_the_official_client(kubepatch_cluster, api):
    apps, [manifest] = client.AppsV1Api(api), kubepatch.load_yaml(SHOP.read_bytes())
    manifest["metadata"]["namespace"] = "default"
    place = (manifest["metadata"]["name"], "default")
    created = apps.create_namespaced_deployment("default", manifest)
    assert created.spec.strategy.type == "RollingUpdate"

    image = {"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "shop:2"}]}}}}
    patched = apps.patch_namespaced_deployment(*place, image)
    assert [it.name for it in patched.spec.template.spec.containers] == ["app", "proxy"]
    assert apps.patch_namespaced_deployment_scale(*place, {"spec": {"replicas": 7}}).spec.replicas == 7
    assert code_of(apps.replace_namespaced_deployment, *place, created) == 409
    assert code_of(apps.patch_namespaced_deployment, *place, {"spec": {"replicas": -1}}) == 422
    apps.delete_namespaced_deployment(*place)

    since = {"resource_version": created.metadata.resource_version, "timeout_seconds": 1}
    events = watch.Watch().stream(apps.list_namespaced_deployment, "default", **since)
    assert [(it["type"], it["object"].metadata.generation) for it in events] == [
        ("MODIFIED", 2),
        ("MODIFIED", 3),
        ("DELETED", 3),
    ]


def test_the_dynamic_client_lightkube_and_kr8s(kubepatch_cluster, api, tmp_path):
    maps = dynamic.DynamicClient(api, cache_file=tmp_path / "cache").resources.get(api_version="v1", kind="ConfigMap")
    maps.server_side_apply(body=config_map("a", x="1"), namespace="default", field_manager="first")
    second = lightkube.Client(lightkube.KubeConfig.from_file(kubepatch_cluster.kubeconfig), field_manager="second")
    with pytest.raises(lightkube.ApiError, match='conflict with "first"'):
        second.apply(ConfigMap.from_dict(config_map("a", x="2")))
    [found] = kr8s.api(kubeconfig=kubepatch_cluster.kubeconfig).get("configmaps", namespace="default")
    assert found.raw["data"] == {"x": "1"}


def test_threads_share_a_cluster(kubepatch_cluster, core):
    together = threading.Barrier(4)

    def work(index):
        together.wait()
        kubepatch_cluster.seed(config_map(f"seeded-{index}"))
        core.create_namespaced_config_map("default", config_map(f"created-{index}"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(names(core)) == 8


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_kopf_operator(kubepatch_cluster, api, core):
    from kopf.testing import KopfRunner

    kubepatch_cluster.seed(WIDGETS)
    [definition] = kubepatch.load_yaml(WIDGETS.read_bytes())
    group, custom = definition["spec"]["group"], client.CustomObjectsApi(api)
    widgets = (group, "v1", "default", "widgets")

    def sizes():
        return [item.data["size"] for item in core.list_namespaced_config_map("default").items]

    with KopfRunner(["run", "--all-namespaces", str(Path(__file__).with_name("widget_operator.py"))]) as runner:
        widget = {"apiVersion": f"{group}/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"size": 1}}
        custom.create_namespaced_custom_object(*widgets, widget)
        eventually(lambda: sizes() == ["1"])
        custom.patch_namespaced_custom_object(*widgets, "w", {"spec": {"size": 2}})
        eventually(lambda: sizes() == ["2"])
        # The operator's finalizer goes first, then the Widget, and then the ConfigMap that it owns.
        assert custom.delete_namespaced_custom_object(*widgets, "w")["metadata"]["deletionTimestamp"]
        eventually(lambda: sizes() == [])
    assert runner.exit_code == 0
    assert "Goodbye, w" in runner.output


def test_the_pytest_example_of_the_docs(tmp_path):
    [code] = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/testing.md").read_text("utf-8"), re.S | re.M)
    (tmp_path / "test_example.py").write_text(code)
    assert "2 passed" in python("import pytest; pytest.console_main()", "-q", tmp_path)


def test_a_kubeconfig_for_another_user_goes_with_the_cluster():
    with Cluster() as cluster:
        path = cluster.kubeconfig_for("dev")
        with config.new_client_from_config(path) as api, pytest.raises(client.ApiException, match="cannot list"):
            names(client.CoreV1Api(api))
        with config.new_client_from_config(cluster.kubeconfig_for("dev", {"system:masters"})) as api:
            assert names(client.CoreV1Api(api)) == []
        with pytest.raises(kubepatch.PatchError, match="a list of strings"):
            cluster.kubeconfig_for("dev", "system:masters")
    assert not Path(path).exists()
