"""The judge of admission must notice wrong answers."""

import copy
import json
from collections.abc import Callable
from pathlib import Path

import pytest

from histories.history import Case
from worlds import replay as judge
from worlds.replay import replay
from worlds.verdicts import differences, with_one_denier

RECORDED = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/admission/plugins.jsonl").read_text().splitlines()
]
# Over a live object, so that nothing in the server's answer is its own choice but the version.
CASES = [{**case, "now": "", "version": "1.34"} for case in RECORDED if case["live"]]


def as_the_server(case: Case) -> Case:
    answer = copy.deepcopy({key: case[key] for key in ("expect", "error") if key in case})
    if "expect" in answer:
        answer["expect"]["metadata"]["resourceVersion"] = case["live"]["metadata"]["resourceVersion"]
    return answer


def accept(case: Case, _: Case) -> Case:
    return {"expect": as_the_server(case).get("expect", case["live"])}


def refuse(_: Case, answer: Case) -> Case:
    return {"error": answer.get("error", {"code": 403, "reason": "Forbidden", "message": "no"})}


def drop_tolerations(_: Case, answer: Case) -> Case:
    answer.get("expect", {}).get("spec", {}).pop("tolerations", None)
    return answer


def miscount(_: Case, answer: Case) -> Case:
    if "error" in answer:
        answer["error"]["message"] = answer["error"]["message"].replace("used: ", "used: 1")
    return answer


def blame_another_control(_: Case, answer: Case) -> Case:
    if "error" in answer:
        answer["error"]["message"] = answer["error"]["message"].replace("runAsNonRoot != true", "runAsUser=0")
    return answer


def reword_policy(_: Case, answer: Case) -> Case:
    if "error" in answer:
        answer["error"]["message"] = answer["error"]["message"].replace("denied request: ", "denied request: no ")
    return answer


def test_the_servers_own_answers_pass() -> None:
    assert replay(CASES, as_the_server)


@pytest.mark.parametrize("spoil", [accept, refuse, drop_tolerations, miscount, blame_another_control, reword_policy])
def test_a_wrong_answer_fails(spoil: Callable[[Case, Case], Case]) -> None:
    assert not replay(CASES, lambda case: spoil(case, as_the_server(case)))


def test_a_warning_that_only_the_server_sends_fails() -> None:
    warning = 'would violate PodSecurity "baseline:latest": hostPort'
    assert not replay([{**case, "warnings": [*case["warnings"], warning]} for case in CASES], as_the_server)


def test_the_recorded_refusals_and_warnings_of_policies_are_the_servers() -> None:
    cases = [{**case, "version": "1.34"} for case in RECORDED]
    assert [it for case in cases for it in differences(case, judge.answer(with_one_denier(case)))] == []


def test_an_empty_recording_fails() -> None:
    assert not replay([])
