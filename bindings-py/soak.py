"""Makes many calls, one in ten failing, and fails unless memory stays flat. It needs Linux.

python soak.py [CALLS]
"""

import gc
import json
import mmap
import sys
from collections.abc import Callable
from datetime import datetime, timezone
from itertools import cycle
from pathlib import Path
from types import MappingProxyType
from typing import Any

import kubepatch

# Leaking one 32-byte allocation in the rarest of the calls below adds 625 KB in a million calls.
ALLOWED_GROWTH_KB = 512
ALLOWED_GROWTH_OBJECTS = 200
CALLS_PER_SCHEMA = 1000

CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.test"},
    "spec": {
        "group": "example.test",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        ],
    },
}


def pod(image: object) -> dict[str, Any]:
    """A new object each time, so that a leaked reference keeps memory alive."""
    metadata = {"name": "web", "namespace": "default"}
    spec = {"containers": [{"name": "app", "image": image}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


LIVE = kubepatch.server_side_apply(None, pod("web:0"), field_manager="ci")

SUCCEEDING: list[Callable[[str], object]] = [
    lambda image: kubepatch.diff(pod("web:0"), pod(image)),
    lambda image: kubepatch.diff(json.dumps(pod("web:0")), json.dumps(pod(image)).encode()),
    lambda image: kubepatch.diff3(pod("web:0"), pod(image), LIVE),
    lambda image: kubepatch.patch(MappingProxyType(pod("web:0")), pod(image)),
    lambda image: kubepatch.load_yaml(f"image: {image}"),
    lambda image: kubepatch.client_side_apply(LIVE, pod(image)),
    lambda image: kubepatch.server_side_apply(LIVE, pod(image), field_manager="ci", now=datetime.now(timezone.utc)),
    lambda image: kubepatch.preview(LIVE, pod(image), field_manager="other"),
    lambda _: kubepatch.owners(LIVE),
]
FAILING: list[Callable[[str], object]] = [
    lambda image: kubepatch.diff(pod(image), pod(float("nan"))),
    lambda image: kubepatch.diff(pod(image), pod({image})),
    lambda image: kubepatch.patch(json.dumps(pod(image)), "{"),
    lambda image: kubepatch.patch(pod(image), {"spec": {"containers": [{"image": image}]}}),
    lambda image: kubepatch.server_side_apply(LIVE, pod(image), field_manager="other"),
]


def run(calls: int) -> None:
    succeeding, failing = cycle(SUCCEEDING), cycle(FAILING)
    for number in range(1, calls + 1):
        image = f"web:{number}"
        if number % CALLS_PER_SCHEMA == 1:
            kubepatch.Schema.builtin().with_crds(CRD)
        elif number % 10:
            next(succeeding)(image)
        else:
            try:
                next(failing)(image)
            except kubepatch.PatchError:
                continue
            sys.exit(f"call {number} should have failed")


def memory() -> tuple[int, int]:
    """The resident memory in KB, and the number of Python's allocations."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * mmap.PAGESIZE // 1024, sys.getallocatedblocks()


def main(calls: int) -> None:
    run(10_000)
    before = memory()
    run(calls)
    kilobytes, objects = (end - start for start, end in zip(before, memory(), strict=True))
    print(json.dumps({"calls": calls, "resident_kb": before[0], "growth_kb": kilobytes, "growth_objects": objects}))
    if kilobytes > ALLOWED_GROWTH_KB or objects > ALLOWED_GROWTH_OBJECTS:
        sys.exit("memory grew")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
