"""Histories of one object that is written at several API versions."""

import copy
import random
from typing import Any

from harness.cluster import Cluster

from . import custom
from .history import Case, History
from .kinds import Kind, install
from .shapes import Shape
from .values import Values

AUTOSCALER = "HorizontalPodAutoscaler"
OLDER = "v1beta1"
# How a CRD's older version differs from the stored one.
DIFFERENCES = ("nothing", "nothing", "defaults", "atomic", "fields")
# What people write in the annotations of autoscaling/v1, which a server respells, completes or ignores.
ANNOTATIONS = {
    "metrics": [
        '[{"type": "Pods", "pods": {"targetAverageValue": 0.5, "metricName": "a&b", "selector": {}}}]',
        '[{"Type": "Resource", "resource": {"name": "cpu", "targetAverageUtilization": 7}, "other": 1}]',
        '[{"type": "Object", "object": {"target": {"name": "a", "kind": "Pod"}, "metricName": "a"}}]',
        '[{"type": "External", "external": {"metricName": "a", "targetValue": "1024Mi"}}]',
        '[{"type": 1}]',
        "[]",
    ],
    "behavior": [
        '{"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 9}], "tolerance": "0.1"}}',
        '{"ScaleDown": {"SelectPolicy": "Min"}}',
        "{}",
        "{",
    ],
    "conditions": ['[{"type": "AbleToScale", "status": "True", "lastTransitionTime": "2024-01-01T01:00:00+01:00"}]'],
    "current-metrics": ['[{"type": "Resource", "resource": {"name": "cpu", "currentAverageUtilization": 5}}]', "null"],
    "scale-up-tolerance": ["0.1"],
}


def install_versioned_kinds(cluster: Cluster, definitions: dict[str, Any], rng: random.Random) -> list[list[Kind]]:
    """Custom kinds with two versions and no webhook, the stored version first."""
    kinds = []
    for index, difference in enumerate(DIFFERENCES):
        (stored,) = custom.definition(rng, index + 1)["spec"]["versions"]
        crd = custom.declare(f"Versioned{index}", stored["schema"]["openAPIV3Schema"], stored["subresources"])
        older = {**copy.deepcopy(stored), "name": OLDER, "storage": False}
        _vary(rng, older["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"], difference)
        crd["spec"]["versions"].append(older)
        kind = install(cluster, definitions, crd)
        shape = copy.deepcopy(kind.shape.site)
        shape["properties"]["spec"] = older["schema"]["openAPIV3Schema"]["properties"]["spec"]
        api_version, collection = (text.replace("/v1", f"/{OLDER}") for text in (kind.api_version, kind.collection))
        kinds.append(
            [kind, Kind(api_version, kind.name, collection, Shape(definitions, shape), kind.subresources, crd)]
        )
    return kinds


def _vary(rng: random.Random, fields: dict[str, Any], difference: str) -> None:
    if difference == "defaults":
        for name, (_, default) in custom.SCALARS.items():
            if fields[name].pop("default", None) is None:
                fields[name]["default"] = default
    elif difference == "atomic":
        for name in ("struct", "map"):
            fields[name]["x-kubernetes-map-type"] = "atomic"
        del fields["atomicMap"]["x-kubernetes-map-type"]
        fields["set"]["x-kubernetes-list-type"] = "atomic"
    elif difference == "fields":
        fields["former"] = fields.pop(rng.choice(list(custom.SCALARS)))


class MixedHistory(History):
    """`versions` are those of one kind, the stored one first."""

    def __init__(self, cluster: Cluster, values: Values, versions: list[Kind], number: int) -> None:
        super().__init__(cluster, values, values.rng.choice(versions), number)
        self.versions = versions
        self.applied_at = {self.kind.api_version: self.applied}

    def before_write(self) -> None:
        self.kind = self.values.rng.choice(self.versions)
        self.rename(self.name)
        self.live = self.cluster.request("GET", self.url)[1]
        self.applied = self.applied_at.setdefault(self.kind.api_version, {"reader": self._content()})

    def identified(self, body: dict[str, Any]) -> dict[str, Any]:
        body = super().identified(body)
        if self.kind.name == AUTOSCALER and self.values.chance(0.15):
            name = self.values.pick([*ANNOTATIONS, "metrics", "behavior"])
            annotation = {f"autoscaling.alpha.kubernetes.io/{name}": self.values.pick(ANNOTATIONS[name])}
            body["metadata"]["annotations"] = (body["metadata"].get("annotations") or {}) | annotation
        return body

    def send(self, case: Case) -> Case:
        """Half of the bodies that name their version meet the object as it is stored."""
        names_version = case["op"] != "server_patch" and case.get("subresource") != "scale"
        if self.live is None or not names_version or self.values.chance(0.5):
            return super().send(case)
        stored = self.cluster.request("GET", f"{self.versions[0].collection}/{self.name}")[1]
        return super().send(case) | {"live": stored}
