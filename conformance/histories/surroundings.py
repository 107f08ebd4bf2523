"""The objects that admission looks up, so that a random Pod or claim is seldom refused for naming a missing one."""

import time
from typing import Any

from harness.cluster import Cluster

from .values import HINTS

Object = dict[str, Any]

NAMESPACES = "/api/v1/namespaces"
ACCOUNTS = f"{NAMESPACES}/default/serviceaccounts"
STORAGE_CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
PRIORITY_CLASSES = "/apis/scheduling.k8s.io/v1/priorityclasses"
RUNTIME_CLASSES = "/apis/node.k8s.io/v1/runtimeclasses"
PATIENCE_SECONDS = 60


def _contents() -> dict[str, dict[str, Object]]:
    """By collection and name: one for each name that a random object can draw, and those of the seeds."""
    drawn = HINTS["pools"]["string"]
    contents: dict[str, dict[str, Object]] = {
        ACCOUNTS: {name: {} for name in drawn},
        STORAGE_CLASSES: {
            name: {"provisioner": "example.com/a", "allowVolumeExpansion": True} for name in [*drawn, "fast"]
        },
        PRIORITY_CLASSES: {name: {"value": value} for value, name in enumerate(drawn, 1)},
        RUNTIME_CLASSES: {name: {"handler": "runc"} for name in [*drawn, "sandbox"]},
    }
    contents[ACCOUNTS]["app"] = {"imagePullSecrets": [{"name": "registry"}]}
    del contents[STORAGE_CLASSES][drawn[0]]["allowVolumeExpansion"]
    contents[PRIORITY_CLASSES]["high"] = {"value": 1000, "preemptionPolicy": "Never"}
    contents[RUNTIME_CLASSES][drawn[0]]["overhead"] = {"podFixed": {"cpu": "100m"}}
    return contents


def furnish(cluster: Cluster) -> list[Object]:
    """Creates the objects, and gives all that the server then has of their kinds and of namespaces."""
    contents = _contents()
    for collection, members in contents.items():
        for name, content in members.items():
            code, answer = cluster.request("POST", collection, {"metadata": {"name": name}, **content})
            if code != 201:
                raise RuntimeError(f"the server refused {collection}/{name}: {answer['message']}")
    _wait_for_caches(cluster)
    return [item for collection in (NAMESPACES, *contents) for item in _listed(cluster, collection)]


def _wait_for_caches(cluster: Cluster) -> None:
    """Admission reads classes from caches. This Pod names the last that were made."""
    spec = {"containers": [{"name": "a", "image": "a"}], "priorityClassName": "high", "runtimeClassName": "sandbox"}
    pod = {"metadata": {"name": "a"}, "spec": spec}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while cluster.request("POST", f"{NAMESPACES}/default/pods?dryRun=All", pod)[0] != 201:
        if time.monotonic() > deadline:
            raise RuntimeError("admission did not learn of the classes")
        time.sleep(0.05)


def _listed(cluster: Cluster, collection: str) -> list[Object]:
    listing = cluster.request("GET", collection)[1]
    for item in listing["items"]:
        item.update(apiVersion=listing["apiVersion"], kind=listing["kind"].removesuffix("List"))
        item["metadata"].pop("managedFields", None)
    return list(listing["items"])
