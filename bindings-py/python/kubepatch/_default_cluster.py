"""Keeps a test away from the developer's own cluster, which the clients would otherwise find or remember."""

from __future__ import annotations

import asyncio
import functools
import importlib
import inspect
import os
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest

from ._calls import load_yaml
from ._errors import PatchError

OFFICIAL_CLIENTS = ("kubernetes", "kubernetes.aio", "kubernetes_asyncio")


def make_default(monkeypatch: pytest.MonkeyPatch, kubeconfig: str) -> None:
    """Makes `kubeconfig` what clients use unless they are given another, until `monkeypatch` is undone."""
    guard = _Guard(monkeypatch, _own_servers())
    # These read KUBECONFIG once, at import. One that the test imported would keep the test's for good.
    official = [package for name in OFFICIAL_CLIENTS if (package := _imported(name))]
    # In a Pod, these two find its service account without any variable.
    find = _imported if "KUBERNETES_SERVICE_HOST" in os.environ else sys.modules.get

    monkeypatch.setenv("KUBECONFIG", kubeconfig)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.delenv("KUBERNETES_SERVICE_PORT", raising=False)
    for package in official:
        _hold_official(monkeypatch, guard, package, kubeconfig)
    if kr8s := sys.modules.get("kr8s._api"):
        _hold_kr8s(monkeypatch, guard, kr8s)
    if lightkube := find("lightkube"):
        _hold_lightkube(monkeypatch, guard, lightkube)
    if kopf := find("kopf._core.intents.piggybacking"):
        monkeypatch.setattr(kopf, "has_service_account", lambda: False, raising=False)


def _imported(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _hold_official(monkeypatch: pytest.MonkeyPatch, guard: _Guard, package: Any, kubeconfig: str) -> None:
    # A folder of manifests named `kubernetes` can be imported too.
    if not hasattr(package, "client"):
        return
    monkeypatch.setattr(package.client.Configuration, "_default", None)
    monkeypatch.setattr(package.client.ApiClient, "_default", None, raising=False)
    for module in (package.config, package.config.kube_config):
        monkeypatch.setattr(module, "KUBE_CONFIG_DEFAULT_LOCATION", kubeconfig, raising=False)
    loading = package.config.load_kube_config(kubeconfig)
    if inspect.iscoroutine(loading):
        # On another thread, so that this one's event loop stays as it is.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, loading).result()
    transport = importlib.import_module(f"{package.__name__}.client.rest").RESTClientObject
    guard.watch(transport, "request", lambda client, method, url, *rest, **options: (method, url))


def _hold_kr8s(monkeypatch: pytest.MonkeyPatch, guard: _Guard, module: Any) -> None:
    monkeypatch.setattr(module.Api, "_instances", {}, raising=False)
    guard.watch(module.Api, "call_api", lambda api, method="GET", *rest, **options: (method, api.auth.server))


def _hold_lightkube(monkeypatch: pytest.MonkeyPatch, guard: _Guard, lightkube: Any) -> None:
    def no_service_account(*arguments: object, **options: object) -> None:
        raise lightkube.ConfigError("kubepatch_cluster hides the service account of the Pod that the tests run in")

    monkeypatch.setattr(lightkube.KubeConfig, "from_service_account", no_service_account)
    transport = importlib.import_module("lightkube.core.generic_client").GenericClient
    guard.watch(transport, "build_adapter_request", lambda client, sent: (sent.method, client.config.cluster.server))


def _own_servers() -> set[str]:
    """The hosts and ports that clients would find by themselves, outside the test."""
    urls = []
    for path in [*os.environ.get("KUBECONFIG", "").split(os.pathsep), "~/.kube/config"]:
        # A file that is absent or malformed leads no client anywhere.
        with suppress(OSError, PatchError, LookupError, TypeError):
            config: Any = load_yaml(Path(os.path.expanduser(path)).read_bytes())[0]
            urls += [str(entry["cluster"].get("server")) for entry in config["clusters"]]
    if host := os.environ.get("KUBERNETES_SERVICE_HOST"):
        host = f"[{host}]" if ":" in host else host
        urls.append(f"https://{host}:{os.environ.get('KUBERNETES_SERVICE_PORT')}")
    return {urlsplit(url).netloc for url in urls}


class _Guard:
    """Stops the writes to the developer's clusters of client objects from before the test, which no default reaches."""

    def __init__(self, monkeypatch: pytest.MonkeyPatch, servers: set[str]) -> None:
        self._monkeypatch = monkeypatch
        self._servers = servers

    def watch(self, client_class: Any, method_name: str, describe: Callable[..., tuple[str, str]]) -> None:
        """`describe` gets the arguments of the method that sends a request, and gives its HTTP method and URL."""
        send = getattr(client_class, method_name, None)
        if send is None or not self._servers:
            return
        initialise = client_class.__init__
        made_by_the_test: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

        @functools.wraps(initialise)
        def noting_init(client: Any, *arguments: Any, **options: Any) -> None:
            made_by_the_test[id(client)] = client
            initialise(client, *arguments, **options)

        def guarded_send(client: Any, *arguments: Any, **options: Any) -> Any:
            if id(client) not in made_by_the_test:
                self._check(*describe(client, *arguments, **options))
            return send(client, *arguments, **options)

        self._monkeypatch.setattr(client_class, "__init__", noting_init)
        self._monkeypatch.setattr(client_class, method_name, guarded_send)

    def _check(self, method: str, url: str) -> None:
        server = urlsplit(url).netloc
        if method.upper() not in ("GET", "HEAD") and server in self._servers:
            raise RuntimeError(
                f"kubepatch_cluster stopped a {method.upper()} to your own cluster at {server}: "
                "this client was made before the test; make it in the test, or in a fixture that uses kubepatch_cluster"
            )
