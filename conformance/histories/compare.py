"""How kubepatch's answer to one case differs from the server's."""

import re
from collections.abc import Iterator
from typing import Any

from .history import PANIC
from .shapes import members

# Which promise a difference breaks.
OWNERSHIP, REFUSAL, STORED = "conflicts and ownership", "other refusals", "stored object"

ALLOCATED = ("clusterIP", "clusterIPs", "healthCheckNodePort", "nodePort")

Difference = tuple[str, str]


def exclusion(case: dict[str, Any], answer: dict[str, Any]) -> str | None:
    """Why the server's answer says nothing about kubepatch's, if so. Each holds `expect` or `error`."""
    theirs = case.get("error")
    if case.get("live_is_partial"):
        return "met a Service whose stored internalTrafficPolicy the server does not show"
    if theirs is not None and theirs.get("reason") == PANIC:
        return "made the server's handler panic"
    # Validation comes after the conflict check, so a conflict of ours alone is still a difference.
    if theirs is not None and "expect" in answer and _is_validation(theirs):
        return "failed only the server's validation"
    return None


def differences(case: dict[str, Any], answer: dict[str, Any]) -> list[Difference]:
    """Each difference is a class and a cause."""
    theirs, ours = case.get("error"), answer.get("error")
    if theirs is None and ours is None:
        return _object_differences(case, answer["expect"])
    outcomes = f"the server answers {_outcome(theirs)}, kubepatch {_outcome(ours)}"
    if _conflicts(theirs) != _conflicts(ours):
        return [(OWNERSHIP, outcomes)]
    if theirs is None or ours is None or _outcome(theirs) != _outcome(ours):
        return [(REFUSAL, outcomes)]
    if theirs["code"] == 409 and theirs["message"] != ours["message"]:
        return [(OWNERSHIP if _conflicts(theirs) else REFUSAL, "the message of a 409 differs")]
    return []


def _outcome(status: dict[str, Any] | None) -> str:
    return "200" if status is None else f"{status['code']} {status.get('reason', '')}".strip()


def _causes(status: dict[str, Any] | None) -> list[dict[str, str]]:
    return list((status or {}).get("details", {}).get("causes", ()))


def _conflicts(status: dict[str, Any] | None) -> list[tuple[str, str]]:
    causes = _causes(status)
    return sorted((cause["field"], cause["message"]) for cause in causes if cause["reason"] == "FieldManagerConflict")


def _is_validation(status: dict[str, Any]) -> bool:
    """A refusal by validation or allocation, which kubepatch does not model."""
    if status["message"].startswith("duplicate nodePort"):
        return True
    fields = {cause.get("field") for cause in _causes(status)}
    return bool(status["code"] == 422 and fields - {"metadata.resourceVersion", "patch"})


def _object_differences(case: dict[str, Any], ours: dict[str, Any]) -> list[Difference]:
    found = []
    for path in dict.fromkeys(_differing_paths(_predictable(case, ours), ours, "")):
        owned = path.startswith(".metadata.managedFields")
        found.append((OWNERSHIP, re.sub(r"k:\{.*?\}", "k:", path)) if owned else (STORED, path))
    return found


def _differing_paths(theirs: Any, ours: Any, path: str) -> Iterator[str]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs | ours:
            if key in theirs and key in ours:
                yield from _differing_paths(theirs[key], ours[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is {'missing' if key in theirs else 'extra'}"
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for their_item, our_item in zip(theirs, ours, strict=True):
            yield from _differing_paths(their_item, our_item, f"{path}[]")
    elif theirs != ours or type(theirs) is not type(ours):
        yield f"{path} differs"


def _predictable(case: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """The server's object without what only a cluster can choose. kubepatch must not invent any of it."""
    live, stored = case["live"], case["expect"]
    metadata = dict(stored["metadata"])
    if live:
        metadata["resourceVersion"] = live["metadata"]["resourceVersion"]
    else:
        del metadata["uid"], metadata["resourceVersion"]
        # The server reads its clock more than once.
        metadata["creationTimestamp"] = ours["metadata"].get("creationTimestamp")
    if live and "manifest" in case and "managedFields" not in live["metadata"] and "managedFields" in metadata:
        # A first apply stamps two entries, and the clock may tick between them.
        entries = metadata["managedFields"]
        metadata["managedFields"] = [{**it, "time": case["now"]} if "time" in it else it for it in entries]
    stored = {**stored, "metadata": metadata}
    if stored["kind"] == "Job" and live is None:
        return dict(_without_uid(stored, case["expect"]["metadata"]["uid"]))
    if stored["kind"] == "Service":
        sent = [live, *(case.get(body) for body in ("manifest", "object", "patch"))]
        return {**stored, "spec": _without_allocations(stored["spec"], set(_scalars(sent)))}
    return stored


def _scalars(value: Any) -> Iterator[Any]:
    if not isinstance(value, dict | list):
        yield value
    for _, member in members(value):
        yield from _scalars(member)


def _without_allocations(holder: dict[str, Any], known: set[Any]) -> dict[str, Any]:
    """Drops the addresses and ports of a Service that neither the live object nor the request holds."""
    kept = {key: value for key, value in holder.items() if key not in ALLOCATED or known.issuperset(_scalars(value))}
    if "ports" in kept:
        kept["ports"] = [_without_allocations(port, known) for port in kept["ports"]]
    return kept


def _without_uid(value: Any, uid: str) -> Any:
    """Drops the labels that hold `uid`, and a selector that holds nothing else."""
    if not isinstance(value, dict):
        return value
    kept = {key: _without_uid(member, uid) for key, member in value.items() if member != uid}
    return {key: member for key, member in kept.items() if member != {} or value[key] == {}}
