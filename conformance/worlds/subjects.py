"""The objects that are written, and the edits that are made to stored ones."""

import copy
from collections.abc import Callable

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
from .surroundings import priority_class

TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
RESTRICTED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}
ACROSS_NAMESPACES = {"topologyKey": "zone", "namespaces": ["other"], "labelSelector": {}}


def resources(dice: Dice, fullness: float) -> Object:
    sides: Object = {}
    for resource in [*dice.some(COMPUTE[:2], fullness), *dice.some(COMPUTE[2:], fullness / 3)]:
        request, limit = dice.ascending(resource, 2)
        for side, amount in dice.optional(requests=(0.8, request), limits=(0.8, limit)).items():
            sides.setdefault(side, {})[resource] = amount
    for resource in dice.some(["hugepages-2Mi", "example.test/gpu"], fullness / 8):
        sides.setdefault("limits", {})[resource] = dice.choice(AMOUNTS[resource])
    return sides


def _secret_uses(dice: Dice, probability: float) -> Object:
    variable = {"name": "A", "valueFrom": {"secretKeyRef": {"name": dice.choice(SECRETS), "key": "a"}}}
    whole = {"secretRef": {"name": dice.choice(SECRETS)}}
    return dice.optional(env=(probability, [variable]), envFrom=(probability, [whole]))


def _container(dice: Dice, name: str, volumes: list[Object], fullness: float) -> Object:
    container = {"name": name, "image": "app:1", "resources": resources(dice, fullness), **_secret_uses(dice, 0.08)}
    if volumes and dice.chance(0.4):
        container["volumeMounts"] = [{"name": volumes[0]["name"], "mountPath": dice.choice([TOKEN_PATH, "/data"])}]
    return container


def pod(dice: Dice, name: str, namespace: str) -> Object:
    possible: list[Object] = [
        {"name": "kube-api-access-own", "emptyDir": {}},
        {"name": "secret", "secret": {"secretName": dice.choice(SECRETS)}},
        {"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}},
    ]
    volumes = dice.some(possible, 0.1)
    fullness = dice.choice([0, 0.5, 1, 1])
    containers = [_container(dice, it, volumes, fullness) for it in ["app", *dice.some(["logs"], 0.4)]]
    starters = [
        _container(dice, it, volumes, fullness) | dice.optional(restartPolicy=(0.4, "Always"))
        for it in dice.some(["first", "second"], 0.2)
    ]
    context = dice.choice([None, None, RESTRICTED, RESTRICTED, RESTRICTED, {"privileged": True}])
    for container in [*containers, *starters] if context else []:
        container["securityContext"] = context
    spec = {"containers": containers, "initContainers": starters, "volumes": volumes} | dice.optional(
        serviceAccountName=(0.35, dice.choice(ACCOUNTS)),
        automountServiceAccountToken=(0.2, dice.chance(0.5)),
        imagePullSecrets=(0.15, references(dice.some(SECRETS, 0.5))),
        priorityClassName=(0.35, dice.choice([*PRIORITY_CLASSES, "system-node-critical", "system-cluster-critical"])),
        priority=(0.05, dice.choice([0, 10, 1000])),
        preemptionPolicy=(0.05, dice.choice(["Never", "PreemptLowerPriority"])),
        runtimeClassName=(0.3, dice.choice(RUNTIME_CLASSES)),
        overhead=(0.05, dice.overhead()),
        nodeSelector=(0.2, dice.node_selector()),
        nodeName=(0.15, dice.choice(NODES)),
        tolerations=(0.4, dice.tolerations()),
        activeDeadlineSeconds=(0.2, 600),
        affinity=(0.1, {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [ACROSS_NAMESPACES]}}),
        resources=(0.07, dice.choice([{"limits": {"cpu": "8", "memory": "12Gi"}}, {"requests": {"cpu": "4"}}])),
    )
    metadata = dice.optional(annotations=(0.03, {"kubernetes.io/config.mirror": "a"}))
    return named(
        "v1", "Pod", name, namespace, metadata=metadata, spec={key: it for key, it in spec.items() if it != []}
    )


def _finalizers(dice: Dice, own: str) -> Object:
    return dice.optional(finalizers=(0.25, dice.sample([f"kubernetes.io/{own}-protection", "example.test/a"], 1)))


def claim(dice: Dice, name: str, namespace: str) -> Object:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": dice.choice(AMOUNTS["storage"])}}}
    spec |= dice.optional(
        storageClassName=(0.55, dice.choice([*STORAGE_CLASSES, *STORAGE_CLASSES, ""])),
        volumeAttributesClassName=(0.2, dice.choice(["gold", "iron"])),
    )
    annotations = {"volume.beta.kubernetes.io/storage-class": dice.choice(STORAGE_CLASSES)}
    metadata = _finalizers(dice, "pvc") | dice.optional(annotations=(0.1, annotations))
    return named("v1", "PersistentVolumeClaim", name, namespace, metadata=metadata, spec=spec)


def service(dice: Dice, name: str, namespace: str) -> Object:
    ports = [{"name": f"p{port}", "port": port} for port in range(1, dice.randint(2, 4))]
    spec: Object = {"type": dice.choice(["ClusterIP", "NodePort", "LoadBalancer"]), "ports": ports}
    if spec["type"] == "LoadBalancer":
        spec |= dice.optional(allocateLoadBalancerNodePorts=(0.4, False))
    return named("v1", "Service", name, namespace, spec=spec)


def _ingress(dice: Dice, name: str, namespace: str) -> Object:
    spec = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
    spec |= dice.optional(ingressClassName=(0.25, dice.choice(INGRESS_CLASSES)))
    metadata = dice.optional(annotations=(0.15, {"kubernetes.io/ingress.class": "inner"}))
    return named("networking.k8s.io/v1", "Ingress", name, namespace, metadata=metadata, spec=spec)


def _counted(dice: Dice, name: str, namespace: str) -> Object:
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}}
    workload = {"selector": {"matchLabels": labels}, "template": template}
    deployment = named("apps/v1", "Deployment", name, namespace, spec=workload)
    event = named("v1", "Event", name, namespace, involvedObject={"namespace": namespace})
    return dice.choice([deployment, event, *(named("v1", kind, name, namespace) for kind in ("ConfigMap", "Secret"))])


def _device_claim(dice: Dice, name: str, namespace: str) -> Object:
    def wanted() -> Object:
        amounts: list[Object] = [{}, {"count": 2}, {"allocationMode": "All"}]
        amount = dice.choice(amounts)
        return {"deviceClassName": dice.choice(["gpu.example.test", "other.example.test"]), **amount}

    def request(name: str) -> Object:
        forms: list[Object] = [{"exactly": wanted()}, {"firstAvailable": alternatives}]
        return {"name": name, **dice.choice(forms)}

    alternatives = [{"name": it, **wanted()} for it in "ab"]
    requests = [request(it) for it in "ab"]
    return named("resource.k8s.io/v1", "ResourceClaim", name, namespace, spec={"devices": {"requests": requests}})


def _of_cluster(dice: Dice, name: str, _namespace: str) -> Object:
    taint = {"key": "node.kubernetes.io/not-ready", "effect": dice.choice(["NoSchedule", "NoExecute"])}
    volume = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/a"}}
    attributes: Object = {"driverName": "example.test", "parameters": {"a": "b"}, "metadata": _finalizers(dice, "vac")}
    return dice.choice(
        [
            named("v1", "Node", name, spec=dice.optional(taints=(0.5, [taint]))),
            named("v1", "PersistentVolume", name, metadata=_finalizers(dice, "pv"), spec=volume),
            named("storage.k8s.io/v1", "VolumeAttributesClass", name, **attributes),
            priority_class(dice, name, is_default=dice.chance(0.7)),
        ]
    )


def new_object(dice: Dice, name: str, namespace: str) -> Object:
    weights: dict[Callable[[Dice, str, str], Object], int] = {
        pod: 24,
        claim: 6,
        service: 2,
        _ingress: 2,
        _counted: 2,
        _device_claim: 1,
        _of_cluster: 3,
    }
    [make] = dice.choices(list(weights), list(weights.values()))
    return make(dice, name, namespace)


def edited(dice: Dice, original: Object) -> tuple[Object, str]:
    """A stored object or its manifest after one edit, and the subresource through which to send it."""
    body = copy.deepcopy(original)
    spec = body["spec"]
    if body["kind"] == "PersistentVolumeClaim":
        spec["resources"]["requests"]["storage"] = dice.choice(AMOUNTS["storage"][2:])
    elif body["kind"] == "Service":
        body["spec"] = service(dice, "", "")["spec"]
    else:
        return body, _edit_pod(dice, spec)
    return body, ""


def _edit_pod(dice: Dice, spec: Object) -> str:
    match dice.choice(["nothing", "image", "tolerate", "forget", "deadline", "resize", "resize", "debug"]):
        case "image":
            spec["containers"][0]["image"] = "app:2"
        case "tolerate":
            spec["tolerations"] = spec.get("tolerations", []) + dice.tolerations()
        case "forget":
            for key in dice.some(["priority", "preemptionPolicy", "tolerations"], 0.6):
                spec.pop(key, None)
        case "deadline":
            spec["activeDeadlineSeconds"] = 60
        case "resize":
            resource = dice.choice(COMPUTE[:2])
            amounts = dice.ascending(resource, 2)
            for side, amount in zip(("requests", "limits"), amounts, strict=True):
                if resource in (amounts_of_side := spec["containers"][0]["resources"].get(side, {})):
                    amounts_of_side[resource] = amount
            return "resize"
        case "debug":
            spec["ephemeralContainers"] = [{"name": "debug", "image": "shell:1", **_secret_uses(dice, 0.5)}]
            return "ephemeralcontainers"
    return ""
