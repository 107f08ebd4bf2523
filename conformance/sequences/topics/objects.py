"""Every verb on the objects of one kind, with lists and watches in between."""

import copy
from typing import Any

from histories.edits import json_patch

from ..collection import LABELS, METADATA, SELECTORS, Collection
from ..episode import BY_OBJECT, HOLD, Episode, Query, Weights, awaits_collector
from ..kinds import Kind, merged
from ..wire import JSON, Answer, Object, encoded

MANAGERS = ["ci", "operator", "person"]
POLICIES = ["Background", "Foreground", "Orphan"]
# Whole hours, which the judge can tell apart in a deletionTimestamp, and those that mean "now".
GRACE_PERIODS = [0, 0, 1, -1, 7200, 36000]
OTHER_UID = "00000000-0000-4000-8000-000000000000"


def run(episode: Episode, number: int) -> None:
    rota = [kind for kind in episode.kinds.values() for _ in range(kind.samples.get("turns", 1))]
    # The step is prime, so all kinds have their turn before any has another.
    kind = rota[(episode.seed + number * 37) % len(rota)]
    namespaces = [episode.name, f"{episode.name}b"][: episode.pick([1, 1, 2])]
    for namespace in namespaces if kind.namespaced else ():
        episode.create_namespace(namespace)
    objects = Objects(episode, kind, namespaces)
    for _ in range(3):
        objects.create()
    episode.act(episode.rng.randint(15, 45), objects.actions())
    objects.close_watches()
    objects.list_all()


class Objects(Collection):
    def __init__(self, episode: Episode, kind: Kind, namespaces: list[str]) -> None:
        super().__init__(episode, kind, namespaces)
        # Each state that an answer has shown, by namespace and name.
        self.seen: dict[tuple[str, str], list[Object]] = {}
        self.protection: str | None = kind.samples.get("protection")
        # Whether the real garbage collector is sure to know the kind, and races no other controller for it.
        self.collected = self.protection is None

    def actions(self) -> Weights:
        writes: Weights = {self.create: 5, self.update: 4, self.patch: 6, self.apply: 4, self.release: 1.5}
        reads: Weights = {self.get: 2, self.list: 5, self.next_page: 1, self.open_watch: 1.5, self.close_watch: 0.5}
        parts: Weights = {self.write_status: 2 if self.kind.subresources else 0.1}
        parts[self.scale] = 2 if "scale" in self.kind.subresources else 0.1
        return {**writes, **reads, **parts, self.delete: 4, self.delete_collection: 0.5}

    def target(self, subresource: str = "") -> tuple[str, str]:
        episode = self.episode
        # A write to the status of a missing Service makes a real server create one that has no address.
        if subresource and self.kind.name == "Service":
            items = episode.probe("GET", self.kind.url(self.namespaces[0])).body["items"]
            return (self.namespaces[0], episode.pick(items)["metadata"]["name"]) if items else ("missing", "a")
        if self.seen and episode.chance(0.9):
            return episode.pick(list(self.seen))
        return self._namespace(), episode.pick(self.names)

    def _namespace(self) -> str:
        return "missing" if self.episode.chance(0.04) else self.episode.pick(self.namespaces)

    def _note(self, namespace: str, answer: Answer, query: Query) -> None:
        body = answer.body
        if answer.ok and "dryRun" not in query and (body["apiVersion"], body["kind"]) == self._type():
            self.seen.setdefault((namespace, body["metadata"]["name"]), []).append(body)

    def _type(self) -> tuple[str, str]:
        return self.kind.api_version, self.kind.name

    def _state(self, target: tuple[str, str]) -> Object | None:
        """Mostly the latest."""
        states = self.seen.get(target, [])
        if not states:
            return None
        return states[-1] if self.episode.chance(0.8) else self.episode.pick(states)

    def _options(self) -> Query:
        episode = self.episode
        query = episode.maybe(0.12, dryRun=["All"]) | episode.maybe(0.6, fieldManager=MANAGERS)
        return query | episode.maybe(0.3, fieldValidation=["Strict", "Strict", "Warn", "Ignore"])

    def _new(self, namespace: str, name: str) -> Object:
        episode, samples = self.episode, self.kind.samples
        body = self.kind.new(namespace, name=name, labels=self.labels())
        body["metadata"] |= episode.maybe(0.25, finalizers=[[HOLD], [HOLD, "example.com/other"]])
        body["metadata"] |= episode.maybe(0.3, namespace=[namespace])
        for key, chance in (("variant", 0.5), ("change", 0.25), ("mistake", 0.05)):
            if key in samples and episode.chance(chance):
                body = merged(body, samples[key])
        return body

    def _write(self, method: str, path: str, body: Object | str, query: Query, **how: Any) -> Answer:
        answer = self.episode.send(method, path, body, query, **how)
        # A controller puts a dropped protection back, and the next request must not race it.
        if self.protection and answer.ok:
            stored = path.removesuffix("/status")
            self.episode.wait("it is protected", lambda: not self._lacks_protection(self.episode.probe("GET", stored)))
        return answer

    def _lacks_protection(self, answer: Answer) -> bool:
        metadata = answer.body["metadata"]
        return (
            answer.ok and "deletionTimestamp" not in metadata and self.protection not in metadata.get("finalizers", ())
        )

    def _edit(self) -> Object:
        """A merge patch."""
        episode, samples = self.episode, self.kind.samples
        label = episode.pick(list(LABELS))
        edits: list[Object] = [{"metadata": {"labels": {label: episode.pick([*LABELS[label], None])}}}] * 4
        edits += [{"metadata": {"annotations": {"note": episode.pick(["a", "b", None])}}}, {}]
        edits += [{"metadata": {"finalizers": episode.pick([[HOLD], ["example.com/other"], None])}}]
        edits += [samples["change"]] * 2 + [samples.get("mistake", {"metadata": {"labels": {"no key": "a"}}})]
        return copy.deepcopy(episode.pick(edits))

    def _text(self, body: Object) -> str:
        """Sometimes with an unknown field, or with one field twice."""
        episode = self.episode
        if episode.chance(0.08):
            unknown = [{"extra": 1}, {"metadata": {"extra": {"a": 1}}}, {"spec": {"extra": "a"}, "more": [1]}]
            body = merged(body, episode.pick(unknown[: 3 if "spec" in body else 2]))
        text = encoded(body)
        if episode.chance(0.08):
            start, twice = episode.pick(
                [('"labels":{', '"rank":"1","rank":"2",'), ('"metadata":{', '"selfLink":"",' * 2)]
            )
            text = text.replace(f'{start}"', f'{start}{twice}"', 1)
        return text

    def create(self) -> None:
        episode, namespace, query = self.episode, self._namespace(), self._options()
        body = self._new(namespace, episode.pick(self.names))
        if episode.chance(0.15):
            # No two have the same start, so both servers list them in the same order.
            body["metadata"]["generateName"] = self.named(f"gen{len(episode.steps)}-")
            if episode.chance(0.85):
                del body["metadata"]["name"]
        body["metadata"] |= episode.maybe(0.02, uid=[OTHER_UID], resourceVersion=["1"], generation=[7])
        if "status" in self.kind.samples and episode.chance(0.1):
            body["status"] = self.kind.samples["status"]
        self._note(namespace, episode.send("POST", self.kind.url(namespace), self._text(body), query), query)

    def get(self) -> None:
        episode, (namespace, name) = self.episode, self.target()
        query = episode.maybe(0.15, resourceVersion=["0", *self.list_versions[-1:]])
        accept = METADATA.format("") if episode.chance(0.1) else JSON
        path = self.kind.url(namespace, name, version=self.version())
        self._note(namespace, episode.send("GET", path, query=query, accept=accept), {})

    def update(self, subresource: str = "", edit: Object | None = None) -> None:
        episode, (namespace, name), query = self.episode, (target := self.target(subresource)), self._options()
        base = self._state(target) if episode.chance(0.85) else None
        body = merged(copy.deepcopy(base) or self._new(namespace, name), edit or self._edit())
        for key in ("resourceVersion", "uid", "managedFields"):
            if episode.chance(0.2):
                body["metadata"].pop(key, None)
        body["metadata"] |= episode.maybe(0.03, uid=[OTHER_UID])
        path = self.kind.url(namespace, name, subresource)
        self._note(namespace, self._write("PUT", path, body if base else self._text(body), query, base=base), query)

    def patch(self, subresource: str = "", edit: Object | None = None) -> None:
        episode, (namespace, name), query = self.episode, (target := self.target(subresource)), self._options()
        edit, state = edit or self._edit(), self._state(target)
        if state and episode.chance(0.2):
            key = episode.pick(["resourceVersion", "resourceVersion", "uid"])
            edit = {**edit, "metadata": edit.get("metadata", {}) | {key: state["metadata"][key]}}
        kind = episode.pick(["merge", "strategic", "json"])
        text = self._text(edit)
        if kind == "json":
            operations = json_patch(state or {}, merged(state or {}, edit))
            if state and episode.chance(0.3):
                version = state["metadata"]["resourceVersion"]
                operations.insert(
                    0, {"op": episode.pick(["test", "replace"]), "path": "/metadata/resourceVersion", "value": version}
                )
            if episode.chance(0.08):
                operations.append({"op": "add", "path": "/extra", "value": 1})
            text = encoded(operations)
            if episode.chance(0.08):
                text = text.replace('{"op"', episode.pick(['{"extra":1,"op"', '{"path":"/a","op"']), 1)
        answer = self._write("PATCH", self.kind.url(namespace, name, subresource), text, query, kind=kind)
        self._note(namespace, answer, query)

    def apply(self, subresource: str = "", content: Object | None = None) -> None:
        episode, (namespace, name) = self.episode, self.target(subresource)
        query = self._options() | {"fieldManager": episode.pick(MANAGERS)} | episode.maybe(0.5, force=["true"])
        identity: Object = {"apiVersion": self.kind.api_version, "kind": self.kind.name, "metadata": {"name": name}}
        body = identity | content if content else self._new(namespace, name)
        if (state := self._state((namespace, name))) and episode.chance(0.1):
            key = episode.pick(["resourceVersion", "uid"])
            body["metadata"][key] = state["metadata"][key]
        answer = self._write(
            "PATCH", self.kind.url(namespace, name, subresource), self._text(body), query, kind="apply"
        )
        self._note(namespace, answer, query)

    def release(self) -> None:
        namespace, name = self.target()
        patch = {"metadata": {"finalizers": None}}
        self._note(namespace, self._write("PATCH", self.kind.url(namespace, name), patch, {}, kind="merge"), {})

    def write_status(self) -> None:
        edit = {"status": self.kind.samples.get("status", {})}
        if self.episode.chance(0.2):
            self.episode.send("GET", self.kind.url(*self.target(), "status"))
        else:
            self.episode.pick([self.update, self.patch, self.apply])("status", edit)

    def scale(self) -> None:
        episode, (namespace, name), query = self.episode, self.target(), self._options()
        path, edit = self.kind.url(namespace, name, "scale"), {"spec": {"replicas": episode.pick([0, 1, 2, 5, -1])}}
        scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": name}, **edit}
        match episode.pick(["read", "put", "merge", "apply"]):
            case "read":
                if (read := episode.send("GET", path)).ok:
                    episode.send("PUT", path, merged(read.body, edit), query, base=read.body)
            case "put":
                episode.send("PUT", path, self._text(scale), query)
            case "merge":
                episode.send("PATCH", path, self._text(edit), query, kind="merge")
            case _:
                episode.send("PATCH", path, scale, query | {"fieldManager": "scaler", "force": "true"}, kind="apply")

    def _delete_options(self) -> Object:
        episode = self.episode
        options = episode.maybe(0.3, propagationPolicy=POLICIES) or episode.maybe(0.08, orphanDependents=[True, False])
        options = options if self.collected else {}
        options |= episode.maybe(0.6 if self.kind.name == "Pod" else 0.15, gracePeriodSeconds=GRACE_PERIODS)
        return options | episode.maybe(0.1, dryRun=[["All"]])

    def _delete(self, path: str, options: Object, query: Query) -> None:
        episode = self.episode
        if "preconditions" not in options and episode.chance(0.4):
            episode.send("DELETE", path, query=query | options)
        else:
            typed = {
                "kind": "DeleteOptions",
                "apiVersion": episode.pick(["v1", "meta.k8s.io/v1", self.kind.api_version]),
            }
            episode.send("DELETE", path, options | (typed if episode.chance(0.5) else {}), query)

    def delete(self) -> None:
        episode, (namespace, name) = self.episode, (target := self.target())
        options, path = self._delete_options(), self.kind.url(namespace, name, version=self.version())
        if (state := self._state(target)) and episode.chance(0.3):
            uids, versions = [state["metadata"]["uid"]] * 3 + [OTHER_UID], [state["metadata"]["resourceVersion"]]
            options["preconditions"] = episode.maybe(0.7, uid=uids, resourceVersion=versions)
        self._delete(path, options, {})
        episode.wait(
            "it is collected", lambda: not ((it := episode.probe("GET", path)).ok and awaits_collector(it.body))
        )
        if episode.chance(0.7) and not episode.send("GET", path).ok:
            self.seen.pop(target, None)

    def delete_collection(self) -> None:
        episode, namespace, options = self.episode, self.episode.pick(self.namespaces), self._delete_options()
        query = self.selection(namespace, SELECTORS, 0.9) | episode.maybe(0.2, fieldSelector=[self.field_selector()])
        # The controller would put the default account back.
        if self.kind.name == "ServiceAccount":
            query["labelSelector"] = f"episode={episode.name}"
        path = self.kind.url(namespace)
        self._delete(path, options, query)
        is_held_by_default = self.protection or self.kind.name in ("Job", "ReplicationController")
        if options.keys() & {"propagationPolicy", "orphanDependents"} or is_held_by_default:
            episode.order, own = BY_OBJECT, {"labelSelector": f"episode={episode.name}"}
            episode.wait(
                "they are collected",
                lambda: not any(map(awaits_collector, episode.probe("GET", path, query=own).body["items"])),
            )
        self.list_all()
