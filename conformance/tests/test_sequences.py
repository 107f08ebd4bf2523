"""The replay is given a server that answers as the recorded one did, in values of its own, with one fault."""

import copy
import json
import time
from datetime import UTC, datetime

import pytest

from sequences.choices import Choices
from sequences.compare import in_answers
from sequences.replay import replay
from sequences.wire import Answer, Request

SERVICES = "/api/v1/namespaces/a/services"
REAL = {"uid": "11111111-1111-4111-8111-111111111111", "name": "gen1-bcdfg", "ip": "10.96.7.7", "port": 31000}
REAL |= {"versions": ["100", "105", "120"], "token": "real", "now": 1_700_000_000}
OURS = {"uid": "22222222-2222-4222-8222-222222222222", "name": "gen1-xz245", "ip": "10.96.9.9", "port": 32000}
OURS |= {"versions": ["7", "8", "9"], "token": "ours", "now": time.time()}


def steps(uid, name, ip, port, versions, token, now):
    def service(version, **metadata):
        created = datetime.fromtimestamp(int(now), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        metadata |= {"name": name, "uid": uid, "resourceVersion": versions[version], "creationTimestamp": created}
        spec = {"clusterIP": ip, "ports": [{"nodePort": port}]}
        return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}

    def step(method, url, body, code, answer, warnings=(), **more):
        request = Request(method, url, body and json.dumps(body, separators=(",", ":"), sort_keys=True))
        return {"request": vars(request), "answer": vars(Answer(code, answer, list(warnings))), **more}

    item, labelled = f"{SERVICES}/{name}", service(1, labels={"a": "b"})
    page = {"kind": "ServiceList", "metadata": {"resourceVersion": versions[0], "continue": token}}
    causes = [{"reason": "FieldValueInvalid", "field": "spec.type", "message": "Invalid value: 1"}]
    refusal = {"kind": "Status", "metadata": {}, "code": 422, "reason": "Invalid", "details": {"causes": causes}}
    events = [{"type": "MODIFIED", "object": labelled}, {"type": "DELETED", "object": service(2, labels={"a": "b"})}]
    return [
        step("POST", SERVICES, {"metadata": {"generateName": "gen1-"}}, 201, service(0), ["careful"]),
        step("GET", f"{SERVICES}?limit=1", None, 200, page | {"items": [service(0)]}),
        step("GET", f"{SERVICES}?continue={token}", None, 200, page | {"items": []}),
        step("GET", f"{SERVICES}?watch=1&resourceVersion={versions[0]}", None, 200, None, opens=3),
        step("PUT", item, service(0, labels={"a": "b"}), 200, labelled, base=["v1", "Service", uid, versions[0]]),
        step("PATCH", item, {"metadata": {"resourceVersion": versions[1], "uid": uid}}, 200, labelled),
        step(
            "PATCH", item, {"spec": {"clusterIP": ip, "type": 1}}, 422, refusal | {"message": "Service is invalid: a"}
        ),
        step("DELETE", item, None, 404, {"kind": "Status", "metadata": {}, "message": f'"{name}" not found'}),
        {"reads": 3, "fence": "", "order": "total", "events": events},
    ]


class Scripted:
    def __init__(self, script):
        self.script = iter(json.loads(json.dumps(script)))

    def send(self, request):
        step = next(self.script)
        assert vars(request) == step["request"] or self.is_spoilt
        return Answer(**step["answer"])

    def watch(self, request):
        return self.send(request), self

    def until(self, _fence):
        return next(self.script)["events"]

    def close(self):
        pass


def failures(path=(), value=None, *, order="total", ceilings=None):
    """`value` may be a function of what it replaces."""
    recorded, script = steps(**REAL), json.loads(json.dumps(steps(**OURS)))
    recorded[-1]["order"] = order
    if path:
        parent = script
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = value(copy.deepcopy(parent[path[-1]])) if callable(value) else value
    server = Scripted(script)
    server.is_spoilt = bool(path)
    return replay([{"name": "test", "started": REAL["now"], "steps": recorded}], server).failures(ceilings)


def body(index, *path):
    return (index, "answer", "body", *path)


def test_a_server_with_values_of_its_own_passes():
    assert failures(ceilings={}) == []


FAULTS = {
    "another code": ((0, "answer", "code"), 200),
    "a missed refusal": ((6, "answer", "code"), 200),
    "no warning": ((0, "answer", "warnings"), []),
    "another label": (body(4, "metadata", "labels", "a"), "c"),
    "a field too many": (body(4, "status"), {}),
    "a uid that changes": (body(5, "metadata", "uid"), "33333333-3333-4333-8333-333333333333"),
    "no uid": (body(0, "metadata", "uid"), ""),
    "another start of a generated name": (body(0, "metadata", "name"), "gen2-xz245"),
    "a change with no new version": (body(4, "metadata", "resourceVersion"), "7"),
    "a new version with no change": (body(5, "metadata", "resourceVersion"), "9"),
    "a version that goes back": (body(4, "metadata", "resourceVersion"), "6"),
    "a time that is hours off": (body(0, "metadata", "creationTimestamp"), "2020-01-01T00:00:00Z"),
    "an IP that changes": (body(4, "spec", "clusterIP"), "10.96.9.10"),
    "an IP out of range": (body(0, "spec", "clusterIP"), "10.97.9.9"),
    "a node port that changes": (body(4, "spec", "ports", 0, "nodePort"), 32001),
    "a missing item": (body(1, "items"), []),
    "no token for the next page": (body(1, "metadata", "continue"), ""),
    "another reason": (body(6, "reason"), "BadRequest"),
    "another cause": (body(6, "details", "causes", 0, "field"), "spec.ports"),
    "another message": (body(7, "message"), "gone"),
    "a missing event": ((8, "events"), lambda events: events[1:]),
    "an event twice": ((8, "events"), lambda events: events[:1] + events),
    "events out of order": ((8, "events"), lambda events: events[::-1]),
    "another type of event": ((8, "events", 0, "type"), "ADDED"),
    "an event with an old version": ((8, "events", 1, "object", "metadata", "resourceVersion"), "8"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails(fault):
    assert failures(*FAULTS[fault])


@pytest.mark.parametrize("order", ["by object", "outcome"])
def test_a_looser_order_still_needs_the_deletion(order):
    assert failures(order=order) == []
    assert failures((8, "events"), lambda events: events[:1], order=order)


def test_a_known_difference_is_held_to_its_ceiling():
    words = body(6, "details", "causes", 0, "message"), "Invalid value: one"
    assert failures(*words) == []
    (failure,) = failures(*words, ceilings={})
    assert failures(*words, ceilings={failure.split('"')[1]: 1}) == []


def refusal(code, message, *warnings):
    return Answer(code, {"kind": "Status", "metadata": {}, "code": code, "message": message}, list(warnings))


UNREADABLE = refusal(400, "unexpected end of JSON input")
NEAR_MISSES = {
    "other words, and another code": (UNREADABLE, refusal(422, "the text ends")),
    "other words, and a warning": (UNREADABLE, refusal(400, "the text ends", "careful")),
    "other words for no parser's error": (refusal(400, "name must be provided"), refusal(400, "no name")),
    "another unknown field": tuple(refusal(400, f'strict decoding error: unknown field "{it}"') for it in "ab"),
    "an object for a missing path": (Answer(404, "404 page not found\n"), Answer(200, {})),
    "a refusal for a success": (Answer(200, {}), refusal(404, "the server could not find the requested resource")),
}


@pytest.mark.parametrize("case", NEAR_MISSES)
def test_a_known_difference_covers_nothing_near_it(case):
    differences = in_answers(Request("POST", SERVICES, "{"), *NEAR_MISSES[case], Choices(0))
    assert not all(it.known for it in differences)


def test_an_empty_recording_fails():
    assert replay([], Scripted([])).failures(None)
