"""Where two answers or two runs of events differ, once the servers' own choices are out of the way."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .choices import TOKEN, Choices
from .episode import BY_OBJECT, TOTAL
from .known import blanked_in, excuse
from .wire import Answer, Object, Request

ABSENT = "<absent>"


@dataclass(frozen=True)
class Difference:
    """One that is not `known` fails every run. A known one is counted against its ceiling."""

    name: str
    detail: str = ""
    known: bool = False


def in_answers(request: Request, theirs: Answer, ours: Answer, choices: Choices) -> list[Difference]:
    is_dry_run = "dryRun" in request.url or '"dryRun"' in (request.body or "")
    bodies = choices.comparable(theirs.body, ours.body, is_dry_run=is_dry_run)
    reviews = choices.comparable(theirs.reviews, ours.reviews)
    their_side, our_side = (
        {"code": it.code, "warnings": it.warnings, "body": body, "reviews": sent}
        for it, body, sent in zip((theirs, ours), bodies, reviews, strict=True)
    )
    choices.blanked.update(blanked_in(their_side["reviews"]))
    their_side["blanked"] = our_side["blanked"] = choices.blanked
    found = [Difference(name, known=True) for name in excuse(request, their_side, our_side)]
    if their_side["code"] != our_side["code"]:
        detail = f"{_brief(their_side['body'])}\n  ours: {_brief(our_side['body'])}"
        return [
            *found,
            Difference(f"{request.method} gets {theirs.code}, and from ours {ours.code}", f"real: {detail}"),
        ]
    return found + _in_values(f"{request.method} {theirs.code}", their_side, our_side)


def in_events(
    request: Request, theirs: list[Object], ours: list[Object], order: str, choices: Choices
) -> list[Difference]:
    theirs, ours = _certain(theirs, order), _certain(ours, order)
    outlines = [[f"{event['type']} {_name(event)}" for event in events] for events in (theirs, ours)]
    if outlines[0] != outlines[1]:
        return [Difference(f"other events, in the order '{order}'", f"real: {outlines[0]}\n  ours: {outlines[1]}")]
    found = []
    for their_event, our_event in zip(theirs, ours, strict=True):
        sides = [{"body": body} for body in choices.comparable(their_event["object"], our_event["object"])]
        found += [Difference(name, known=True) for name in excuse(request, *sides)]
        found += _in_values(f"event {their_event['type']}", *sides)
    return found


def _name(event: Object) -> str:
    metadata = event["object"].get("metadata", {})
    return TOKEN.sub(r"\1", f"{metadata.get('namespace', '')}/{metadata.get('name', '')}")


def _certain(events: list[Object], order: str) -> list[Object]:
    """The part of the events that does not depend on how fast a real controller is."""
    if order == TOTAL:
        return events
    by_name: defaultdict[str, list[Object]] = defaultdict(list)
    for event in events:
        by_name[_name(event)].append(event)
    runs = [by_name[name] for name in sorted(by_name)]
    return [event for run in runs for event in (run if order == BY_OBJECT else _ends(run))]


def _ends(run: list[Object]) -> list[Object]:
    last = run[-1]
    if last["type"] == "DELETED":
        identity = {key: last["object"]["metadata"].get(key, "") for key in ("namespace", "name", "uid")}
        last = {"type": "DELETED", "object": {"metadata": identity}}
    return [run[0], last] if len(run) > 1 else [last]


def _in_values(subject: str, theirs: Object, ours: Object) -> list[Difference]:
    kind = theirs["body"].get("kind", "") if isinstance(theirs["body"], dict) else ""
    found = {
        path: Difference(f"{subject} {kind}: {path}", f"real: {_brief(real)}\n  ours: {_brief(own)}")
        for path, real, own in _differing("", theirs, ours)
    }
    return list(found.values())


def _differing(path: str, theirs: Any, ours: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs | ours:
            yield from _differing(f"{path}.{key}", theirs.get(key, ABSENT), ours.get(key, ABSENT))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for real, own in zip(theirs, ours, strict=True):
            yield from _differing(f"{path}[]", real, own)
    elif theirs != ours or isinstance(theirs, bool) != isinstance(ours, bool):
        yield path, theirs, ours


def _brief(value: Any) -> str:
    return repr(
        value["message"] if isinstance(value, dict) and value.get("kind") == "Status" and "message" in value else value
    )[:600]
