"""What each server chooses for itself, and which of the in-memory server's values stands for which of the real one's.

A pair is learnt from two answers to one request, and must hold from then on.
"""

import copy
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import quote_plus, unquote_plus

from .episode import version_of
from .wire import Object, Request, encoded

# A uid, but not the one that requests make up, a generated name, or that of a Pod's token volume.
TOKEN = re.compile(r"(?!0{8})[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(gen\d+-|kube-api-access-)[a-z0-9]{5}")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
# The parts of the two ranges from which a server draws.
DRAWN = re.compile(r"\b(?:10\.96\.[1-9]\d*\.\d+|3008[6-9]|3009\d|30[1-9]\d\d|3[12]\d{3})\b")
ADDRESS_IN_BODY = re.compile(rf'("(?:clusterIP|nodePort|healthCheckNodePort)":"?)({DRAWN.pattern})')
VERSION_IN_BODY = re.compile(r'(resourceVersion"(?::|,"value":)")(\d+)')
VERSION_IN_MESSAGE = re.compile(r"(?<=[ (])\d+(?=[ ),]|$)")
BEARER = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")
HOUR = 3600


class Choices:
    def __init__(self, recorded_at: float) -> None:
        self._started = recorded_at, time.time()
        # The uids of the custom resources whose metadata a real server may have stored with a blank.
        self.blanked: set[str] = set()
        self._tokens: dict[str, str] = {}
        self._bearers: dict[str, str] = {}
        self._taken: set[str] = set()
        self._object_versions: dict[str, str] = {}
        self._list_versions: dict[str, str] = {}
        self._continues: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        # By real uid, and then by real resourceVersion.
        self._versions: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._held: defaultdict[str, dict[int, dict[str, str]]] = defaultdict(dict)
        self._answers: dict[tuple[str, ...], tuple[Object, Object]] = {}

    def request(self, recorded: Request, base: list[str] | None) -> Request:
        """The same request, in the in-memory server's values."""
        url = re.sub(r"(?<=resourceVersion=)\d+", lambda it: self._list_versions.get(it[0], it[0]), recorded.url)
        url = re.sub(
            r"(?<=continue=)[^&]+", lambda it: quote_plus(self._continues.get(unquote_plus(it[0]), it[0])), url
        )
        body = recorded.body
        if body and base and (answers := self._answers.get(tuple(base))):
            body = encoded(self._rebased(json.loads(body), *answers))
        elif body:
            body = self._in_body(body)
        return replace(recorded, url=self._translated(url), body=body, token=self._translated(recorded.token))

    def _translated(self, text: str) -> str:
        text = BEARER.sub(lambda it: self._bearers.get(it[0], it[0]), text)
        return TOKEN.sub(lambda it: self._tokens.get(it[0], it[0]), text)

    def _in_body(self, text: str) -> str:
        text = VERSION_IN_BODY.sub(lambda it: it[1] + self._object_versions.get(it[2], it[2]), text)
        return self._translated(ADDRESS_IN_BODY.sub(lambda it: it[1] + self._addresses.get(it[2], it[2]), text))

    def _rebased(self, edited: Any, theirs: Any, ours: Any, key: str = "") -> Any:
        """The edit that made `edited` of their answer, made in ours."""
        if edited == theirs:
            return ours
        if all(isinstance(it, dict) for it in (edited, theirs, ours)):
            kept = {name: member for name, member in edited.items() if name in ours or member != theirs.get(name)}
            return {name: self._rebased(it, theirs.get(name), ours.get(name), name) for name, it in kept.items()}
        return json.loads(self._in_body(encoded({key: edited})))[key]

    def comparable(self, theirs: Any, ours: Any, *, is_dry_run: bool = False) -> tuple[Any, Any]:
        """Two answers, which are equal if they differ only by what the servers have chosen."""
        aligned = copy.deepcopy(theirs)
        if _has_metadata(theirs) and _has_metadata(ours):
            if "items" in theirs or theirs.get("kind") == "Status":
                self._align_list(aligned, ours)
            else:
                self._align_object(aligned, ours, is_dry_run)
                if not is_dry_run:
                    identity = theirs.get("apiVersion", ""), theirs.get("kind", "")
                    self._answers[identity + version_of(theirs)] = theirs, ours
        text = self._translated(json.dumps(aligned))
        return self._masked(text, self._started[0]), self._masked(json.dumps(ours), self._started[1])

    def _align_list(self, theirs: Object, ours: Object) -> None:
        for key, known in (("resourceVersion", self._list_versions), ("continue", self._continues)):
            if theirs["metadata"].get(key) and ours["metadata"].get(key):
                known[theirs["metadata"][key]] = ours["metadata"][key]
                theirs["metadata"][key] = ours["metadata"][key]
        for their_item, our_item in zip(theirs.get("items") or (), ours.get("items") or (), strict=False):
            names = (TOKEN.sub(r"\1", it["metadata"].get("name", "")) for it in (their_item, our_item))
            if len(set(names)) == 1:
                self._align_object(their_item, our_item, is_dry_run=False)

    def _align_object(self, theirs: Object, ours: Object, is_dry_run: bool) -> None:
        for key in ("uid", "name"):
            self._learn(*(TOKEN.search(it["metadata"].get(key, "")) for it in (theirs, ours)))
        self._learn(_token_volume(theirs), _token_volume(ours))
        if theirs.get("kind") == ours.get("kind") == "TokenRequest":
            self._bearers[theirs["status"]["token"]] = ours["status"]["token"]
        (uid, version), (_, our_version) = version_of(theirs), version_of(ours)
        if isinstance(theirs.get("spec"), dict) and isinstance(ours.get("spec"), dict):
            self._align_addresses(theirs, ours, is_dry_run)
        if not (version.isdigit() and our_version.isdigit()):
            return
        # A write that only one server takes for a change breaks this order. A bookmark has no uid.
        known = self._versions[uid] if uid else {}
        if all(_sign(int(version) - real) == _sign(int(our_version) - own) for real, own in known.items()):
            theirs["metadata"]["resourceVersion"] = our_version
        else:
            theirs["metadata"]["resourceVersion"] = f"not {our_version}, after {known}"
            known.clear()
        known[int(version)] = int(our_version)
        self._object_versions[version] = our_version

    def _learn(self, theirs: re.Match[str] | None, ours: re.Match[str] | None) -> None:
        if theirs and ours and theirs[1] == ours[1] and theirs[0] not in self._tokens and ours[0] not in self._taken:
            self._tokens[theirs[0]] = ours[0]
            self._taken.add(ours[0])

    def _align_addresses(self, theirs: Object, ours: Object, is_dry_run: bool) -> None:
        """An address that a Service keeps from one state to the next must be kept by both."""
        uid, version = version_of(theirs)
        states, number = self._held[uid], int(version) if version.isdigit() else 0
        before = states.get(max((it for it in states if it <= number), default=-1), {})
        now: dict[str, str] = {}
        for (parent, key), (our_parent, our_key) in zip(_addresses(theirs), _addresses(ours), strict=False):
            real, own = str(parent[key]), str(our_parent[our_key])
            if DRAWN.fullmatch(real) and DRAWN.fullmatch(own) and key == our_key:
                pairs = before | now
                if pairs.get(real) == own or (real not in pairs and own not in pairs.values()):
                    now[real], parent[key] = own, our_parent[key]
        if not is_dry_run:
            self._addresses |= now if number >= max(states, default=0) else {}
            states[number] = now

    def _masked(self, text: str, started: float) -> Any:
        """Times become hours from the episode's start, and what no pair is known for becomes a placeholder."""

        def hours(match: re.Match[str]) -> str:
            offset = datetime.fromisoformat(match[0]).timestamp() - started
            return f"<now{round(offset / HOUR):+}h>" if abs(offset) < 24 * HOUR else match[0]

        text = TOKEN.sub(lambda it: it[0] if it[0] in self._taken else f"{it[1] or ''}<new>", TIME.sub(hours, text))
        return json.loads(text, object_hook=_normal)


def _normal(value: Object) -> Object:
    # Their order follows the seconds in which they were written. The histories judge it.
    if isinstance(value.get("managedFields"), list):
        value["managedFields"].sort(
            key=lambda it: [it.get(key, "") for key in ("manager", "operation", "subresource", "apiVersion")]
        )
    # Go walks a map to list the owners in a conflict.
    if all(it.get("reason") == "FieldManagerConflict" for it in value.get("causes", ())):
        value.get("causes", []).sort(key=encoded)
    if isinstance(message := value.get("message"), str):
        about_versions = re.search("resource ?version", message, re.IGNORECASE)
        value["message"] = (
            VERSION_IN_MESSAGE.sub("<number>", message) if about_versions else DRAWN.sub("<drawn>", message)
        )
    return value


def _has_metadata(body: Any) -> bool:
    return isinstance(body, dict) and isinstance(body.get("metadata"), dict)


def _token_volume(body: Object) -> re.Match[str] | None:
    spec = body.get("spec")
    return TOKEN.search(encoded(spec.get("volumes", []))) if isinstance(spec, dict) else None


def _addresses(service: Object) -> Iterator[tuple[Any, Any]]:
    spec = service["spec"]
    yield from ((spec, key) for key in ("clusterIP", "healthCheckNodePort") if key in spec)
    yield from ((spec["clusterIPs"], index) for index in range(len(spec.get("clusterIPs", ()))))
    yield from ((port, "nodePort") for port in spec.get("ports", ()) if "nodePort" in port)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
