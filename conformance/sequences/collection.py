"""The objects of one kind in an episode: their names and labels, and the lists and watches that read them."""

from collections.abc import Callable
from dataclasses import dataclass

from .episode import Episode, Query, Watch
from .kinds import Kind
from .wire import FENCE, INITIAL_EVENTS_END, JSON, Answer, Object

METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"
LABELS = {"tier": ["front", "back", ""], "rank": ["1", "2", "10"], "example.com/team": ["a", "b"]}
FENCE_LABELS = {"tier": "front", "rank": "2", "example.com/team": None}
# A fence matches these, so a watch can have them.
WATCHABLE = [
    "tier=front",
    "tier==front",
    "tier!=back",
    "tier",
    "!example.com/team",
    "tier in (front, back)",
    "rank notin (1,10)",
    "rank>1",
    "rank<10,tier",
]
SELECTORS = [
    *WATCHABLE,
    "tier=",
    "tier!=",
    "!tier",
    "tier in (,back)",
    "tier notin ()",
    "example.com/team = a",
    "rank>2",
]


@dataclass(frozen=True)
class Fenced:
    watch: Watch
    # The object whose change the watch is sure to see.
    name: str


class Collection:
    def __init__(self, episode: Episode, kind: Kind, namespaces: list[str]) -> None:
        self.episode, self.kind, self.namespaces = episode, kind, namespaces
        self.names = [self.named(letter) for letter in "abcde"]
        self.list_versions: list[str] = []
        self.watches: list[Fenced] = []
        self.pages: list[Callable[[], object]] = []

    def named(self, suffix: str) -> str:
        return suffix if self.kind.namespaced else f"{self.episode.name}-{suffix}"

    def labels(self) -> Object:
        return {"episode": self.episode.name} | self.episode.maybe(0.55, **LABELS)

    def version(self) -> str:
        also = self.kind.samples.get("also")
        return str(also) if also and self.episode.chance(0.25) else self.kind.api_version

    def selection(self, namespace: str, selectors: list[str], chance: float) -> Query:
        own = [] if namespace and self.kind.namespaced else [f"episode={self.episode.name}"]
        terms = own + [self.episode.pick(selectors) for _ in range(2) if self.episode.chance(chance / 2)]
        return {"labelSelector": ",".join(terms)} if terms else {}

    def field_selector(self) -> str:
        pick = self.episode.pick
        common = [
            f"metadata.name{pick(['=', '==', '!='])}{pick(self.names)}",
            f"metadata.namespace={self.namespaces[0]}",
        ]
        return str(pick(common + self.kind.samples.get("fields", []) * 2))

    def list(self) -> None:
        episode = self.episode
        namespace = episode.pick([*self.namespaces, self.namespaces[0], ""])
        query = self.selection(namespace, SELECTORS, 0.6)
        if episode.chance(0.3):
            query["fieldSelector"] = ",".join(self.field_selector() for _ in range(episode.pick([1, 1, 2])))
        # Whether the last page of a filtered list has a token depends on other episodes' objects.
        if namespace and self.kind.namespaced:
            query |= episode.maybe(0.4, limit=[1, 1, 2, 3, 500, 0])
        version: Query = {}
        if self.list_versions and episode.chance(0.25):
            version = {"resourceVersion": episode.pick(self.list_versions)}
            version |= episode.maybe(0.7, resourceVersionMatch=["Exact", "Exact", "NotOlderThan"])
        # A watch cache ignores the limit of a list at any version, and the recorded server has none.
        elif "limit" not in query and episode.chance(0.1):
            version = {"resourceVersion": "0"}
        accept = METADATA.format("List") if episode.chance(0.1) else JSON
        self._page(self.kind.url(namespace, version=self.version()), query, version, accept)

    def _page(self, path: str, query: Query, start: Query, accept: str) -> None:
        answer = self.episode.send("GET", path, query=query | start, accept=accept)
        if not answer.ok:
            return
        self.list_versions.append(answer.body["metadata"]["resourceVersion"])
        if token := answer.body["metadata"].get("continue"):
            self.pages.append(lambda: self._page(path, query, {"continue": token}, accept))
            if self.episode.chance(0.6):
                self.next_page()

    def next_page(self) -> None:
        if self.pages:
            self.pages.pop()()

    def list_all(self) -> Answer:
        answer = self.episode.send("GET", self.kind.url(""), query={"labelSelector": f"episode={self.episode.name}"})
        if answer.ok:
            self.list_versions.append(answer.body["metadata"]["resourceVersion"])
        return answer

    def open_watch(self) -> None:
        episode = self.episode
        # A fence has the last name in the last namespace, so it also ends the initial events.
        namespace, name = episode.pick([self.namespaces[-1], self.namespaces[-1], ""]), self.named("zz")
        query = {"watch": episode.pick(["true", "1", "True"])} | self.selection(namespace, WATCHABLE, 0.6)
        query |= episode.maybe(0.3, allowWatchBookmarks=["true"], timeoutSeconds=[3000])
        if episode.chance(0.15):
            name = episode.pick(self.names)
            query["fieldSelector"] = f"metadata.name={name}"
            if not namespace and self.kind.namespaced:
                query["fieldSelector"] += f",metadata.namespace={self.namespaces[-1]}"
        elif episode.chance(0.15):
            query["fieldSelector"] = f"metadata.name!={episode.pick(self.names)}"
        start = episode.pick(["resume", "resume", "resume", "state", "state", "initial events", "now"])
        fence = None
        if start == "resume":
            if not self.list_versions:
                self.list_all()
            query |= episode.maybe(1, resourceVersion=self.list_versions or ["1"])
        elif start == "state":
            query |= episode.maybe(0.4, resourceVersion=["0"])
            if not (fence := self._fence(name)):
                return
        else:
            query |= {"sendInitialEvents": str(start != "now").lower(), "resourceVersionMatch": "NotOlderThan"}
            query["allowWatchBookmarks"] = "true"
            fence = None if start == "now" else INITIAL_EVENTS_END
        accept = METADATA.format("") if episode.chance(0.1) else JSON
        if watch := episode.watch(self.kind.url(namespace, version=self.version()), query, accept):
            self.watches.append(Fenced(watch, name))
            # A real server reads the initial state only after it has answered.
            if fence:
                episode.read(watch, fence)

    def watch_all(self) -> None:
        version = self.list_all().body["metadata"]["resourceVersion"]
        query = {"watch": "true", "resourceVersion": version, "labelSelector": f"episode={self.episode.name}"}
        if watch := self.episode.watch(self.kind.url(""), query):
            self.watches.append(Fenced(watch, self.named("zz")))

    def close_watch(self) -> None:
        if self.watches:
            fenced = self.watches.pop(0)
            if fence := self._fence(fenced.name):
                self.episode.read(fenced.watch, fence)
            fenced.watch.events.close()

    def close_watches(self) -> None:
        while self.watches:
            self.close_watch()

    def _fence(self, name: str) -> str | None:
        """Makes a write that every watch of that name sees."""
        episode, kind, namespace = self.episode, self.kind, self.namespaces[-1]
        fence = str(len(episode.steps))
        labels = {"episode": episode.name} | FENCE_LABELS
        if episode.probe("GET", kind.url(namespace, name)).ok:
            patch = {"metadata": {"labels": labels, "annotations": {FENCE: fence}}}
            answer = episode.send("PATCH", kind.url(namespace, name), patch, kind="merge")
        else:
            labels = {key: value for key, value in labels.items() if value}
            body = kind.new(namespace, name=name, labels=labels, annotations={FENCE: fence})
            answer = episode.send("POST", kind.url(namespace), body)
        return fence if answer.ok else None
