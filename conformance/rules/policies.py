"""Admission policies and webhooks with random expressions."""

import random
from typing import Any

from .grammar import Writer, choices

Json = dict[str, Any]

GROUP = "admissionregistration.k8s.io/v1"
NAMES = {
    "bool": """request.dryRun; object.spec.on; authorizer.requestResource.check('get').allowed()
        authorizer.group('').resource('pods').namespace('a').labelSelector('a').check('list').allowed()
        authorizer.serviceAccount('a', 'b').path('/').check('get').errored()""",
    "int": "object.spec.count; namespaceObject.metadata.generation; params.count",
    "string": """object.metadata.name; request.namespace; request.userInfo.username; request.kind.kind
        namespaceObject.metadata.namespace; namespaceObject.status.conditions[0].type; oldObject.kind""",
    "timestamp": "namespaceObject.metadata.creationTimestamp",
    "ints": "object.spec.ints",
    "strings": "request.userInfo.groups; object.spec.strings",
    "map": "namespaceObject.metadata.labels; object.metadata.labels",
    "items": "object.spec.containers",
    "item": "object.spec.containers[0]",
    "dyn": "object.spec; request.options",
}
RULES = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]


def resource(kind: str, members: Json) -> Json:
    return {"apiVersion": GROUP, "kind": kind, "metadata": {"name": "a"}, **members}


def path(manifest: Json) -> str:
    return f"/apis/{GROUP}/{manifest['kind'].lower().replace('policy', 'policie')}s"


def mutation(rng: random.Random, writer: Writer) -> Json:
    text = writer.write("string", 2)
    if rng.random() < 0.5:
        labels = writer.write("map", 1)
        value = rng.choice([f"Object.metadata{{name: {text}, labels: {labels}}}", f"{{'name': {text}}}"])
        expression = rng.choice([f"Object{{metadata: {value}}}"] * 5 + [value, "Object{?a: object.?a}"])
        return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}
    key = rng.choice(["value"] * 5 + ["from", "valeu"])
    patch = f"JSONPatch{{op: 'add', path: '/a/' + jsonpatch.escapeKey({text}), {key}: {writer.write('ints', 1)}}}"
    forms = [f"[{patch}]"] * 3 + [patch, "[]", f"object.a ? [{patch}] : []", f"object.a.map(a, {patch})"]
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": rng.choice(forms)}}


def manifest(rng: random.Random, has_mutating_policies: bool) -> Json:
    names = {kind: choices(text) for kind, text in NAMES.items()}
    writer = Writer(rng, names, mistakes=rng.choice([0, 0, 0.03, 0.1]))
    conditions = [{"name": "a", "expression": writer.write("bool", 3)}]
    if rng.random() < 0.15:
        hook = {
            "name": "a.example.test",
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "clientConfig": {"service": {"namespace": "a", "name": "a"}},
            "matchConditions": conditions,
        }
        return resource("ValidatingWebhookConfiguration", {"webhooks": [hook]})
    spec: Json = {"matchConstraints": {"resourceRules": RULES}, "variables": []}
    if rng.random() < 0.8:
        spec["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
    if rng.random() < 0.2:
        spec["matchConditions"] = conditions
    for number in range(rng.choice([0, 1, 2])):
        kind = rng.choice(["bool", "int", "string", "strings", "map", "maybe", "duration", "quantity"])
        spec["variables"].append({"name": f"v{number}", "expression": writer.write(kind, 2)})
        names[kind] = [f"variables.v{number}", *names.get(kind, [])[:1]]
    if has_mutating_policies and rng.random() < 0.35:
        spec.update(reinvocationPolicy="Never", mutations=[mutation(rng, writer)])
        return resource("MutatingAdmissionPolicy", {"spec": spec})
    spec["validations"] = [{"expression": writer.write("bool", 3)}]
    if rng.random() < 0.3:
        spec["validations"][0]["messageExpression"] = writer.write("string", 2)
    if rng.random() < 0.2:
        spec["auditAnnotations"] = [{"key": "a", "valueExpression": writer.write("string", 2)}]
    return resource("ValidatingAdmissionPolicy", {"spec": spec})
