"""Small changes to an object, and the request bodies that express them."""

import copy
import re
from typing import Any

from .shapes import Shape, members
from .values import OMIT, Values

IDENTITY = ("apiVersion", "kind")


def mutate(values: Values, shape: Shape, value: Any, depth: int = 0) -> None:
    """Makes one change somewhere inside the object or list `value`."""
    rng = values.rng
    fixed = IDENTITY if depth == 0 else ()
    steps = [step for step, _ in members(value) if step not in fixed and (not shape.fields or step in shape.fields)]
    nested = [step for step in steps if isinstance(value[step], dict | list)]
    if nested and values.chance(0.75 if depth else 0.9):
        step = rng.choice(nested)
        mutate(values, shape.child(step), value[step], depth + 1)
    elif not steps or values.chance(0.4):
        _add(values, shape, value, depth)
    elif isinstance(value, list) and values.chance(0.4):
        rng.shuffle(value)
    else:
        step = rng.choice(steps)
        optional = step not in shape.required and (depth > 0 or step != "metadata")
        if optional and values.chance(0.45):
            del value[step]
        elif optional and isinstance(value, dict) and values.chance(0.25):
            value[step] = values.blank(shape.child(step))
        elif depth > 0 or step != "metadata":
            value[step] = values.any(shape.child(step), depth + 3)


def _add(values: Values, shape: Shape, value: Any, depth: int) -> None:
    if isinstance(value, list):
        value.insert(values.rng.randint(0, len(value)), values.any(shape.child(0), depth + 3))
        return
    rules = values.variant(shape)
    names = [name for name in shape.fields if rules.get(name) != OMIT and (depth or name not in IDENTITY)]
    name = values.pick(names or values.keys(shape))
    if values.chance(0.01):
        value["undeclared"] = "a"
    elif depth > 0 or name != "metadata":
        value[name] = values.any(shape.child(name), depth + 3)


def mutated(values: Values, shape: Shape, value: Any) -> Any:
    value = copy.deepcopy(value)
    for _ in range(values.rng.choice((1, 1, 2, 3))):
        mutate(values, shape, value)
    return value


def part_of(values: Values, shape: Shape, value: Any, keys: list[str] | None = None) -> Any:
    """A random part of `value` that keeps atomic values whole and list items identified."""
    if isinstance(value, list) and shape.list_keys:
        kept = [item for item in value if values.chance(0.7)]
        return [part_of(values, shape.child(0), item, shape.list_keys) for item in kept]
    if not isinstance(value, dict) or shape.schema.get("x-kubernetes-map-type") == "atomic":
        return copy.deepcopy(value)
    return {
        key: part_of(values, shape.child(key), member)
        for key, member in value.items()
        if key in (keys or ()) or values.chance(0.7 if isinstance(member, dict | list) else 0.4)
    }


def merge_patch(shape: Shape | None, old: Any, new: Any) -> Any:
    """A strategic merge patch from `old` to `new`, or a JSON merge patch when there is no shape."""
    key = shape.merge_key if shape else None
    if shape and key and isinstance(old, list) and isinstance(new, list):
        before = {item.get(key): item for item in old}
        after = {item.get(key): item for item in new if isinstance(item, dict)}
        changed = [
            {**merge_patch(shape.child(0), before.get(name), item), key: name}
            for name, item in after.items()
            if item != before.get(name)
        ]
        return changed + [{key: name, "$patch": "delete"} for name in before if name not in after]
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {name: None for name in old if name not in new} | {
        name: merge_patch(shape.child(name) if shape else None, old.get(name), member)
        for name, member in new.items()
        if name not in old or member != old[name]
    }


def json_patch(old: Any, new: Any, path: str = "") -> list[dict[str, Any]]:
    if old == new:
        return []
    same_length_lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if not (same_length_lists or (isinstance(old, dict) and isinstance(new, dict))):
        return [{"op": "replace", "path": path, "value": new}]
    before, after = dict(members(old)), dict(members(new))
    operations: list[dict[str, Any]] = []
    for step in before | after:
        below = path + "/" + str(step).replace("~", "~0").replace("/", "~1")
        if step not in after:
            operations.append({"op": "remove", "path": below})
        elif step not in before:
            operations.append({"op": "add", "path": below, "value": after[step]})
        else:
            operations += json_patch(before[step], after[step], below)
    return operations


def repair(shape: Shape, value: dict[str, Any], status: dict[str, Any]) -> bool:
    """Removes from `value` what a validation error complains of. False if nothing could go."""
    doomed: list[tuple[Any, Any, Any]] = []
    for cause in status.get("details", {}).get("causes", ()):
        here: Any = value
        place, last = shape, None
        for name, bracketed in re.findall(r"([^.\[\]]+)|\[([^\]]*)\]", cause.get("field", "")):
            step = int(bracketed) if bracketed.isdigit() else name or bracketed
            if step not in dict(members(here)):
                # Validation names some fields of embedded structs as if they were nested.
                continue
            needed = step in place.required or (here is value and step in ("metadata", "spec"))
            if not needed and not (isinstance(here, list) and len(here) == 1):
                last = (here, step)
            here, place = here[step], place.child(step)
        if last:
            doomed.append((last[0], last[1], last[0][last[1]]))
    for parent, step, member in doomed:
        if isinstance(parent, dict):
            parent.pop(step, None)
        elif len(parent) > 1:
            parent[:] = [item for item in parent if item is not member] or parent[:1]
    return bool(doomed)
