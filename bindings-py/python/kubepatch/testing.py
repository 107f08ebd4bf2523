"""An in-memory Kubernetes API for tests.

It stores objects, calls webhooks, collects garbage and empties deleted namespaces. No container runs.
"""

from __future__ import annotations

import atexit
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ._calls import dump_yaml, load_yaml
from ._errors import PatchError
from ._native import _Server

__all__ = ["Cluster", "Request"]


@dataclass(frozen=True)
class Request:
    """A client's request, and the code of its answer. A part that it does not have is empty.

    Attributes:
        verb: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
        resource: The plural, as in `deployments`.
        body: The object or the patch, whatever its format was, or None.
    """

    method: str
    path: str
    query: str
    verb: str
    api_group: str
    resource: str
    subresource: str
    namespace: str
    name: str
    body: Any
    code: int


class Cluster:
    """A Kubernetes API server in this process, which listens on loopback until it is closed.

    Args:
        version: The release to answer as, such as "1.36". The default is 1.37.
        feature_gates: Names of gates, with True or False.
        controllers: With "none", nothing collects garbage or empties namespaces, as under envtest. With
            "workloads", Deployments and the like also get their Pods and status.
        disable_admission_plugins: Names of plugins, such as "ServiceAccount".

    Attributes:
        url: As in `https://127.0.0.1:40123`.
        kubeconfig: The path of a kubeconfig with the server's address, certificate authority and token.
    """

    def __init__(
        self,
        version: str | None = None,
        feature_gates: Mapping[str, bool] | None = None,
        controllers: Literal["none", "basic", "workloads"] = "basic",
        disable_admission_plugins: Sequence[str] | None = None,
    ) -> None:
        options = {
            "version": version,
            "featureGates": dict(feature_gates) if isinstance(feature_gates, Mapping) else feature_gates,
            "controllers": controllers,
            "disableAdmissionPlugins": disable_admission_plugins,
        }
        self._server = _Server(json.dumps(options, default=list))
        # A forgotten cluster goes on serving its clients, and still leaves no file.
        atexit.register(self.close)
        address = json.loads(self._server.address)
        self.url: str = address["url"]
        self.kubeconfig: str = address["kubeconfig"]

    def seed(self, *manifests: object) -> None:
        """Stores objects, in place of any that have their names. If one is refused, none is stored.

        Each manifest is YAML or JSON text, a file's `Path`, a dict, a client's model, or a list of these.

        Raises:
            PatchError: A manifest cannot be read, or a server would refuse it.
        """
        self._server.call("seed", dump_yaml(list(_documents(manifests))))

    def requests(self) -> list[Request]:
        """The latest requests of clients, oldest first."""
        rows = json.loads(self._server.call("requests", None))
        return [Request(api_group=row.pop("apiGroup"), **row) for row in rows]

    def clear_requests(self) -> None:
        """Forgets the requests so far."""
        self._server.call("clearRequests", None)

    def fail(
        self,
        code: int = 500,
        *,
        verb: str | None = None,
        api_group: str | None = None,
        resource: str | None = None,
        subresource: str | None = None,
        namespace: str | None = None,
        name: str | None = None,
        message: str | None = None,
        times: int | None = None,
    ) -> None:
        """Answers the requests that match with a `Status` of this code, `times` times or until cleared.

        The other arguments are the parts of a `Request`. One that is left out matches every request.
        """
        parts = {"verb": verb, "apiGroup": api_group, "resource": resource, "subresource": subresource}
        failure = {**parts, "namespace": namespace, "name": name, "code": code, "message": message, "times": times}
        self._server.call("fail", json.dumps(failure))

    def clear_failures(self) -> None:
        """Lets every request through again."""
        self._server.call("clearFailures", None)

    def route_service(self, namespace: str, name: str, url: str) -> None:
        """Says where the webhooks that name this `service` are, as in `https://127.0.0.1:9443`.

        Raises:
            PatchError: The URL is not HTTPS on loopback.
        """
        self._server.call("routeService", json.dumps({"namespace": namespace, "name": name, "url": url}))

    def kubeconfig_for(self, user: str, groups: Sequence[str] = ()) -> str:
        """The path of a kubeconfig for a user who may do only what the roles grant.

        A name like `system:serviceaccount:shop:web` also gets the groups of a ServiceAccount.

        Raises:
            PatchError: The name is empty, or `groups` is no list of strings.
        """
        request = json.dumps({"user": user, "groups": groups}, default=list)
        return str(json.loads(self._server.call("kubeconfigFor", request)))

    def close(self) -> None:
        """Ends every connection, and removes the kubeconfig."""
        self._server.close()
        atexit.unregister(self.close)

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<kubepatch.testing.Cluster at {self.url}>"


def _documents(manifest: Any) -> Iterator[Any]:
    if isinstance(manifest, list | tuple | Iterator):
        for item in manifest:
            yield from _documents(item)
    elif isinstance(manifest, os.PathLike):
        try:
            yield from load_yaml(Path(manifest).read_bytes())
        except PatchError as error:
            error.args = (f"{error} (in {os.fspath(manifest)!r})",)
            raise
    elif isinstance(manifest, str | bytes):
        documents = load_yaml(manifest)
        if any(isinstance(document, str) for document in documents):
            raise PatchError("a manifest must be an object, not a string; give a file as a pathlib.Path")
        yield from documents
    else:
        yield manifest
