"""The topic `pod-security`: namespaces of every level and version, and Pods that break a control or two."""

import copy
from collections.abc import Iterator
from typing import Any

from harness.manifests import url
from histories.history import Case

from .dice import Dice, Object, named
from .recorder import Place, Recorder

PREFIX = "pod-security.kubernetes.io/"
MODES = [mode + end for mode in ("enforce", "warn", "audit") for end in ("", "-version")]
LEVELS = ["privileged", *["baseline", "restricted"] * 4]
# Those on both sides of each change of the standard.
VERSIONS = ["latest"] * 6 + [f"v1.{it}" for it in (0, 7, 8, 18, 19, *range(21, 38), 99)]
SYSCTLS = [
    "kernel.shm_rmid_forced",
    "kernel.msgmax",
    "net/ipv4/tcp_syncookies",
    *(f"net.ipv4.ip_{it}" for it in ("local_port_range", "local_reserved_ports", "unprivileged_port_start")),
    *(f"net.ipv4.tcp_{it}" for it in ("syncookies", "keepalive_time", "keepalive_intvl", "keepalive_probes")),
    *(f"net.ipv4.tcp_{it}" for it in ("fin_timeout", "rmem", "wmem", "slow_start_after_idle", "notsent_lowat")),
]
PROFILES = [None, {"type": "Unconfined"}, {"type": "RuntimeDefault"}, {"type": "Localhost", "localhostProfile": "a"}]
SELINUX_TYPES = ("container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t")
VOLUMES = {
    "hostPath": {"path": "/a"},
    "emptyDir": {},
    "nfs": {"server": "a", "path": "/a"},
    "csi": {"driver": "example.test"},
    "configMap": {"name": "a"},
    "persistentVolumeClaim": {"claimName": "a"},
    "image": {"reference": "a:1"},
}
HANDLERS = [{action: {"port": 1, **host}} for action in ("httpGet", "tcpSocket") for host in ({}, {"host": "db"})]
# For each field, the values that it may get. None takes it away.
OF_ANY_CONTEXT: dict[str, list[Any]] = {
    "runAsNonRoot": [None, False, True],
    "runAsUser": [0, 1000],
    "seccompProfile": PROFILES,
    "appArmorProfile": PROFILES,
    "seLinuxOptions": [{"user": "a"}, {"role": "a"}, {"level": "s0"}, *({"type": it} for it in SELINUX_TYPES)],
}
OF_CONTAINER_CONTEXT = OF_ANY_CONTEXT | {
    "allowPrivilegeEscalation": [None, True],
    "procMount": ["Default", "Unmasked"],
    "capabilities": [
        None,
        {"drop": ["all"]},
        *({"drop": ["ALL"], "add": [it]} for it in ("NET_BIND_SERVICE", "CHOWN", "SYS_CHROOT", "NET_RAW", "chown")),
    ],
}
OF_CONTAINER: dict[str, list[Any]] = {
    "securityContext": [None, {"privileged": True}, {"privileged": False}],
    "ports": [[{"containerPort": 80, "hostPort": port}] for port in (0, 80)],
    **dict.fromkeys(["livenessProbe", "readinessProbe", "startupProbe"], HANDLERS),
    "lifecycle": [{hook: handler} for hook in ("postStart", "preStop") for handler in HANDLERS],
}
OF_SPEC: dict[str, list[Any]] = {
    **{name: [True, False] for name in ("hostNetwork", "hostPID", "hostIPC")},
    "volumes": [[{"name": "a", kind: source}] for kind, source in VOLUMES.items()],
}
ANNOTATIONS: dict[str, list[Any]] = {
    "container.apparmor.security.beta.kubernetes.io/app": ["unconfined", "runtime/default", "localhost/a", ""],
    "seccomp.security.alpha.kubernetes.io/pod": ["unconfined", "runtime/default", "docker/default", "localhost/a"],
    "container.seccomp.security.alpha.kubernetes.io/app": ["unconfined", "runtime/default"],
}


def labels(dice: Dice) -> Object:
    chosen = {"enforce": (0.85, dice.choice(LEVELS)), "enforce-version": (0.7, dice.choice(VERSIONS))}
    for mode in ("warn", "audit"):
        chosen |= {mode: (0.3, dice.choice(LEVELS)), f"{mode}-version": (0.3, dice.choice(VERSIONS))}
    return {PREFIX + key: value for key, value in dice.optional(**chosen).items()}


def _change(dice: Dice, parent: Object, pool: dict[str, list[Any]]) -> None:
    key = dice.choice(sorted(pool))
    parent[key] = copy.deepcopy(dice.choice(pool[key]))
    if parent[key] is None:
        del parent[key]


def _hardened(name: str) -> Object:
    context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    return {"name": name, "image": "app:1", "securityContext": context}


def _windows_spec(dice: Dice) -> Object:
    is_host_process = dice.chance(0.3)
    context = {"windowsOptions": {"hostProcess": is_host_process}, **dice.optional(runAsNonRoot=(0.8, True))}
    containers = [{"name": "app", "image": "app:1"}]
    return {
        "os": {"name": "windows"},
        "containers": containers,
        "securityContext": context,
        "hostNetwork": is_host_process,
    }


def template(dice: Dice) -> Object:
    """It starts as the restricted level wants it."""
    if dice.chance(0.06):
        return {"metadata": {}, "spec": _windows_spec(dice)}
    containers = [_hardened(it) for it in ["app", *dice.some(["logs"], 0.3)]]
    sidecars = [_hardened(it) | {"restartPolicy": "Always"} for it in dice.some(["proxy"], 0.3)]
    context: Object = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    spec: Object = {"containers": containers, "initContainers": sidecars, "securityContext": context}
    spec |= dice.optional(hostUsers=(0.2, False))
    annotations: Object = {}
    for _ in range(dice.choice([0, 1, 1, 1, 2, 2, 5])):
        container = dice.choice(containers + sidecars)
        sysctls: dict[str, list[Any]] = {"sysctls": [[{"name": it, "value": "1"}] for it in SYSCTLS]}
        places: list[tuple[Object, Object]] = [
            *[(container.setdefault("securityContext", {}), OF_CONTAINER_CONTEXT)] * 3,
            *[(context, OF_ANY_CONTEXT)] * 2,
            (context, sysctls),
            (container, OF_CONTAINER),
            (spec, OF_SPEC),
            (annotations, ANNOTATIONS),
        ]
        _change(dice, *dice.choice(places))
    return {"metadata": {"annotations": annotations}, "spec": spec}


def _workload(dice: Dice, name: str, namespace: str) -> Object:
    pod = template(dice)
    pod["metadata"]["labels"] = {"app": "web"}
    selected = {"selector": {"matchLabels": {"app": "web"}}, "template": pod}
    job = {"template": {**pod, "spec": {**pod["spec"], "restartPolicy": "Never"}}}
    return dice.choice(
        [
            *(named("apps/v1", it, name, namespace, spec=selected) for it in ("Deployment", "ReplicaSet")),
            *(named("apps/v1", it, name, namespace, spec=selected) for it in ("DaemonSet", "StatefulSet")),
            named("batch/v1", "Job", name, namespace, spec=job),
            named("batch/v1", "CronJob", name, namespace, spec={"schedule": "@daily", "jobTemplate": {"spec": job}}),
            named("v1", "ReplicationController", name, namespace, spec={"template": pod}),
            named("v1", "PodTemplate", name, namespace, template=pod),
        ]
    )


class PodSecurityRecorder(Recorder):
    def world(self, number: int) -> Iterator[Case]:
        places = [self.open(f"s{number}-{index}") for index in range(self.NAMESPACES)]
        self.let_caches_settle()
        for place in places:
            pods = [named("v1", "Pod", f"old-{index}", place.name, **template(self.dice)) for index in range(4)]
            place.residents = [pod for pod in pods if self.apply(pod)[0] < 300]
            place.objects += [self.cluster.request("GET", url(pod))[1] for pod in place.residents]
            place.objects.append(
                self.store(named("v1", "Namespace", place.name, metadata={"labels": labels(self.dice)}))
            )
        self.let_caches_settle()
        for place in places:
            for step in range(self.WRITES_IN_NAMESPACE):
                yield self.case(f"{place.name}/{step}", place.objects, self._write(place.name, place.residents))

    def open(self, name: str) -> Place:
        self.store(named("v1", "Namespace", name))
        return Place(name, [self.store(named("v1", "ServiceAccount", "default", name))])

    def _write(self, namespace: str, residents: list[Object]) -> Case:
        dice = self.dice
        match dice.choice(["pod"] * 12 + ["workload"] * 4 + ["relabel"] * 2 + ["edit"] * 2 * bool(residents)):
            case "pod":
                return self.applying(named("v1", "Pod", "new", namespace, **template(dice)))
            case "workload":
                return self.applying(_workload(dice, "new", namespace))
            case "relabel":
                mistakes = {
                    PREFIX + it: dice.choice(["", "Baseline", "1.30", "v1.03", "v2.0"]) for it in dice.some(MODES, 0.04)
                }
                return self.applying(named("v1", "Namespace", namespace, metadata={"labels": labels(dice) | mistakes}))
        pod = copy.deepcopy(dice.choice(residents))
        match dice.choice(["label", "image", "debug"]):
            case "label":
                pod["metadata"]["labels"] = {"a": "b"}
            case "image":
                pod["spec"]["containers"][-1]["image"] = "app:2"
            case "debug":
                debugger = dice.choice([_hardened("debug"), {"name": "debug", "image": "shell:1"}])
                return self.applying(pod | {"spec": {"ephemeralContainers": [debugger]}}, "ephemeralcontainers")
        return self.applying(pod)
