"""Python values in and out, and the ones that are refused."""

import json
import random
import threading
from collections import ChainMap, OrderedDict, UserDict, defaultdict
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from types import MappingProxyType

import pytest
from support import as_read, overlay, pod, refusal, widget, widget_crd

import kubepatch

MAX_DEPTH = 128


class Protocol(str, Enum):
    TCP = "TCP"


class Port(IntEnum):
    HTTP = 80


class Policy(Enum):
    ALWAYS = "Always"


class Ratio(float):
    pass


def reordered():
    members = OrderedDict(a=1, b=2)
    members.move_to_end("a")
    return members


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([True, 1, 1.0, 0.1, None, "", {}, []], [True, 1, 1.0, 0.1, None, "", {}, []]),
        ([2**63 - 1, -(2**63), 2**53 + 1], [2**63 - 1, -(2**63), 2**53 + 1]),
        ({"é\0": "😀\u2028"}, {"é\0": "😀\u2028"}),
        (("a", ("b",)), ["a", ["b"]]),
        (MappingProxyType({"a": None}), {"a": None}),
        (UserDict(a=ChainMap({"b": 1}, {"b": 2})), {"a": {"b": 1}}),
        (defaultdict(list, a=[1]), {"a": [1]}),
        (reordered(), {"b": 2, "a": 1}),
        ({Protocol.TCP: [Protocol.TCP, Port.HTTP, Policy.ALWAYS, Ratio(0.5)]}, {"TCP": ["TCP", 80, "Always", 0.5]}),
        (datetime(2025, 1, 31, 12, tzinfo=timezone.utc), "2025-01-31T12:00:00Z"),
        (datetime(987, 6, 5, 4, 3, 2), "0987-06-05T04:03:02Z"),
        (datetime(2025, 1, 31, 1, tzinfo=timezone(timedelta(hours=2))), "2025-01-30T23:00:00Z"),
        (datetime(2025, 1, 31, 12, microsecond=500), "2025-01-31T12:00:00.000500Z"),
        (date(2025, 1, 31), "2025-01-31"),
    ],
)
def test_accepted(value, expected):
    # The text tells True from 1 and 1.0, and shows the order of keys.
    assert repr(as_read(value)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (float("nan"), "NaN"),
        (Ratio("-inf"), "infinity"),
        (2**63, "64"),
        (10**400, "64"),
        (-(2**63) - 1, "64"),
        ({1: "a"}, "key has the type int"),
        (UserDict({None: "a"}), "key has the type NoneType"),
        ("hunter2\ud800", "surrogate"),
        ({"\udfff": 1}, "surrogate"),
        (b"hunter2", "bytes"),
        ({"hunter2"}, "set"),
        (Decimal(1), "Decimal"),
        (print, "function"),
        (iter([]), "iterator"),
        (datetime.max.replace(tzinfo=timezone(timedelta(hours=-1))), "9999"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_refused_with_the_path(value, words):
    error = refusal(kubepatch.diff, pod(), pod(value))
    assert (error.kind, error.path) == ("invalid-value", ".spec.containers[0].image")
    assert error.segments == ["spec", "containers", 0, "image"]
    assert words in str(error)
    assert "hunter2" not in str(error)


def test_a_float_that_kubernetes_wrote_as_an_integer_is_read_back():
    [document] = kubepatch.load_yaml("maximum: 18446744073709551615")
    assert document == json.loads('{"maximum": 18446744073709552000}')
    assert as_read(document) == {"maximum": 2.0**64}


def test_a_schema_may_have_any_bound():
    crd = widget_crd()
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["n"] = {"maximum": 2**64 - 1}
    assert kubepatch.patch_type(widget(), schema=kubepatch.Schema.builtin().with_crds(crd)) == "merge"


def test_text_with_a_lone_surrogate_is_refused():
    assert "surrogate" in str(refusal(kubepatch.diff, '{"a": "\ud800"}', "{}", type="merge"))


def test_keys_that_differ_only_as_objects_are_one_key():
    class Distinct(str):
        __hash__ = object.__hash__
        __eq__ = object.__eq__

    assert kubepatch.patch("{}", {Distinct("a"): 1, Distinct("a"): 2}, type="merge") == '{"a":2}'


def test_an_exception_of_the_users_own_code_passes_through():
    class Broken(UserDict):
        def items(self):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        as_read([Broken()])


@pytest.mark.parametrize("container", [dict, UserDict])
def test_a_cycle_is_refused_where_it_closes(container):
    value = container()
    value["items"] = [value]
    error = refusal(as_read, value)
    assert (error.kind, error.path) == ("invalid-value", ".value.items[0]")


@pytest.mark.parametrize(
    ("leaf", "double"),
    [
        (1, lambda it: [it, it]),
        ({}, lambda it: {"a": it, "b": it}),
        (1, lambda it: UserDict(a=it, b=it)),
        ("x" * 2**20, lambda it: (it, it)),
    ],
    ids=["lists", "dicts", "mappings", "strings"],
)
def test_shared_references_count_each_time(leaf, double):
    value = leaf
    for _ in range(60):
        value = double(value)
    assert refusal(as_read, value).kind == "limit"


def test_the_patches_of_combine_count_together():
    assert refusal(kubepatch.combine, [{"a": [0] * 100_000}] * 100, kind="Pod").kind == "limit"


def nested(depth, leaf):
    for _ in range(depth):
        leaf = {"a": leaf}
    return leaf


def test_the_deepest_input_fits_a_small_stack():
    results = []

    def round_trip():
        original, modified = nested(MAX_DEPTH, 1), nested(MAX_DEPTH, 2)
        results.append(kubepatch.patch(original, kubepatch.diff(original, modified, type="merge"), type="merge"))

    usual = threading.stack_size(512 << 10)
    try:
        thread = threading.Thread(target=round_trip)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert results == [nested(MAX_DEPTH, 2)]
    error = refusal(kubepatch.diff, {}, nested(MAX_DEPTH + 1, 1), type="merge")
    assert (error.kind, len(error.segments)) == ("limit", MAX_DEPTH)


def containers_in(value):
    if isinstance(value, (dict, list)):
        yield id(value)
        for part in value.values() if isinstance(value, dict) else value:
            yield from containers_in(part)


def test_a_result_aliases_neither_its_inputs_nor_itself():
    twice = {"a": "b"}
    inputs = [pod(nodeSelector=twice, overhead=twice), overlay(args=["-v"])]
    ids = list(containers_in(result := [kubepatch.patch(*inputs), kubepatch.load_yaml("a: &x [1]\nb: *x")]))
    assert len(set(ids)) == len(ids), result
    assert set(ids).isdisjoint(containers_in(inputs))


def test_a_call_that_an_input_makes_leaves_the_outer_one_alone():
    class Calling(UserDict):
        def __getitem__(self, key):
            assert kubepatch.diff({}, {"b": ["x"] * 500}, type="merge") == {"b": ["x"] * 500}
            return super().__getitem__(key)

    for _ in range(3):
        wanted = {"before": {"a": [1]}, "middle": {"m": 2}, "after": {"z": [3]}}
        assert kubepatch.diff({}, wanted | {"middle": Calling(m=2)}, type="merge") == wanted


def test_an_input_that_changes_while_it_is_read_does_no_harm():
    class Meddler(UserDict):
        def items(self):
            outer["list"].clear()
            outer.clear()
            self.reuse = [f"other {number}" * 9 for number in range(1000)]
            return []

    outer = {f"key {1}" * 9: f"text {1}" * 9, "list": [f"text {2}" * 9, Meddler(), 3], "last": 4}
    assert as_read(outer) == {"key 1" * 9: "text 1" * 9, "list": ["text 2" * 9, {}]}


def random_value(rng, depth):
    match rng.randrange(4) if depth else 0:
        case 0:
            return rng.choice([0, 1, 1.5, True, False, "", "a", "b", None])
        case 1:
            return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
        case _:
            return {key: random_value(rng, depth - 1) for key in rng.sample("abcde", rng.randrange(5))}


def mutated(rng, value):
    if rng.random() < 0.1:
        return random_value(rng, 2)
    if isinstance(value, list):
        return [mutated(rng, item) for item in value if rng.random() > 0.1]
    if isinstance(value, dict):
        keys = rng.sample(list(value), len(value)) if rng.random() < 0.2 else value
        return {key: mutated(rng, value[key]) for key in keys if rng.random() > 0.1}
    return value


def test_dicts_and_text_agree_however_much_two_documents_share():
    rng = random.Random(1)
    for _ in range(2000):
        original = {"value": random_value(rng, 4)}
        modified = {"value": mutated(rng, original["value"])}
        patch = kubepatch.diff(original, modified, type="json")
        assert repr(patch) == repr(json.loads(kubepatch.diff(json.dumps(original), json.dumps(modified), type="json")))
        patched = kubepatch.patch(original, patch, type="json")
        assert json.dumps(patched, sort_keys=True) == json.dumps(modified, sort_keys=True)
