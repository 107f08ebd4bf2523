"""Snapshots and disabled admission plugins, in each form that Python has for them."""

import json
import pickle
from typing import Any

import pytest
from kubernetes import client
from support import refusal

import kubepatch
from kubepatch import Schema, Snapshot

SHOP = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
MODEL = client.V1Namespace(metadata=client.V1ObjectMeta(name="shop"))


def config_map(namespace: str) -> dict[str, Any]:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": namespace}}


@pytest.mark.parametrize(
    "objects",
    [SHOP, [SHOP], {"shop": SHOP}.values(), json.dumps([SHOP]), [MODEL], client.V1NamespaceList(items=[MODEL])],
    ids=["one", "list", "iterable", "text", "models", "list model"],
)
def test_a_snapshot_takes_every_form_and_pickles(objects: object) -> None:
    snapshot = pickle.loads(pickle.dumps(Snapshot(objects, complete=True)))
    assert kubepatch.validate(config_map("shop"), snapshot=snapshot) == []
    assert [it.field for it in kubepatch.validate(config_map("other"), snapshot=snapshot)] == ["metadata.namespace"]


def test_every_write_reads_the_snapshot() -> None:
    stray = config_map("other")
    options: dict[str, Any] = {"field_manager": "ci", "snapshot": Snapshot([], complete=True)}
    assert refusal(kubepatch.server_create, stray, **options).status["code"] == 404
    assert refusal(kubepatch.server_side_apply, None, stray, **options).status["code"] == 404
    assert len(kubepatch.preview(None, stray, **options).errors) == 1
    assert kubepatch.server_create(stray, field_manager="ci", snapshot=Snapshot([]))["kind"] == "ConfigMap"


def test_a_snapshot_names_what_it_leaves_out_and_shows_no_secret() -> None:
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hunter2"}}
    snapshot = Snapshot([{**secret, "metadata": {"name": "a"}}, secret])
    assert snapshot.unreadable == ["object 2 of the snapshot (Secret) is left out: it has no metadata.name"]
    assert repr(snapshot) == "<kubepatch.Snapshot { objects: 1, complete: false, .. }>"


def test_a_disabled_plugin_stays_off_in_derived_and_pickled_schemas() -> None:
    schema = Schema.builtin(disable_admission_plugins={"NamespaceLifecycle"}).with_crds([])
    schema = pickle.loads(pickle.dumps(schema))
    assert kubepatch.validate(config_map("other"), schema=schema, snapshot=Snapshot([], complete=True)) == []


def test_bad_arguments_are_named() -> None:
    assert "did you mean" in str(refusal(Schema.builtin, disable_admission_plugins=["Priorty"]))
    with pytest.raises(TypeError, match="list of names"):
        Schema.builtin(disable_admission_plugins="Priority")
    with pytest.raises(TypeError, match="snapshot"):
        kubepatch.validate(SHOP, snapshot=[SHOP])  # type: ignore[arg-type]
    assert "takes objects" in str(refusal(Snapshot, 7))
