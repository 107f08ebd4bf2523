"""The topic `policies`: random policies, and the writes that they may match.

Most bindings only warn, so one write shows what each of many policies makes of it.
"""

import time
from collections.abc import Callable, Iterator

from harness.manifests import url
from histories.history import Case

from . import policy_parts
from .dice import Dice, Object, named
from .policy_parts import GROUP, labels
from .recorder import Recorder

REGISTRATION = "admissionregistration.k8s.io/v1"
MUTATORS = [f"m{index}" for index in range(12)]
PATIENCE_SECONDS = 60


def _definition() -> Object:
    numbers = {"type": "object", "properties": {name: {"type": "integer"} for name in ("size", "replicas")}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": numbers, "status": numbers}}}
    versions: list[Object] = [
        {"name": name, "served": True, "storage": name == "v1", "schema": schema, "subresources": {"status": {}}}
        for name in ("v1", "v2")
    ]
    spec = {
        "group": GROUP,
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": versions,
    }
    return named("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"widgets.{GROUP}", spec=spec)


def subjects(dice: Dice, name: str, namespace: str) -> list[Object]:
    """One object of each kind."""
    container = {"name": "app", "image": dice.choice(["app:1", "app:latest"])}
    container |= dice.optional(resources=(0.5, {"limits": {"cpu": dice.choice(["0.5", 2])}}))
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}}
    workload = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    target = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    members: list[tuple[str, str, Object]] = [
        ("v1", "Pod", {"spec": template["spec"]}),
        ("v1", "ConfigMap", dice.optional(data=(0.6, {"mode": dice.choice(["a", "b"])}))),
        ("v1", "Service", {"spec": {"clusterIP": "None", "ports": [{"name": "a", "port": 80}]}}),
        ("v1", "Event", {"involvedObject": {"namespace": namespace}}),
        ("apps/v1", "Deployment", {"spec": workload | dice.optional(replicas=(0.7, dice.randint(0, 4)))}),
        (f"autoscaling/v{dice.randint(1, 2)}", "HorizontalPodAutoscaler", {"spec": target}),
        (f"{GROUP}/v{dice.randint(1, 2)}", "Widget", {"spec": {"size": dice.randint(1, 3)}}),
    ]
    return [
        named(version, kind, name, namespace, metadata={"labels": labels(dice)}, **rest)
        for version, kind, rest in members
    ]


def _marker(kind: str, name: str, spec: Object, binding: Object) -> list[Object]:
    """A policy and its binding, for ConfigMaps named `marker` alone."""
    rule = {"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    constraints = {"resourceRules": [rule | {"resourceNames": ["marker"]}]}
    return [
        named(REGISTRATION, kind, name, spec={"matchConstraints": constraints, **spec}),
        named(REGISTRATION, f"{kind}Binding", name, spec={"policyName": name, **binding}),
    ]


def _warning_marker(name: str, **spec: object) -> list[Object]:
    validations = [{"expression": "false"}]
    return _marker(
        "ValidatingAdmissionPolicy", name, {"validations": validations, **spec}, {"validationActions": ["Warn"]}
    )


def _mutating_marker(name: str, **spec: object) -> list[Object]:
    patch = {"expression": f"Object{{data: {{'{name}': 'a'}}}}"}
    mutations = [{"patchType": "ApplyConfiguration", "applyConfiguration": patch}]
    return _marker("MutatingAdmissionPolicy", name, {"mutations": mutations, "reinvocationPolicy": "Never", **spec}, {})


class PolicyRecorder(Recorder):
    NAMESPACES = 4

    def world(self, number: int) -> Iterator[Case]:
        dice = self.dice
        mutates = "mutatingadmissionpolicies" in str(self.cluster.request("GET", f"/apis/{REGISTRATION}")[1])
        if number == 0:
            self._prepare(mutates=mutates)
        namespaces = [f"p{number}-{index}" for index in range(self.NAMESPACES)]
        objects, residents = [_definition()], []
        for name in namespaces:
            objects.append(self.store(named("v1", "Namespace", name, metadata={"labels": labels(dice)})))
            objects.append(self.store(named("v1", "ServiceAccount", "default", name)))
            residents += subjects(dice, "old", name) + subjects(dice, "other", name)[1:2]
        objects += [self.store(it) for it in residents]

        actions = [["Warn"]] * 10 + dice.some([["Deny"], ["Deny", "Audit"], ["Audit"]], 0.35)
        policies = [
            it
            for index, chosen in enumerate(actions)
            for it in policy_parts.validating(dice, f"v{index}", namespaces, chosen)
        ]
        policies += [it for name in MUTATORS * mutates for it in policy_parts.mutating(dice, name, namespaces)]
        objects += self.enforce(policies, f"marker-{number}", mutates=mutates)
        for step in range(self.NAMESPACES * self.WRITES_IN_NAMESPACE):
            yield self.case(f"p{number}/{step}", objects, self._write(dice.choice(namespaces), residents))
        for policy in policies:
            self.cluster.request("DELETE", url(policy))
        # Otherwise one of them might deny a part of the next world.
        self.enforce([], f"cleared-{number}", mutates=mutates)

    def _prepare(self, *, mutates: bool) -> None:
        self.store(_definition())
        self._wait(lambda: self.cluster.request("GET", f"/apis/{GROUP}/v2/widgets")[0] == 200)
        # A server stops following a kind when its last policy goes, and may fail to start again.
        for index, (api_version, kind) in enumerate(policy_parts.PARAM_KINDS):
            for make in [_warning_marker, *[_mutating_marker] * mutates]:
                for keeper in make(f"keeper-{index}", paramKind={"apiVersion": api_version, "kind": kind}):
                    self.store(keeper)
        # Until then, it may deny the marker for a kind that it has not heard of.
        self.enforce([], "ready", mutates=mutates)

    def enforce(self, policies: list[Object], marker: str, *, mutates: bool) -> list[Object]:
        """Stores policies, and waits until a marker that is stored after them acts."""
        stored = [self.store(it) for it in policies]
        markers = [self.store(it) for it in _warning_marker(marker) + _mutating_marker(marker) * mutates]

        def acts() -> bool:
            path = "/api/v1/namespaces/default/configmaps?dryRun=All"
            answer = self.cluster.request("POST", path, named("v1", "ConfigMap", "marker"))[1]
            warns = any(f"'{marker}'" in it for it in self.cluster.warnings)
            # One of the policies may deny it, and then its change does not show.
            return warns and (not mutates or "code" in answer or marker in answer.get("data", {}))

        self._wait(acts)
        self.let_caches_settle()
        for each in markers:
            self.cluster.request("DELETE", url(each))
        return stored

    def _wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("the server has not taken up a definition or a policy")
            time.sleep(0.1)

    def _write(self, namespace: str, residents: list[Object]) -> Case:
        dice = self.dice
        choice = dice.choice(["create"] * 8 + ["update"] * 6 + ["namespace"] * 2 + ["scale", "status"])
        manifest = dice.choice(subjects(dice, "new" if choice == "create" else "old", namespace))
        if choice == "namespace":
            manifest = named("v1", "Namespace", dice.choice([namespace, "new"]), metadata={"labels": labels(dice)})
        manifest["metadata"]["labels"]["mutator"] = dice.choice(MUTATORS)
        if choice not in ("scale", "status"):
            return self.applying(manifest)
        kinds = ["Deployment"] if choice == "scale" else ["Deployment", "Widget"]
        resident = dice.choice([it for it in residents if it["kind"] in kinds])
        patch = {"spec" if choice == "scale" else "status": {"replicas": dice.randint(1, 4)}}
        live = self.cluster.request("GET", url(resident))[1]
        return {"op": "server_patch", "type": "merge", "live": live, "patch": patch, "subresource": choice}
