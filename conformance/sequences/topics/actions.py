"""Pods are bound and evicted under a disruption budget, and their account's tokens are requested and reviewed."""

from ..episode import NAMESPACES, Episode
from ..wire import Object

PODS = ["a", "b", "c", "d"]
AUTHENTICATION = "/apis/authentication.k8s.io/v1"


def run(episode: Episode, _number: int) -> None:
    episode.create_namespace(episode.name)
    actions = Actions(episode)
    for name in PODS:
        spec: Object = {"containers": [{"name": "app", "image": "app:1"}], "serviceAccountName": "default"}
        spec |= episode.maybe(0.1, schedulingGates=[[{"name": "a"}]]) | {"automountServiceAccountToken": False}
        labels = {"app": episode.pick(["web", "web", "db"])}
        episode.send("POST", f"{actions.root}/pods", {"metadata": {"name": name, "labels": labels}, "spec": spec})
    for name in ["first", "second"][: episode.pick([0, 1, 1, 1, 1, 2])]:
        spec = {"minAvailable": 1, "selector": episode.pick([{"matchLabels": {"app": "web"}}, {}])}
        spec |= episode.maybe(0.3, unhealthyPodEvictionPolicy=["AlwaysAllow"])
        episode.send("POST", actions.budgets, {"metadata": {"name": name}, "spec": spec})
    episode.act(8, {actions.bind: 1, actions.run: 1})
    episode.act(episode.rng.randint(8, 14), {actions.bind: 1, actions.count: 2, actions.evict: 4, actions.token: 3})
    episode.send("GET", f"{actions.root}/pods")
    episode.send("GET", actions.budgets)


class Actions:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.root = f"{NAMESPACES}/{episode.name}"
        self.budgets = f"/apis/policy/v1/namespaces/{episode.name}/poddisruptionbudgets"

    def _pod(self) -> str:
        return self.episode.pick([*PODS * 5, "absent"])

    def bind(self) -> None:
        episode, name = self.episode, self._pod()
        metadata = {"name": episode.pick([*[name] * 15, "other"])}
        metadata |= episode.maybe(0.3, annotations=[{"a": "b"}], labels=[{"zone": "a"}])
        target = episode.maybe(0.95, name=["node-a"]) | episode.maybe(0.3, kind=["Node"])
        path = episode.pick([f"{self.root}/pods/{name}/binding", f"{self.root}/bindings"])
        episode.send("POST", path, {"metadata": metadata, "target": target}, episode.maybe(0.1, dryRun=["All"]))

    def run(self) -> None:
        episode = self.episode
        ready = {"type": "Ready", "status": episode.pick(["True", "True", "False"])}
        status = {"phase": episode.pick([*["Running"] * 6, "Failed"]), "conditions": [ready]}
        episode.send("PATCH", f"{self.root}/pods/{self._pod()}/status", {"status": status}, kind="strategic")

    def count(self) -> None:
        """What the disruption controller would write."""
        healthy, desired = self.episode.rng.randint(0, 3), self.episode.rng.randint(0, 2)
        counts = {"currentHealthy": healthy, "desiredHealthy": desired, "disruptionsAllowed": max(healthy - desired, 0)}
        self.episode.send(
            "PATCH", f"{self.budgets}/first/status", {"status": {"observedGeneration": 1, **counts}}, kind="merge"
        )

    def evict(self) -> None:
        episode, name = self.episode, self._pod()
        eviction: Object = {"metadata": {"name": episode.pick([*[name] * 15, "other"])}}
        eviction |= episode.maybe(0.3, deleteOptions=[{"gracePeriodSeconds": 0}, {"dryRun": ["All"]}])
        if version := episode.pick(["", "v1", "v1beta1"]):
            eviction |= {"apiVersion": f"policy/{version}", "kind": "Eviction"}
        episode.send("POST", f"{self.root}/pods/{name}/eviction", eviction, episode.maybe(0.15, dryRun=["All"]))

    def token(self) -> None:
        episode = self.episode
        bound = {"apiVersion": "v1", "kind": episode.pick(["Pod", "Pod", "Secret"]), "name": self._pod()}
        spec = episode.maybe(0.3, audiences=[["vault"]], expirationSeconds=[60, 7200], boundObjectRef=[bound])
        account = episode.pick([*["default"] * 9, "absent"])
        answer = episode.send("POST", f"{self.root}/serviceaccounts/{account}/token", {"spec": spec})
        token = answer.body["status"]["token"] if answer.ok else "forged"
        review = {"spec": {"token": token} | episode.maybe(0.3, audiences=[["vault", "other"]])}
        episode.send("POST", f"{AUTHENTICATION}/tokenreviews", review)
        episode.send("POST", f"{AUTHENTICATION}/selfsubjectreviews", {}, token=token)
