"""What validation adds to calls, errors and reports."""

import json
import pickle

import pytest
from kubernetes import client
from support import pod, refusal

import kubepatch


def secret(value):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"key": value}}


def test_a_write_is_validated_unless_it_is_a_sketch():
    sketch = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}
    assert kubepatch.server_create(sketch, field_manager="ci", validate=False)["kind"] == "Pod"
    error = pickle.loads(pickle.dumps(refusal(kubepatch.server_create, sketch, field_manager="ci")))
    assert (error.kind, error.status["code"]) == ("rejected", 422)
    assert error.causes == kubepatch.validate(sketch)
    [cause] = error.causes
    assert (cause.reason, cause.field, cause.segments) == (
        "FieldValueRequired",
        "spec.containers",
        ["spec", "containers"],
    )


def test_an_error_that_is_no_422_has_no_causes():
    assert refusal(kubepatch.server_update, None, pod(), field_manager="ci").causes == []


def test_a_change_of_ownership_alone_needs_a_write():
    live = kubepatch.server_side_apply(None, pod(), field_manager="ci")
    again, shared = (kubepatch.preview(live, pod(), field_manager=name) for name in ("ci", "alice"))
    assert (again.changed, again.needs_write, shared.changed, shared.needs_write) == (False, False, False, True)


@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_to_dict_is_plain_data_in_any_form(encode):
    report = kubepatch.preview(None, encode(pod()), field_manager="ci")
    data = report.to_dict()
    assert json.loads(json.dumps(data)) == data
    assert (data["kind"], data["exists"], data["needsWrite"], data["object"]["kind"]) == ("Pod", False, True, "Pod")
    data["changes"].clear()
    assert report.to_dict()["changes"]


def test_to_dict_keeps_a_secret():
    def shown(**options):
        return "aHVudGVyMg" in json.dumps(
            kubepatch.preview(None, secret("hunter2"), field_manager="ci", **options).to_dict()
        )

    assert (shown(), shown(show_secrets=True)) == (False, True)


def test_an_item_of_a_list_call_is_previewed():
    def item(value):
        return client.V1ConfigMap(metadata=client.V1ObjectMeta(name="a"), data={"key": value})

    plain = {"metadata": {"name": "a"}, "data": {"key": "1"}}
    for live in (item("1"), plain):
        assert [change.path for change in kubepatch.preview(live, item("2"), via="update").changes] == [".data.key"]


def test_a_client_side_lock_carries_the_live_version():
    live = kubepatch.patch(pod(), {"metadata": {"resourceVersion": "7"}})
    assert kubepatch.client_side_apply(live, pod("web:2"), lock=True).patch["metadata"]["resourceVersion"] == "7"
