"""The replay is given the server's own answers with one fault in them, and must fail."""

import copy
import json
from pathlib import Path

import pytest

from histories.compare import causes
from histories.replay import replay
from histories.stored import differing_paths, predictable


def recorded(name):
    return [json.loads(line) for line in (Path(__file__).parents[1] / f"cases/{name}.jsonl").read_text().splitlines()]


STORED = recorded("stored")
REFUSALS = recorded("validation/refusals")
CONFLICTS = [case for case in recorded("server") if "Apply failed" in json.dumps(case.get("error"))]
CASES = STORED + REFUSALS + CONFLICTS
INVALID = {"code": 422, "reason": "Invalid", "message": "", "details": {"causes": [{"reason": "a", "field": "b"}]}}


def servers_answer(case):
    if "error" in case:
        return {"error": copy.deepcopy(case["error"])}
    return {"expect": {} if case["expect"] is True else copy.deepcopy(predictable(case))}


def failures(victim=None, spoil=None, *, validate=True, ceilings=None):
    def engine(case, _validate):
        answer = servers_answer(case)
        return (spoil(answer) or answer) if case is victim else answer

    return replay(CASES, validate=validate, engine=engine).failures(ceilings)


def refused_with(text, *, custom):
    return next(
        case
        for case in REFUSALS
        if ("crd" in case) == custom and any(text in cause["message"] for cause in causes(case.get("error")))
    )


def accept(_answer):
    return {"expect": {}}


@pytest.mark.parametrize("validate", [False, True])
def test_the_servers_own_answers_pass(validate):
    assert failures(validate=validate, ceilings={}) == []


def drop_spec(answer):
    del answer["expect"]["spec"]


def in_metadata(**members):
    return lambda answer: answer["expect"]["metadata"].update(members)


@pytest.mark.parametrize(
    "spoil",
    [
        drop_spec,
        in_metadata(creationTimestamp="garbage"),
        in_metadata(uid="invented"),
        in_metadata(resourceVersion="999999"),
        in_metadata(managedFields=[{}]),
        in_metadata(generateName="a"),
        in_metadata(labels=None),
        lambda _: {"error": INVALID},
    ],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_one_wrong_answer_to_an_accepted_write_fails(spoil, is_new):
    assert failures(
        next(it for it in STORED if (it["live"] is None) == is_new and "spec" in it["expect"]), spoil, ceilings={}
    )


def test_a_time_may_be_later_only_if_the_clock_ticked_during_the_request():
    case = next(it for it in STORED if "expect" in it and it["live"])
    tick = "2100-01-01T00:00:01Z"
    stamped = {**case, "expect": {**case["expect"], "data": {"at": tick}}}
    ours = {**predictable(case), "data": {"at": case["now"]}}
    assert differing_paths(stamped, ours) == [".data.at differs"]
    assert differing_paths({**stamped, "later": [tick]}, ours) == []


def test_an_invented_address_fails():
    created = next(case for case in STORED if case["live"] is None and "clusterIP" in case["expect"].get("spec", ()))
    assert failures(created, lambda answer: answer["expect"]["spec"].update(clusterIP="10.96.9.9"))


def test_a_false_refusal_fails_whatever_the_ceilings():
    accepted = next(case for case in REFUSALS if "expect" in case)
    assert failures(accepted, lambda _: {"error": INVALID})


def test_a_wrong_type_in_a_custom_resource_must_be_refused_with_validation_off():
    assert failures(refused_with("must be of type object", custom=True), accept, validate=False)


@pytest.mark.parametrize(
    "spoil",
    [
        accept,
        lambda answer: answer["error"].update(code=422),
        lambda answer: answer["error"].update(message="another"),
        lambda answer: answer["error"]["details"].update(causes=[]),
    ],
)
def test_a_wrong_conflict_fails(spoil):
    assert failures(next(case for case in CONFLICTS if causes(case["error"])), spoil)


@pytest.mark.parametrize(
    ("spoil", "name"),
    [
        (accept, "missed refusal of a custom resource"),
        (lambda _: {"error": INVALID}, "other causes for a custom resource"),
    ],
)
def test_a_miss_needs_its_line_in_the_ceilings(spoil, name):
    victim = refused_with("Required value", custom=True)
    assert f'"{name}" = 1' in failures(victim, spoil, ceilings={})
    assert failures(victim, spoil, ceilings={name: 1}) == []


def test_a_missed_refusal_by_admission_is_known_only_with_validation_off():
    forbidden = {"name": "Pod/1/0", "error": {"code": 403, "reason": "Forbidden", "message": ""}}

    def run(validate, ceilings):
        return replay([forbidden], validate=validate, engine=lambda case, _: accept(case)).failures(ceilings)

    assert run(True, None)
    assert run(False, {})
    assert run(False, {"only admission refuses it, and validation is off": 1}) == []


def test_an_empty_replay_fails():
    assert replay([], validate=True).failures(None)
