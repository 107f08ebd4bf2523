"""The fixture that pytest finds wherever the package is installed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .testing import Cluster


@pytest.fixture
def kubepatch_cluster(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Cluster]:
    """A new in-memory cluster, which is every client's default during the test.

    An indirect parameter is its version, or a dict of `Cluster`'s arguments.
    """
    from ._default_cluster import make_default
    from .testing import Cluster

    parameter = getattr(request, "param", None)
    with Cluster(**parameter) if isinstance(parameter, Mapping) else Cluster(parameter) as cluster:
        make_default(monkeypatch, cluster.kubeconfig)
        yield cluster
