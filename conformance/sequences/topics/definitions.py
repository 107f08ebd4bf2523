"""A CustomResourceDefinition is made, changed and deleted while its objects are in use."""

import copy

from ..episode import HOLD, Episode
from ..kinds import DEFINITIONS, TABLE, Kind, custom_version, definition
from ..wire import Object
from .objects import Objects

TABLE_TYPE = "application/json;as=Table;g=meta.k8s.io;v=v1"


def run(episode: Episode, _number: int) -> None:
    episode.create_namespace(episode.name)
    subject = Definition(episode)
    subject.create()
    subject.use(12)
    for _ in range(episode.pick([2, 3])):
        subject.change()
        subject.use(8)
    if episode.chance(0.4):
        subject.add_rival()
    subject.delete()
    if episode.chance(0.3):
        subject.create()
        subject.objects.list_all()
        subject.delete()


def _condition(body: Object, name: str) -> Object:
    return next((it for it in body["status"].get("conditions") or () if it["type"] == name), {})


class Definition:
    def __init__(self, episode: Episode) -> None:
        self.episode, self.group = episode, f"{episode.name}.example.com"
        scope = episode.pick(["Namespaced", "Namespaced", "Cluster"])
        first = custom_version("v1", storage=True, subresources=episode.chance(0.6))
        self.body = definition(self.group, "Thing", scope, [first])
        self.path = f"{DEFINITIONS}/things.{self.group}"
        samples = TABLE["Widget"] | {"also": f"{self.group}/v2"}
        self.kind = Kind("Thing", f"{self.group}/v1", "things", scope == "Namespaced", ("status", "scale"), samples)
        self.objects = Objects(episode, self.kind, [episode.name])

    def _marked(self) -> Object:
        """A column tells which state of the definition the server's handler has."""
        for version in self.body["spec"]["versions"]:
            column = {"name": f"Step{len(self.episode.steps)}", "type": "string", "jsonPath": ".spec.color"}
            version["additionalPrinterColumns"] = [column]
        return copy.deepcopy(self.body)

    def create(self) -> None:
        self.episode.send("POST", DEFINITIONS, self.body, {"dryRun": "All"})
        self.episode.send("GET", self.kind.url(self.episode.name))
        self.episode.send("POST", DEFINITIONS, self._marked())
        self._settle()

    def use(self, times: int) -> None:
        # The garbage collector may not know the kind yet, so nothing is left to it.
        self.objects.collected = False
        self.objects.list_versions.clear()
        self.objects.pages.clear()
        for _ in range(2):
            self.objects.create()
        self.episode.act(times, self.objects.actions())
        self.objects.close_watches()
        self.objects.list_all()

    def change(self) -> None:
        episode, spec = self.episode, self.body["spec"]
        versions, first = spec["versions"], spec["versions"][0]
        fields = first["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
        match episode.pick(["version", "version", "default", "prune", "subresources", "names", "deprecate"]):
            case "version" if len(versions) == 1:
                first["storage"] = episode.chance(0.5)
                versions.append(custom_version("v2", storage=not first["storage"], subresources=episode.chance(0.5)))
            case "version":
                versions[1]["served"] = not versions[1]["served"]
            case "default":
                fields["shape"] = {"type": "string", "default": "round"}
            case "prune":
                fields.pop("size", None)
            case "subresources":
                if not first.pop("subresources", None):
                    first["subresources"] = {"status": {}}
            case "names":
                spec["names"] |= {"shortNames": [f"t{len(episode.steps)}"], "categories": ["all"]}
            case _:
                first |= {"deprecated": True} | episode.maybe(0.5, deprecationWarning=['use "v2"'])
        if episode.chance(0.5):
            episode.send("PATCH", self.path, {"spec": self._marked()["spec"]}, kind="merge")
        else:
            episode.send("PATCH", self.path, self._marked(), {"fieldManager": "ci", "force": "true"}, kind="apply")
        self._settle()
        mistake = episode.pick(
            [{"scope": "Other"}, {"versions": [custom_version("v3", storage=True, subresources=False)]}]
        )
        episode.send("PATCH", self.path, {"spec": mistake}, kind="merge")

    def _is_served(self) -> bool:
        episode, spec = self.episode, self.body["spec"]
        for version in spec["versions"]:
            api_version = f"{self.group}/{version['name']}"
            table = episode.probe("GET", self.kind.url(episode.name, version=api_version), accept=TABLE_TYPE)
            listed = episode.probe("GET", f"/apis/{api_version}")
            if table.ok != version["served"] or listed.ok != version["served"]:
                return False
            if table.ok:
                resources = {it["name"]: it for it in listed.body["resources"]}
                if (
                    table.body["columnDefinitions"][-1]["name"] != version["additionalPrinterColumns"][0]["name"]
                    or resources.keys() != {"things", *(f"things/{it}" for it in version.get("subresources", ()))}
                    or resources["things"].get("shortNames") != spec["names"].get("shortNames")
                ):
                    return False
        group = episode.probe("GET", f"/apis/{self.group}")
        return group.ok and len(group.body["versions"]) == sum(it["served"] for it in spec["versions"])

    def _settle(self) -> None:
        self.episode.wait("the definition is served", self._is_served)
        for path in (self.path, f"/apis/{self.group}", f"/apis/{self.group}/v1", f"/apis/{self.group}/v2"):
            self.episode.send("GET", path)

    def add_rival(self) -> None:
        """Its kind is taken, so it is never established."""
        episode, path = self.episode, f"{DEFINITIONS}/rivals.{self.group}"
        rival = definition(self.group, "Rival", "Cluster", [custom_version("v1", storage=True, subresources=False)])
        rival["spec"]["names"] |= episode.pick([{"kind": "Thing"}, {"singular": "thing"}, {"shortNames": ["things"]}])
        episode.send("POST", DEFINITIONS, rival)
        episode.wait("its names are judged", lambda: _condition(episode.probe("GET", path).body, "NamesAccepted"))
        episode.send("GET", path)
        episode.send("GET", f"/apis/{self.group}/v1/rivals")
        episode.send("DELETE", path)
        episode.wait("it is gone", lambda: not episode.probe("GET", path).ok)

    def delete(self) -> None:
        episode, kind, namespace = self.episode, self.kind, self.episode.name
        collection, late = kind.url(namespace), kind.new(namespace, name="late")
        if episode.chance(0.5):
            episode.send("POST", collection, kind.new(namespace, name="held", finalizers=[HOLD]))
        held = [
            it["metadata"]["name"]
            for it in episode.probe("GET", collection).body["items"]
            if "finalizers" in it["metadata"]
        ]
        episode.send("DELETE", self.path)
        if held:

            def is_waiting() -> bool:
                items = episode.probe("GET", collection).body["items"]
                is_refused = not episode.probe("POST", collection, late, {"dryRun": "All"}).ok
                reason = _condition(episode.probe("GET", self.path).body, "Terminating")["reason"]
                is_begun = is_refused and reason != "InstanceDeletionPending"
                return is_begun and all("deletionTimestamp" in it["metadata"] for it in items)

            episode.wait("only held objects are left", is_waiting)
            episode.send("GET", self.path)
            episode.send("GET", collection)
            episode.send("POST", collection, late)
            episode.send("PATCH", kind.url(namespace, "late"), late, {"fieldManager": "ci"}, kind="apply")
            for name in held:
                episode.send("PATCH", kind.url(namespace, name), {"metadata": {"finalizers": None}}, kind="merge")
        paths = (self.path, collection, f"/apis/{self.group}", f"/apis/{self.group}/v1")
        episode.wait("the kind is gone", lambda: all(episode.probe("GET", path).code == 404 for path in paths))
        for path in paths:
            episode.send("GET", path)
