"""The worker for the Python package: see src/worker.rs. Its forms are `text`, `dicts`, `models` and `simdjson`."""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import kubepatch

Calls = list[list[Any]]
Pass = Callable[[], Iterator[Any]]
MANAGER = "ci"


def validating_applies(calls: Calls) -> Iterator[Any]:
    """A refusal is an answer too: a new release may change what is immutable, such as a Job's template."""
    for live, manifest in calls:
        try:
            yield kubepatch.server_side_apply(live, manifest, field_manager=MANAGER, validate=True)
        except kubepatch.PatchError:
            yield None


def previews(calls: Calls) -> Iterator[Any]:
    for live, manifest in calls:
        report = kubepatch.preview(live, manifest, field_manager=MANAGER)
        yield len(report.changes) + len(report.warnings)


# Each makes all the calls of a task, so that no wrapper of ours is timed with each call.
OPERATIONS: dict[str, Callable[[Calls], Iterator[Any]]] = {
    "diff": lambda calls: (kubepatch.diff(original, modified) for original, modified in calls),
    "diff3": lambda calls: (kubepatch.diff3(original, modified, current) for original, modified, current in calls),
    "patch": lambda calls: (kubepatch.patch(live, patch) for live, patch in calls),
    "server_side_apply": lambda calls: (
        kubepatch.server_side_apply(live, manifest, field_manager=MANAGER, validate=False) for live, manifest in calls
    ),
    "validating_apply": validating_applies,
    "needs_write": lambda calls: (
        kubepatch.preview(live, manifest, field_manager=MANAGER).needs_write for live, manifest in calls
    ),
    "preview": previews,
}


def parsing(calls: Calls) -> Pass:
    """simdjson checks and indexes every input, and makes no Python object of its contents."""
    import simdjson

    parse = simdjson.Parser().parse
    texts = [text.encode() for documents in calls for text in documents]
    return lambda: (parse(text) is None for text in texts)


def as_models(calls: Calls) -> tuple[Calls, Calls]:
    """The documents as the official client reads them from a server, and the JSON that it would send for those."""
    from kubernetes import client

    api: Any = client.ApiClient()

    def with_text_quantities(members: dict[str, Any]) -> dict[str, Any]:
        """A manifest may say `cpu: 1`, which version 37 refuses."""
        return members | {"cpu": str(members["cpu"])} if isinstance(members.get("cpu"), (int, float)) else members

    def model(text: str) -> Any:
        data = json.loads(text, object_hook=with_text_quantities)
        version = data["apiVersion"].rpartition("/")[2]
        return api._ApiClient__deserialize(data, version.capitalize() + data["kind"])

    def sent(model: Any) -> str:
        return json.dumps(api.sanitize_for_serialization(model)).replace('+00:00"', 'Z"')

    models = [[model(text) for text in texts] for texts in calls]
    return models, [[sent(model) for model in documents] for documents in models]


def peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux starts `ru_maxrss` at the parent's size.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def load(op: str, form: str, calls: Calls) -> tuple[Pass, dict[str, Any]]:
    if form == "simdjson":
        return parsing(calls), {"outputs": []}
    held = None
    if form == "dicts":
        calls = [[json.loads(text) for text in texts] for texts in calls]
    elif form == "models":
        calls, held = as_models(calls)
    outputs = [result if isinstance(result, str) else json.dumps(result) for result in OPERATIONS[op](calls)]
    return lambda: OPERATIONS[op](calls), {"outputs": outputs, "held": held, "peak_bytes": peak_bytes()}


def seconds(run: Pass, repeat: int) -> float:
    start = time.process_time()
    for _ in range(repeat):
        for _result in run():
            pass
    return time.process_time() - start


def main() -> None:
    run: Pass
    for request in map(json.loads, sys.stdin):
        if "calls" in request:
            run, answer = load(**request)
        else:
            answer = {"seconds": seconds(run, request["repeat"])}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
