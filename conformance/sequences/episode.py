"""One episode: requests to a real server that touch nothing of another episode's, and the record of them."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from http.client import RemoteDisconnected
from typing import Any, TypeVar
from urllib.parse import urlencode

from harness.cluster import CONTENT_TYPES

from .kinds import TABLE, Kind
from .wire import JSON, Answer, Events, Object, Request, Server, encoded

T = TypeVar("T")
Query = dict[str, Any]
Weights = dict[Callable[[], object], float]

HOLD = "example.com/hold"
NAMESPACES = "/api/v1/namespaces"
SETTLE_SECONDS = 90
# The finalizers that a controller takes off.
COLLECTED = {"orphan", "foregroundDeletion", *(it["protection"] for it in TABLE.values() if "protection" in it)}
# How much of a watch's order is certain: all, each object's own, or only how each object starts and ends.
TOTAL, BY_OBJECT, OUTCOME = "total", "by object", "outcome"


@dataclass(frozen=True)
class Watch:
    number: int
    events: Events


class Episode:
    def __init__(self, server: Server, kinds: dict[str, Kind], name: str, seed: int) -> None:
        self.server, self.kinds, self.name, self.seed = server, kinds, name, seed
        self.rng = random.Random(f"{seed}/{name}")
        self.started = time.time()
        self.steps: list[Object] = []
        self.order = TOTAL

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.rng.choice(choices)

    def maybe(self, probability: float, **choices: Sequence[Any]) -> Object:
        """Each of the keys with that probability, and with one of its values."""
        return {key: self.pick(values) for key, values in choices.items() if self.chance(probability)}

    def act(self, times: int, weights: Weights) -> None:
        for action in self.rng.choices(list(weights), list(weights.values()), k=times):
            action()

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Query | None = None,
        *,
        kind: str = "object",
        accept: str = JSON,
        base: Object | None = None,
        user: str = "",
        token: str = "",
    ) -> Answer:
        """Text is sent as it is. `kind` is a content type or its key, and `base` the answer that `body` is made of."""
        request = replace(_request(method, path, body, query, kind, accept), user=user, token=token)
        try:
            answer = self.server.send(request)
        except RemoteDisconnected:
            # The handler has panicked, and stored nothing.
            self.steps.append({"unanswered": vars(request)})
            return Answer(500)
        based = {"base": [base["apiVersion"], base["kind"], *version_of(base)]} if base else {}
        self.steps.append({"request": vars(request), "answer": vars(answer), **based})
        return answer

    def probe(self, method: str, path: str, body: Any = None, query: Query | None = None, accept: str = JSON) -> Answer:
        """A request that only the real server gets."""
        return self.server.send(_request(method, path, body, query, "object", accept))

    def wait(self, what: str, condition: Callable[[], object]) -> None:
        deadline, pause = time.monotonic() + SETTLE_SECONDS, 0.01
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.name}: waited in vain until {what}")
            time.sleep(pause)
            pause = min(pause * 1.6, 0.5)

    def watch(self, path: str, query: Query, accept: str = JSON) -> Watch | None:
        request = _request("GET", path, None, query, "object", accept)
        answer, events = self.server.watch(request)
        self.steps.append({"request": vars(request), "answer": vars(answer), "opens": len(self.steps)})
        return Watch(len(self.steps) - 1, events) if events else None

    def read(self, watch: Watch, fence: str) -> None:
        self.steps.append(
            {"reads": watch.number, "fence": fence, "order": self.order, "events": watch.events.until(fence)}
        )

    def create_namespace(self, name: str, **content: Any) -> None:
        metadata = {"name": name, "labels": {"episode": self.name}} | content.pop("metadata", {})
        self.send("POST", NAMESPACES, {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata, **content})
        self.wait("it has an account", lambda: self.probe("GET", f"{NAMESPACES}/{name}/serviceaccounts/default").ok)

    def recording(self) -> Object:
        return {"name": self.name, "started": self.started, "steps": self.steps}


def version_of(body: Object) -> tuple[str, str]:
    return body["metadata"].get("uid", ""), body["metadata"].get("resourceVersion", "")


def awaits_collector(body: Object) -> bool:
    metadata = body["metadata"]
    return "deletionTimestamp" in metadata and not COLLECTED.isdisjoint(metadata.get("finalizers", ()))


def _request(method: str, path: str, body: Any, query: Query | None, kind: str, accept: str) -> Request:
    text = body if body is None or isinstance(body, str) else encoded(body)
    url = f"{path}?{urlencode(query, doseq=True)}" if query else path
    return Request(method, url, text, CONTENT_TYPES.get(kind, kind), accept)
