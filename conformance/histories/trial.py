"""One valid object, and single mistakes in its creation and in its updates, sent as dry runs."""

import copy
from collections.abc import Iterator
from typing import Any

from harness.cluster import Cluster

from .edits import repair
from .history import CREATE_ATTEMPTS, SELF_CHANGING, Case, History
from .kinds import LAX_VERSION, Kind
from .mistakes import Mistake, Mistakes

DRY_RUN = "&dryRun=All"
MANAGER = "ci"
HOLD = "example.com/hold"
# How many mistakes are made at each stage of an object's life.
CREATES, UPDATES, STATUSES, SCALES, LATE_UPDATES = 12, 10, 4, 1, 4


class RefusedSeed(RuntimeError):
    pass


class Trial(History):
    def __init__(self, cluster: Cluster, mistakes: Mistakes, kind: Kind, number: int) -> None:
        super().__init__(cluster, mistakes.values, kind, number)
        self.mistakes = mistakes

    def run_from(self, seed: dict[str, Any] | None) -> Iterator[Case]:
        """Without a seed, the object is a random one."""
        status = None
        if seed is None:
            yield from self._create()
        else:
            status = seed.get("status")
            yield self._create_seed({key: member for key, member in seed.items() if key != "status"})
        if self.live is None:
            return
        manifest = next(iter(self.applied.values()))
        yield from self._stage("update", UPDATES // 2)
        if "status" in self.kind.subresources:
            yield from self._set_status(status)
            if "status" in self.live:
                yield from self._stage("status", STATUSES * (2 if status else 1))
        yield from self._stage("update", UPDATES // 2)
        if "scale" in self.kind.subresources:
            yield from (self._mistaken_scale() for _ in range(SCALES))
        if self.kind.crd and self._store_mistake():
            yield from self._stage("ratchet", 2 * LATE_UPDATES)
        elif self.values.chance(0.15) and self.kind.name not in SELF_CHANGING:
            yield from self._while_deleting()
        self.remove()
        # The name is still taken where a finalizer of the server's own holds the object.
        if self.cluster.request("GET", self.url)[0] != 404:
            self.rename(f"{self.name}b")
            manifest = self._named(manifest)
        self.live = None
        yield from (self._mistaken_create(manifest) for _ in range(CREATES))

    def _named(self, body: dict[str, Any]) -> dict[str, Any]:
        body = self.identified(copy.deepcopy(body))
        if self.kind.name in SELF_CHANGING:
            first, _, body["spec"]["group"] = self.name.partition(".")
            if "names" in body["spec"]:
                body["spec"]["names"]["plural"] = first
        return body

    def _create_seed(self, seed: dict[str, Any]) -> Case:
        if self.kind.name == "IPAddress":
            self.rename(seed["metadata"]["name"])
        case = self._send_apply(MANAGER, self._named(seed), force=True)
        if "error" in case:
            raise RefusedSeed(f"the server refused a seed: {case['error']['message']}")
        return case

    def _set_status(self, status: Any) -> Iterator[Case]:
        if self.kind.name in SELF_CHANGING:
            return
        patch = {"status": status or self.values.any(self.kind.shape.child("status"), 1)}
        for _ in range(CREATE_ATTEMPTS // 2):
            request = {"op": "server_patch", "type": "merge", "patch": copy.deepcopy(patch), "subresource": "status"}
            case = self.send({**request, "field_manager": "controller"})
            yield case
            if "expect" in case or not repair(self.kind.shape, patch, case["error"]):
                return

    def _stage(self, step: str, count: int) -> Iterator[Case]:
        for _ in range(count):
            if self.kind.name in SELF_CHANGING:
                self.live = self.cluster.request("GET", self.url)[1]
            old = self._content()
            if step != "status":
                old.pop("status", None)
            elif not old.get("status"):
                old["status"] = {}
            mistake = self._mistake(old, "status" if step == "status" else "")
            case = self._try(step, mistake, self._write(old, mistake.made_in(old), step))
            # A controller inside the server may have written in between.
            if self.kind.name not in SELF_CHANGING or self.cluster.request("GET", self.url)[1] == self.live:
                yield case

    def _mistake(self, body: dict[str, Any], under: str = "") -> Mistake:
        return self.mistakes.one(self.kind.shape, body, custom=self.kind.crd is not None, under=under)

    def _write(self, old: dict[str, Any], new: dict[str, Any], step: str) -> Case:
        """The change as an apply, a PUT or a patch."""
        draw = self.values.rng.random()
        case: Case
        if draw < 0.3:
            case = {"op": "server_side_apply", "manifest": new, "force": True}
        elif draw < 0.65:
            version = {"resourceVersion": self.live["metadata"]["resourceVersion"]}
            case = {"op": "update", "object": {**new, "metadata": new["metadata"] | version}}
        else:
            case = self._patch_case(old, new)
        return case | {"field_manager": MANAGER} | ({"subresource": step} if step in ("status", "scale") else {})

    def _try(self, step: str, mistake: Mistake, case: Case) -> Case:
        """Only the verdict is kept of an accepted write."""
        partial = {"live_is_partial": True} if self._has_hidden_state() else {}
        answered = self._request(case, DRY_RUN)
        verdict = {"expect": True} if "expect" in answered else {}
        return {"step": step, **mistake.described(), **answered, **verdict, **partial}

    def _mistaken_create(self, manifest: dict[str, Any]) -> Case:
        in_name = self.values.chance(0.08)
        mistake = self.mistakes.in_name(self.name) if in_name else self._mistake(manifest)
        body = mistake.made_in(manifest)
        if in_name and mistake.at == ("metadata", "generateName"):
            del body["metadata"]["name"]
        request: Case = {"op": "server_create", "object": body}
        if not in_name and self.values.chance(0.4):
            request = {"op": "server_side_apply", "manifest": body}
        return self._try("create", mistake, request | {"field_manager": MANAGER})

    def _mistaken_scale(self) -> Case:
        scale = {**self.identified({}), "apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 1}}
        mistake = Mistake("range", ("spec", "replicas"), self.values.pick([-1, -1, 0, 7, 1000, 2**31 - 1]))
        return self._try("scale", mistake, self._write(scale, mistake.made_in(scale), "scale"))

    def _store_mistake(self) -> bool:
        """Stores what the schema forbids, through a version that has no rules, so that updates meet ratcheting."""
        if "spec" not in self.live:
            return False
        body = self._content()
        for _ in range(3):
            mistake = self._mistake(body, "spec")
            if mistake.name not in ("wrong-type", "null") and len(mistake.at) > 1:
                body = mistake.made_in(body)
        lax = self.kind.api_version.replace("/v1", f"/{LAX_VERSION}")
        # With no managedFields, nothing shows that the other version was used.
        metadata = {**self.live["metadata"], "managedFields": [{}]}
        url = self.url.replace(self.kind.api_version, lax)
        code, _ = self.cluster.request("PUT", url, {**body, "apiVersion": lax, "metadata": metadata})
        self.live = self.cluster.request("GET", self.url)[1]
        return code == 200

    def _while_deleting(self) -> Iterator[Case]:
        self.cluster.request("PATCH", self.url, {"metadata": {"finalizers": [HOLD]}}, "merge")
        self.cluster.request("DELETE", self.url)
        code, live = self.cluster.request("GET", self.url)
        if code != 200:
            return
        self.live = live
        old = self._content()
        mistake = Mistake("finalizer", ("metadata", "finalizers"), [HOLD, "example.com/new"])
        yield self._try("deleting", mistake, self._write(old, mistake.made_in(old), "deleting"))
        yield from self._stage("deleting", LATE_UPDATES)
