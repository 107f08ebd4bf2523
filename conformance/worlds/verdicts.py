"""Compares what Pod Security and policies say, in a refusal and in warnings."""

import json
import re
from functools import lru_cache
from typing import Any

import kubepatch
from histories.history import Case

SUBJECTS = re.compile(r"PodSecurity|AdmissionPolicy '|^policy ['\"]|^old-\d+[: ]")
DENIER = re.compile(r"Policy '[^']+' with binding '([^']+)'")
# What follows one of these is in kubepatch's own words.
CAUSE = re.compile(
    r"(resulted in error|failed to configure \w+|error applying patch|JSON Patch|cannot convert the result): .*",
    re.DOTALL,
)
UNCONVERTIBLE = re.compile(r"(?<=denied request: )(\S+ is not suitable for converting|converting \()")
# So is what stands in brackets after the name of a control.
DETAILS = re.compile(r" \((?!and \d).*?\)(?=, |$)")


def _frame(message: str) -> str:
    message = UNCONVERTIBLE.sub("cannot convert the result: ", message)
    return DETAILS.sub("", message) if "PodSecurity" in message else CAUSE.sub(r"\1", message)


def _are_cut(warnings: list[str]) -> bool:
    """Past 4,096 characters in all, a server cuts each warning to 256, and drops those that still do not fit."""
    return sum(map(len, warnings)) >= 4096 or any(len(it) == 256 for it in warnings)


def surroundings(case: Case) -> dict[str, Any]:
    """The options that give a call the case's release and world."""
    return _surroundings(case["version"], json.dumps(case["world"]))


@lru_cache(maxsize=16)
def _surroundings(version: str, world: str) -> dict[str, Any]:
    """Neighbouring cases share a world, whose policies are then compiled once."""
    definitions = [it for it in json.loads(world) if it["kind"] == "CustomResourceDefinition"]
    schema = kubepatch.Schema.builtin(version).with_crds(definitions)
    return {"schema": schema, "snapshot": kubepatch.Snapshot(world, complete=True)}


def _preview(case: Case) -> kubepatch.Report:
    return kubepatch.preview(
        case["live"],
        case.get("manifest") or case["patch"],
        via=case.get("type", "server-side"),
        **surroundings(case),
        **{name: case[name] for name in ("field_manager", "subresource", "now") if case.get(name)},
    )


def with_one_denier(case: Case) -> Case:
    """A server names any of the bindings that deny a write. So this world has only that one."""
    named = DENIER.search(case.get("error", {}).get("message", ""))
    if not named or sum(it["kind"] == "ValidatingAdmissionPolicyBinding" for it in case["world"]) < 2:
        return case
    others = [
        it
        for it in case["world"]
        if it["kind"] != "ValidatingAdmissionPolicyBinding" or it["metadata"]["name"] == named[1]
    ]
    return case | {"world": others}


def differences(case: Case, ours: Case) -> list[str]:
    """`ours` is the answer in the world of `with_one_denier`."""
    found = []
    theirs, own = (it.get("error", {}).get("message", "") for it in (case, ours))
    if SUBJECTS.search(theirs) and _frame(theirs) != _frame(own):
        found.append(f"the refusal differs:\n    {theirs}\n    {own}")
    # A preview goes on past a conflict, and has no form for the other writes.
    if case.get("error", {}).get("code") == 409 or case["op"] not in ("server_side_apply", "server_patch"):
        return found
    try:
        warnings = _preview(case).warnings
    except kubepatch.PatchError as error:
        return found if "error" in case else [*found, f"the preview fails: {error}"]
    sent = {_frame(it) for it in case["warnings"] if SUBJECTS.search(it)}
    said = {_frame(it.message) for it in warnings if it.code == "server-warning" and SUBJECTS.search(it.message)}
    if _are_cut(case["warnings"]):
        said = {it for it in sent if any(whole.startswith(it) for whole in said)}
    found += [f"only the server warns: {it}" for it in sorted(sent - said)]
    found += [f"only kubepatch warns: {it}" for it in sorted(said - sent)]
    return found + [
        f"unchecked: {it.message}" for it in warnings if it.code == "unchecked" and SUBJECTS.search(it.message)
    ]
