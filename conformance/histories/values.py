"""Random values for any place in a schema, steered by hints.toml towards what validation accepts."""

import copy
import random
from collections import Counter
from pathlib import Path
from typing import Any

import tomllib

from .shapes import Shape

HINTS = tomllib.loads(Path(__file__).with_name("hints.toml").read_text())
GENERATE, OMIT = "<any>", "<none>"
ZEROS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
MAX_DEPTH = 14
# How often a field is favoured before it is given up as one that the server refuses.
MAX_TRIES = 10


def hint(table: str, shape: Shape) -> Any:
    """The most specific hint: for this field of this type, for the field's name, or for its type."""
    hints = HINTS[table]
    return hints.get(f"{shape.owner}.{shape.field}") or hints.get(shape.field) or hints.get(shape.name)


class Values:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        # The (definition, field) pairs that successful writes have set.
        self.reached: set[tuple[str, str]] = set()
        self._tries: Counter[tuple[str, str]] = Counter()

    def _favours(self, shape: Shape, field: str) -> bool:
        """Steers towards fields that no successful write has set."""
        key = (shape.full_name, field)
        if key in self.reached or self._tries[key] >= MAX_TRIES or self.chance(0.6):
            return False
        self._tries[key] += 1
        return True

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: list[Any]) -> Any:
        return copy.deepcopy(self.rng.choice(choices))

    def blank(self, shape: Shape) -> Any:
        """Null, or the zero value that Go may not store."""
        # An empty caBundle is stored but never shown, so no client could predict what follows.
        return None if self.chance(0.35) or shape.field == "caBundle" else copy.copy(ZEROS.get(shape.type))

    def any(self, shape: Shape, depth: int = 0) -> Any:
        if shape.schema.get("nullable") and self.chance(0.2):
            return None
        if shape.type == "array":
            return self._list(shape, depth)
        if shape.fields:
            return self._struct(shape, depth)
        if shape.element:
            keys = self.rng.sample(self.keys(shape), self.rng.randint(1, 2))
            return {key: self.any(shape.element, depth + 1) for key in keys}
        return self._leaf(shape)

    def keys(self, shape: Shape) -> list[str]:
        quantities = shape.element is not None and shape.element.name == "Quantity"
        return list(hint("keys", shape) or HINTS["keys"]["resources" if quantities else "other"])

    def _leaf(self, shape: Shape) -> Any:
        pools = HINTS["pools"]
        choices = hint("values", shape)
        if not shape.full_name and "enum" in shape.schema:
            choices = HINTS["values"].get(f"{shape.owner}.{shape.field}") or shape.schema["enum"]
        if choices is None:
            if shape.schema.get("x-kubernetes-int-or-string"):
                choices = "percent"
            elif shape.schema.get("format") == "byte":
                choices = "bytes"
            else:
                choices = shape.type or "json"
        return self.pick(pools[choices] if isinstance(choices, str) else choices)

    def _list(self, shape: Shape, depth: int) -> list[Any]:
        items: dict[str, Any] = {}
        for _ in range(self.rng.choice((1, 1, 2, 2, 3) if depth < 5 else (1, 1, 2))):
            item = self.any(shape.child(0), depth + 1)
            keys = [item.get(key) for key in shape.list_keys] if isinstance(item, dict) else None
            items[repr(keys or item)] = item
        return list(items.values())

    def _struct(self, shape: Shape, depth: int) -> dict[str, Any]:
        fields = shape.fields
        rules = self.variant(shape)
        required = shape.required
        # About three optional fields each, or a pod would hold thousands of values.
        density = min(0.6, 3.5 / len(fields)) if depth < MAX_DEPTH else 0
        if shape.name == "JSONSchemaProps":
            density /= depth
        value = {}
        for field, child in fields.items():
            rule = rules.get(field, GENERATE if field in required else None)
            if rule == GENERATE:
                value[field] = self.any(child, depth + 1)
            elif rule is None and (self.chance(density) or (depth < MAX_DEPTH and self._favours(shape, field))):
                value[field] = self.blank(child) if self.chance(0.12) else self.any(child, depth + 1)
            elif rule not in (None, OMIT):
                value[field] = rule
        if shape.schema.get("x-kubernetes-preserve-unknown-fields") and self.chance(0.6):
            value[self.pick(["free", "loose"])] = self.pick(HINTS["pools"]["json"])
        if shape.name == "PodSpec":
            self._link_pod(value)
        if shape.name == "MetricSpec":
            source = next(field for field in value if field != "type")
            value["type"] = source[0].upper() + source[1:]
        if shape.field == "volumeClaimTemplates":
            value["metadata"] = {"name": self.pick(["data", "logs", "cache"])}
            value["spec"] = self.any(fields["spec"], depth + 1)
        return value

    def variant(self, shape: Shape) -> dict[str, Any]:
        """One consistent way to fill a struct: for some fields a fixed value, GENERATE or OMIT."""
        rules: dict[str, Any] = dict.fromkeys(HINTS["always"].get(shape.name, ()), GENERATE)
        if shape.schema.get("x-kubernetes-embedded-resource"):
            rules |= {"apiVersion": "v1", "kind": "Part"}
        sources = [field for field, child in shape.fields.items() if child.name.endswith("VolumeSource")]
        # Projected volumes have several kinds of source of their own.
        sources += ["projected"] * 4 if "projected" in sources else []
        union = HINTS["one_of"].get(shape.name, sources)
        if union:
            chosen = next((field for field in union if self._favours(shape, field)), self.pick(union))
            rules |= dict.fromkeys(union, OMIT) | {chosen: GENERATE}
        return rules | dict(self.pick(HINTS["variants"].get(shape.name, [{}])))

    def _link_pod(self, spec: dict[str, Any]) -> None:
        """Makes containers refer to volumes and claims that the pod has."""
        volumes = [volume["name"] for volume in spec.get("volumes") or ()]
        for container in (*spec["containers"], *(spec.get("initContainers") or ())):
            for use in (*(container.get("volumeMounts") or ()), *(container.get("volumeDevices") or ())):
                if not volumes:
                    volumes.append("scratch")
                    spec["volumes"] = [{"name": "scratch", "persistentVolumeClaim": {"claimName": "a"}}]
                use["name"] = self.pick(volumes)
            if claims := (container.get("resources") or {}).get("claims"):
                spec["resourceClaims"] = [{"name": claim["name"], "resourceClaimName": "a"} for claim in claims]
