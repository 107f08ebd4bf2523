"""Answers each recorded case with kubepatch, and counts the differences by name."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import tomllib

import kubepatch
from harness.cluster import RELEASE

from .compare import FALSE_REFUSAL, MISSED, Difference, causes, differences, is_validation, kind_of, outcome
from .history import Case
from .stories import PLUGINS_OFF

KNOWN = Path(__file__).with_name("known.toml")
OPTIONS = ("field_manager", "force", "type", "subresource", "now")
# For each operation: the call, and the keys of a case that hold its documents.
CALLS = {
    "server_create": ("server_create", "object"),
    "server_side_apply": ("server_side_apply", "live", "manifest"),
    "update": ("server_update", "live", "object"),
    "server_patch": ("server_patch", "live", "patch"),
}
SHOWN_TEXT = 150

Describe = Callable[[Case, Case, list[Difference]], str]


def read(path: Path, *, match: str = "", kinds: Iterable[str] = (), groups: Iterable[str] = ()) -> Iterator[Case]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        for line in lines:
            # The name comes first, and parsing the rest is most of a short replay's time.
            name = line[: line.index(",")].split('"')[3]
            if re.search(match, name) and (not kinds or name.partition("/")[0] in kinds):
                case = json.loads(line)
                if not groups or _group(case) in groups:
                    yield case


def _group(case: Case) -> str:
    api_version = (case["live"] or case.get("manifest") or case["object"])["apiVersion"]
    return str(api_version.rpartition("/")[0] or "core")


def ceilings(table: str) -> dict[str, int]:
    return dict(tomllib.loads(KNOWN.read_text())[table])


@cache
def _schema(crd: str | None, version: str, plugins_off: tuple[str, ...]) -> kubepatch.Schema:
    builtin = kubepatch.Schema.builtin(version, disable_admission_plugins=list(plugins_off))
    return builtin.with_crds([json.loads(crd)]) if crd else builtin


@cache
def _snapshot(world: str) -> kubepatch.Snapshot:
    return kubepatch.Snapshot(json.loads(world), complete=True)


def server_of(case: Case, version: str) -> dict[str, Any]:
    """The options that describe the recorded server. A case with no world was recorded with plugins off."""
    crd = json.dumps(case["crd"]) if "crd" in case else None
    if "world" not in case:
        return {"schema": _schema(crd, version, tuple(PLUGINS_OFF))}
    return {"schema": _schema(crd, version, ()), "snapshot": _snapshot(json.dumps(case["world"]))}


def answer(case: Case, validate: bool, version: str = RELEASE) -> Case:
    options: dict[str, Any] = {name: case[name] for name in OPTIONS if name in case}
    options |= server_of(case, version)
    options["validate"] = validate
    call, *documents = CALLS[case["op"]]
    try:
        return {"expect": getattr(kubepatch, call)(*(case[key] for key in documents), **options)}
    except kubepatch.PatchError as error:
        return {"error": error.status or {"code": 0, "reason": error.kind, "message": str(error)}}


def as_json(case: Case, ours: Case, found: list[Difference]) -> str:
    return json.dumps({**case, "kubepatch": ours, "differences": [difference.name for difference in found]})


def in_brief(case: Case, ours: Case, found: list[Difference]) -> str:
    write = " ".join(case[key] for key in ("op", "type", "subresource") if key in case)
    lines = [f"{case['name']}: {'; '.join(difference.name for difference in found)}"]
    if "mistake" in case:
        value = f" = {json.dumps(case['to'])[:SHOWN_TEXT]}" if "to" in case else ""
        write += f", {case['step']}: {case['mistake']} {'.'.join(map(str, case['at']))}{value}"
    lines.append(f"  write   {write}")
    for side, status in (("server", case.get("error")), ("ours  ", ours.get("error"))):
        said = [f"{it.get('reason')} {it.get('field')}: {it.get('message')}" for it in causes(status)]
        said = [text.removeprefix("FieldValue") for text in dict.fromkeys(said)]
        said = said or [f"{outcome(status)} {(status or {}).get('message', '')}"]
        lines += [f"  {side}  {_shortened(text)}" for text in said[:8]]
    return "\n".join(lines)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 2 * SHOWN_TEXT else f"{text[:SHOWN_TEXT]} … {text[-SHOWN_TEXT:]}"


class Tally:
    def __init__(self, *, validate: bool) -> None:
        self.validate = validate
        self.totals: Counter[str] = Counter()
        self.differences: Counter[Difference] = Counter()
        self.first: dict[Difference, str] = {}
        self.kinds: set[str] = set()

    def add(self, case: Case, found: list[Difference], ours: Case) -> None:
        theirs = case.get("error")
        verdict = "invalid" if is_validation(theirs) else "refused otherwise" if theirs else "accepted"
        self.totals.update(["writes", verdict])
        self.totals[f"{verdict}, the same"] += not found
        self.totals["caught"] += verdict == "invalid" and is_validation(ours.get("error"))
        self.totals[FALSE_REFUSAL] += theirs is None and "error" in ours
        self.kinds.add(kind_of(case))
        for difference in found:
            self.differences[difference] += 1
            self.first.setdefault(difference, case["name"])

    def report(self) -> None:
        totals = self.totals
        for difference, count in sorted(self.differences.items(), key=lambda it: (not it[0].known, it[0].name)):
            label = "known" if difference.known else "FAILS"
            print(f"{count:7} {label} {difference.name} (first: {self.first[difference]})")
        print(f"{totals['writes']} writes of {len(self.kinds)} kinds")
        for verdict in ("accepted", "invalid", "refused otherwise"):
            print(f"{totals[verdict]:7} {verdict}: kubepatch answers the same for {totals[f'{verdict}, the same']}")
        if self.validate:
            caught, same = (totals[key] / max(totals["invalid"], 1) for key in ("caught", "invalid, the same"))
            missed = sum(count for it, count in self.differences.items() if it.name.startswith(MISSED))
            print(f"{totals[FALSE_REFUSAL]} false refusals, {missed} missed")
            print(f"of the invalid writes, {caught:.2%} are refused, and {same:.2%} with the same reasons and fields")

    def failures(self, allowed: dict[str, int] | None) -> list[str]:
        """With no ceilings, as on a fresh seed, a known difference is counted and any other fails."""
        lines = [] if self.totals["writes"] else ["no write was replayed"]
        if unknown := sum(count for difference, count in self.differences.items() if not difference.known):
            lines.append(f"{unknown} differences have no known cause")
        known = sorted((difference.name, count) for difference, count in self.differences.items() if difference.known)
        if allowed is not None and (over := [(name, count) for name, count in known if count > allowed.get(name, 0)]):
            lines.append(f"These are over their ceilings. If that is intended, put them in {KNOWN.name}:")
            lines += [f"{json.dumps(name)} = {count}" for name, count in over]
        return lines


def replay(
    cases: Iterable[Case],
    *,
    validate: bool,
    describe: Describe | None = None,
    engine: Callable[[Case, bool], Case] = answer,
) -> Tally:
    tally = Tally(validate=validate)
    for case in cases:
        ours = engine(case, validate)
        found = differences(case, ours, validate=validate)
        tally.add(case, found, ours)
        if found and describe:
            print(describe(case, ours, found))
    return tally
