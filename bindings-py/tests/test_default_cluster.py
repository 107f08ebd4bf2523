"""The pytest fixture keeps every client from the developer's own cluster, for which a second one stands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lightkube
import pytest
from support import ROOT

from kubepatch.testing import Cluster

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}

# For each client: its imports, how a program makes it with the defaults, and how it deletes with it.
CLIENTS = """
import asyncio

LOOP = asyncio.new_event_loop()
run = LOOP.run_until_complete

def official(load=True):
    from kubernetes import client, config
    if load:
        config.load_kube_config()
    core = client.CoreV1Api()
    return lambda: core.delete_namespaced_config_map("settings", "default")

def official_async(load=True):
    from kubernetes.aio import client, config
    return asynchronous(client, config, load)

def community_async(load=True):
    from kubernetes_asyncio import client, config
    return asynchronous(client, config, load)

def asynchronous(client, config, load):
    async def make():
        if load:
            await config.load_kube_config()
        return client.CoreV1Api()
    core = run(make())
    return lambda: run(core.delete_namespaced_config_map("settings", "default"))

def kr8s_sync(load=True):
    import kr8s
    api = kr8s.api()
    return lambda: kr8s.objects.ConfigMap("settings", namespace="default", api=api).delete()

def kr8s_async(load=True):
    import kr8s.asyncio
    api = run(kr8s.asyncio.api())
    return lambda: run(kr8s.asyncio.objects.ConfigMap("settings", namespace="default", api=api).delete())

def lightkube_sync(load=True):
    from lightkube import Client
    from lightkube.resources.core_v1 import ConfigMap
    client = Client()
    return lambda: client.delete(ConfigMap, "settings")

def lightkube_async(load=True):
    from lightkube import AsyncClient
    from lightkube.resources.core_v1 import ConfigMap
    client = AsyncClient()
    return lambda: run(client.delete(ConfigMap, "settings"))

ALL = [official, official_async, community_async, kr8s_sync, kr8s_async, lightkube_sync, lightkube_async]
"""

DELETES_FROM_ITS_OWN = f"""
import clients, pytest

@pytest.mark.parametrize("load", [False, True])
@pytest.mark.parametrize("make", clients.ALL)
def test_it(kubepatch_cluster, make, load):
    kubepatch_cluster.seed({SETTINGS})
    make(load)()
    assert [it.code for it in kubepatch_cluster.requests() if it.verb == "delete"] == [200]
"""


@pytest.fixture
def run_tests(tmp_path):
    """Runs a test module for a developer whose `~/.kube/config` names a cluster, and checks that it is unharmed."""
    with Cluster() as own:
        own.seed(SETTINGS)
        (tmp_path / ".kube").mkdir()
        shutil.copy(own.kubeconfig, tmp_path / ".kube/config")
        (tmp_path / "clients.py").write_text(CLIENTS)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("KUBE")}
        environment.update(HOME=str(tmp_path), USERPROFILE=str(tmp_path))

        def run(module):
            (tmp_path / "test_module.py").write_text(module)
            command = [sys.executable, "-m", "pytest", "-q", "test_module.py"]
            result = subprocess.run(command, cwd=tmp_path, env=environment, text=True, capture_output=True, timeout=300)
            assert [(it.verb, it.name) for it in own.requests() if it.method != "GET"] == []
            assert result.returncode == 0, result.stdout
            return result.stdout

        yield run


def test_clients_that_were_imported_and_configured_before_the_test(run_tests):
    earlier = """
EARLIER = [make() for make in clients.ALL]
from kubernetes import client
client.ApiClient.set_default(client.ApiClient())
"""
    assert "14 passed" in run_tests(DELETES_FROM_ITS_OWN + earlier)


def test_clients_that_the_test_imports(run_tests):
    afterwards = """
def test_without_the_fixture_the_default_is_the_developers_again():
    from kubernetes import client, config
    config.load_kube_config()
    assert client.CoreV1Api().read_namespaced_config_map("settings", "default")
"""
    assert "15 passed" in run_tests(DELETES_FROM_ITS_OWN + afterwards)


def test_a_client_object_from_before_the_test_cannot_write(run_tests):
    module = """
import clients, pytest

@pytest.mark.parametrize("delete", [make() for make in clients.ALL])
def test_it(kubepatch_cluster, delete):
    with pytest.raises(RuntimeError, match="stopped a DELETE to your own cluster"):
        delete()
"""
    assert "7 passed" in run_tests(module)


def test_a_kopf_operator_that_was_imported_before_the_test(run_tests):
    module = f"""
import kubernetes.aio, pathlib, time
from kopf.testing import KopfRunner

def test_it(kubepatch_cluster):
    kubepatch_cluster.seed(pathlib.Path({str(ROOT / "cluster/clients/chart/crds/widget.yaml")!r}))
    with KopfRunner(["run", "--all-namespaces", {str(Path(__file__).with_name("widget_operator.py"))!r}]):
        deadline = time.monotonic() + 60
        while not any(it.resource == "widgets" for it in kubepatch_cluster.requests()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
"""
    assert "1 passed" in run_tests(module)


def test_the_service_account_of_a_pod_is_hidden(kubepatch_cluster, tmp_path):
    for name in ("token", "namespace"):
        (tmp_path / name).write_text("of-the-pod")
    assert lightkube.KubeConfig.from_env(service_account=tmp_path).get().cluster.server == kubepatch_cluster.url
