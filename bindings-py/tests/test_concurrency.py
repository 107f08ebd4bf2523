"""Threads, processes and memory."""

import json
import multiprocessing
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from copy import deepcopy

import pytest
from support import ROOT, pod, refusal, widget, widget_crd

import kubepatch

RESIZE = {"parts": [{"id": "b", "size": 3}]}


def repickled(value):
    return pickle.loads(pickle.dumps(value))


def test_a_schema_pickles_with_all_that_it_loaded():
    items = {"type": "array", "items": {"type": "string"}, "x-kubernetes-patch-strategy": "merge"}
    document = {"swagger": "2.0", "definitions": {"Bag": {"type": "object", "properties": {"items": items}}}}
    loaded = kubepatch.Schema.from_openapi(document).with_crds(widget_crd())
    for schema in (repickled(repickled(loaded)), deepcopy(loaded)):
        assert kubepatch.patch({"items": ["a"]}, {"items": ["b"]}, schema=schema, kind="Bag") == {"items": ["b", "a"]}
        assert kubepatch.patch(widget(a=1, b=2), RESIZE, schema=schema) == widget(a=1, b=3)
    assert kubepatch.patch_type(pod(), schema=repickled(kubepatch.Schema.builtin())) == "strategic"


def test_results_pickle():
    live = kubepatch.server_side_apply(None, pod(), field_manager="ci")
    report = kubepatch.preview(live, pod("web:2", hostnmae="h"), via="update", field_manager="other")
    results = [report, kubepatch.owners(live), kubepatch.client_side_apply(live, pod("web:2"))]
    assert report.changes
    assert report.warnings
    assert repickled(results) == results
    assert str(repickled(report)) == str(report)


def test_schemas_and_errors_cross_a_process_pool():
    schema = kubepatch.Schema.builtin().with_crds(widget_crd())
    live = kubepatch.server_side_apply(None, pod(), field_manager="ci")
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(kubepatch.patch, widget(a=1, b=2), RESIZE, schema=schema).result() == widget(a=1, b=3)
        remote = pool.submit(kubepatch.server_side_apply, live, pod("web:2"), field_manager="other").exception()
    local = refusal(kubepatch.server_side_apply, live, pod("web:2"), field_manager="other")
    assert (type(remote), str(remote), vars(remote)) == (kubepatch.ConflictError, str(local), vars(local))
    assert (remote.status["code"], remote.conflicts[0].manager) == (409, "ci")


def test_threads_share_a_schema_and_inputs():
    schema = kubepatch.Schema.builtin().with_crds(widget_crd())
    sizes = {f"part-{number}": number for number in range(3000)}
    original = widget(**sizes)
    text = json.dumps(original)

    def resize(size):
        patch = kubepatch.diff(text if size % 2 else original, widget(**sizes | {"part-7": size}), schema=schema)
        return kubepatch.patch(original, patch, schema=schema)["parts"][7]["size"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(resize, range(32))) == list(range(32))


LARGE = json.dumps(pod(nodeSelector={f"key-{number}": "value" for number in range(50_000)}))


@pytest.mark.parametrize(
    "call",
    [lambda: kubepatch.diff(LARGE, LARGE), lambda: kubepatch.patch(LARGE, {}), lambda: kubepatch.load_yaml(LARGE)],
    ids=["diff", "patch", "load_yaml"],
)
def test_a_large_call_lets_other_threads_run(call):
    """With switching turned off, the other thread can run only if the call gives up the GIL."""
    ran, gate = [], threading.Lock()
    thread = threading.Thread(target=lambda: ran.append(gate.acquire()))
    usual = sys.getswitchinterval()
    gate.acquire()
    sys.setswitchinterval(1e4)
    try:
        thread.start()
        gate.release()
        ran_during_a_call = any(call() and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(usual)
    thread.join()
    assert ran_during_a_call


def test_a_dropped_schema_is_freed():
    schema = kubepatch.Schema.builtin().with_crds(widget_crd())
    kubepatch.patch(widget(a=1), RESIZE, schema=schema)
    reference = weakref.ref(schema)
    del schema
    assert reference() is None


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_stays_flat():
    subprocess.run([sys.executable, ROOT / "bindings-py/soak.py", "30000"], check=True)
