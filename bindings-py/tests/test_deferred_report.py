"""A preview works out all but `needs_write` when it is first read, and nobody can tell."""

import json
import pickle
import time
from types import MappingProxyType

import pytest
from support import LATER, ROOT, pod, read_cases

import kubepatch


def test_the_recorded_applies_give_the_report_that_is_made_at_once():
    cases = [it for it in read_cases(ROOT / "conformance/cases/server.jsonl") if it["op"] == "server_side_apply"]
    cases = [case for case in cases if "crd" not in case and "error" not in case]
    seen = set()
    for case in cases:
        options = {key: case[key] for key in ("field_manager", "force", "subresource") if key in case}
        at_once = kubepatch.preview(case["live"], MappingProxyType(case["manifest"]), now=LATER, **options)
        deferred = kubepatch.preview(case["live"], case["manifest"], now=LATER, **options)
        assert deferred.needs_write == at_once.needs_write, case["name"]
        assert deferred == at_once, case["name"]
        seen.add(deferred.needs_write)
    assert seen == {True, False}


def test_a_later_change_to_the_inputs_does_not_reach_the_report():
    live, manifest = kubepatch.server_side_apply(None, pod(), field_manager="ci"), pod("web:2")
    report = kubepatch.preview(live, manifest, field_manager="ci")
    live.clear()
    manifest["spec"]["containers"][0]["image"] = "web:3"
    assert [(change.before, change.after) for change in report.changes] == [("web:1", "web:2")]


def test_the_write_has_the_time_of_the_call(monkeypatch):
    monkeypatch.setattr(kubepatch._calls, "time", lambda: 86_400.5)
    report = kubepatch.preview(None, json.dumps(pod()), field_manager="ci")
    monkeypatch.setattr(kubepatch._calls, "time", time.time)
    assert json.loads(report.object)["metadata"]["creationTimestamp"] == "1970-01-02T00:00:00Z"


def test_an_unread_report_pickles_and_has_no_other_attributes():
    report = kubepatch.preview(None, pod(), field_manager="ci")
    with pytest.raises(AttributeError):
        _ = report.verdict
    assert pickle.loads(pickle.dumps(report)).changes == report.changes
