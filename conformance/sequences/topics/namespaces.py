"""A namespace with contents terminates. Finalizers hold some of them, or the namespace itself."""

from ..episode import BY_OBJECT, HOLD, NAMESPACES, Episode
from ..kinds import Kind
from ..wire import FENCE, Object
from .objects import OTHER_UID

KINDS = ["ConfigMap", "Secret", "Pod", "Deployment", "Job", "Widget", "Lease", "Role", "Service"]


def run(episode: Episode, _number: int) -> None:
    name, path = episode.name, f"{NAMESPACES}/{episode.name}"
    episode.order = BY_OBJECT
    selector = {"labelSelector": f"episode={name}"}
    start = episode.send("GET", NAMESPACES, query=selector).body["metadata"]["resourceVersion"]
    watch = episode.watch(NAMESPACES, selector | {"watch": "true", "resourceVersion": start})
    own = episode.maybe(0.3, metadata=[{"finalizers": [HOLD]}], spec=[{"finalizers": [HOLD]}])
    episode.create_namespace(name, **own)
    kinds = [episode.kinds[it] for it in episode.rng.sample(KINDS, 3)]
    held = _fill(episode, kinds)
    _replace_account(episode)

    episode.send("DELETE", path, episode.pick([{"dryRun": ["All"]}, {"preconditions": {"uid": OTHER_UID}}]))
    episode.send("DELETE", f"{NAMESPACES}/{episode.pick(['default', 'kube-system', 'kube-public', 'missing'])}")
    before = episode.send("DELETE", path, episode.maybe(0.3, propagationPolicy=["Background"])).body
    while True:
        before = _settle(episode, before, is_held=bool(held))
        _look(episode, kinds)
        if not held:
            break
        episode.send("PATCH", held.pop(), {"metadata": {"finalizers": None}}, kind="merge")
    if "spec" in own:
        read = episode.send("GET", path).body
        episode.send("PUT", f"{path}/finalize", read | {"spec": {"finalizers": []}}, base=read)
    if "metadata" in own:
        episode.send("PATCH", path, {"metadata": {"finalizers": None}}, kind="merge")
    _settle(episode, before, is_held=False)
    _look(episode, kinds)

    episode.create_namespace(name, metadata={"annotations": {FENCE: "again"}})
    _look(episode, kinds)
    if watch:
        episode.read(watch, "again")
        watch.events.close()


def _fill(episode: Episode, kinds: list[Kind]) -> list[str]:
    """Gives the paths of the objects that have a finalizer. Each costs a wait of 8 seconds."""
    held, holds = [], episode.pick([0, 1, 1, 2])
    for index in range(6):
        kind, name = episode.pick(kinds), f"n{index}"
        finalizers = {"finalizers": [episode.pick([HOLD, "example.com/other"])]} if index < holds else {}
        episode.send("POST", kind.url(episode.name), kind.new(episode.name, name=name, **finalizers))
        held += [kind.url(episode.name, name)] * bool(finalizers)
    # Pods go first, and nothing else is deleted while one is left.
    return sorted(held, key=lambda path: "/pods/" in path)


def _replace_account(episode: Episode) -> None:
    path = f"{NAMESPACES}/{episode.name}/serviceaccounts/default"
    episode.send("DELETE", path)
    episode.wait("the account is back", lambda: episode.probe("GET", path).ok)
    episode.send("GET", path)


def _settle(episode: Episode, before: Object, *, is_held: bool) -> Object:
    """The controller writes what is left into the status, and takes its finalizer away when nothing is."""
    path = f"{NAMESPACES}/{episode.name}"

    def is_done() -> bool:
        now = episode.probe("GET", path)
        if is_held:
            return bool(now.body["status"].get("conditions") != before["status"].get("conditions"))
        return not now.ok or "kubernetes" not in now.body["spec"].get("finalizers", ())

    episode.wait("the namespace controller has run", is_done)
    now = episode.probe("GET", path)
    if not now.ok:
        # Admission has a cache of namespaces.
        trial = {"metadata": {"name": "a"}}
        episode.wait(
            "it is forgotten", lambda: episode.probe("POST", f"{path}/configmaps", trial, {"dryRun": "All"}).code == 404
        )
    return dict(now.body)


def _look(episode: Episode, kinds: list[Kind]) -> None:
    name, path = episode.name, f"{NAMESPACES}/{episode.name}"
    exists = episode.send("GET", path).body.get("status", {})
    phase = episode.pick(["status.phase=Terminating", "status.phase=Active", f"metadata.name={name}"])
    episode.send("GET", NAMESPACES, query={"labelSelector": f"episode={name}", "fieldSelector": phase})
    for kind in [*kinds, episode.kinds["ServiceAccount"]]:
        episode.send("GET", kind.url(name))
    kind = episode.pick(kinds)
    body = kind.new(name, name="late")
    episode.send("POST", kind.url(name), body, episode.maybe(0.2, dryRun=["All"]))
    episode.send("PUT", kind.url(name, "late"), body)
    episode.send("PATCH", kind.url(name, "late"), body, {"fieldManager": "ci"}, kind="apply")
    episode.send("PATCH", kind.url(name, "n0"), {"metadata": {"labels": {"seen": "yes"}}}, kind="merge")
    if exists == "Failure" or exists["phase"] == "Terminating":
        episode.send("DELETE", path)
