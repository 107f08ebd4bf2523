"""`check`, on the deploys that every language shares."""

import json
import pickle

import pytest
from kubernetes import client
from support import ROOT, pod, read_cases, refusal

import kubepatch

CASES = read_cases(ROOT / "conformance/cases/deploys/deploys.jsonl")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_shared_deploys(case):
    report = kubepatch.check(case["manifests"], base=case.get("base"), **case.get("options", {}))
    outcomes = [
        " ".join([outcome.verdict, *(f"{it.code}:{it.line}" for it in outcome.findings)]) for outcome in report.outcomes
    ]
    assert (report.ok, outcomes) == (case["ok"], case["outcomes"])


def test_a_side_may_have_any_form():
    text = kubepatch.dump_yaml([pod()])
    listed = {"apiVersion": "v1", "kind": "List", "items": [pod()]}
    for base in (pod(), [pod(), None], iter([pod()]), listed, text, text.encode("utf-16"), [json.dumps(pod())]):
        [outcome] = kubepatch.check(pod("web:2"), base=base).outcomes
        assert (outcome.verdict, [it.after for it in outcome.changes]) == ("changed", ["web:2"])
    model = client.V1ConfigMap(metadata=client.V1ObjectMeta(name="a"))
    assert [(it.kind, it.verdict) for it in kubepatch.check([model]).outcomes] == [("ConfigMap", "created")]


def test_a_finding_has_its_place_and_its_cure():
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n"
    report = kubepatch.check({"file": "a.yaml", "text": text})
    [finding] = report.outcomes[0].findings
    assert (finding.path, finding.file, finding.line, finding.cure) == (".dta", "a.yaml", 4, "did you mean `data`?")
    assert "did you mean" not in finding.message
    assert report.render("markdown").startswith("### This deploy would fail")
    assert str(report).endswith(report.summary)
    outcomes = report.to_dict()["outcomes"]
    assert json.loads(report.render("json")) == kubepatch.load_yaml(report.render("yaml"))[0] == outcomes
    assert pickle.loads(pickle.dumps(report)) == report
    assert "markdown" in str(refusal(report.render, "html"))


def test_the_options_reach_the_engine():
    assert not kubepatch.check(pod(), fail_on=["change"]).ok
    assert not kubepatch.check(pod(), namespace="other").ok
    assert not kubepatch.check([pod(), pod()], fail_on=["warning"]).ok
    assert kubepatch.check([pod(), pod()], fail_on=["warning"], ignore=["duplicate-object"]).ok
    live = kubepatch.server_side_apply(None, pod(), field_manager="ci")
    assert not kubepatch.check(pod("web:2"), live=live, via="server-side").ok
    assert kubepatch.check(pod("web:2"), live=live, via="server-side", force=True).ok
    elsewhere = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "shop"}}
    shop = kubepatch.Snapshot([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}])
    assert [kubepatch.check(elsewhere, complete=True, snapshot=it).ok for it in (None, shop)] == [False, True]


def test_bad_input_is_an_error():
    for manifests, options, words in [
        ([], {}, "no objects"),
        ([5], {}, "expected a Kubernetes object"),
        ({"file": "a.yaml", "text": "a: [b"}, {}, "a.yaml"),
        (pod(), {"base": [], "live": []}, "not both"),
        (pod(), {"via": "merge"}, "apply"),
        (pod(), {"ignore": ["duplicates"]}, "duplicate-object"),
    ]:
        assert words in str(refusal(kubepatch.check, manifests, **options))


def test_a_report_holds_no_secret():
    def secret(value):
        return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"key": value}}

    shown = kubepatch.check(secret("dHdv"), base=secret("b25l"), show_secrets=True)
    masked = kubepatch.check(secret("dHdv"), base=secret("b25l"))
    for value in (b"dHdv", b"b25l"):
        assert value in pickle.dumps(shown)
        assert value not in pickle.dumps(masked)
