"""The first episode, which runs alone: it adds the lasting custom kinds, and reads all of discovery."""

from ..episode import NAMESPACES, Episode
from ..kinds import DEFINITIONS, custom_version, definition, root

GROUP = "example.com"


def run(episode: Episode) -> None:
    versions = [custom_version(name, storage=name == "v1", subresources=True) for name in ("v1", "v2")]
    plain = [custom_version("v1", storage=True, subresources=False)]
    episode.send("POST", DEFINITIONS, definition(GROUP, "Widget", "Namespaced", versions))
    episode.send("POST", DEFINITIONS, definition(GROUP, "Gadget", "Cluster", plain))

    def is_served() -> bool:
        groups = episode.probe("GET", "/apis").body["groups"]
        listed = sum(len(group["versions"]) for group in groups if group["name"] == GROUP)
        return listed == 2 and "gadgets" in str(episode.probe("GET", f"/apis/{GROUP}/v1").body)

    episode.wait("the custom kinds are served", is_served)
    for path in ("/version", "/api", "/api/v1", "/healthz", "/livez", "/readyz", NAMESPACES):
        episode.send("GET", path)
    episode.send("GET", f"{NAMESPACES}/default/services/kubernetes")
    for group in episode.send("GET", "/apis").body["groups"]:
        episode.send("GET", f"/apis/{group['name']}")
        for version in group["versions"]:
            episode.send("GET", root(version["groupVersion"]))
