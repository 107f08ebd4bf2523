"""The fixture that pytest finds wherever the package is installed."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .testing import Cluster

# These read KUBECONFIG once, when they are imported, so they would still reach the developer's own cluster.
_EARLY_READERS = [
    f"{client}.config{module}" for client in ("kubernetes", "kubernetes_asyncio") for module in ("", ".kube_config")
]


@pytest.fixture
def kubepatch_cluster(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Cluster]:
    """A new in-memory cluster, which KUBECONFIG names during the test. An indirect parameter is its version."""
    from .testing import Cluster

    with Cluster(getattr(request, "param", None)) as cluster:
        monkeypatch.setenv("KUBECONFIG", cluster.kubeconfig)
        # In a pod, clients prefer the cluster that these name.
        for name in ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"):
            monkeypatch.delenv(name, raising=False)
        for module in filter(None, map(sys.modules.get, _EARLY_READERS)):
            monkeypatch.setattr(module, "KUBE_CONFIG_DEFAULT_LOCATION", cluster.kubeconfig, raising=False)
        yield cluster
