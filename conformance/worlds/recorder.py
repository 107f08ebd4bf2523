"""What the recorders of all topics share: building a world on a real server, and recording a dry run in it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from harness.cluster import Cluster
from harness.manifests import url
from histories.history import Case, timestamp

from .dice import Dice, Object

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
    NAMESPACES = 8
    WRITES_IN_NAMESPACE = 25

    def __init__(self, cluster: Cluster, dice: Dice) -> None:
        self.cluster = cluster
        self.dice = dice

    def world(self, number: int) -> Iterator[Case]:
        """Every recorded write is a dry run, so the world stays as it was built."""
        raise NotImplementedError

    def let_caches_settle(self) -> None:
        time.sleep(SETTLING_SECONDS)

    def apply(self, manifest: Object, subresource: str = "") -> tuple[int, Any]:
        return self.cluster.request("PATCH", f"{url(manifest)}{subresource}?fieldManager=ci", manifest, "apply")

    def store(self, manifest: Object, subresource: str = "") -> Object:
        code, stored = self.apply(manifest, subresource)
        if code >= 300:
            raise RuntimeError(f"the server refuses a part of the world: {stored['message']}")
        return dict(stored)

    def applying(self, manifest: Object, subresource: str = "") -> Case:
        """The write that applies `manifest` to what the server has."""
        code, live = self.cluster.request("GET", url(manifest))
        write = {"op": "server_side_apply", "live": live if code == 200 else None, "manifest": manifest}
        return write | ({"subresource": subresource} if subresource else {})

    def case(self, name: str, world: list[Object], write: Case) -> Case:
        """`write` with its world and the server's answer."""
        subject = write.get("manifest") or write.get("object") or write["live"]
        path = f"{url(subject)}/{write['subresource']}" if "subresource" in write else url(subject)
        method, path, body, kind = {
            "server_create": ("POST", path.rpartition("/")[0], subject, "object"),
            "server_side_apply": ("PATCH", path, subject, "apply"),
            "server_patch": ("PATCH", path, write.get("patch"), write.get("type", "")),
            "update": ("PUT", path, subject, "object"),
        }[write["op"]]
        while True:
            # A write within one second has one time, wherever the server stamps it.
            now = timestamp(time.time())
            code, answer = self.cluster.request(method, f"{path}?fieldManager=ci&dryRun=All", body, kind)
            if timestamp(time.time()) == now or code >= 300:
                break
        head = {"name": f"{subject['kind']}/{name}", "world": [_without_owners(it) for it in world]}
        tail = {"field_manager": "ci", "now": now, "warnings": self.cluster.warnings}
        return head | write | tail | {"expect" if code < 300 else "error": answer}


def _without_owners(stored: Object) -> Object:
    return {**stored, "metadata": {key: it for key, it in stored["metadata"].items() if key != "managedFields"}}
