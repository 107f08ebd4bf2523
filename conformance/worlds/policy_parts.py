"""Random admission policies, with their bindings."""

from .dice import Dice, Object, named

GROUP = "example.test"
LABELS = {"tier": ["prod", "test"], "team": ["a", "b"]}
PARAM_KINDS = [("v1", "ConfigMap"), (f"{GROUP}/v1", "Widget"), (f"{GROUP}/v2", "Widget"), ("v1", "Namespace")]
RESOURCES = [
    ("", "v1", ["pods"]),
    ("", "v1", ["configmaps", "services"]),
    ("", "v1", ["namespaces"]),
    ("", "v1", ["events"]),
    ("events.k8s.io", "v1", ["events"]),
    ("apps", "v1", ["deployments"]),
    ("apps", "*", ["deployments/*"]),
    ("*", "*", ["*/status", "*/scale"]),
    ("autoscaling", "v1", ["horizontalpodautoscalers"]),
    ("autoscaling", "v2", ["*"]),
    (GROUP, "v1", ["widgets"]),
    (GROUP, "v2", ["widgets", "widgets/status"]),
    *[("*", "*", ["*"])] * 6,
    *[("*", "*", ["*/*"])] * 4,
]
# A message shows what one of these is, and a validation compares it. Many fail on some objects.
TEXTS = [
    *(f"request.{it}" for it in ("operation", "name", "namespace", "subResource", "requestSubResource")),
    *(f"request.{it}.{part}" for it in ("kind", "requestKind") for part in ("group", "version", "kind")),
    *(f"request.{it}.{part}" for it in ("resource", "requestResource") for part in ("group", "version", "resource")),
    *(f"string({it}.{path})" for it in ("object", "oldObject") for path in ("apiVersion", "kind", "metadata.name")),
    *(f"string(object.metadata.{it})" for it in ("namespace", "generation", "labels.tier", "labels.size()")),
    *(f"string(object.spec.{it})" for it in ("replicas", "type", "size", "dnsPolicy", "ports[0].targetPort")),
    *(f"string(object.spec.containers[0].{it})" for it in ("imagePullPolicy", "resources.limits.cpu", "image")),
    "string(object.spec.targetCPUUtilizationPercentage)",
    "string(object.spec.metrics[0].resource.name)",
    "string(object.status.phase)",
    "string(object.?data.mode.orValue('none'))",
    "string(request.options.kind)",
    "namespaceObject.metadata.name",
    "namespaceObject.metadata.labels.tier",
    "namespaceObject.status.phase",
]
TESTS = [
    "false",
    "oldObject == null",
    "namespaceObject == null",
    "oldObject == null || object.spec == oldObject.spec",
    "object.spec.replicas <= 2",
    "object.spec.containers.all(c, !c.image.endsWith(':latest'))",
    "object.spec.containers.exists(c, quantity(c.resources.limits.cpu).isLessThan(quantity('1')))",
    "object.metadata.name.matches('^old')",
    "'team' in object.metadata.labels",
    *(f"has({it})" for it in ("request.subResource", "request.namespace", "request.name", "object.data")),
    *(f"has(object.{it})" for it in ("spec", "status", "metadata.labels", "metadata.annotations")),
    *(f"has(object.spec.{it})" for it in ("securityContext", "hostNetwork", "strategy", "selector", "paused")),
    *(f"has(object.spec.template.{it})" for it in ("metadata.creationTimestamp", "spec.volumes")),
    "has(object.spec.containers[0].resources)",
    "has(oldObject.metadata.creationTimestamp)",
]
OF_PARAMS = ["params == null", "params.metadata.labels.team == 'a'", "params.kind == 'Widget'", "has(params.data.mode)"]
CONTAINER = "Object{{spec: Object.spec{{containers: [Object.spec.containers{{{}}}]}}}}"
CONFIGURATIONS = [
    "Object{metadata: Object.metadata{labels: {'by': request.operation}}}",
    "Object{metadata: Object.metadata{annotations: {'runs': object.metadata.?annotations.runs.orValue('') + 'x'}}}",
    "Object{metadata: Object.metadata{finalizers: ['example.test/a']}}",
    "Object{metadata: Object.metadata{labels: {'bad key': 'a'}}}",
    "Object{metadata: Object.metadata{labels: {'a': namespaceObject.metadata.name}}}",
    "Object{spec: Object.spec{replicas: object.spec.replicas + 1}}",
    "Object{spec: Object.spec{size: 7}}",
    "Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'a', operator: 'Exists'}]}}",
    "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'b', port: 81}]}}",
    "Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}",
    "Object{data: {'added': 'a'}}",
    CONTAINER.format("name: 'proxy', image: 'proxy:1'"),
    CONTAINER.format("name: 'app', env: [Object.spec.containers.env{name: 'A', value: 'b'}]"),
    CONTAINER.format("name: 'app', args: ['a']"),
    CONTAINER.format("image: 'nameless:1'"),
]
OPERATIONS = [
    "op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('example.test/a'), value: 'b'",
    "op: 'add', path: '/metadata/annotations', value: {'a': string(object.kind)}",
    "op: 'test', path: '/metadata/labels/tier', value: 'prod'",
    "op: 'test', path: '/spec/replicas', value: 1",
    "op: 'test', path: '/nothing/here', value: 1",
    "op: 'remove', path: '/metadata/labels/team'",
    "op: 'copy', from: '/metadata/labels', path: '/metadata/annotations'",
    "op: 'move', from: '/metadata/labels/tier', path: '/metadata/labels/stage'",
    "op: 'replace', path: '/spec/replicas', value: 3",
    "op: 'replace', path: '/spec/replicas', value: 'three'",
    "op: 'add', path: '/spec/nothing', value: true",
    "op: 'add', path: '/spec/containers/-', value: Object.spec.containers{name: 'last', image: 'last:1'}",
]


def labels(dice: Dice) -> Object:
    return {key: dice.choice(LABELS[key]) for key in dice.some(sorted(LABELS), 0.7)}


def _selector(dice: Dice) -> Object:
    key = dice.choice(sorted(LABELS))
    value = dice.choice(LABELS[key])
    expressions: list[Object] = [{"operator": "NotIn", "values": [value]}, {"operator": "Exists"}]
    expression = dice.choice(expressions)
    return dice.choice([{"matchLabels": {key: value}}, {"matchExpressions": [{"key": key, **expression}]}])


def _rule(dice: Dice) -> Object:
    group, version, resources = dice.choice(RESOURCES)
    operations = dice.choice([["CREATE"], ["UPDATE"], *[["CREATE", "UPDATE"]] * 4])
    rule = {"operations": operations, "apiGroups": [group], "apiVersions": [version], "resources": resources}
    return rule | dice.optional(scope=(0.15, dice.choice(["Cluster", "Namespaced"])), resourceNames=(0.08, ["old"]))


def _resources(dice: Dice, *, has_rules: float) -> Object:
    return dice.optional(
        resourceRules=(has_rules, [_rule(dice) for _ in range(dice.randint(1, 3))]),
        excludeResourceRules=(0.1, [_rule(dice)]),
        matchPolicy=(0.3, dice.choice(["Exact", "Equivalent"])),
        namespaceSelector=(0.2, _selector(dice)),
        objectSelector=(0.15, _selector(dice)),
    )


def _common_spec(dice: Dice) -> Object:
    api_version, kind = dice.choice(PARAM_KINDS[:1] * 3 + PARAM_KINDS)
    conditions = [{"name": name, "expression": dice.choice(TESTS[1:])} for name in "ab"[: dice.randint(1, 2)]]
    return {"matchConstraints": _resources(dice, has_rules=1)} | dice.optional(
        failurePolicy=(0.5, dice.choice(["Fail", "Ignore"])),
        matchConditions=(0.25, conditions),
        paramKind=(0.3, {"apiVersion": api_version, "kind": kind}),
    )


def _validation(dice: Dice, spec: Object) -> Object:
    tests = [*TESTS, *["false"] * 10, *(["variables.test"] * 9 if "variables" in spec else [])]
    shown = dice.choice(TEXTS + (["variables.text"] * 20 if "variables" in spec else []))
    expression = dice.choice(OF_PARAMS if "paramKind" in spec and dice.chance(0.6) else tests)
    return {"expression": expression} | dice.optional(
        message=(0.5, "it is not so"),
        messageExpression=(0.8, f"'it is ' + {shown}"),
        reason=(0.3, dice.choice(["Forbidden", "Invalid", "RequestEntityTooLarge"])),
    )


def _binding_spec(dice: Dice, policy: Object, namespaces: list[str], *, may_select: bool) -> Object:
    spec = {"policyName": policy["metadata"]["name"]} | dice.optional(
        matchResources=(0.4, _resources(dice, has_rules=0.3))
    )
    if "paramKind" not in policy["spec"] or dice.chance(0.1):
        return spec
    is_namespace = policy["spec"]["paramKind"]["kind"] == "Namespace"
    name = dice.choice([*[namespaces[0] if is_namespace else "old"] * 8, "absent"])
    # Earlier worlds have left their namespaces, which a selector would find.
    choice = {"selector": _selector(dice)} if may_select and not is_namespace and dice.chance(0.4) else {"name": name}
    reference = choice | dice.optional(namespace=(0.05 if is_namespace else 0.7, dice.choice(namespaces)))
    return spec | {"paramRef": reference | {"parameterNotFoundAction": dice.choice(["Allow", "Allow", "Deny"])}}


def validating(dice: Dice, name: str, namespaces: list[str], actions: list[str]) -> list[Object]:
    spec = _common_spec(dice)
    variables = [{"name": "test", "expression": dice.choice(TESTS)}, {"name": "text", "expression": dice.choice(TEXTS)}]
    spec |= dice.optional(
        variables=(0.3, variables),
        auditAnnotations=(0.03, [{"key": "a", "valueExpression": dice.choice(TEXTS)}]),
    )
    # A server takes parameters in any order, and names the first validation that fails.
    count = 1 if "paramKind" in spec and "Deny" in actions else dice.randint(1, 3)
    spec["validations"] = [_validation(dice, spec) for _ in range(count)]
    api_version = "admissionregistration.k8s.io/v1"
    policy = named(api_version, "ValidatingAdmissionPolicy", name, spec=spec)
    specs = [
        _binding_spec(dice, policy, namespaces, may_select="Deny" not in actions) for _ in range(dice.choice([1, 1, 2]))
    ]
    return [policy] + [
        named(
            api_version, "ValidatingAdmissionPolicyBinding", f"{name}-{index}", spec=it | {"validationActions": actions}
        )
        for index, it in enumerate(specs)
    ]


def _mutation(dice: Dice) -> Object:
    if dice.chance(0.55):
        return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": dice.choice(CONFIGURATIONS)}}
    operations = ", ".join(f"JSONPatch{{{it}}}" for it in dice.sample(OPERATIONS, dice.randint(1, 2)))
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{operations}]"}}


def mutating(dice: Dice, name: str, namespaces: list[str]) -> list[Object]:
    """It is only for objects that have its name in the label `mutator`, as a server runs several in any order."""
    spec: Object = _common_spec(dice) | {
        "mutations": [_mutation(dice) for _ in range(dice.randint(1, 3))],
        "reinvocationPolicy": dice.choice(["Never", "IfNeeded"]),
        "failurePolicy": dice.choice(["Fail", "Ignore", "Ignore"]),
    }
    spec["matchConstraints"]["objectSelector"] = {"matchLabels": {"mutator": name}}
    api_version = "admissionregistration.k8s.io/v1"
    policy = named(api_version, "MutatingAdmissionPolicy", name, spec=spec)
    binding = _binding_spec(dice, policy, namespaces, may_select=False)
    return [policy, named(api_version, "MutatingAdmissionPolicyBinding", name, spec=binding)]
