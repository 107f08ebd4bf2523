"""Where kubepatch's stored object differs from the server's."""

import json
import re
from collections.abc import Iterator
from typing import Any

from harness.chosen import CHOSEN

from .history import Case
from .shapes import members

TOKEN_VOLUME = re.compile(r"kube-api-access-\w{5}\b")


def differing_paths(case: Case, ours: dict[str, Any]) -> list[str]:
    paths = _differing_paths(predictable(case), ours, "")
    return list(dict.fromkeys(re.sub(r"k:\{.*?\}", "k:", path) for path in paths))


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


def predictable(case: Case) -> dict[str, Any]:
    """The server's object without what only a cluster can choose. kubepatch must not invent any of it."""
    live, stored = case["live"], case["expect"]
    for tick in case.get("later", ()):
        stored = json.loads(json.dumps(stored).replace(tick, case["now"]))
    metadata = dict(stored["metadata"])
    if live:
        metadata["resourceVersion"] = live["metadata"]["resourceVersion"]
    else:
        metadata = {key: value for key, value in metadata.items() if key not in CHOSEN["identity"]}
        # The server reads its clock more than once, and kubepatch must use the time that it is given.
        metadata |= dict.fromkeys(CHOSEN["clock"], case["now"])
    if live and "manifest" in case and "managedFields" not in live["metadata"] and "managedFields" in metadata:
        # A first apply stamps two entries, and the clock may tick between them.
        entries = metadata["managedFields"]
        metadata["managedFields"] = [{**it, "time": case["now"]} if "time" in it else it for it in entries]
    stored = {**stored, "metadata": metadata}
    if stored["kind"] == "Pod" and live is None:
        return dict(json.loads(TOKEN_VOLUME.sub("kube-api-access-xxxxx", json.dumps(stored))))
    if stored["kind"] == "Job" and live is None:
        return dict(_without_uid(stored, case["expect"]["metadata"]["uid"]))
    if stored["kind"] == "CertificateSigningRequest" and live is None:
        return {**stored, "spec": {key: it for key, it in stored["spec"].items() if key not in CHOSEN["requester"]}}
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
    kept = {key: it for key, it in holder.items() if key not in CHOSEN["allocated"] or known.issuperset(_scalars(it))}
    if "ports" in kept:
        kept["ports"] = [_without_allocations(port, known) for port in kept["ports"]]
    return kept


def _without_uid(value: Any, uid: str) -> Any:
    """Drops the labels that hold `uid`, and a selector that holds nothing else."""
    if not isinstance(value, dict):
        return value
    kept = {key: _without_uid(member, uid) for key, member in value.items() if member != uid}
    return {key: member for key, member in kept.items() if member != {} or value[key] == {}}
