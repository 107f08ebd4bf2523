"""The fixture that pytest finds wherever the package is installed."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .testing import Cluster


@pytest.fixture
def kubepatch_cluster(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Cluster]:
    """A new in-memory cluster, which KUBECONFIG names during the test. An indirect parameter is its version."""
    from .testing import Cluster

    with Cluster(getattr(request, "param", None)) as cluster:
        monkeypatch.setenv("KUBECONFIG", cluster.kubeconfig)
        # In a pod, clients prefer the cluster that these name.
        for name in ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"):
            monkeypatch.delenv(name, raising=False)
        _redirect_loaded_clients(monkeypatch, cluster.kubeconfig)
        yield cluster


def _redirect_loaded_clients(monkeypatch: pytest.MonkeyPatch, kubeconfig: str) -> None:
    """These remember a cluster from before the test, which may be the developer's own."""
    for package in filter(None, map(sys.modules.get, ["kubernetes", "kubernetes_asyncio"])):
        monkeypatch.setattr(package.client.Configuration, "_default", None)
        for module in (package.config, package.config.kube_config):
            monkeypatch.setattr(module, "KUBE_CONFIG_DEFAULT_LOCATION", kubeconfig, raising=False)
    if kubernetes := sys.modules.get("kubernetes"):
        kubernetes.config.load_kube_config(kubeconfig)
    if kr8s := sys.modules.get("kr8s._api"):
        monkeypatch.setattr(kr8s.Api, "_instances", {}, raising=False)
