"""Answers each recorded case with kubepatch and reports the differences, grouped by cause."""

import gzip
import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import kubepatch

from .compare import OWNERSHIP, REFUSAL, STORED, differences

REQUIRED_MATCH = 0.99
CAUSES_SHOWN = 40


@cache
def _schema(crd: str | None) -> kubepatch.Schema:
    return kubepatch.Schema.builtin().with_crds([json.loads(crd)]) if crd else kubepatch.Schema.builtin()


def _answer(case: dict[str, Any]) -> dict[str, Any]:
    options = {name: case[name] for name in ("field_manager", "force", "type", "subresource", "now") if name in case}
    options["schema"] = _schema(json.dumps(case["crd"]) if "crd" in case else None)
    try:
        if case["op"] == "server_side_apply":
            return {"expect": kubepatch.server_side_apply(case["live"], case["manifest"], **options)}
        if case["op"] == "update":
            return {"expect": kubepatch.server_update(case["live"], case["object"], **options)}
        return {"expect": kubepatch.server_patch(case["live"], case["patch"], **options)}
    except kubepatch.PatchError as error:
        return {"error": error.status or {"code": 0, "reason": error.kind, "message": str(error)}}


def replay(path: Path, *, match: str, show: bool) -> bool:
    """True when conflicts and ownership never differ, and enough stored objects match."""
    counts: Counter[str] = Counter()
    kinds = set()
    causes: dict[str, dict[str, list[str]]] = {group: defaultdict(list) for group in (OWNERSHIP, REFUSAL, STORED)}
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        for case in map(json.loads, lines):
            if not re.search(match, case["name"]):
                continue
            answer = _answer(case)
            found = differences(case, answer)
            kind = case["name"].partition("/")[0]
            groups = {group for group, _ in found}
            counts.update(("writes", case["op"], *groups))
            if "expect" in case:
                kinds.add(kind)
                counts.update(("successful",) if found else ("successful", "matching"))
            for group, cause in found:
                causes[group][f"{kind if 'crd' not in case else 'custom resource'} {cause}"].append(case["name"])
            if found and show:
                print(json.dumps({**case, "kubepatch": answer, "differences": found}))
    for group, by_cause in causes.items():
        print(f"{group}: {counts[group]} writes differ")
        for cause, names in sorted(by_cause.items(), key=lambda item: -len(item[1]))[:CAUSES_SHOWN]:
            print(f"{len(names):7} {cause} (first: {names[0]})")
    share = counts["matching"] / max(counts["successful"], 1)
    print(f"{counts['writes']} writes, {counts['server_side_apply']} of them applies")
    print(f"{counts['matching']} of {counts['successful']} successful writes to {len(kinds)} kinds match: {share:.2%}")
    return counts[OWNERSHIP] == 0 and share >= REQUIRED_MATCH
