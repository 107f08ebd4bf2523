"""Every verb on the objects of one kind, under random admission webhooks or a conversion webhook."""

from ..collection import FENCE_LABELS
from ..episode import Episode
from ..hooks import BUNDLE, FAULTS, PATCHES, URL, VERDICTS
from ..kinds import Kind, custom_version
from ..wire import Object
from .definitions import Definition
from .objects import Objects

KINDS = ["ConfigMap", "Deployment", "Deployment", "Widget", "Widget", "Pod", "HorizontalPodAutoscaler", "Service"]
GROUP = "admissionregistration.k8s.io"
# The label for which each webhook does something odd. No object has those of two validating ones, whose refusals
# would race, and no fence has any.
TRIGGERS = {
    "mutating": [["tier=back"], ["rank=10", "tier=back"]],
    "validating": [["rank=1", "rank=10"]],
}
SELECTORS = [
    {"matchLabels": {"tier": "front"}},
    {"matchExpressions": [{"key": "example.com/team", "operator": "In", "values": ["b"]}]},
    {"matchExpressions": [{"key": "rank", "operator": "NotIn", "values": ["2"]}]},
]
CONDITIONS = [
    "request.name != 'a'",
    "request.operation != 'UPDATE' || object.metadata.name == oldObject.metadata.name",
    "!request.dryRun",
    "object == null || has(object.metadata.annotations)",
    "oldObject == null",
    # It fails for an object with no such label.
    "object.metadata.labels.rank != '10'",
]


def run(episode: Episode, number: int) -> None:
    episode.create_namespace(episode.name)
    if number % 4 == 3:
        _convert(episode)
    else:
        _admit(episode, episode.kinds[KINDS[(episode.seed + number - number // 4) % len(KINDS)]])


def _convert(episode: Episode) -> None:
    subject = Definition(episode)
    spec = subject.body["spec"]
    spec["versions"][0]["storage"] = is_first_stored = episode.chance(0.5)
    spec["versions"].append(custom_version("v2", storage=not is_first_stored, subresources=episode.chance(0.5)))
    webhook = {
        "clientConfig": {"url": f"{URL}/convert", "caBundle": BUNDLE},
        "conversionReviewVersions": [episode.pick(["v1", "v1beta1"])],
    }
    spec["conversion"] = {"strategy": "Webhook", "webhook": webhook}
    subject.create()
    subject.use(30)
    subject.delete()


def _admit(episode: Episode, kind: Kind) -> None:
    objects = Objects(episode, kind, [episode.name])
    # The collector's own writes would be reviewed at a time of its choosing.
    objects.collected = False
    objects.create()
    paths = [
        _configure(episode, kind, stage, f"{episode.name}-{stage}-{index}", triggers)
        for stage, configurations in TRIGGERS.items()
        for index, triggers in enumerate(configurations)
    ]
    _wait_for_webhooks(episode, len(paths))
    for _ in range(3):
        objects.create()
    writes = {objects.create: 5, objects.update: 6, objects.patch: 8, objects.apply: 6}
    episode.act(episode.rng.randint(25, 40), objects.actions() | writes | {objects.list: 1})
    objects.close_watches()
    objects.list_all()
    for path in paths:
        episode.send("DELETE", path)


def _configure(episode: Episode, kind: Kind, stage: str, name: str, triggers: list[str]) -> str:
    webhooks = [_webhook(episode, kind, stage, f"{name}-{index}", it) for index, it in enumerate(triggers)]
    leases = {"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"], "resources": ["leases"]}
    marker = _served_at(episode, stage, f"{name}-marker", "allow/tier=front/warn")
    webhooks.append(marker | {"rules": [leases | {"operations": ["CREATE"]}]})
    collection = f"/apis/{GROUP}/v1/{stage}webhookconfigurations"
    episode.send("POST", collection, {"metadata": {"name": name}, "webhooks": webhooks})
    return f"{collection}/{name}"


def _wait_for_webhooks(episode: Episode, configurations: int) -> None:
    """A real server reads them from a cache. The last webhook of each is for Leases."""
    lease = {"metadata": {"name": "a", "labels": {key: value for key, value in FENCE_LABELS.items() if value}}}
    path = episode.kinds["Lease"].url(episode.name)

    def are_all_called() -> bool:
        reviews = episode.probe("POST", path, lease, {"dryRun": "All"}).reviews
        return len({it["webhook"] for it in reviews if it["webhook"].endswith("-marker")}) == configurations

    episode.wait("the webhooks are called", are_all_called)


def _served_at(episode: Episode, stage: str, name: str, behaviour: str) -> Object:
    return {
        "name": f"{name}.example.com",
        "clientConfig": {"url": f"{URL}/{stage}/{name}/{behaviour}", "caBundle": BUNDLE},
        "namespaceSelector": {"matchLabels": {"episode": episode.name}},
        "admissionReviewVersions": episode.pick([["v1"], ["v1"], ["v2", "v1beta1", "v1"]]),
        "sideEffects": episode.pick(["None", "NoneOnDryRun"]),
        "timeoutSeconds": 30,
    }


def _webhook(episode: Episode, kind: Kind, stage: str, name: str, trigger: str) -> Object:
    is_mutating = stage == "mutating"
    habit = episode.pick(["allow", "annotate", "count", "label"]) if is_mutating else "allow"
    # A real server holds a custom resource to its schema only after the last mutating webhook.
    undecoded = ["patch-unknown", "patch-type", "patch-no-namespace"] if kind.name == "Widget" else []
    patches = [it for it in PATCHES if it not in undecoded]
    oddity = episode.pick([*VERDICTS, *FAULTS, *(patches if is_mutating else ["patch-label"])])
    webhook = _served_at(episode, stage, name, f"{habit}/{trigger}/{oddity}") | {"rules": [_rule(episode, kind)]}
    conditions = [[{"name": "chosen", "expression": it}] for it in CONDITIONS]
    webhook |= episode.maybe(0.25, objectSelector=SELECTORS, matchConditions=conditions)
    webhook |= episode.maybe(0.3, failurePolicy=["Ignore"], matchPolicy=["Exact"])
    return webhook | (episode.maybe(0.5, reinvocationPolicy=["IfNeeded"]) if is_mutating else {})


def _rule(episode: Episode, kind: Kind) -> Object:
    group, _, version = kind.api_version.rpartition("/")
    other_version = kind.samples.get("also", kind.api_version).rpartition("/")[2]
    plural = kind.plural
    return {
        "apiGroups": [episode.pick([group, group, "*"])],
        "apiVersions": [episode.pick([version, version, other_version, "*"])],
        "resources": episode.pick([[plural], [plural], ["*"], ["*/*"], [f"{plural}/*"], ["*/status", "*/scale"]]),
        "operations": episode.pick([["*"], ["*"], ["CREATE", "UPDATE"], ["CREATE", "UPDATE"], ["UPDATE"], ["DELETE"]]),
        # A namespace selector does not hold back the objects that have no namespace.
        "scope": "Namespaced",
    }
