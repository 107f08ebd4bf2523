"""How kubepatch's answer to one case differs from the server's, and the names of the known differences."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .history import PANIC, Case
from .stored import differing_paths

Status = dict[str, Any]

MISSED, OTHER_CAUSES, FALSE_REFUSAL = "missed refusal", "other causes", "false refusal"
# A Service's registry answers these from the cluster's ranges and from what other Services hold.
ALLOCATION = re.compile(
    "failed to allocate IP|provided port is already allocated|provided port is not in the valid range"
    "|^duplicate nodePort|not configured (on this cluster|for dual-stack)"
)
# kubepatch takes this field, which no CRD may use, as free-form.
UNDECODED_SCHEMA = re.compile(
    r"CustomResourceDefinition: json: cannot unmarshal number into Go "
    r"(value|struct field \S+dependencies) of type string"
)
# A difference in the stored object is known when the case and each differing path match one of these.
KNOWN_IN_STORED: dict[str, tuple[Callable[[Case], bool], str]] = {
    "generateName is written through status": (
        lambda case: case.get("subresource") == "status",
        r"\.metadata\.(generateName|managedFields\[\]\.fieldsV1\.f:metadata(\.f:generateName)?) .*",
    ),
    "lastPhaseTransitionTime has a fraction of a second": (
        lambda case: kind_of(case) == "PersistentVolume",
        r"\.status\.lastPhaseTransitionTime differs",
    ),
    "a taint's time is filled in after ownership is settled": (
        lambda case: kind_of(case) == "DeviceTaintRule",
        r"\.metadata\.managedFields\[\]\.fieldsV1\.f:spec\.f:taint\.f:timeAdded .*",
    ),
    "version 1 of an autoscaler hides a part of the stored spec": (
        lambda case: kind_of(case) == "HorizontalPodAutoscaler" and case["expect"]["apiVersion"] == "autoscaling/v1",
        r"\.metadata\.generation differs",
    ),
    "a pod-level request is summed in another notation": (
        lambda case: kind_of(case) == "Pod",
        r"\.spec\.resources\.requests\.\w+ differs",
    ),
}


@dataclass(frozen=True)
class Difference:
    """One that is not `known` fails every run. A known one is counted against its ceiling."""

    name: str
    known: bool = False


def kind_of(case: Case) -> str:
    return str(case["name"].partition("/")[0])


def causes(status: Status | None) -> list[dict[str, str]]:
    return list((status or {}).get("details", {}).get("causes", ()))


def outcome(status: Status | None) -> str:
    return "200" if status is None else f"{status['code']} {status.get('reason', '')}".strip()


def is_validation(status: Status | None) -> bool:
    """A 422 about the object's fields. One about a missing version or a bad patch comes before validation."""
    if status is None or status["code"] != 422 or _is_allocation(status):
        return False
    return bool({cause.get("field") for cause in causes(status)} - {"metadata.resourceVersion", "patch"})


def differences(case: Case, answer: Case, *, validate: bool) -> list[Difference]:
    """The case and the answer each hold `expect` or `error`. An `expect` that is true is only a verdict."""
    theirs, ours = case.get("error"), answer.get("error")
    kind = "a custom resource" if "crd" in case else kind_of(case)
    if theirs is None and ours is None:
        found = [] if case["expect"] is True else _in_stored(case, answer["expect"], kind)
    else:
        found = _in_refusal(case, ours, kind, validate)
    if found and case.get("live_is_partial") and not is_validation(ours):
        return [Difference("the live Service hides its internalTrafficPolicy", known=True)]
    return found


def _in_stored(case: Case, ours: dict[str, Any], kind: str) -> list[Difference]:
    paths = differing_paths(case, ours)
    for name, (applies, pattern) in KNOWN_IN_STORED.items():
        if paths and applies(case) and all(re.fullmatch(pattern, path) for path in paths):
            return [Difference(name, known=True)]
    return [Difference(f"stored object of {kind}: {path}") for path in paths]


def _in_refusal(case: Case, ours: Status | None, kind: str, validate: bool) -> list[Difference]:
    theirs = case.get("error")
    if theirs is None:
        return [Difference(f"{FALSE_REFUSAL} of {kind}: {outcome(ours)}")]
    if name := _beyond_kubepatch(theirs, ours):
        return [Difference(name, known=True)]
    if name := _in_admission(case, ours, validate):
        return [Difference(name, known=True)]
    if is_validation(theirs) and ours is None and not _is_always_checked(case):
        name = f"{MISSED} of {kind}" if validate else "only validation refuses it, and validation is off"
        return [Difference(name, known=True)]
    if ours is None or outcome(theirs) != outcome(ours) or _conflicts(theirs) != _conflicts(ours):
        return [Difference(f"{kind}: the server answers {outcome(theirs)}, kubepatch {outcome(ours)}")]
    if theirs["code"] == 409 and theirs["message"] != ours["message"]:
        return [Difference(f"{kind}: the message of a 409 differs")]
    if validate and is_validation(theirs) and _reasons(theirs) != _reasons(ours):
        return [Difference(f"{OTHER_CAUSES} for {kind}", known=True)]
    return []


def _beyond_kubepatch(theirs: Status, ours: Status | None) -> str | None:
    """These steps come after the conflict check, so a conflict of ours alone is still a difference."""
    if theirs.get("reason") == PANIC:
        return "the server's handler panics"
    if ours is not None and not is_validation(ours):
        return None
    if _is_allocation(theirs):
        return "the server cannot allocate an IP or a port"
    if UNDECODED_SCHEMA.search(theirs["message"]):
        return "a CRD's `dependencies` holds a wrong type"
    return None


def _in_admission(case: Case, ours: Status | None, validate: bool) -> str | None:
    theirs = case["error"]
    names_no_class = kind_of(case) == "Pod" and theirs["message"] == "resource name may not be empty"
    if ours is None and not validate and (theirs["code"] == 403 or names_no_class):
        return "only admission refuses it, and validation is off"
    if ours is None and "Pod Overhead set without" in theirs["message"]:
        body = case.get("manifest") or case.get("object") or {}
        if body.get("spec", {}).get("overhead") == {}:
            return "a new Pod's empty overhead is taken for none"
    return None


def _is_allocation(status: Status) -> bool:
    messages = [cause.get("message", "") for cause in causes(status)] or [status["message"]]
    return all(ALLOCATION.search(message) for message in messages)


def _is_always_checked(case: Case) -> bool:
    """kubepatch refuses a custom resource's wrong types and repeated list keys even with validation off."""
    return "crd" in case and any(
        (cause["reason"] == "FieldValueDuplicate" and cause["field"].endswith("]"))
        or re.search("must be of type (string|integer|number|boolean|array|object)", cause["message"])
        for cause in causes(case["error"])
    )


def _reasons(status: Status) -> set[tuple[str, str]]:
    return {(cause.get("reason", ""), cause.get("field", "")) for cause in causes(status)}


def _conflicts(status: Status) -> list[tuple[str, str]]:
    return sorted((it["field"], it["message"]) for it in causes(status) if it.get("reason") == "FieldManagerConflict")
