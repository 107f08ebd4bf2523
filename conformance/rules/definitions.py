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


def repeated(schema: Json, times: int | None) -> Json:
    """A definition in which `schema` describes up to so many values."""
    spec = {"type": "object", "additionalProperties": schema, **({"maxProperties": times} if times else {})}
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
