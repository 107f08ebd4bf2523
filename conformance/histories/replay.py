"""Answers each recorded case with kubepatch and reports the differences, grouped by cause."""

import gzip
import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import kubepatch

from .compare import OWNERSHIP, REFUSAL, STORED, differences, exclusion

REQUIRED_MATCH = 0.99
CAUSES_SHOWN = 40
OPTIONS = ("field_manager", "force", "type", "subresource", "now")
STORED_BY_SERVER = "succeeded"


@cache
def _schema(crd: str | None) -> kubepatch.Schema:
    return kubepatch.Schema.builtin().with_crds([json.loads(crd)]) if crd else kubepatch.Schema.builtin()


def _answer(case: dict[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {name: case[name] for name in OPTIONS if name in case}
    options["schema"] = _schema(json.dumps(case["crd"]) if "crd" in case else None)
    try:
        if case["op"] == "server_side_apply":
            return {"expect": kubepatch.server_side_apply(case["live"], case["manifest"], **options)}
        if case["op"] == "update":
            return {"expect": kubepatch.server_update(case["live"], case["object"], **options)}
        return {"expect": kubepatch.server_patch(case["live"], case["patch"], **options)}
    except kubepatch.PatchError as error:
        return {"error": error.status or {"code": 0, "reason": error.kind, "message": str(error)}}


def _category(case: dict[str, Any]) -> str:
    if "expect" in case:
        return STORED_BY_SERVER
    return "met a field conflict" if case["error"]["message"].startswith("Apply failed") else "were refused otherwise"


def replay(path: Path, *, match: str, show: bool) -> bool:
    """True when no conflict, owner or refusal differs, and enough stored objects match."""
    seen: Counter[str] = Counter()
    matching: Counter[str] = Counter()
    excluded: Counter[str] = Counter()
    applies: Counter[str] = Counter()
    kinds: dict[bool, set[str]] = {False: set(), True: set()}
    causes: dict[str, dict[str, list[str]]] = {group: defaultdict(list) for group in (OWNERSHIP, REFUSAL, STORED)}
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        for case in map(json.loads, lines):
            if not re.search(match, case["name"]):
                continue
            answer = _answer(case)
            excuse = exclusion(case, answer)
            category = excuse or _category(case)
            applies[category] += case["op"] == "server_side_apply"
            if excuse:
                excluded[excuse] += 1
                continue
            found = differences(case, answer)
            seen[category] += 1
            matching[category] += not found
            kind = case["name"].partition("/")[0]
            if "expect" in case:
                kinds["crd" in case].add(kind)
            for group, cause in found:
                causes[group][f"{kind if 'crd' not in case else 'custom resource'} {cause}"].append(case["name"])
            if found and show:
                print(json.dumps({**case, "kubepatch": answer, "differences": found}))
    for group, by_cause in causes.items():
        print(f"{group}: {len({name for names in by_cause.values() for name in names})} writes differ")
        for cause, names in sorted(by_cause.items(), key=lambda item: -len(item[1]))[:CAUSES_SHOWN]:
            print(f"{len(names):7} {cause} (first: {names[0]})")
    print(f"{seen.total() + excluded.total()} writes, {applies.total()} of them applies")
    for category, count in seen.most_common():
        print(f"{count:7} {category} ({applies[category]} applies): {matching[category]} match")
    for excuse, count in excluded.most_common():
        print(f"{count:7} {excuse} ({applies[excuse]} applies): not compared")
    share = matching[STORED_BY_SERVER] / max(seen[STORED_BY_SERVER], 1)
    print(f"{share:.2%} of stored objects match, of {len(kinds[False])} built-in and {len(kinds[True])} custom kinds")
    return not causes[OWNERSHIP] and not causes[REFUSAL] and share >= REQUIRED_MATCH
