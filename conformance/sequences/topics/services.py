"""Services ask for addresses and node ports, keep them, give them up and take each other's."""

import copy

from ..collection import Collection
from ..episode import HOLD, Episode, Weights
from ..kinds import merged
from ..wire import Object

# Neither server draws from the start of a range while the rest has room.
IPS = ["10.96.0.20", "10.96.0.21", "10.96.0.22", "10.96.0.1", "10.97.0.1", "10.96.0.0", "None", "fd00::1"]
NODE_PORTS = [30020, 30021, 30022, 30023, 80]


def run(episode: Episode, _number: int) -> None:
    episode.create_namespace(episode.name)
    services = Services(episode)
    services.watch_all()
    weights: Weights = {
        services.create: 5,
        services.change: 6,
        services.delete: 2,
        services.release: 1,
        services.list: 0.5,
    }
    episode.act(episode.rng.randint(25, 45), weights | {services.endpoints: 1.5})
    # The next episode asks for the same addresses.
    for body in services.live():
        episode.send("PATCH", services.path(body), {"metadata": {"finalizers": None}}, kind="merge")
    episode.send("DELETE", services.kind.url(episode.name))
    episode.send("GET", episode.kinds["Endpoints"].url(episode.name))
    services.close_watches()


class Services(Collection):
    def __init__(self, episode: Episode) -> None:
        super().__init__(episode, episode.kinds["Service"], [episode.name])
        # A real server may hand out again an IP that an update has just gained.
        self.unsafe_ips: set[str] = set()

    def live(self) -> list[Object]:
        return list(self.episode.probe("GET", self.kind.url(self.episode.name)).body["items"])

    def path(self, body: Object) -> str:
        return self.kind.url(self.episode.name, body["metadata"]["name"])

    def _spec(self) -> Object:
        episode, others = self.episode, [it["spec"] for it in self.live()]
        kind = episode.pick(
            ["ClusterIP", "ClusterIP", "NodePort", "NodePort", "LoadBalancer", "LoadBalancer", "ExternalName"]
        )
        if kind == "ExternalName":
            return {"type": kind, "externalName": "db.example.com"}
        ips = [ip for ip in IPS + [it["clusterIP"] for it in others if "clusterIP" in it] if ip not in self.unsafe_ips]
        numbers = NODE_PORTS + [port["nodePort"] for it in others for port in it.get("ports", ()) if "nodePort" in port]
        ports: list[Object] = [{"name": "web", "port": 80}]
        ports += episode.pick(
            [[], [], [{"name": "tls", "port": 443}], [{"name": "quic", "port": 80, "protocol": "UDP"}]]
        )
        spec = {"type": kind, "ports": ports} | episode.maybe(0.3, clusterIP=ips)
        spec |= episode.maybe(
            0.06, ipFamilyPolicy=["PreferDualStack", "RequireDualStack"], ipFamilies=[["IPv4"], ["IPv6"]]
        )
        if kind != "ClusterIP":
            for port in ports:
                port |= episode.maybe(0.35, nodePort=numbers)
        if kind == "LoadBalancer":
            spec |= episode.maybe(0.2, allocateLoadBalancerNodePorts=[False])
            if episode.chance(0.5):
                spec |= {"externalTrafficPolicy": "Local"} | episode.maybe(0.3, healthCheckNodePort=numbers)
        return spec

    def _new(self, name: str) -> Object:
        return self.kind.new("", name=name, labels=self.labels()) | {"spec": self._spec()}

    def create(self) -> None:
        body = self._new(self.episode.pick([*self.names, "f", "g", "h"]))
        body["metadata"] |= self.episode.maybe(0.15, finalizers=[[HOLD]])
        self.episode.send("POST", self.kind.url(self.episode.name), body, self.episode.maybe(0.1, dryRun=["All"]))

    def change(self) -> None:
        episode = self.episode
        if not (live := self.live()):
            return
        chosen, query = episode.pick(live), episode.maybe(0.1, dryRun=["All"])
        path, new = self.path(chosen), self._new(chosen["metadata"]["name"])
        was_alias, is_alias = (it["spec"]["type"] == "ExternalName" for it in (chosen, new))
        ways = ["edit", "replace", "merge", "strategic", "apply"]
        if is_alias and not was_alias:
            # A real server would keep this field, and hide it.
            new["spec"]["internalTrafficPolicy"] = None
            ways.remove("apply")
        match episode.pick(ways):
            case "edit":
                read = episode.send("GET", path).body
                episode.send("PUT", path, merged(copy.deepcopy(read), {"spec": new["spec"]}), query, base=read)
            case "replace":
                episode.send("PUT", path, new, query)
            case "apply":
                episode.send("PATCH", path, new, query | {"fieldManager": "ci", "force": "true"}, kind="apply")
            case kind:
                episode.send("PATCH", path, {"spec": new["spec"]}, query, kind=kind)
        if was_alias and (ip := episode.probe("GET", path).body["spec"].get("clusterIP")):
            self.unsafe_ips.add(ip)

    def endpoints(self) -> None:
        """Those of a Service's name are deleted with it."""
        episode, kind = self.episode, self.episode.kinds["Endpoints"]
        episode.send("POST", kind.url(episode.name), kind.new(episode.name, name=episode.pick(self.names)))
        episode.send("GET", kind.url(episode.name))

    def delete(self) -> None:
        path = self.kind.url(self.episode.name, self.episode.pick(self.names))
        self.episode.send("DELETE", path, query=self.episode.maybe(0.15, dryRun=["All"]))

    def release(self) -> None:
        path = self.kind.url(self.episode.name, self.episode.pick(self.names))
        self.episode.send("PATCH", path, {"metadata": {"finalizers": None}}, kind="merge")
