"""The topic `plugins`: accounts, classes, LimitRanges and quotas, and the writes that they touch."""

from collections.abc import Iterator

from harness.manifests import url
from histories.history import Case

from . import subjects, surroundings
from .dice import named
from .recorder import Place, Recorder


class PluginRecorder(Recorder):
    def world(self, number: int) -> Iterator[Case]:
        shared = [self.store(it) for it in surroundings.of_cluster(self.dice)]
        places = [self._open(f"w{number}-{index}") for index in range(self.NAMESPACES)]
        self.let_caches_settle()
        for place in places:
            self._settle(place)
            self._restrict(place)
        self.let_caches_settle()
        for place in places:
            for step in range(self.WRITES_IN_NAMESPACE):
                case = self._update(place) if place.residents and self.dice.chance(0.3) else self._creation(place, step)
                yield self.case(f"{place.name}/{step}", shared + place.objects, case)
        for stored in shared + [it for place in places for it in place.residents if it["kind"] == "Service"]:
            self.cluster.request("DELETE", url(stored))

    def _open(self, name: str) -> Place:
        self.store(named("v1", "Namespace", name))
        return Place(name, [self.store(it) for it in surroundings.accounts(self.dice, name)])

    def _settle(self, place: Place) -> None:
        """Stores some objects while the namespace has no limits yet."""
        for index, make in enumerate([subjects.pod] * 3 + [subjects.claim] * 2 + [subjects.service]):
            manifest = make(self.dice, f"old-{index}", place.name)
            is_bound = self.dice.chance(0.85)
            if self.apply(manifest)[0] >= 300:
                continue
            place.residents.append(manifest)
            if make is subjects.claim and is_bound:
                status = {"phase": "Bound", "capacity": manifest["spec"]["resources"]["requests"]}
                self.cluster.request("PATCH", f"{url(manifest)}/status", {"status": status}, "merge")

    def _restrict(self, place: Place) -> None:
        dice = self.dice
        if dice.chance(0.5):
            code, stored = self.apply(surroundings.limit_range(dice, place.name))
            # Random bounds may contradict a ratio.
            place.objects += [stored] if code < 300 else []
        for name in ["budget", "second"][: dice.choice([0, 0, 1, 1, 1, 2])]:
            quota = surroundings.quota(dice, name, place.name)
            stored = self.store(quota)
            place.objects.append(self.store(quota, "/status") if "status" in quota else stored)
        metadata = {"labels": surroundings.security_labels(dice)}
        namespace = self.store(named("v1", "Namespace", place.name, metadata=metadata))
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
