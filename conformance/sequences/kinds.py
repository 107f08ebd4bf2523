"""The kinds of kinds.toml, with what a server's discovery says of them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

from .wire import Object, Request, Server

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
TABLE = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text())


def root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def merged(base: Any, patch: Any) -> Any:
    """A JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    base = base if isinstance(base, dict) else {}
    both = base | {key: merged(base.get(key), member) for key, member in patch.items()}
    return {key: member for key, member in both.items() if member is not None}


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    api_version: str
    plural: str
    namespaced: bool
    subresources: tuple[str, ...]
    samples: Object

    def url(self, namespace: str, name: str = "", subresource: str = "", *, version: str = "") -> str:
        scope = f"namespaces/{namespace}" if namespace and self.namespaced else ""
        return "/".join(filter(None, (root(version or self.api_version), scope, self.plural, name, subresource)))

    def new(self, namespace: str, **metadata: Any) -> Object:
        text = json.dumps(self.samples["object"]).replace("$namespace", namespace)
        content: Object = json.loads(text.replace('"$pod"', json.dumps(TABLE["Pod"]["object"]["spec"])))
        return {"apiVersion": self.api_version, "kind": self.name, "metadata": metadata, **content}


def discovered(server: Server) -> dict[str, Kind]:
    versions = {samples["version"] for samples in TABLE.values()}
    served = {version: server.send(Request("GET", root(version))).body["resources"] for version in versions}
    kinds = {}
    for name, samples in TABLE.items():
        resources = served[samples["version"]]
        main = next(it for it in resources if it["kind"] == name and "/" not in it["name"])
        names = {it["name"] for it in resources}
        subresources = tuple(it for it in ("status", "scale") if f"{main['name']}/{it}" in names)
        kinds[name] = Kind(name, samples["version"], main["name"], main["namespaced"], subresources, samples)
    return kinds


def custom_version(name: str, *, storage: bool, subresources: bool) -> Object:
    part = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
    spec = {
        "color": {"type": "string"},
        "replicas": {"type": "integer", "minimum": 0},
        "size": {"type": "string", "default": "small"},
        "parts": {
            "type": "array",
            "items": part,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["name"],
        },
    }
    members = {"spec": spec, "status": {"replicas": {"type": "integer"}}}
    properties = {key: {"type": "object", "properties": fields} for key, fields in members.items()}
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    # A server refuses versions that agree in only one of their schemas and their selectable fields.
    selectable = sorted([".spec.color", ".spec.replicas"], reverse=name != "v1")
    return {
        "name": name,
        "served": True,
        "storage": storage,
        "schema": {"openAPIV3Schema": {"type": "object", "description": name, "properties": properties}},
        "selectableFields": [{"jsonPath": path} for path in selectable],
    } | ({"subresources": {"status": {}, "scale": scale}} if subresources else {})


def definition(group: str, kind: str, scope: str, versions: list[Object]) -> Object:
    plural = f"{kind.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions},
    }
