"""Dicts and JSON text give the same answers, in the same key order."""

import json

import pytest
from support import ROOT, pod, read_cases

import kubepatch

DOCUMENTS = {
    "diff": ("original", "modified"),
    "diff3": ("original", "modified", "current"),
    "patch": ("object", "patch"),
}


def answer(case, write):
    options = {key: case[key] for key in ("type", "kind", "overwrite") if key in case}
    try:
        result = getattr(kubepatch, case["op"])(*(write(case[key]) for key in DOCUMENTS[case["op"]]), **options)
    except kubepatch.PatchError as error:
        return error.kind, error.path
    return json.dumps(json.loads(result) if isinstance(result, str) else result)


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")], ids=["compact", "spaced"])
def test_the_generated_cases(separators):
    for case in read_cases(ROOT / "conformance/cases/generated.jsonl"):
        from_text = answer(case, lambda document: json.dumps(document, separators=separators))
        assert answer(case, lambda document: document) == from_text, case["name"]


def test_a_result_has_plain_strings_whatever_the_inputs_had():
    class Tag(str):
        pass

    [(key, value)] = kubepatch.patch(pod(nodeSelector={Tag("disk"): Tag("ssd")}), {})["spec"]["nodeSelector"].items()
    assert (type(key), type(value)) == (str, str)
