"""Compares the Warning headers of a recording with the `server-warning`s of a preview.

Long warnings are in kubepatch's own words, so what is compared is the first word, which names the field.
"""

from collections.abc import Iterable
from typing import Any

import kubepatch

from .history import Case
from .replay import CALLS, server_of

# A preview has codes of its own for these.
OF_DECODING = ("unknown field ", "duplicate field ", ".metadata.managedFields was in an invalid state")
VIA: dict[str, Any] = {"server_create": "update", "update": "update", "server_side_apply": "server-side"}


def _subjects(warnings: Iterable[str]) -> set[str]:
    return {text.split()[0].removesuffix(":") for text in warnings if not text.startswith(OF_DECODING)}


def _predicted(case: Case, version: str) -> list[str]:
    body = case[CALLS[case["op"]][-1]]
    options = {name: case[name] for name in ("field_manager", "force", "subresource", "now") if name in case}
    via = VIA.get(case["op"]) or case["type"]
    report = kubepatch.preview(case["live"], body, via=via, **server_of(case, version), **options)
    return [warning.message for warning in report.warnings if warning.code == "server-warning"]


def compare_warnings(cases: Iterable[Case], version: str) -> bool:
    """Prints each difference and the totals, and tells whether there is none."""
    writes = warned = different = 0
    for case in cases:
        if "warnings" not in case:
            continue
        try:
            ours = _predicted(case, version)
        except kubepatch.PatchError:
            # `replay` judges refusals.
            continue
        theirs = case["warnings"]
        writes += 1
        warned += bool(_subjects(theirs))
        if _subjects(ours) != _subjects(theirs):
            different += 1
            print(f"{case['name']}\n  server  {theirs}\n  ours    {ours}")
    print(f"{writes} accepted writes, {warned} with warnings: kubepatch warns of other fields for {different}")
    return warned > 0 and different == 0
