"""Random CustomResourceDefinitions. Each has every list and map type, nested at random."""

import random
from typing import Any

Schema = dict[str, Any]

SCALARS: dict[str, tuple[Schema, Any]] = {
    "text": ({"type": "string"}, "unset"),
    "count": ({"type": "integer"}, 7),
    "ratio": ({"type": "number"}, 0.5),
    "flag": ({"type": "boolean"}, True),
    "either": ({"x-kubernetes-int-or-string": True}, "10%"),
}
CONTAINERS = [
    "struct",
    "atomicStruct",
    "map",
    "atomicMap",
    "plainList",
    "atomicList",
    "set",
    "keyed",
    "twoKeys",
    "anything",
    "open",
    "partlyOpen",
    "bare",
    "embedded",
]


def _object(properties: Schema, **more: Any) -> Schema:
    return {"type": "object", "properties": properties, **more}


def _array(items: Schema, list_type: str) -> Schema:
    return {"type": "array", "items": items, "x-kubernetes-list-type": list_type}


def _keyed(item: Schema, keys: Schema) -> Schema:
    required = [name for name, key in keys.items() if "default" not in key]
    items = _object(item | keys, required=required)
    return _array(items, "map") | {"x-kubernetes-list-map-keys": list(keys)}


def _some_fields(rng: random.Random, depth: int) -> Schema:
    forms = rng.sample(list(SCALARS), 2) + (rng.sample(CONTAINERS, 2) if depth > 0 else [])
    return {form: _field(rng, form, depth - 1) for form in forms}


def _field(rng: random.Random, form: str, depth: int) -> Schema:
    schema = _schema(rng, form, depth)
    defaults = {"struct": {}, "set": ["first"]} | {name: default for name, (_, default) in SCALARS.items()}
    if form in defaults and rng.random() < 0.3:
        schema["default"] = defaults[form]
    if rng.random() < 0.15:
        schema["nullable"] = True
    return schema


def _schema(rng: random.Random, form: str, depth: int) -> Schema:
    if form in SCALARS:
        return dict(SCALARS[form][0])
    fields = _some_fields(rng, depth)
    element = _field(rng, rng.choice(["text", "count", "struct"] if depth > 0 else ["text"]), depth - 1)
    atomic = {"x-kubernetes-map-type": "atomic"}
    preserve = {"x-kubernetes-preserve-unknown-fields": True}
    text = {"type": "string"}
    forms: dict[str, Schema] = {
        "struct": _object(fields),
        "atomicStruct": _object(fields) | atomic,
        "map": {"type": "object", "additionalProperties": element},
        "atomicMap": {"type": "object", "additionalProperties": element} | atomic,
        "plainList": {"type": "array", "items": element},
        "atomicList": _array(_object(fields), "atomic"),
        "set": _array(text, "set"),
        "keyed": _keyed(fields, {"name": text}),
        "twoKeys": _keyed(fields, {"slot": {"type": "integer"}, "lane": text | {"default": "a"}}),
        "anything": dict(preserve),
        "open": {"type": "object"} | preserve,
        "partlyOpen": _object(fields) | preserve,
        "bare": {"type": "object"},
        "embedded": _object(
            {"apiVersion": text, "kind": text, "metadata": {"type": "object"}, "spec": _object(fields)},
            **{"x-kubernetes-embedded-resource": True},
        ),
    }
    return forms[form]


def definition(rng: random.Random, index: int) -> dict[str, Any]:
    """Subresources go by `index`: none, status, status and scale, or scale alone."""
    replicas = {"replicas": {"type": "integer"}}
    spec = {form: _field(rng, form, 1) for form in (*SCALARS, *CONTAINERS)}
    root = _object({"spec": _object(spec | replicas), "status": _object(_some_fields(rng, 1) | replicas)})
    root["properties"] |= _some_fields(rng, 0)
    if index % 3 == 2:
        root["x-kubernetes-preserve-unknown-fields"] = True
    status: Schema = {"status": {}}
    scale: Schema = {"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}}
    return declare(f"Sample{index}", root, ({}, status, status | scale, scale)[index % 4])


def declare(kind: str, root: Schema, subresources: Schema) -> dict[str, Any]:
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": root}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": subresources}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [version],
        },
    }
