"""Records what a real server makes of CEL rules, patterns, formats and definitions.

    make record-expressions

It rewrites `expect` in each line of two files, so a new case needs only its inputs. In
expressions.jsonl, a `rule` judges the object of expressions-subject.json, and a `schema`
judges its own `value`. In definitions.jsonl, a CustomResourceDefinition has a `schema` for its
`spec`, or is changed by a merge `patch`.
"""

import json
import re
import time
from pathlib import Path
from typing import Any

from harness.cluster import Cluster

CASES = Path(__file__).parents[1] / "cases/validation"
SUBJECT = json.loads((CASES / "expressions-subject.json").read_text())
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

Case = dict[str, Any]


def definition(kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.example.test"},
        "spec": {
            "group": "example.test",
            "scope": "Cluster",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def causes(cluster: Cluster, path: str, body: dict[str, Any]) -> list[dict[str, str]]:
    """Why a POST is refused. A new resource takes a moment to be served."""
    for _ in range(100):
        status, answer = cluster.request("POST", path, body)
        if status in (201, 422):
            return answer["details"]["causes"] if status == 422 else []
        time.sleep(0.2)
    raise RuntimeError(f"{path}: {status} {answer}")


def create(cluster: Cluster, kind: str, spec: Any) -> list[dict[str, str]]:
    body = {"apiVersion": "example.test/v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec}
    return causes(cluster, f"/apis/example.test/v1/{kind.lower()}s", body)


def number(pattern: str, text: str) -> int:
    found = re.findall(pattern, text)
    if not found:
        raise RuntimeError(f"no case is named in: {text}")
    return int(found[-1])


def record_rules(cluster: Cluster, cases: list[Case]) -> None:
    """The outcome is `true`, `false` or `error`; or `syntax`, or `untyped` for types and costs."""
    while True:
        rules = [{"rule": case["rule"], "message": f"case {at}"} for at, case in enumerate(cases)]
        spec = {**SUBJECT["schema"], "x-kubernetes-validations": rules}
        refused = causes(cluster, DEFINITIONS, definition("Rule", spec))
        if not refused:
            break
        # The total cost of the schema is blamed on the root and on several rules.
        own = [cause for cause in refused if "cost total" not in cause["message"]] or refused
        failures = {number(r"validations\[(\d+)\]", cause["field"]): cause["message"] for cause in own}
        for at, message in failures.items():
            is_syntax = re.search("Syntax error|invalid .*(literal|has)|reserved", message)
            cases[at]["expect"] = "syntax" if is_syntax else "untyped"
        cases = [case for at, case in enumerate(cases) if at not in failures]
    for case in cases:
        case["expect"] = "true"
    for cause in create(cluster, "Rule", SUBJECT["value"]):
        cases[number(r"case (\d+)", cause["message"])]["expect"] = (
            "error" if " rule: case" in cause["message"] else "false"
        )


def record_schemas(cluster: Cluster, cases: list[Case]) -> None:
    """The outcome is `true`, `false`, or for a refused definition `syntax`."""
    properties = {f"p{at}": case["schema"] for at, case in enumerate(cases)}
    for case in cases:
        case["expect"] = "true"
    while refused := causes(cluster, DEFINITIONS, definition("Value", {"type": "object", "properties": properties})):
        for at in {number(r"\[p(\d+)\]", cause["field"]) for cause in refused}:
            cases[at]["expect"] = "syntax"
            del properties[f"p{at}"]
    for cause in create(cluster, "Value", {name: cases[int(name[1:])]["value"] for name in properties}):
        cases[number(r"spec\.p(\d+)", cause["field"] + cause["message"])]["expect"] = "false"


def merged(base: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    members = {**(base or {}), **{key: merged((base or {}).get(key), value) for key, value in patch.items()}}
    return {key: value for key, value in members.items() if value is not None}


def record_definitions(cluster: Cluster, cases: list[Case]) -> None:
    for case in cases:
        body = merged(definition("Widget", case.get("schema", {"type": "object"})), case.get("patch", {}))
        found = causes(cluster, DEFINITIONS + "?dryRun=All", body)
        case["expect"] = sorted({f"{it['reason'].removeprefix('FieldValue')} {it['field']}" for it in found})


def main() -> None:
    files = [CASES / "expressions.jsonl", CASES / "definitions.jsonl"]
    expressions, definitions = ([json.loads(line) for line in file.read_text().splitlines()] for file in files)
    with Cluster() as cluster:
        record_rules(cluster, [case for case in expressions if "rule" in case])
        record_schemas(cluster, [case for case in expressions if "schema" in case])
        record_definitions(cluster, definitions)
    for file, cases in zip(files, (expressions, definitions), strict=True):
        file.write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases))


if __name__ == "__main__":
    main()
