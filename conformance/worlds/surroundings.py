"""The objects that admission reads: those of a whole cluster, and those of one namespace."""

from .dice import (
    ACCOUNTS,
    AMOUNTS,
    COMPUTE,
    INGRESS_CLASSES,
    NODES,
    PRIORITY_CLASSES,
    RUNTIME_CLASSES,
    SECRETS,
    STORAGE_CLASSES,
    Dice,
    Object,
    named,
    references,
)

COUNTS = ["0", "1", "2", "5"]
# For each resource of a quota, the amounts that it may have.
OF_PODS = {
    **{f"{side}{name}": AMOUNTS[name] for name in COMPUTE for side in ("", "requests.", "limits.")},
    "hugepages-2Mi": AMOUNTS["hugepages-2Mi"],
    "requests.hugepages-2Mi": AMOUNTS["hugepages-2Mi"],
    "requests.example.test/gpu": COUNTS,
    "pods": COUNTS,
    "count/pods": COUNTS,
}
OF_CLAIMS = {"requests.storage": AMOUNTS["storage"], "persistentvolumeclaims": COUNTS}
OF_OTHERS = {
    "fast.storageclass.storage.k8s.io/requests.storage": AMOUNTS["storage"],
    "slow.storageclass.storage.k8s.io/persistentvolumeclaims": COUNTS,
    "gpu.example.test.deviceclass.resource.k8s.io/devices": [*COUNTS, "40"],
    **dict.fromkeys(["services", "services.nodeports", "services.loadbalancers", "configmaps", "secrets"], COUNTS),
    **dict.fromkeys(["count/configmaps", "count/services", "count/deployments.apps", "count/events"], COUNTS),
}


def of_cluster(dice: Dice) -> list[Object]:
    default = dice.choice([*PRIORITY_CLASSES, None, None])
    return [
        *(priority_class(dice, name, is_default=name == default) for name in dice.some(PRIORITY_CLASSES, 0.85)),
        *(_runtime_class(dice, name) for name in dice.some(RUNTIME_CLASSES, 0.85)),
        *(_storage_class(dice, name) for name in dice.some(STORAGE_CLASSES, 0.8)),
        *(_ingress_class(dice, name) for name in dice.some(INGRESS_CLASSES, 0.7)),
        *(_node(dice, name) for name in dice.some(NODES, 0.7)),
    ]


def priority_class(dice: Dice, name: str, *, is_default: bool) -> Object:
    members = {"value": dice.choice([-4, 0, 10, 1000]), **dice.optional(preemptionPolicy=(0.3, "Never"))}
    return named("scheduling.k8s.io/v1", "PriorityClass", name, globalDefault=is_default, **members)


def _runtime_class(dice: Dice, name: str) -> Object:
    selector = dice.node_selector()
    # A server refuses a class with two tolerations that differ in no more than their seconds.
    tolerations = {str(it | {"tolerationSeconds": 0}): it for it in dice.tolerations()}
    scheduling = dice.optional(nodeSelector=(0.6, selector), tolerations=(0.6, list(tolerations.values())))
    members = dice.optional(overhead=(0.5, {"podFixed": dice.overhead()}), scheduling=(0.6, scheduling))
    return named("node.k8s.io/v1", "RuntimeClass", name, handler="runc", **members)


def _storage_class(dice: Dice, name: str) -> Object:
    key = f"storageclass.{dice.choice(['', '', 'beta.'])}kubernetes.io/is-default-class"
    metadata = dice.optional(annotations=(0.5, {key: dice.choice(["true", "true", "True", "false"])}))
    members = dice.optional(allowVolumeExpansion=(0.8, dice.chance(0.8)))
    return named("storage.k8s.io/v1", "StorageClass", name, provisioner="example.test/a", metadata=metadata, **members)


def _ingress_class(dice: Dice, name: str) -> Object:
    marker = {"ingressclass.kubernetes.io/is-default-class": dice.choice(["true", "true", "false"])}
    metadata = dice.optional(annotations=(0.5, marker))
    return named("networking.k8s.io/v1", "IngressClass", name, metadata=metadata, spec={"controller": "example.test/a"})


def _node(dice: Dice, name: str) -> Object:
    keys = dice.some(["topology.kubernetes.io/zone", "topology.kubernetes.io/region", "disk"], 0.7)
    labels = dict.fromkeys(keys, name) | {"kubernetes.io/os": dice.choice(["linux", "linux", "linux", "windows"])}
    status = {"allocatable": {"cpu": dice.choice(["1", "16"]), "memory": dice.choice(["1Gi", "64Gi"])}}
    return named("v1", "Node", name, metadata={"labels": labels}, status=status)


def security_labels(dice: Dice) -> Object:
    levels = ["privileged", "baseline", "baseline", "restricted"]
    return {f"pod-security.kubernetes.io/{mode}": dice.choice(levels) for mode in dice.some(["enforce", "warn"], 0.15)}


def accounts(dice: Dice, namespace: str) -> list[Object]:
    # A server waits over a second for a missing `default`.
    return [_account(dice, name, namespace) for name in ("default", *dice.some(ACCOUNTS[1:], 0.85))]


def _account(dice: Dice, name: str, namespace: str) -> Object:
    enforces = {"kubernetes.io/enforce-mountable-secrets": dice.choice(["true", "1", "yes"])}
    members = dice.optional(
        automountServiceAccountToken=(0.3, dice.chance(0.3)),
        imagePullSecrets=(0.4, references(dice.some(SECRETS, 0.5))),
        secrets=(0.5, references(dice.some(SECRETS, 0.7))),
        metadata=(0.25, {"annotations": enforces}),
    )
    return named("v1", "ServiceAccount", name, namespace, **members)


def limit_range(dice: Dice, namespace: str) -> Object:
    """A namespace gets one at most, since a server takes several in a random order."""
    types = dice.some(["Pod", "PersistentVolumeClaim"], 0.3) + ["Container"] * dice.chance(0.85)
    return named("v1", "LimitRange", "sizes", namespace, spec={"limits": [_limit(dice, it) for it in types]})


def _limit(dice: Dice, of: str) -> Object:
    limit: Object = {"type": of}
    is_claim = of == "PersistentVolumeClaim"
    for resource in ["storage"] if is_claim else dice.some(COMPUTE, 0.6 if of == "Container" else 0.3):
        least, request, default, most = dice.ascending(resource, 4)
        bounds = dice.optional(min=(0.3, least), max=(1 if is_claim else 0.3, most))
        if of == "Container":
            bounds |= dice.optional(defaultRequest=(0.6, request), default=(0.7, default))
        if not is_claim and not {"min", "max"} <= bounds.keys():
            bounds |= dice.optional(maxLimitRequestRatio=(0.15, dice.choice(["1", "2500m", "4", "10"])))
        for key, amount in bounds.items():
            limit.setdefault(key, {})[resource] = amount
    return limit


def quota(dice: Dice, name: str, namespace: str) -> Object:
    """No controller runs, so the status is made up too."""
    scope, pool = _scope(dice) if dice.chance(0.35) else ({}, OF_PODS | OF_CLAIMS | OF_OTHERS)
    names = dice.sample(sorted(pool), min(len(pool), dice.choice([1, 2, 3, 6, 9])))
    hard = {name: dice.choice(pool[name][len(pool[name]) // 3 :]) for name in names}
    used = {name: dice.choice(["0", "0", *pool[name][:-1]]) for name in names if dice.chance(0.99)}
    status = dice.optional(status=(0.95, {"hard": hard, "used": used}))
    return named("v1", "ResourceQuota", name, namespace, spec={"hard": hard, **scope}, **status)


def _scope(dice: Dice) -> tuple[Object, dict[str, list[str]]]:
    """A quota's scope, and the resources that such a quota may limit."""
    of_pods = {name: amounts for name, amounts in OF_PODS.items() if name.endswith(("cpu", "memory", "pods"))}
    name = dice.choice(["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity"])
    if dice.chance(0.5):
        return {"scopes": [name]}, {"pods": COUNTS} if name == "BestEffort" else of_pods
    name, values, pool = dice.choice(
        [("PriorityClass", PRIORITY_CLASSES, of_pods)] * 3 + [("VolumeAttributesClass", ("gold", "iron"), OF_CLAIMS)]
    )
    expression: Object = {"scopeName": name, "operator": dice.choice(["In", "NotIn", "Exists", "DoesNotExist"])}
    if expression["operator"].endswith("In"):
        expression["values"] = dice.sample(values, dice.randint(1, 2))
    return {"scopeSelector": {"matchExpressions": [expression]}}, pool
