"""Answers each recorded write in a complete snapshot of its world. One difference is known."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable

import kubepatch
from histories.compare import differences
from histories.history import Case
from histories.replay import CALLS, OPTIONS, in_brief

from . import verdicts

TOKEN_VOLUME = re.compile(r"kube-api-access-\w{5}\b")
# These refusals are in the server's own words, since clients and people search for them.
EXACT = re.compile("usage per|ratio per|quota:|not found|was found|being terminated|can be resized")
NEEDS_NODE = re.compile(r'node "[^"]*" not found|requires features InPlacePodVerticalScalingInitContainers')
RESPELT = "from 1.36, a server takes `0.5` for `500m` in an init container's resources for a resize"


def answer(case: Case) -> Case:
    call, *documents = CALLS[case["op"]]
    options = {name: case[name] for name in OPTIONS if name in case}
    options |= verdicts.surroundings(case)
    try:
        return {"expect": getattr(kubepatch, call)(*(case[key] for key in documents), **options)}
    except kubepatch.PatchError as error:
        return {"error": error.status}


def compared(case: Case, ours: Case) -> list[str]:
    if "expect" in case and case["live"] is None:
        case = {**case, "expect": json.loads(TOKEN_VOLUME.sub("kube-api-access-xxxxx", json.dumps(case["expect"])))}
    if case.get("subresource") == "scale" and "expect" in case and "expect" in ours:
        # A server answers with the Scale, and kubepatch with its parent.
        is_same = case["expect"]["spec"].get("replicas", 0) == ours["expect"]["spec"]["replicas"]
        return [] if is_same else ["the replicas differ"]
    found = [difference.name for difference in differences(case, ours, validate=True)]
    return found or (["the message differs"] if _words_differ(case, ours) else [])


def _is_respelt(case: Case) -> bool:
    """A write to the Pod itself cannot resize it, so only a spelling can have changed."""
    is_about_node = NEEDS_NODE.search(case.get("error", {}).get("message", ""))
    return (
        bool(is_about_node) and "subresource" not in case and "initContainers" in (case["live"] or {}).get("spec", ())
    )


def _words_differ(case: Case, ours: Case) -> bool:
    """A server lists its complaints in a random order, and names either of two quotas."""
    if "error" not in case or not EXACT.search(case["error"]["message"]) or case["error"]["code"] == 422:
        return False
    if "quota:" in case["error"]["message"] and sum(it["kind"] == "ResourceQuota" for it in case["world"]) > 1:
        return "quota:" not in ours["error"]["message"]
    theirs, own = (sorted(re.findall(r"[^\s\[\],]+", it["error"]["message"])) for it in (case, ours))
    return theirs != own


def replay(cases: Iterable[Case], engine: Callable[[Case], Case] = answer) -> bool:
    """Prints each difference and the counts, and tells whether the run passes."""
    totals: Counter[str] = Counter()
    same: Counter[str] = Counter()
    known: Counter[str] = Counter()
    for case in cases:
        ours = engine(verdicts.with_one_denier(case))
        found = compared(case, ours) + verdicts.differences(case, ours)
        verdict = f"refused with {case['error']['code']}" if "error" in case else "stored"
        totals[verdict] += 1
        same[verdict] += not found
        if found and _is_respelt(case):
            known[RESPELT] += 1
        elif found:
            print(in_brief(case, ours, []), *found, sep="\n  ")
    for verdict, count in sorted(totals.items()):
        print(f"{count:7} {verdict}: kubepatch answers the same for {same[verdict]}")
    for name, count in known.items():
        print(f"{count:7} known: {name}")
    return totals.total() > 0 and same.total() + known.total() == totals.total()
