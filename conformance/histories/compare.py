"""How kubepatch's answer to one case differs from the server's."""

import re
from collections.abc import Iterator
from typing import Any

from .history import PANIC

# Which promise a difference breaks.
OWNERSHIP, REFUSAL, STORED = "conflicts and ownership", "other refusals", "stored object"

Difference = tuple[str, str]


def differences(case: dict[str, Any], answer: dict[str, Any]) -> list[Difference]:
    """`answer`, like the case, holds `expect` or `error`. Each difference is a class and a cause."""
    theirs, ours = case.get("error"), answer.get("error")
    if theirs is None and ours is None:
        return _object_differences(case, answer["expect"])
    if theirs is not None and theirs.get("reason") == PANIC:
        return []
    if _conflicts(theirs) != _conflicts(ours):
        return [(OWNERSHIP, f"the server answers {_outcome(theirs)}, kubepatch {_outcome(ours)}")]
    if _outcome(theirs) == _outcome(ours) or (ours is None and theirs is not None and _is_validation(theirs)):
        return []
    return [(REFUSAL, f"the server answers {_outcome(theirs)}, kubepatch {_outcome(ours)}")]


def _outcome(status: dict[str, Any] | None) -> str:
    return "200" if status is None else f"{status['code']} {status.get('reason', '')}".strip()


def _causes(status: dict[str, Any] | None) -> list[dict[str, str]]:
    return list((status or {}).get("details", {}).get("causes", ()))


def _conflicts(status: dict[str, Any] | None) -> list[tuple[str, str]]:
    causes = _causes(status)
    return sorted((cause["field"], cause["message"]) for cause in causes if cause["reason"] == "FieldManagerConflict")


def _is_validation(status: dict[str, Any]) -> bool:
    """A refusal by validation or allocation, which kubepatch does not model."""
    fields = {cause.get("field") for cause in _causes(status)}
    return bool(status["code"] == 422 and fields - {"metadata.resourceVersion", "patch"})


def _object_differences(case: dict[str, Any], ours: dict[str, Any]) -> list[Difference]:
    theirs = _without_choices(case, case["expect"])
    found = []
    for path in dict.fromkeys(_differing_paths(theirs, _without_choices(case, ours), "")):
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


def _without_choices(case: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """Leaves out what only a cluster can choose: versions, a new uid, new addresses and ports."""
    live = case["live"]
    chosen = ("resourceVersion",) if live else ("resourceVersion", "uid", "creationTimestamp")
    stored = {**stored, "metadata": {key: value for key, value in stored["metadata"].items() if key not in chosen}}
    if stored["kind"] == "Job" and live is None:
        return dict(_without_uid(stored, case["expect"]["metadata"]["uid"]))
    if stored["kind"] != "Service":
        return stored
    known = repr([live, case.get("manifest"), case.get("object"), case.get("patch")])
    allocated = ("clusterIP", "clusterIPs", "healthCheckNodePort", "nodePort")

    def kept(holder: dict[str, Any]) -> dict[str, Any]:
        def is_known(value: Any) -> bool:
            return repr(value[0] if isinstance(value, list) else value) in known

        return {key: value for key, value in holder.items() if key not in allocated or is_known(value)}

    return {**stored, "spec": {**kept(stored["spec"]), "ports": [kept(it) for it in stored["spec"].get("ports", ())]}}


def _without_uid(value: Any, uid: str) -> Any:
    """Drops the labels that hold `uid`, and a selector that holds nothing else."""
    if not isinstance(value, dict):
        return value
    members = {key: _without_uid(member, uid) for key, member in value.items() if member != uid}
    return {key: member for key, member in members.items() if member != {} or value[key] == {}}
