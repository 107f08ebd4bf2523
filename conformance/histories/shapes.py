"""A view of OpenAPI and CRD schemas that resolves references and remembers names."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

# The server sets these, or they would make one history's object a part of another's.
UNWRITTEN_METADATA = frozenset(
    [
        "name",
        "namespace",
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "managedFields",
        "selfLink",
    ]
)


@dataclass(frozen=True, eq=False)
class Shape:
    """One place in a schema. `owner` and `field` name the struct field that leads here."""

    definitions: dict[str, Any]
    site: dict[str, Any]
    owner: str = ""
    field: str = ""

    @cached_property
    def full_name(self) -> str:
        return str(self.site.get("$ref", "")).removeprefix("#/definitions/")

    @cached_property
    def name(self) -> str:
        return self.full_name.rpartition(".")[2]

    @cached_property
    def schema(self) -> dict[str, Any]:
        return {**self.definitions.get(self.full_name, {}), **self.site}

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        unwritten = UNWRITTEN_METADATA if self.name == "ObjectMeta" else ()
        return {
            field: Shape(self.definitions, site, self.name, field)
            for field, site in self.schema.get("properties", {}).items()
            if field not in unwritten
        }

    @cached_property
    def element(self) -> "Shape | None":
        """The shape of a list's items or a map's values."""
        site = self.schema.get("items") or self.schema.get("additionalProperties")
        return Shape(self.definitions, site, self.owner, self.field) if isinstance(site, dict) else None

    @property
    def type(self) -> str:
        return str(self.schema.get("type", ""))

    @property
    def required(self) -> list[str]:
        return list(self.schema.get("required", ()))

    @property
    def list_keys(self) -> list[str]:
        return list(self.schema.get("x-kubernetes-list-map-keys", ()))

    @property
    def merge_key(self) -> str | None:
        return self.schema.get("x-kubernetes-patch-merge-key")

    def child(self, step: str | int) -> "Shape":
        """The shape below a key or an index. What the schema does not describe is free-form."""
        declared = self.fields.get(step) if isinstance(step, str) else None
        return declared or self.element or Shape(self.definitions, {})

    def declared_fields(self, found: set[tuple[str, str]]) -> None:
        """Adds every (definition, field) at or below this shape."""
        if self.element:
            self.element.declared_fields(found)
        for field, shape in self.fields.items():
            if (self.full_name, field) not in found:
                found.add((self.full_name, field))
                shape.declared_fields(found)

    def written_fields(self, value: Any) -> Iterator[tuple[str, str]]:
        """Every (definition, field) that `value` sets."""
        for step, member in members(value):
            if isinstance(step, str) and step in self.fields and member is not None:
                yield self.full_name, step
            if isinstance(member, dict | list):
                yield from self.child(step).written_fields(member)


def members(value: Any) -> list[tuple[Any, Any]]:
    """The keys or indexes of a value, each with what it holds."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []
