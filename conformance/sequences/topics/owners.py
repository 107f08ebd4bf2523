"""Graphs of owners, deleted in each of the three ways.

Where an object has several owners, a real collector's way to the end depends on timing. So a graph is either a forest,
in which anything may be held by a finalizer, or a tangle, in which only objects with no owner are.
"""

from collections.abc import Iterable
from contextlib import suppress

from ..collection import Collection
from ..episode import BY_OBJECT, HOLD, OUTCOME, Episode, Weights
from ..kinds import Kind
from ..wire import Object
from .objects import POLICIES

KINDS = ["ConfigMap", "ConfigMap", "Secret", "Pod", "ReplicaSet", "Job", "Widget", "Widget", "Gadget", "ClusterRole"]
# Its owner does not exist, and its kind is served.
NOBODY = {"apiVersion": "v1", "kind": "Node", "name": "nobody"}
UNSERVED = {"apiVersion": "unserved.example.com/v1", "kind": "Thing", "name": "a"}


def run(episode: Episode, _number: int) -> None:
    episode.create_namespace(episode.name)
    graph = Graph(episode)
    for collection in graph.collections:
        collection.watch_all()
    for _ in range(episode.rng.randint(5, 9)):
        graph.create()
    weights: Weights = {graph.create: 4, graph.relink: 3, graph.delete: 4, graph.release: 2}
    episode.act(episode.rng.randint(8, 16), weights)
    for collection in graph.collections:
        collection.close_watches()


def _is_deleting(body: Object) -> bool:
    return "deletionTimestamp" in body["metadata"]


def _waits(body: Object) -> bool:
    return _is_deleting(body) and "foregroundDeletion" in body["metadata"].get("finalizers", ())


def _may_linger(body: Object) -> bool:
    return HOLD in body["metadata"].get("finalizers", ()) or "nodeName" in body.get("spec", ())


def _owners(body: Object) -> list[Object]:
    return list(body["metadata"].get("ownerReferences", ()))


def is_settled(objects: dict[str, Object]) -> bool:
    """Whether the collector has nothing left to do. This only ends a wait: the answers are the server's."""
    blocked = {it["uid"] for body in objects.values() for it in _owners(body) if it.get("blockOwnerDeletion")}
    for uid, body in objects.items():
        if _is_deleting(body):
            # A Pod is marked and removed in two writes.
            if "finalizers" not in body["metadata"] and not body["metadata"]["deletionGracePeriodSeconds"]:
                return False
            if "orphan" in body["metadata"].get("finalizers", ()) or (_waits(body) and uid not in blocked):
                return False
        elif any(
            it["uid"] not in objects or _waits(objects[it["uid"]]) for it in _owners(body) if it["kind"] != "Thing"
        ):
            return False
    return True


class Graph:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.is_forest = episode.chance(0.55)
        episode.order = BY_OBJECT if self.is_forest else OUTCOME
        names = sorted({episode.pick(KINDS) for _ in range(episode.pick([1, 2, 3]))})
        self.collections = [Collection(episode, episode.kinds[name], [episode.name]) for name in names]
        self.objects: dict[str, Object] = {}

    def _url(self, body: Object) -> str:
        return self.episode.kinds[body["kind"]].url(self.episode.name, body["metadata"]["name"])

    def _choice(self, objects: Iterable[Object]) -> Object | None:
        with suppress(IndexError):
            return self.episode.pick(sorted(objects, key=self._url))
        return None

    def _references(self, kind: Kind, candidates: Iterable[Object]) -> list[Object]:
        episode = self.episode
        # A real collector overlooks a new dependent of an owner that is already waiting.
        owners = [
            it for it in candidates if not _is_deleting(it) and (kind.namespaced or "namespace" not in it["metadata"])
        ]
        references: dict[str, Object] = {}
        for _ in range(episode.pick([0, 1, 1, 1, 1] if self.is_forest else [0, 1, 1, 2, 2, 3])):
            if owner := self._choice(owners):
                reference = {key: owner[key] for key in ("apiVersion", "kind")}
                reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
                if episode.chance(0.1):
                    strangers = [reference, NOBODY, *[UNSERVED] * self.is_forest]
                    reference = episode.pick(strangers) | {"uid": f"gone-{episode.name}-{len(episode.steps)}"}
                references[reference["uid"]] = reference | episode.maybe(
                    0.8, blockOwnerDeletion=[True, True, True, False]
                )
        return list(references.values())

    def create(self) -> None:
        episode, collection = self.episode, self.episode.pick(self.collections)
        kind, name = collection.kind, collection.named(f"n{len(episode.steps)}")
        body = kind.new(episode.name, name=name, labels={"episode": episode.name})
        if references := self._references(kind, self.objects.values()):
            body["metadata"]["ownerReferences"] = references
        if self.is_forest:
            body["metadata"] |= episode.maybe(0.3, finalizers=[[HOLD]] * 4 + [["orphan"], ["foregroundDeletion"]])
            if kind.name == "Pod":
                body["spec"] |= episode.maybe(0.4, nodeName=["node-1"])
        elif not references:
            body["metadata"] |= episode.maybe(0.3, finalizers=[[HOLD]])
        created = episode.send("POST", kind.url(episode.name), body).body
        self.objects[created["metadata"]["uid"]] = created
        if not is_settled(self.objects):
            self._settle()

    def relink(self) -> None:
        """In a tangle this makes cycles."""
        free = (it for it in self.objects.values() if self.is_forest or "finalizers" not in it["metadata"])
        if not (body := self._choice(it for it in free if not _is_deleting(it))):
            return
        candidates = list(self.objects.values())
        if self.is_forest:
            candidates = [it for it in candidates if self._age(it) < self._age(body)]
        references = self._references(self.episode.kinds[body["kind"]], candidates)
        self._catch_up()
        self.episode.send("PATCH", self._url(body), {"metadata": {"ownerReferences": references or None}}, kind="merge")
        self._settle()

    def _age(self, body: Object) -> int:
        return int(body["metadata"]["name"].rpartition("n")[2])

    def delete(self) -> None:
        owners = {it["uid"] for body in self.objects.values() for it in _owners(body)}
        with_dependents = [body for uid, body in self.objects.items() if uid in owners]
        if body := self._choice([*self.objects.values(), *with_dependents * 3]):
            self._catch_up()
            options = self.episode.maybe(0.85, propagationPolicy=[*POLICIES, "Foreground"])
            # A real collector goes on taking such an object for one that waits, and unblocks its owner.
            if _owners(body) and _may_linger(body):
                options = {"propagationPolicy": self.episode.pick(["Background", "Orphan"])}
            self.episode.send("DELETE", self._url(body), options)
            self._settle()

    def release(self) -> None:
        if not (body := self._choice(it for it in self.objects.values() if _is_deleting(it) and not _waits(it))):
            return
        self._catch_up()
        if "finalizers" in body["metadata"]:
            self.episode.send("PATCH", self._url(body), {"metadata": {"finalizers": None}}, kind="merge")
        else:
            self.episode.send("DELETE", self._url(body), {"gracePeriodSeconds": 0})
        self._settle()

    def _catch_up(self) -> None:
        """Once the collector has taken a new orphan of a kind, it has seen all earlier writes to that kind."""
        episode, paths = self.episode, []
        name = f"{episode.name}-{len(episode.steps)}"
        for kind in (collection.kind for collection in self.collections):
            episode.probe(
                "POST",
                kind.url("default"),
                kind.new("default", name=name, ownerReferences=[NOBODY | {"uid": f"{name}-{kind.name}"}]),
            )
            paths.append(kind.url("default", name))
        episode.wait("the collector has caught up", lambda: not any(episode.probe("GET", path).ok for path in paths))

    def _snapshot(self) -> bool:
        self.objects, query = {}, {"labelSelector": f"episode={self.episode.name}"}
        for kind in (collection.kind for collection in self.collections):
            found = self.episode.probe("GET", kind.url(self.episode.name), query=query).body
            query |= {"resourceVersion": found["metadata"]["resourceVersion"], "resourceVersionMatch": "Exact"}
            typed = {"apiVersion": kind.api_version, "kind": kind.name}
            self.objects |= {it["metadata"]["uid"]: it | typed for it in found["items"]}
        return is_settled(self.objects)

    def _settle(self) -> None:
        self.episode.wait("the collector is done", self._snapshot)
        for kind in (collection.kind for collection in self.collections):
            self.episode.send(
                "GET", kind.url(self.episode.name), query={"labelSelector": f"episode={self.episode.name}"}
            )
