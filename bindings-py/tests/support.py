"""What the test files share."""

import json
from pathlib import Path

import pytest

import kubepatch

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
LATER = "2100-01-01T00:00:00Z"
CHOSEN = json.loads((ROOT / "conformance/cases/chosen-by-cluster.json").read_text())


def read_cases(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def recorded_case(name):
    return next(case for case in read_cases(ROOT / "conformance/cases/server.jsonl") if case["name"] == name)


def pod(image="web:1", **spec):
    containers = [{"name": "app", "image": image}, {"name": "proxy", "image": "proxy:1"}]
    metadata = {"name": "web", "namespace": "default"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers, **spec}}


def overlay(**container):
    return {"spec": {"containers": [{"name": "app", **container}]}}


def widget_crd():
    part = {"type": "object", "properties": {"id": {"type": "string"}, "size": {"type": "integer"}}}
    parts = {"type": "array", "items": part, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]}
    root = {"type": "object", "properties": {"parts": parts}}
    part["required"] = ["id"]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.test"},
        "spec": {
            "group": "example.test",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}],
        },
    }


def widget(**sizes):
    parts = [{"id": name, "size": size} for name, size in sizes.items()]
    return {"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "w"}, "parts": parts}


def as_read(value):
    """`value` as the engine sees it."""
    return kubepatch.patch({"value": value}, [], type="json")["value"]


def refusal(call, *args, **options):
    with pytest.raises(kubepatch.PatchError) as caught:
        call(*args, **options)
    return caught.value
