"""CustomResourceDefinitions with a random rule, over a schema with random bounds."""

import random
import re
from typing import Any

from .grammar import Writer, choices

Json = dict[str, Any]

PATH = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
NAMES = {
    "bool": "self.on",
    "int": "self.count; self.inner.count",
    "double": "self.ratio",
    "string": "self.text; self.word; self.inner.text; self.a__dash__b; self.object.metadata.name; self.object.kind",
    "bytes": "self.data",
    "duration": "self.wait",
    "timestamp": "self.at; self.day",
    "ints": "self.ints",
    "strings": "self.strings; self.inner.strings",
    "map": "self.labels",
    "items": "self.list",
    "item": "self.list[0]",
    "dyn": "self.port",
}
SCALARS: dict[str, list[Any]] = {
    "": [1, "a", "50%"],
    "boolean": [True, False],
    "integer": [0, 1, 2, -3],
    "number": [0.5, 2],
    "string": [
        "",
        "a",
        "b",
        "a/bc",
        " Aé ",
        "7",
        "1m",
        "true",
        "1Gi",
        "1.2.3",
        "10.0.0.1",
        "10.0.0.0/8",
        "https://a/b",
    ],
    "byte": ["YWI="],
    "duration": ["1s", "90m"],
    "date-time": ["2031-02-03T04:05:06+01:00"],
    "date": ["2029-12-31"],
}


def bounded(rng: random.Random, schema: Json, key: str) -> Json:
    return schema if rng.random() < 0.2 else {**schema, key: rng.choice([1, 3, 8, 20, 63, 253, 1000])}


def fields(rng: random.Random) -> Json:
    def text(**more: Any) -> Json:
        return bounded(rng, {"type": "string", **more}, "maxLength")

    def list_of(items: Json) -> Json:
        return bounded(rng, {"type": "array", "items": items}, "maxItems")

    integer = {"type": "integer"}
    item = {
        "name": text(),
        "namespace": text(),
        "kind": text(enum=["Pod", "Deployment"]),
        "number": integer,
        "tags": list_of(text()),
        "sizes": list_of(integer),
    }
    required = sorted(rng.sample(sorted(item), rng.choice([0, 0, 1, 3])))
    return {
        "on": {"type": "boolean"},
        "count": integer,
        "ratio": {"type": "number"},
        "text": text(),
        "word": text(nullable=True),
        "a-b": text(),
        "data": text(format="byte"),
        "wait": text(format="duration"),
        "at": text(format="date-time"),
        "day": text(format="date"),
        "ints": list_of(integer),
        "strings": list_of(text()),
        "labels": bounded(rng, {"type": "object", "additionalProperties": text()}, "maxProperties"),
        "list": list_of({"type": "object", "properties": item, "required": required}),
        "port": bounded(rng, {"x-kubernetes-int-or-string": True}, "maxLength"),
        "inner": {"type": "object", "properties": {"text": text(), "count": integer, "strings": list_of(text())}},
        "object": {
            "type": "object",
            "x-kubernetes-embedded-resource": True,
            "x-kubernetes-preserve-unknown-fields": True,
        },
    }


def subject(rng: random.Random) -> Json:
    """A schema with one rule."""
    all_fields = fields(rng)
    names = {kind: choices(text) for kind, text in NAMES.items()}
    # In some, `self` is no object but one of its fields.
    own = rng.choice(["text", "strings", "list", "labels", "ints", "port"]) if rng.random() < 0.3 else None
    if own:
        reads = {kind: [it for it in all_reads if re.match(rf"self\.{own}\b", it)] for kind, all_reads in names.items()}
        names = {kind: [it.replace(f"self.{own}", "self") for it in found] for kind, found in reads.items() if found}
    writer = Writer(rng, names, mistakes=rng.choice([0, 0, 0.03, 0.1]))
    rule: Json = {"rule": writer.write("bool", rng.choice([1, 2, 3, 3, 4]))}
    if rng.random() < 0.15:
        rule["messageExpression"] = writer.write("string", 2)
    if rng.random() < 0.1:
        is_optional = rng.random() < 0.5
        rule["rule"] = rule["rule"].replace("self", "oldSelf.value()" if is_optional else "oldSelf", 1)
        rule.update({"optionalOldSelf": True} if is_optional else {})
    words = set(re.findall(r"\w+", str(rule)))
    used = {name: field for name, field in all_fields.items() if name.replace("-", "__dash__") in words}
    schema = all_fields[own] if own else {"type": "object", "properties": used}
    return {**schema, "x-kubernetes-validations": [rule]}


def example(rng: random.Random, schema: Json) -> Any:
    """A value that keeps to the bounds of `schema`."""
    size = min(rng.choice([0, 1, 2, 3, 3]), schema.get("maxItems", 3), schema.get("maxProperties", 3))
    if schema.get("x-kubernetes-embedded-resource"):
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}
    if "properties" in schema:
        given = [name for name in schema["properties"] if name in schema.get("required", []) or rng.random() < 0.9]
        return {name: example(rng, schema["properties"][name]) for name in given}
    if "additionalProperties" in schema:
        return {key: example(rng, schema["additionalProperties"]) for key in "abc"[:size]}
    if "items" in schema:
        return [example(rng, schema["items"]) for _ in range(size)]
    values = schema.get("enum") or SCALARS[schema.get("format") or schema.get("type", "")]
    fitting = [it for it in values if not isinstance(it, str) or len(it) <= schema.get("maxLength", 99)]
    return rng.choice(fitting or values)


def with_default(rng: random.Random, schema: Json) -> Json:
    """A definition with a default, on which a server evaluates the rule."""
    return definition({**schema, "default": example(rng, schema)})


def repeated(schema: Json, times: int | None) -> Json:
    """A definition in which `schema` describes up to so many values."""
    return definition({"type": "object", "additionalProperties": schema, **({"maxProperties": times} if times else {})})


def definition(spec: Json) -> Json:
    version = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.test"},
        "spec": {
            "group": "example.test",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": version}],
        },
    }
