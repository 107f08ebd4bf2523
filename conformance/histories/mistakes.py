"""Single mistakes in a valid object, chosen from its schema and its values.

Many of these edits leave the object valid. That is wanted: they are what finds a false refusal.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

from .shapes import Shape, members
from .values import Values

POOLS = tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text())
# The URL gives these, so a mistake in them is refused before validation.
ADDRESS = {("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace")}
SCHEMA_UNIONS = ("JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool")
# Of this many random edits, the one that has been made least often wins.
CANDIDATES = 4
DROP = object()

Steps = tuple[str | int, ...]


@dataclass(frozen=True)
class Place:
    """A value that is in the object, or (with None) a field that could be."""

    at: Steps
    shape: Shape
    value: Any


@dataclass(frozen=True)
class Mistake:
    name: str
    at: Steps
    value: Any

    def made_in(self, body: dict[str, Any]) -> dict[str, Any]:
        changed = copy.deepcopy(body)
        holder: Any = changed
        for step in self.at[:-1]:
            holder = holder[step]
        if self.value is DROP:
            del holder[self.at[-1]]
        else:
            holder[self.at[-1]] = self.value
        return changed

    def described(self) -> dict[str, Any]:
        return {"mistake": self.name, "at": list(self.at)} | ({} if self.value is DROP else {"to": self.value})


Edit = tuple[str, Callable[[], Any]]


def places(shape: Shape, value: Any, at: Steps = ()) -> Iterator[Place]:
    for step, member in members(value):
        child = shape.child(step)
        if child.name in SCHEMA_UNIONS and isinstance(member, dict):
            reference = {"$ref": child.site["$ref"].partition("Or")[0]}
            child = Shape(child.definitions, reference, child.owner, child.field)
        if (*at, step) not in ADDRESS and member is not None:
            yield Place((*at, step), child, member)
            yield from places(child, member, (*at, step))


class Mistakes:
    def __init__(self, values: Values) -> None:
        self.values, self.rng = values, values.rng
        self._made: Counter[tuple[str, ...]] = Counter()

    def one(self, shape: Shape, body: dict[str, Any], *, custom: bool, under: str = "") -> Mistake:
        """A mistake anywhere in `body`, or only in its member `under`."""
        found = [place for place in places(shape, body) if not under or place.at[0] == under]
        candidates = []
        for place in self.rng.choices(found, k=CANDIDATES):
            if isinstance(place.value, dict) and place.shape.fields and self.values.chance(0.6):
                place = self._absent_field(place)
            name, make = self.rng.choice(self._edits(place, found, custom))
            # Every kind has metadata, so it would win each time if it were counted by kind.
            kind = "" if place.at[0] == "metadata" else body["kind"]
            candidates.append(((kind, place.shape.owner, place.shape.field, name), place, make))
        key, place, make = min(candidates, key=lambda candidate: self._made[candidate[0]])
        self._made[key] += 1
        return Mistake(key[-1], place.at, make())

    def in_name(self, name: str) -> Mistake:
        field = self.rng.choice(["name", "name", "generateName"])
        label, make = self.rng.choice(self._text_edits(name, {}))
        return Mistake(label, ("metadata", field), make())

    def _absent_field(self, place: Place) -> Place:
        absent = [field for field in place.shape.fields if field not in place.value]
        if not absent:
            return place
        field = self.rng.choice(absent)
        return Place((*place.at, field), place.shape.fields[field], None)

    def _from(self, pool: str) -> Edit:
        return pool, lambda: self.values.pick(POOLS[pool])

    def _edits(self, place: Place, found: list[Place], custom: bool) -> list[Edit]:
        shape, value = place.shape, place.value
        edits: list[Edit] = []
        if value is None:
            # This is how a second member of a one-of arrives, or a field that another one rules out.
            value = self.values.any(shape, 6)
            edits += [("add", lambda: value)] * 4
        elif place.at != ("metadata",):
            edits += [("drop", lambda: DROP)] * 2
            if shape.schema:
                edits.append(("replace", lambda: self.values.any(shape, 6)))
        if custom and place.at[0] != "metadata":
            edits.append(self._from("wrong-type") if self.values.chance(0.8) else ("null", lambda: None))
        if isinstance(value, list):
            return edits + self._list_edits(shape, value)
        if isinstance(value, dict):
            return edits + self._map_edits(shape, value)
        return edits + self._scalar_edits(place, value, found)

    def _scalar_edits(self, place: Place, value: Any, found: list[Place]) -> list[Edit]:
        shape = place.shape
        if isinstance(value, bool):
            return [("flip", lambda: not value)] * 2
        # Text that does not decode as one of these types never reaches validation.
        if shape.name in ("Quantity", "Time", "MicroTime"):
            return [self._from(shape.name.lower())] * 4
        if shape.schema.get("format") == "byte":
            return [self._from("bytes")] * 2
        if shape.name == "IntOrString" or shape.schema.get("x-kubernetes-int-or-string"):
            return [self._from("int-or-string")] * 5
        if isinstance(value, str):
            # Another item's name makes a duplicate, or a reference to the wrong thing.
            others = [it.value for it in found if it.shape.field == shape.field and isinstance(it.value, str)]
            others = [other for other in others if other != value]
            borrowed: list[Edit] = [("borrow", lambda: self.rng.choice(others))] if others else []
            return self._text_edits(value, shape.schema) + borrowed
        return self._number_edits(value or 0, shape.schema)

    def _text_edits(self, text: str, schema: dict[str, Any]) -> list[Edit]:
        if "enum" in schema:
            other: Edit = ("other-enum", lambda: self.values.pick(schema["enum"]))
            return [other, other, ("wrong-enum", lambda: self.rng.choice([text.swapcase(), "Other", ""]))]
        lengths = [schema[bound] + by for bound in ("minLength", "maxLength") if bound in schema for by in (-1, 0, 1)]
        # Unlike randint, this draws the same however long an IP the server chose, so a seed repeats.
        cut = int(self.rng.random() * (len(text) + 1))
        return [
            ("empty", lambda: ""),
            ("rename", lambda: text + "x"),
            ("length", lambda: (text + "a" * 5000)[: self.rng.choice(lengths or POOLS["length"])]),
            ("insert", lambda: text[:cut] + self.values.pick(POOLS["character"]) + text[cut:]),
            ("misspell", lambda: self.rng.choice([text[:cut], text[cut:], text.upper(), f"{text} ", f"{text}."])),
            self._from("bad-name"),
            self._from("other-format"),
        ]

    def _number_edits(self, number: float, schema: dict[str, Any]) -> list[Edit]:
        near = [number, *(schema[bound] for bound in ("minimum", "maximum") if bound in schema)]
        steps = (-1, 0, 1, 0.5, -0.25) if schema.get("type") == "number" else (-1, 0, 1)
        return [
            ("negative", lambda: -1),
            ("zero", lambda: 0),
            ("step", lambda: self.rng.choice(near) + self.rng.choice(steps)),
            self._from("range"),
            self._from("range"),
        ]

    def _list_edits(self, shape: Shape, items: list[Any]) -> list[Edit]:
        edits: list[Edit] = [("empty", list), ("append", lambda: [*items, self.values.any(shape.child(0), 6)])]
        if not items:
            return edits
        item = self.rng.choice(items)
        edits += [("duplicate", lambda: [*items, item]), ("reverse", lambda: items[::-1])]
        if len(str(item)) < 120:
            count = schema_bound + 1 if (schema_bound := shape.schema.get("maxItems")) else None
            count = min(count or self.rng.choice(POOLS["count"]), max(POOLS["count"]))
            edits.append(("many", lambda: items + [_numbered(item, n) for n in range(len(items), count)]))
        return edits

    def _map_edits(self, shape: Shape, entries: dict[str, Any]) -> list[Edit]:
        edits: list[Edit] = [("empty", dict)] if shape.name != "ObjectMeta" else [("keep", lambda: entries)]
        if shape.fields or not shape.element:
            return edits
        element = shape.element
        value = next(iter(entries.values()), None) or self.values.any(element, 6)

        def with_key(pool: str) -> Edit:
            return f"{pool} key", lambda: {**entries, self.values.pick(POOLS[pool]): value}

        edits += [with_key("bad-name"), with_key("other-format")]
        if element.name == "Quantity":
            edits += [with_key("resource")] * 3
        if shape.field == "annotations":
            edits += [("annotation", lambda: entries | dict([self.values.pick(POOLS["annotation"])]))] * 3
        if limit := shape.schema.get("maxProperties"):
            edits.append(("many", lambda: entries | {f"k{n}": value for n in range(min(limit, 300))}))
        return edits


def _numbered(item: Any, number: int) -> Any:
    """A copy of a list's item that is no duplicate of it."""
    if isinstance(item, dict):
        return {key: _numbered(member, number) if key == "name" else member for key, member in item.items()}
    if isinstance(item, str):
        return f"{item}{number}"
    return item + number if type(item) is int else item
