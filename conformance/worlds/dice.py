"""Seeded choices, and the small pools from which worlds and writes both draw so that they often meet."""

import random
from collections.abc import Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Object = dict[str, Any]

# Each list ascends.
AMOUNTS = {
    "cpu": ["0", "10m", "100m", "250m", "0.5", "1", "1500m", "2", "4"],
    "memory": ["0", "16Mi", "100M", "256Mi", "512Mi", "1G", "1Gi", "1.5Gi", "4Gi"],
    "ephemeral-storage": ["100Mi", "1G", "1Gi", "2500M", "4Gi"],
    "storage": ["500M", "1G", "1Gi", "1500Mi", "2Gi", "5Gi", "20Gi"],
    "hugepages-2Mi": ["2Mi", "8Mi", "64Mi"],
    "example.test/gpu": ["1", "2", "4"],
}
COMPUTE = ("cpu", "memory", "ephemeral-storage")
ACCOUNTS = ("default", "builder", "web")
PRIORITY_CLASSES = ("low", "normal", "high")
RUNTIME_CLASSES = ("plain", "sandbox", "gpu")
STORAGE_CLASSES = ("fast", "slow", "cold")
INGRESS_CLASSES = ("inner", "outer", "edge")
SECRETS = ("key", "cert", "pull")
NODES = ("node-a", "node-b")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def some(self, pool: Sequence[T], probability: float) -> list[T]:
        return [item for item in pool if self.chance(probability)]

    def optional(self, **fields: tuple[float, Any]) -> Object:
        """Each field is there with its own probability."""
        return {name: value for name, (probability, value) in fields.items() if self.chance(probability)}

    def ascending(self, resource: str, count: int) -> list[str]:
        pool = AMOUNTS[resource]
        return [pool[index] for index in sorted(self.choices(range(len(pool)), k=count))]

    def tolerations(self) -> list[Object]:
        return [self._toleration() for _ in range(self.randint(1, 3))]

    def _toleration(self) -> Object:
        key = self.choice(["", "gpu", "gpu", "node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"])
        effect = self.choice(["", "NoExecute", "NoExecute", "NoSchedule"])
        operator = self.choice(["Exists", "Equal", ""]) if key else "Exists"
        toleration: Object = {"key": key, "effect": effect, "operator": operator}
        if operator != "Exists":
            toleration["value"] = self.choice(["a", "b"])
        if effect == "NoExecute" and self.chance(0.5):
            toleration["tolerationSeconds"] = self.choice([30, 300, 900])
        return {name: value for name, value in toleration.items() if value}

    def node_selector(self) -> Object:
        return {key: self.choice(["a", "b"]) for key in self.sample(["zone", "disk", "arch"], self.randint(1, 2))}

    def overhead(self) -> Object:
        return dict(self.choice([{"cpu": "250m"}, {"cpu": "0.25"}, {"cpu": "100m", "memory": "120Mi"}]))


def named(api_version: str, kind: str, name: str, namespace: str = "", **members: Any) -> Object:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **members.pop("metadata", {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **members}


def references(names: Sequence[str]) -> list[Object]:
    return [{"name": name} for name in names]
