"""Times one diff through the Python package, and prints the figures as JSON.

python bench.py ORIGINAL.json MODIFIED.json
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from timeit import Timer

import jsonpatch

import kubepatch

BATCHES = 7
STARTUP = """
import sys, time
texts = [open(path, "rb").read() for path in sys.argv[1:]]
start = time.perf_counter()
import kubepatch
kubepatch.diff(*texts)
print((time.perf_counter() - start) * 1000)
"""


def microseconds(call: Callable[[], object]) -> float:
    """The median CPU time of a call, over batches of at least 0.2 s, with the garbage collector on."""
    timer = Timer(call, setup="gc.enable()", timer=time.process_time)
    calls, _ = timer.autorange()
    return round(median(timer.repeat(BATCHES, calls)) / calls * 1e6, 2)


def startup_milliseconds(*paths: str) -> float:
    """The median wall time of the import and the first call, in fresh interpreters."""
    command = [sys.executable, "-c", STARTUP, *paths]
    return round(median(float(subprocess.check_output(command)) for _ in range(BATCHES)), 2)


def main(original_path: str, modified_path: str) -> None:
    original_text, modified_text = (Path(path).read_text("utf-8") for path in (original_path, modified_path))
    original, modified = json.loads(original_text), json.loads(modified_text)
    patch = kubepatch.diff(original, modified)
    if json.loads(kubepatch.diff(original_text, modified_text)) != patch:
        sys.exit("the patches from text and from dicts differ")
    figures = {
        "patch": patch,
        "micros": {
            "text": microseconds(lambda: kubepatch.diff(original_text, modified_text)),
            "objects": microseconds(lambda: kubepatch.diff(original, modified)),
            "rival": microseconds(lambda: jsonpatch.make_patch(original, modified)),
        },
        "rival": f"jsonpatch {jsonpatch.__version__}",
        "startup_ms": startup_milliseconds(original_path, modified_path),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
