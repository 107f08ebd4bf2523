"""The kinds that a server can store, found by discovery."""

import copy
import random
import time
from dataclasses import dataclass, replace
from typing import Any

from harness.cluster import Cluster

from . import custom
from .shapes import Shape
from .subresources import EDITS

OBJECT_META = {"$ref": "#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"}
# The server's own allocators read these, so random ones would disturb the histories of Services.
ALLOCATORS = ("IPAddress", "ServiceCIDR")
# Admission caches these for a while after their deletion, so they are kept away from the Pods and claims.
NAMESPACE_OF = {"LimitRange": "kube-public", "ResourceQuota": "kube-public"}
LAX_VERSION = "v0"
CUSTOM_KINDS = 8


class RefusedDefinition(RuntimeError):
    pass


@dataclass(frozen=True)
class Kind:
    api_version: str
    name: str
    collection: str
    shape: Shape
    subresources: tuple[str, ...]
    crd: dict[str, Any] | None = None

    @property
    def namespace(self) -> str:
        """Empty for a kind that has none."""
        return self.collection.partition("/namespaces/")[2].partition("/")[0]


def builtin_kinds(cluster: Cluster, definitions: dict[str, Any]) -> list[Kind]:
    references = {
        (f"{gvk['group']}/{gvk['version']}".removeprefix("/"), gvk["kind"]): {"$ref": f"#/definitions/{name}"}
        for name, definition in definitions.items()
        for gvk in definition.get("x-kubernetes-group-version-kind", ())
    }
    groups = cluster.request("GET", "/apis")[1]["groups"]
    kinds = []
    for api_version in ["v1", *sorted(version["groupVersion"] for group in groups for version in group["versions"])]:
        root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        resources = {resource["name"]: resource for resource in cluster.request("GET", root)[1]["resources"]}
        for plural, resource in sorted(resources.items()):
            if "/" in plural or "patch" not in resource["verbs"]:
                continue
            namespace = NAMESPACE_OF.get(resource["kind"], "default")
            collection = f"{root}/namespaces/{namespace}/{plural}" if resource["namespaced"] else f"{root}/{plural}"
            shape = Shape(definitions, references[api_version, resource["kind"]])
            subresources = tuple(name for name in ("status", "scale", *EDITS) if f"{plural}/{name}" in resources)
            kinds.append(Kind(api_version, resource["kind"], collection, shape, subresources))
    return kinds


def install_custom_kinds(cluster: Cluster, definitions: dict[str, Any], rng: random.Random) -> list[Kind]:
    return [install(cluster, definitions, custom.definition(rng, index)) for index in range(CUSTOM_KINDS)]


def install(cluster: Cluster, definitions: dict[str, Any], crd: dict[str, Any]) -> Kind:
    """Creates a CustomResourceDefinition, and waits until its kind is served."""
    code, answer = cluster.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd)
    if code != 201:
        raise RefusedDefinition(f"the server refused a CRD: {answer['message']}")
    names, version = crd["spec"]["names"], crd["spec"]["versions"][0]
    schema = copy.deepcopy(version["schema"]["openAPIV3Schema"])
    schema["properties"]["metadata"] = OBJECT_META
    schema["required"] = ["spec"]
    collection = f"/apis/example.com/v1/namespaces/default/{names['plural']}"
    deadline = time.monotonic() + 60
    while cluster.request("GET", collection)[0] != 200:
        if time.monotonic() > deadline:
            raise RuntimeError(f"the server did not start to serve {names['plural']}")
        time.sleep(0.05)
    shape = Shape(definitions, schema)
    return Kind("example.com/v1", names["kind"], collection, shape, tuple(version["subresources"]), crd)


def install_with_lax_version(cluster: Cluster, definitions: dict[str, Any], crd: dict[str, Any]) -> Kind:
    """Also serves a version that accepts anything. Recorded cases carry the definition without it."""
    (strict,) = crd["spec"]["versions"]
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    lax = {"name": LAX_VERSION, "served": True, "storage": False, "schema": anything}
    return replace(install(cluster, definitions, {**crd, "spec": {**crd["spec"], "versions": [strict, lax]}}), crd=crd)
