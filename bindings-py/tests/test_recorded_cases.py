"""Every recorded case of Kubernetes, as dicts and as JSON text."""

import json
import os
import re
from copy import deepcopy
from functools import cache

import pytest
from support import CHOSEN, LATER, ROOT, SHARED, read_cases, refusal

import kubepatch

PLUGINS_OFF = json.loads((ROOT / "conformance/cases/plugins-off.json").read_text())
# The writes were recorded on this release. The patches have the kinds of every release.
RECORDED = kubepatch.Schema.builtin("1.34", disable_admission_plugins=PLUGINS_OFF)
UPSTREAM = SHARED / "cases/upstream"
UPSTREAM_KINDS = {"merge-item": "mergeItem", "precision-item": "precisionItem"}
CASES = [case for path in sorted((ROOT / "conformance/cases").glob("*.jsonl")) for case in read_cases(path)]
VERDICTS = [
    *read_cases(ROOT / "conformance/cases/validation/refusals.jsonl"),
    *(case for case in CASES if "validation" in case.get("beyond_schema", ())),
]

# For each operation: the call, and the keys of a case that hold its documents.
OPERATIONS = {
    "diff": (kubepatch.diff, "original", "modified"),
    "diff3": (kubepatch.diff3, "original", "modified", "current"),
    "patch": (kubepatch.patch, "object", "patch"),
    "client_side_apply": (kubepatch.client_side_apply, "live", "manifest"),
    "server_side_apply": (kubepatch.server_side_apply, "live", "manifest"),
    "update": (kubepatch.server_update, "live", "object"),
    "server_patch": (kubepatch.server_patch, "live", "patch"),
}
OPTIONS = ("type", "kind", "overwrite", "field_manager", "force", "subresource")
WRITES = ("server_side_apply", "update", "server_patch")
NOT_MODELLED = {"validation", "deletion", "go_decoding"}
WARNED_HAZARDS = {
    "duplicate-merge-key",
    "env-order",
    "foreign-field-lost",
    "list-replaced",
    "null-not-stored",
    "partial-apply-prunes",
    "removal-has-no-effect",
}
ONLY_INTENT_TELLS = {"volume-omitted-is-kept"}

in_both_forms = pytest.mark.parametrize("as_text", [False, True], ids=["dicts", "text"])


def each_case(cases):
    return pytest.mark.parametrize("case", list(cases), ids=lambda case: case["name"])


def cases_of(*operations):
    return each_case(c for c in CASES if c["op"] in operations and NOT_MODELLED.isdisjoint(c.get("beyond_schema", ())))


@cache
def upstream_schema(name):
    return kubepatch.Schema.from_openapi((UPSTREAM / f"{name}.json").read_bytes())


def schema_options(case):
    if "schema" in case:
        return {"schema": upstream_schema(case["schema"]), "kind": UPSTREAM_KINDS[case["schema"]]}
    schema = RECORDED if case["op"] in WRITES else kubepatch.Schema.builtin()
    return {"schema": schema.with_crds(case["crd"]) if "crd" in case else schema}


def run(case, as_text, **more):
    call, *keys = OPERATIONS[case["op"]]
    options = {key: case[key] for key in OPTIONS if key in case}
    if case["op"] in WRITES:
        options["now"] = case.get("now", LATER)
    elif case["op"] != "patch":
        options["faithful"] = True
    documents = [json.dumps(case[key]) if as_text and case[key] is not None else case[key] for key in keys]
    untouched = deepcopy(documents)
    try:
        return call(*documents, **options, **schema_options(case), **more)
    finally:
        assert documents == untouched


def decoded(result, as_text):
    return json.loads(result) if as_text else result


def check_patch_case(case, as_text):
    if "error" not in case:
        assert decoded(run(case, as_text), as_text) == case["expect"]
    else:
        assert isinstance(refusal(run, case, as_text), kubepatch.ConflictError) == case.get("conflict", False)


@in_both_forms
@cases_of("diff", "diff3", "patch")
def test_patches(case, as_text):
    check_patch_case(case, as_text)


@in_both_forms
@each_case(read_cases(UPSTREAM / "strategic.jsonl") if UPSTREAM.exists() else [{"name": "absent"}])
def test_upstream_vectors(case, as_text):
    if not UPSTREAM.exists():
        assert "CI" not in os.environ or "WITHOUT_SHARED" in os.environ, "CI needs ../shared, or WITHOUT_SHARED=1"
        pytest.skip("the upstream vectors are not in ../shared")
    check_patch_case(case, as_text)


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
@cases_of("load_yaml")
def test_yaml(case, encoding):
    text = case["text"].encode(encoding) if encoding else case["text"]
    if "differs" in case:
        [document] = kubepatch.load_yaml(text)
        refusal(kubepatch.server_side_apply, None, document, field_manager="ci")
    elif "error" in case:
        refusal(kubepatch.load_yaml, text)
    else:
        assert kubepatch.load_yaml(text) == case["expect"]


@in_both_forms
@cases_of("client_side_apply")
def test_client_side_apply(case, as_text):
    plan = run(case, as_text)
    patch, expected = decoded(plan.patch, as_text), case["expect"]
    assert plan.patch_type == expected["patch_type"]
    if "differs" in case:  # kubectl rounds the integer.
        assert patch["spec"]["serial"] == case["manifest"]["spec"]["serial"]
    else:
        assert patch == expected["patch"]


def without_cluster_choices(stored, case):
    stored = deepcopy(stored)
    metadata = stored["metadata"]
    for key in CHOSEN["identity"]:
        metadata.pop(key, None)
    if case["live"] is None:
        for key in CHOSEN["clock"]:
            metadata[key] = bool(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", metadata[key]))
    for entry in metadata.get("managedFields", ()):
        entry["time"] = "time" in entry
    if stored["kind"] == "Service":
        spec, known = stored["spec"], json.dumps([case[key] for key in OPERATIONS[case["op"]][1:]])
        for holder in (spec, *spec.get("ports", ())):
            for key in holder.keys() & CHOSEN["allocated"]:
                value = holder[key][0] if isinstance(holder[key], list) else holder[key]
                if (f'"{value}"' if isinstance(value, str) else f'"{key}": {value}') not in known:
                    del holder[key]
    return stored


@in_both_forms
@cases_of(*WRITES)
def test_writes(case, as_text):
    if "error" not in case:
        stored = decoded(run(case, as_text), as_text)
        assert without_cluster_choices(stored, case) == without_cluster_choices(case["expect"], case)
        return
    error, expected = refusal(run, case, as_text), case["error"]
    assert error.status["code"] == expected["code"]
    if expected.get("kind") == "Status":
        assert error.status.get("reason") == expected.get("reason")
    if expected["code"] == 409:
        # For a wrong uid the server names a key of its own storage first.
        assert error.status["message"] == re.sub("StorageError.*AdditionalErrorMsg: ", "", expected["message"])
        causes = expected.get("details", {}).get("causes", ())
        assert isinstance(error, kubepatch.ConflictError) == expected["message"].startswith("Apply failed")
        assert not causes or sorted(it.path for it in error.conflicts) == sorted(it["field"] for it in causes)


@each_case(case for case in VERDICTS if case["op"] != "client_side_apply")
def test_validation_gives_the_servers_verdict(case):
    if "error" not in case:
        assert run(case, False)["kind"]
        return
    error, expected = refusal(run, case, False), case["error"]
    assert error.status["code"] == expected["code"]
    if causes := expected.get("details", {}).get("causes"):
        assert {(it.reason, it.field) for it in error.causes} == {(it["reason"], it["field"]) for it in causes}


@each_case(
    case for case in CASES if case.get("hazard_kind") in WARNED_HAZARDS and case["name"] not in ONLY_INTENT_TELLS
)
def test_reported_hazards_draw_their_warning(case):
    via = {"client_side_apply": "client-side", "server_side_apply": "server-side"}.get(case["op"]) or case["type"]
    documents = [case[key] for key in OPERATIONS[case["op"]][1:]]
    report = kubepatch.preview(*documents, via=via, field_manager=case.get("field_manager"), **schema_options(case))
    assert case["hazard_kind"] in [warning.code for warning in report.warnings]


def test_every_recorded_operation_is_run():
    assert {case["op"] for case in CASES} <= {*OPERATIONS, "load_yaml"}
