"""Times the Python package's calls on JSON text. It reads tasks, one a line, as Go's program does."""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kubepatch

Calls = list[list[str]]
MANAGER = "ci"


def validating_apply(live: str, manifest: str) -> Any:
    """A refusal is an answer too: a new release may change what is immutable, such as a Job's template."""
    try:
        return kubepatch.server_side_apply(live, manifest, field_manager=MANAGER, validate=True)
    except kubepatch.PatchError:
        return ""


# Each makes all the calls of a task, so that no wrapper of ours is timed with each call.
OPERATIONS: dict[str, Callable[[Calls], list[Any]]] = {
    "diff": lambda calls: [kubepatch.diff(original, modified) for original, modified in calls],
    "diff3": lambda calls: [kubepatch.diff3(original, modified, current) for original, modified, current in calls],
    "patch": lambda calls: [kubepatch.patch(live, patch) for live, patch in calls],
    "server_side_apply": lambda calls: [
        kubepatch.server_side_apply(live, manifest, field_manager=MANAGER) for live, manifest in calls
    ],
    "validating_apply": lambda calls: [validating_apply(live, manifest) for live, manifest in calls],
    "preview": lambda calls: [kubepatch.preview(live, manifest, field_manager=MANAGER) for live, manifest in calls],
}


def parsing(calls: Calls) -> Callable[[], list[Any]]:
    """simdjson checks and indexes every input, and makes no Python object of its contents."""
    import simdjson

    parse = simdjson.Parser().parse
    texts = [text.encode() for documents in calls for text in documents]

    def run() -> list[Any]:
        for text in texts:
            parse(text)
        return []

    return run


def peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux starts `ru_maxrss` at the parent's size.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def timing(op: str, calls: Calls, repeat: int) -> dict[str, Any]:
    run = parsing(calls) if op == "parse" else lambda: OPERATIONS[op](calls)
    results = []
    start = time.process_time()
    for _ in range(repeat):
        results = run()
    seconds = time.process_time() - start
    return {
        "seconds": seconds,
        "peak_bytes": peak_bytes(),
        "outputs": [result.object if isinstance(result, kubepatch.Report) else result for result in results],
    }


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(timing(**json.loads(line))), flush=True)
