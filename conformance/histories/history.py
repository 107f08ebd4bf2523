"""The life of one object: created, then written by several managers in every way."""

import copy
import http.client
import json
import time
from collections.abc import Iterator
from typing import Any

from harness.cluster import Cluster

from . import custom
from .edits import json_patch, merge_patch, mutated, part_of, repair
from .kinds import Kind
from .subresources import EDITS
from .values import Values

Case = dict[str, Any]

MANAGERS = ("ci", "operator", "admin", "kubectl")
# Controllers inside the server write these too.
SELF_CHANGING = ("CustomResourceDefinition", "APIService")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
CREATE_ATTEMPTS = 6
PANIC = "Panic"


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class History:
    def __init__(self, cluster: Cluster, values: Values, kind: Kind, number: int) -> None:
        self.cluster, self.values, self.kind = cluster, values, kind
        names = {
            "CustomResourceDefinition": f"h{number}s.h{number}.example.org",
            "APIService": f"v1.h{number}.example.org",
        }
        self.rename(names.get(kind.name, f"h{number}"))
        self.live: Any = None
        self.applied: dict[str, Any] = {}

    def rename(self, name: str) -> None:
        self.name = name
        self.url = f"{self.kind.collection}/{name}"

    def run(self, steps: int) -> Iterator[Case]:
        yield from self._create()
        if self.live is None:
            return
        writes = (self._apply, self._update, self._patch, self._status, self._scale, self._rewrite_entries)
        subresources = self.kind.subresources
        weights = (12, 2, 4, 3 * ("status" in subresources), 1.5 * ("scale" in subresources), 0.7)
        special = 14 * any(name in EDITS for name in subresources)
        for write in self.values.rng.choices((*writes, self._special), (*weights, special), k=steps):
            self.before_write()
            if self.values.chance(0.2):
                self.age_entries()
            yield from write()
        self.remove()

    def before_write(self) -> None:
        """Lets a subclass choose where the next write goes."""

    def remove(self) -> None:
        """Frees ports and addresses, and keeps the server small."""
        self.cluster.request("PATCH", self.url, {"metadata": {"finalizers": None}}, "merge")
        self.cluster.request("DELETE", self.url)

    def identified(self, body: dict[str, Any]) -> dict[str, Any]:
        metadata = {**(body.get("metadata") or {}), "name": self.name}
        if self.kind.namespace:
            metadata["namespace"] = self.kind.namespace
        return {**body, "apiVersion": self.kind.api_version, "kind": self.kind.name, "metadata": metadata}

    def _fresh(self) -> dict[str, Any]:
        body = self.identified(self.values.any(self.kind.shape))
        spec = body.get("spec") or {}
        if self.kind.name in SELF_CHANGING:
            first, _, spec["group"] = self.name.partition(".")
            if "names" in spec:
                spec["names"]["plural"] = first
                del spec["versions"][1:]
                if self.values.chance(0.6):
                    crd = custom.definition(self.values.rng, self.values.rng.randrange(12))
                    spec["versions"] = crd["spec"]["versions"]
        if self.kind.name in ("Job", "CronJob"):
            job = spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec
            job["template"]["spec"]["restartPolicy"] = self.values.pick(["Never", "Never", "OnFailure"])
        return body

    def _content(self) -> dict[str, Any]:
        """The live object without the server's bookkeeping."""
        written = self.kind.shape.child("metadata").fields
        metadata = {key: value for key, value in self.live["metadata"].items() if key in written}
        return self.identified(copy.deepcopy({**self.live, "metadata": metadata}))

    def _maybe_locked(self, body: dict[str, Any], probability: float = 0.06) -> dict[str, Any]:
        if self.live is None or not self.values.chance(probability):
            return body
        version = "1" if self.values.chance(0.04 / probability) else self.live["metadata"]["resourceVersion"]
        return {**body, "metadata": {**(body.get("metadata") or {}), "resourceVersion": version}}

    def _create(self) -> Iterator[Case]:
        manifest = self._fresh()
        for _ in range(CREATE_ATTEMPTS):
            case = self._send_apply(self.values.pick(list(MANAGERS)), manifest, force=False)
            yield case
            if self.live is not None:
                return
            manifest = copy.deepcopy(manifest)
            if not repair(self.kind.shape, manifest, case["error"]):
                manifest = self._fresh()

    def _apply(self) -> Iterator[Case]:
        values, shape = self.values, self.kind.shape
        manager = values.pick(list(MANAGERS))
        draw = values.rng.random()
        if draw < 0.55 and manager in self.applied:
            manifest = self.applied[manager]
        elif draw < 0.7:
            manifest = values.pick(list(self.applied.values()))
        elif draw < 0.94:
            manifest = part_of(values, shape, values.pick([self._content(), *self.applied.values()]))
        else:
            manifest = self._fresh()
        if values.chance(0.85):
            manifest = mutated(values, shape, manifest)
        manifest = self.identified(manifest)
        case = self._send_apply(manager, manifest, force=values.chance(0.35))
        yield case
        if case.get("error", {}).get("code") == 409 and values.chance(0.4):
            yield self._send_apply(manager, manifest, force=True)

    def _send_apply(self, manager: str, manifest: dict[str, Any], *, force: bool) -> Case:
        body = self._maybe_locked(manifest)
        case = self.send({"op": "server_side_apply", "manifest": body, "field_manager": manager, "force": force})
        if "expect" in case:
            self.applied[manager] = manifest
        return case

    def _updater(self) -> str:
        return str(self.values.pick([*MANAGERS, f"tool-{self.values.rng.randrange(30)}"]))

    def _update(self) -> Iterator[Case]:
        base = self._content() if self.values.chance(0.6) else self.values.pick(list(self.applied.values()))
        body = self.identified(mutated(self.values, self.kind.shape, base))
        manager = self._updater()
        if self.values.chance(0.15):
            # What client-side apply leaves behind, which the manager "kubectl" may then take over.
            manager = "kubectl-client-side-apply"
            annotations = body["metadata"].get("annotations") or {}
            annotations.pop(LAST_APPLIED, None)
            body["metadata"]["annotations"] = {**annotations, LAST_APPLIED: json.dumps(body) + "\n"}
        yield self.send({"op": "update", "object": self._maybe_locked(body, 0.7), "field_manager": manager})

    def _patch_case(self, old: dict[str, Any], new: dict[str, Any]) -> Case:
        strategic = ["strategic"] * (2 if self.kind.crd is None or self.values.chance(0.05) else 0)
        patch_type = self.values.pick(["merge", "json", *strategic])
        patch: Any
        if patch_type == "json":
            patch = json_patch(old, new)
        else:
            patch = self._maybe_locked(merge_patch(self.kind.shape if patch_type == "strategic" else None, old, new))
        return {"op": "server_patch", "type": patch_type, "patch": patch, "field_manager": self._updater()}

    def _patch(self) -> Iterator[Case]:
        old = self._content()
        yield self.send(self._patch_case(old, self.identified(mutated(self.values, self.kind.shape, old))))

    def _through(self, subresource: str, old: dict[str, Any], new: dict[str, Any], manifest: dict[str, Any]) -> Case:
        """Sends a change to a subresource as an apply, a PUT or a patch."""
        draw = self.values.rng.random()
        case: Case
        if draw < 0.5:
            manager, force = self.values.pick(list(MANAGERS)), self.values.chance(0.5)
            case = {"op": "server_side_apply", "manifest": manifest, "field_manager": manager, "force": force}
        elif draw < 0.7:
            case = {"op": "update", "object": self._maybe_locked(new, 0.7), "field_manager": self._updater()}
        else:
            case = self._patch_case(old, new)
        return self.send({**case, "subresource": subresource})

    def _status(self) -> Iterator[Case]:
        values, shape = self.values, self.kind.shape
        old = self._content()
        new = self.identified(mutated(values, shape, old)) if values.chance(0.3) else copy.deepcopy(old)
        if old.get("status") and values.chance(0.5):
            new["status"] = mutated(values, shape.child("status"), old["status"])
        else:
            new["status"] = values.any(shape.child("status"), 1)
        rest = part_of(values, shape, new) if values.chance(0.3) else {}
        yield self._through("status", old, new, self.identified({**rest, "status": new["status"]}))

    def _scale(self) -> Iterator[Case]:
        scale = {**self.identified({}), "apiVersion": "autoscaling/v1", "kind": "Scale"}
        new = {**scale, "spec": {"replicas": self.values.rng.randrange(4)}}
        yield self._through("scale", scale, new, new)

    def _special(self) -> Iterator[Case]:
        """A write to one of the subresources that only some kinds have."""
        values, shape, old = self.values, self.kind.shape, self._content()
        subresource = values.pick([name for name in self.kind.subresources if name in EDITS])
        new = copy.deepcopy(old)
        EDITS[subresource](values, shape, new)
        if values.chance(0.4):
            new = self.identified(mutated(values, shape, new))
        manifest = self.identified(part_of(values, shape, new)) if values.chance(0.5) else new
        yield self._through(subresource, old, new, manifest)

    def _aged_entries(self) -> list[dict[str, Any]]:
        entries = self.live["metadata"].get("managedFields", [])
        return [{**entry, "time": timestamp(time.time() - self.values.rng.randrange(1, 5))} for entry in entries]

    def _set_entries(self, entries: list[dict[str, Any]]) -> Case:
        patch = {"metadata": {"managedFields": entries}}
        return self.send({"op": "server_patch", "type": "merge", "patch": patch, "field_manager": self._updater()})

    def age_entries(self) -> None:
        """A history is over within a second, which would hide whether a write stamps its entry."""
        entries = self._aged_entries()
        # The server ignores a write that changes only times.
        self._set_entries([{}])
        self._set_entries(entries)

    def _rewrite_entries(self) -> Iterator[Case]:
        entries = self._aged_entries()
        if self.values.chance(0.3):
            entries = [{}]
        elif entries and self.values.chance(0.3):
            # Enough writers to reach the cap on Update entries.
            entries += [{**entries[-1], "operation": "Update", "manager": f"old-{index}"} for index in range(9)]
        yield self._set_entries(entries)

    def send(self, case: Case) -> Case:
        """Makes the write, and completes the case with the object before it and the server's answer."""
        if self.kind.name in SELF_CHANGING and self.live is not None:
            return self._send_unraced(case)
        hidden = {"live_is_partial": True} if self._has_hidden_state() else {}
        answered = self._request(case)
        self.live = answered.get("expect", self.live)
        return answered | hidden

    def _has_hidden_state(self) -> bool:
        """An ExternalName Service can store an internalTrafficPolicy, which only `status` shows."""
        if self.live is None or self.kind.name != "Service" or self.live["spec"]["type"] != "ExternalName":
            return False
        return "internalTrafficPolicy" in self.cluster.request("GET", f"{self.url}/status")[1]["spec"]

    def _send_unraced(self, case: Case) -> Case:
        """Records a dry run during which the object stood still, then writes for real."""
        while True:
            self.live = self.cluster.request("GET", self.url)[1]
            answered = self._request(case, "&dryRun=All")
            if self.cluster.request("GET", self.url)[1] == self.live:
                break
        if "expect" in answered:
            self.live = self._request(case).get("expect", self.live)
        return answered

    def _request(self, case: Case, options: str = "") -> Case:
        subresource = case.get("subresource")
        url = f"{self.url}/{subresource}" if subresource else self.url
        if case["op"] == "server_create":
            url = self.kind.collection
        url += f"?fieldManager={case['field_manager']}{options}" + ("&force=true" if case.get("force") else "")
        began = time.time()
        started = timestamp(began)
        try:
            if "object" in case:
                code, answer = self.cluster.request("PUT" if case["op"] == "update" else "POST", url, case["object"])
            else:
                body = case["patch"] if "patch" in case else case["manifest"]
                code, answer = self.cluster.request("PATCH", url, body, case.get("type", "apply"))
        except http.client.RemoteDisconnected:
            # Some invalid objects make the handler panic. The server lives on.
            code, answer = 500, {"code": 500, "reason": PANIC, "message": "the server hung up"}
        ended = time.time()
        answered = {**case, "live": self.live, "now": started}
        if self.kind.crd:
            answered["crd"] = self.kind.crd
        if code >= 300:
            return {**answered, "error": answer}
        answered["warnings"] = self.cluster.warnings
        if subresource == "scale":
            answer = self.cluster.request("GET", self.url)[1]
        # The clock may have ticked while the request was under way.
        stamps = [entry.get("time", "") for entry in answer["metadata"].get("managedFields", ())]
        now = max([started, *stamps])
        # It may tick again before the server stamps a condition or a taint.
        later = [it for it in map(timestamp, range(int(began), int(ended) + 1)) if it > now]
        return {**answered, "now": now, "expect": answer} | ({"later": later} if later else {})
