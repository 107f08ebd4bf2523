"""The calls, their options, and the forms of their results."""

import copy
import inspect
import json
import pickle
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest
from support import LATER, overlay, pod, refusal, widget, widget_crd

import kubepatch

IMAGE = '.spec.containers[name="app"].image'
IMAGE_SEGMENTS = ["spec", "containers", {"name": "app"}, "image"]


@pytest.fixture
def live():
    return kubepatch.server_side_apply(None, pod(), field_manager="ci", now="2025-01-01T00:00:00Z")


@pytest.mark.parametrize(
    "signature",
    [
        "diff(original, modified, *, type='strategic', lock=None, faithful=False, schema=None, kind=None)",
        "diff3(original, modified, current, *, type='strategic', overwrite=True, lock=None, faithful=False,"
        " schema=None, kind=None)",
        "patch(obj, patch, *, type='strategic', schema=None, kind=None)",
        "combine(patches, *, schema=None, kind=None)",
        "patch_type(obj, *, schema=None)",
        "content_type(type)",
        "load_yaml(text)",
        "client_side_apply(live, manifest, *, faithful=False, schema=None, lock=None)",
        "server_create(obj, *, field_manager, now=None, schema=None, validate=True, snapshot=None)",
        "validate(obj, *, schema=None, kind=None, snapshot=None)",
        "server_side_apply(live, manifest, *, field_manager, force=False, subresource=None, now=None, schema=None,"
        " validate=True, snapshot=None)",
        "server_update(live, obj, *, field_manager, subresource=None, now=None, schema=None, validate=True,"
        " snapshot=None)",
        "server_patch(live, patch, *, type, field_manager, subresource=None, now=None, schema=None, validate=True,"
        " snapshot=None)",
        "owners(live, *, schema=None)",
        "extract(live, *, field_manager, schema=None)",
        "migrate(live, *, from_managers, to_manager, schema=None)",
        "preview(live, body, *, via='server-side', field_manager=None, force=False, subresource=None, now=None,"
        " show_secrets=False, schema=None, snapshot=None)",
    ],
)
def test_signatures_are_fixed(signature):
    name = signature.partition("(")[0]
    assert f"{name}{inspect.signature(getattr(kubepatch, name))}" == signature


FORMS = {
    "dict": (lambda it: it, dict),
    "str": (json.dumps, str),
    "bytes": (lambda it: json.dumps(it).encode(), bytes),
    "bytearray": (lambda it: bytearray(json.dumps(it).encode()), bytes),
    "memoryview": (lambda it: memoryview(json.dumps(it).encode()), bytes),
}


@pytest.mark.parametrize("second", FORMS)
@pytest.mark.parametrize("first", FORMS)
def test_a_result_has_the_form_of_the_first_document(first, second):
    (encode, result_type), (encode_second, _) = FORMS[first], FORMS[second]
    patch = kubepatch.diff(encode(pod()), encode_second(pod("web:2")))
    patched = kubepatch.patch(encode(pod()), encode_second(overlay(image="web:2")))
    assert type(patch) is type(patched) is result_type
    assert kubepatch.patch(pod(), patch) == pod("web:2")
    assert (patched if result_type is dict else json.loads(patched)) == pod("web:2")


@pytest.mark.parametrize("form", FORMS)
def test_an_absent_live_object_leaves_the_form_to_the_body(form):
    encode, result_type = FORMS[form]
    plan = kubepatch.client_side_apply(None, encode(pod()))
    assert plan.patch is None
    assert type(plan.manifest) is result_type
    assert type(kubepatch.server_side_apply(None, encode(pod()), field_manager="ci")) is result_type
    assert type(kubepatch.preview(None, encode(pod()), field_manager="ci").object) is result_type


@pytest.mark.parametrize("patch_type", ["strategic", "merge", "json"])
def test_each_type_round_trips_and_locks(patch_type):
    original, modified = pod(), pod("web:2")
    original["metadata"]["resourceVersion"] = modified["metadata"]["resourceVersion"] = "417"
    assert kubepatch.patch(original, kubepatch.diff(original, modified, type=patch_type), type=patch_type) == modified
    assert "417" not in json.dumps(kubepatch.diff(original, modified, type=patch_type))
    assert "417" in json.dumps(kubepatch.diff(original, modified, type=patch_type, lock=True))


def test_only_a_faithful_patch_loses_a_twin_port():
    tcp, udp = ({"port": 53, "protocol": protocol} for protocol in ("TCP", "UDP"))
    one, both = {"ports": [tcp]}, {"ports": [tcp, udp]}
    for faithful in (False, True):
        patch = kubepatch.diff(one, both, kind="ServiceSpec", faithful=faithful)
        assert (kubepatch.patch(one, patch, kind="ServiceSpec") == both) is not faithful


def test_a_three_way_conflict_has_no_manager():
    error = refusal(kubepatch.diff3, pod(), pod("web:2"), pod("web:3"), overwrite=False)
    assert (type(error), error.kind, error.status) == (kubepatch.ConflictError, "conflict", None)
    assert [(it.manager, it.path, it.segments) for it in error.conflicts] == [(None, IMAGE, IMAGE_SEGMENTS)]


@pytest.mark.parametrize("collect", [list, tuple, iter])
def test_combine_takes_any_iterable(collect):
    patches = [overlay(image="web:2"), json.dumps(overlay(tty=True))]
    assert kubepatch.combine(collect(patches), kind="Pod") == overlay(image="web:2", tty=True)


def test_types():
    schema = kubepatch.Schema.builtin().with_crds(widget_crd())
    assert kubepatch.patch_type(pod()) == kubepatch.patch_type(json.dumps(pod())) == "strategic"
    assert kubepatch.patch_type(widget(), schema=schema) == "merge"
    assert kubepatch.content_type("apply") == "application/apply-patch+yaml"


@pytest.mark.parametrize(
    "call",
    [
        lambda: kubepatch.diff(pod(), pod(), type="strategy"),
        lambda: kubepatch.diff3(pod(), pod(), pod(), type="json"),
        lambda: kubepatch.content_type("yaml"),
        lambda: kubepatch.combine(pod()),
        lambda: kubepatch.load_yaml({}),
        lambda: kubepatch.diff(1, 2),
        lambda: kubepatch.preview(None, pod(), via="post"),
        lambda: kubepatch.server_side_apply(None, pod(), field_manager="ci", now=5),
        lambda: kubepatch.server_side_apply(None, pod(), field_manager="ci", now="noon"),
    ],
)
def test_bad_arguments(call):
    assert refusal(call).kind == "invalid-value"


@pytest.mark.parametrize(
    "wrap", [lambda crd: crd, lambda crd: [crd], lambda crd: (json.dumps(it) for it in [crd, crd])]
)
def test_crds_come_alone_or_several(wrap):
    patch = {"parts": [{"id": "b", "size": 3}]}
    schema = kubepatch.Schema.builtin().with_crds(wrap(widget_crd()))
    assert kubepatch.patch(widget(a=1, b=2), patch, schema=schema) == widget(a=1, b=3)
    assert refusal(kubepatch.patch, widget(a=1, b=2), patch).kind == "unknown-kind"


def test_an_error_has_its_kind_and_path():
    error = refusal(kubepatch.patch, pod(), {"spec": {"containers": [{"image": "web:2"}]}})
    assert (type(error), error.kind, error.conflicts) == (kubepatch.PatchError, "missing-merge-key", [])
    assert error.segments[:2] == ["spec", "containers"]
    assert str(error).startswith(f"{error.path}: ")
    assert "line 2, column 3" in str(refusal(kubepatch.patch, pod(), "{\n  oops"))


@pytest.mark.parametrize("body", ["{", pod(float("nan"))])
def test_a_write_that_cannot_be_read_has_a_status(live, body):
    assert refusal(kubepatch.server_side_apply, live, body, field_manager="ci").status["code"] == 400
    assert refusal(kubepatch.server_update, live, body, field_manager="ci").status["code"] == 400


@pytest.mark.parametrize("now", [LATER, datetime(2100, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)), microsecond=7)])
def test_now_is_text_or_a_datetime(now):
    stored = kubepatch.server_side_apply(None, pod(), field_manager="ci", now=now)
    assert stored["metadata"]["managedFields"][0]["time"] == LATER


def test_owners_and_extract(live):
    [owner] = [owner for owner in kubepatch.owners(live) if owner.path == IMAGE]
    assert (owner.segments, owner.manager, owner.operation, owner.subresource) == (IMAGE_SEGMENTS, "ci", "Apply", None)
    assert kubepatch.owners(json.dumps(live)) == kubepatch.owners(live)
    assert kubepatch.extract(live, field_manager="ci") == pod()


@pytest.mark.parametrize("managers", [["old"], {"old"}, "old"])
def test_after_migrate_a_dropped_field_is_removed(live, managers):
    live = kubepatch.server_patch(live, {"metadata": {"labels": {"old": "1"}}}, type="merge", field_manager="old")
    assert "old" in kubepatch.server_side_apply(live, pod(), field_manager="ci")["metadata"]["labels"]
    patch = kubepatch.migrate(live, from_managers=managers, to_manager="ci")
    migrated = kubepatch.patch(live, patch, type="json")
    assert "old" not in kubepatch.server_side_apply(migrated, pod(), field_manager="ci")["metadata"].get("labels", ())


def test_preview_reports_changes_and_conflicts(live):
    assert not kubepatch.preview(live, pod(), field_manager="ci").changed
    report = kubepatch.preview(live, pod("web:2"), field_manager="other")
    assert report.changed is True
    assert [(it.path, it.segments, it.before, it.after) for it in report.changes] == [
        (IMAGE, IMAGE_SEGMENTS, "web:1", "web:2")
    ]
    assert [(it.manager, it.path) for it in report.conflicts] == [("ci", IMAGE)]
    assert report.object["spec"]["containers"][0]["image"] == "web:2"
    assert "web:2" in str(report)


@pytest.mark.parametrize("show_secrets", [False, True])
def test_preview_masks_secrets_everywhere_but_in_the_object(show_secrets):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"key": "aHVudGVyMg=="}}
    report = kubepatch.preview(None, secret, via="client-side", show_secrets=show_secrets)
    assert report.object["data"] == secret["data"]
    for text in (str(report), repr(report), repr(report.changes), str(pickle.dumps(report))):
        assert ("aHVudGVyMg" in text) is show_secrets
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert copy.copy(report) == report == copy.deepcopy(report)
    plan = kubepatch.client_side_apply(None, secret)
    assert plan.manifest["data"] == secret["data"] and "aHVudGVyMg" not in repr(plan)


def test_a_missing_manager_is_named_as_python_spells_it(live):
    with pytest.raises(TypeError, match="argument 'field_manager'"):
        kubepatch.server_update(live, pod(), field_manager=None)
    with pytest.raises(TypeError, match="argument 'to_manager'"):
        kubepatch.migrate(live, from_managers=["a"], to_manager=None)


def test_start_up_imports_nothing_heavy():
    code = f"""if True:
        import sys
        sys.path.insert(0, {kubepatch.__path__[0]!r} + "/..")
        before = set(sys.modules)
        import kubepatch
        kubepatch.client_side_apply(None, {pod()})
        print(*(name for name in set(sys.modules) - before if not name.startswith("kubepatch")))
    """
    assert subprocess.check_output([sys.executable, "-S", "-c", code], text=True).split() == ["__future__"]


@pytest.mark.parametrize(("text", "line"), [("a: 1\n---\nb:\n\tc: 2\n", 4), ('{"a": 1,\n// b\n"c": 2}', 2)])
def test_text_that_cannot_be_read_has_a_line(text, line):
    with pytest.raises(kubepatch.PatchError) as refusal:
        kubepatch.load_yaml(text)
    assert refusal.value.line == line
