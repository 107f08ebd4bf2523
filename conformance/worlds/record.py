"""Builds worlds on a real server, and records its dry runs of random writes in each."""

import gzip
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.manifests import url
from histories.history import Case, timestamp

from . import subjects, surroundings
from .dice import Dice, Object, named

NAMESPACES = 8
WRITES_IN_NAMESPACE = 25
# Admission reads caches, which trail the store.
SETTLING_SECONDS = 1.5


@dataclass
class Place:
    """One namespace of a world."""

    name: str
    # What admission reads there, as it is stored.
    objects: list[Object] = field(default_factory=list)
    # The manifests of the objects that later writes edit.
    residents: list[Object] = field(default_factory=list)


class Recorder:
    def __init__(self, cluster: Cluster, dice: Dice) -> None:
        self.cluster = cluster
        self.dice = dice

    def world(self, number: int) -> Iterator[Case]:
        """Every recorded write is a dry run, so the world stays as it was built."""
        shared = [self._store(it) for it in surroundings.of_cluster(self.dice)]
        places = [self._open(f"w{number}-{index}") for index in range(NAMESPACES)]
        time.sleep(SETTLING_SECONDS)
        for place in places:
            self._settle(place)
            self._restrict(place)
        time.sleep(SETTLING_SECONDS)
        for place in places:
            for step in range(WRITES_IN_NAMESPACE):
                case = self._update(place) if place.residents and self.dice.chance(0.3) else self._creation(place, step)
                body = case.get("manifest") or case["object"]
                world = [_without_owners(it) for it in shared + place.objects]
                yield {"name": f"{body['kind']}/{place.name}/{step}", "world": world, **self._answered(case, body)}
        for stored in shared + [it for place in places for it in place.residents if it["kind"] == "Service"]:
            self.cluster.request("DELETE", url(stored))

    def _apply(self, manifest: Object, subresource: str = "") -> tuple[int, Any]:
        return self.cluster.request("PATCH", f"{url(manifest)}{subresource}?fieldManager=ci", manifest, "apply")

    def _store(self, manifest: Object, subresource: str = "") -> Object:
        code, stored = self._apply(manifest, subresource)
        if code >= 300:
            raise RuntimeError(f"the server refuses a part of the world: {stored['message']}")
        return dict(stored)

    def _open(self, name: str) -> Place:
        self._store(named("v1", "Namespace", name))
        return Place(name, [self._store(it) for it in surroundings.accounts(self.dice, name)])

    def _settle(self, place: Place) -> None:
        """Stores some objects while the namespace has no limits yet."""
        for index, make in enumerate([subjects.pod] * 3 + [subjects.claim] * 2 + [subjects.service]):
            manifest = make(self.dice, f"old-{index}", place.name)
            is_bound = self.dice.chance(0.85)
            if self._apply(manifest)[0] >= 300:
                continue
            place.residents.append(manifest)
            if make is subjects.claim and is_bound:
                status = {"phase": "Bound", "capacity": manifest["spec"]["resources"]["requests"]}
                self.cluster.request("PATCH", f"{url(manifest)}/status", {"status": status}, "merge")

    def _restrict(self, place: Place) -> None:
        dice = self.dice
        if dice.chance(0.5):
            code, stored = self._apply(surroundings.limit_range(dice, place.name))
            # Random bounds may contradict a ratio.
            place.objects += [stored] if code < 300 else []
        for name in ["budget", "second"][: dice.choice([0, 0, 1, 1, 1, 2])]:
            quota = surroundings.quota(dice, name, place.name)
            stored = self._store(quota)
            place.objects.append(self._store(quota, "/status") if "status" in quota else stored)
        metadata = {"labels": surroundings.security_labels(dice)}
        namespace = self._store(named("v1", "Namespace", place.name, metadata=metadata))
        place.objects.append(self.cluster.request("DELETE", url(namespace))[1] if dice.chance(0.03) else namespace)

    def _creation(self, place: Place, step: int) -> Case:
        body = subjects.new_object(self.dice, f"new-{step}", "absent" if self.dice.chance(0.01) else place.name)
        if self.dice.chance(0.5):
            return {"op": "server_create", "live": None, "object": body}
        return {"op": "server_side_apply", "live": None, "manifest": body}

    def _update(self, place: Place) -> Case:
        manifest = self.dice.choice(place.residents)
        live = self.cluster.request("GET", url(manifest))[1]
        is_apply = self.dice.chance(0.5)
        body, subresource = subjects.edited(self.dice, manifest if is_apply else live)
        case = {"op": "server_side_apply", "manifest": body} if is_apply else {"op": "update", "object": body}
        return {**case, "live": live, **({"subresource": subresource} if subresource else {})}

    def _answered(self, case: Case, body: Object) -> Case:
        path = f"{url(body)}/{case['subresource']}" if "subresource" in case else url(body)
        method, path, kind = {
            "server_create": ("POST", path.rpartition("/")[0], "object"),
            "server_side_apply": ("PATCH", path, "apply"),
            "update": ("PUT", path, "object"),
        }[case["op"]]
        while True:
            # A write within one second has one time, wherever the server stamps it.
            now = timestamp(time.time())
            code, answer = self.cluster.request(method, f"{path}?fieldManager=ci&dryRun=All", body, kind)
            if timestamp(time.time()) == now or code >= 300:
                return {**case, "field_manager": "ci", "now": now, "expect" if code < 300 else "error": answer}


def _without_owners(stored: Object) -> Object:
    return {**stored, "metadata": {key: it for key, it in stored["metadata"].items() if key != "managedFields"}}


def record(path: Path, *, seed: int, writes: int) -> None:
    """Records at least `writes` writes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    worlds = -(-writes // (NAMESPACES * WRITES_IN_NAMESPACE))
    with Cluster() as cluster, gzip.open(path, "wt", compresslevel=1) as out:
        version = "{major}.{minor}".format(**cluster.request("GET", "/version")[1])
        for number in range(worlds):
            for case in Recorder(cluster, Dice(f"{seed}/{number}")).world(number):
                out.write(json.dumps({**case, "version": version}, separators=(",", ":")) + "\n")
    print(f"seed {seed}: {worlds} worlds on Kubernetes {version}, recorded in {path}")
