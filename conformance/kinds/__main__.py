"""Records how a real server locks, creates, counts generations and splits status, for every kind it serves.

    make conformance-kinds

The output has the format of cases/server.jsonl, and `make conformance-kinds` replays it. samples.json holds,
for each kind, the smallest valid `body`, a `change` to it if the kind allows one, and a `status`.
"""

import base64
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.cluster import Cluster

Json = dict[str, Any]

# Some kinds exist only with their gate. The one that stays off would add a default to StatefulSets.
GATES = "AllAlpha=true,AllBeta=true,MaxUnavailableStatefulSet=false"
ALL_APIS = ("--runtime-config=api/all=true", f"--feature-gates={GATES}")
OPERATIONS = {
    "apply": ("server_side_apply", "manifest"),
    "object": ("update", "object"),
    "merge": ("server_patch", "patch"),
}


def openssl(folder: Path, command: str) -> bytes:
    return subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True).stdout


def load_samples(folder: Path) -> Json:
    """The samples, with throwaway keys and certificates where the server checks them."""
    openssl(folder, "genpkey -algorithm ed25519 -out sample.key")
    (folder / "uid").write_text("a")
    binary = {
        "request": "req -new -key sample.key -subj /CN=a",
        "key": "pkey -in sample.key -pubout -outform DER",
        "proof": "pkeyutl -sign -inkey sample.key -rawin -in uid",
    }
    values = {name: base64.b64encode(openssl(folder, command)).decode() for name, command in binary.items()}
    for name in ("certificate", "other-certificate"):
        values[name] = openssl(folder, f"req -x509 -key sample.key -subj /CN={name}").decode()
    text = Path(__file__).with_name("samples.json").read_text()
    for name, value in values.items():
        text = text.replace(f'"${name}"', json.dumps(value))
    return dict(json.loads(text))


def metadata(mark: str) -> Json:
    owner = {"apiVersion": "v1", "kind": "Node", "name": mark, "uid": mark}
    marks = {mark: "1"}
    return {"labels": marks, "annotations": marks, "finalizers": [f"example.test/{mark}"], "ownerReferences": [owner]}


class Probe:
    """The writes to one object of one kind."""

    def __init__(self, cluster: Cluster, api_version: str, resource: Json, sample: Json) -> None:
        self.cluster, self.sample = cluster, sample
        self.label = f"{api_version} {resource['kind']}"
        name = sample.get("name", "probe")
        self.head = {"apiVersion": api_version, "kind": resource["kind"]}
        self.identity = {"name": name, "namespace": "default"}  # A kind without namespaces drops the second.
        scope = "/namespaces/default" if resource["namespaced"] else ""
        self.url = f"{prefix(api_version)}{scope}/{resource['name']}/{name}"

    def manifest(self, body: Json, **meta: Any) -> Json:
        return {**self.head, "metadata": {**self.identity, **meta}, **body}

    def read(self) -> Any:
        code, body = self.cluster.request("GET", self.url)
        return body if code == 200 else None

    def write(self, step: str, kind: str, body: Json, subresource: str = "", *, dry: bool = False) -> Json:
        op, argument = OPERATIONS[kind]
        case = {"name": f"{self.label} {step}", "op": op, "live": self.read(), argument: body, "field_manager": step}
        case["admission"] = "default"
        if kind == "merge":
            case["type"] = kind
        url = self.url
        if subresource:
            case["subresource"] = subresource
            url += f"/{subresource}"
        url += f"?fieldManager={step}" + ("&dryRun=All" if dry else "")
        code, answer = self.cluster.request("PUT" if kind == "object" else "PATCH", url, body, kind)
        if code < 300:
            return {**case, "expect": self.read() if subresource == "scale" else answer}
        if code not in (404, 409) and "must be specified for an update" not in answer["message"]:
            raise RuntimeError(f"{case['name']}: the sample is not valid: {answer['message']}")
        return {**case, "error": answer}

    def edited(self, version: str) -> Json:
        live = self.read()
        return {**live, "metadata": {**live["metadata"], "resourceVersion": version}}

    def run(self, subresources: set[str]) -> Iterator[Json]:
        body, change = self.sample["body"], self.sample.get("change", {})
        status = {"status": self.sample["status"]} if "status" in subresources else {}
        yield self.write("create-by-put", "object", self.manifest(body), dry=True)
        yield self.write("create-with-status", "apply", self.manifest({**body, **status}, generation=7), dry=True)
        yield self.write("create", "apply", self.manifest(body, labels={"tracked": "1"}))
        if self.head["kind"] in ("APIService", "CustomResourceDefinition", "FlowSchema"):
            time.sleep(2)  # The server's own controllers write their status.
        yield self.write("unconditional", "object", self.edited(""), dry=True)
        yield self.write("stale", "object", self.edited("1"))
        for field, value in metadata("main").items():
            yield self.write(field, "merge", {"metadata": {field: value}}, dry=True)
        yield self.write("change", "merge", change, dry=True)
        if status:
            yield self.write("status-through-main", "merge", status, dry=True)
            yield self.write("unconditional-status", "object", self.edited(""), "status", dry=True)
            everything = self.manifest({**change, **status}, **metadata("status"))
            yield self.write("status", "merge", everything, "status", dry=True)
        if "scale" in subresources:
            yield self.write("scale", "merge", {"spec": {"replicas": 4}}, "scale")
        self.cluster.request("PATCH", self.url, {"metadata": {"finalizers": None}}, "merge")
        self.cluster.request("DELETE", self.url)


def prefix(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def record(cluster: Cluster) -> Iterator[Json]:
    samples = load_samples(cluster.dir)
    groups = cluster.request("GET", "/apis")[1]["groups"]
    for api_version in ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]:
        resources = cluster.request("GET", prefix(api_version))[1]["resources"]
        for resource in resources:
            if "/" in resource["name"] or "patch" not in resource["verbs"]:
                continue
            subresources = {r["name"].split("/")[1] for r in resources if r["name"].startswith(resource["name"] + "/")}
            sample = samples.get(f"{api_version} {resource['kind']}") or samples[resource["kind"]]
            yield from Probe(cluster, api_version, resource, sample).run(subresources)


def main() -> None:
    with Cluster(*ALL_APIS) as cluster, Path(sys.argv[1]).open("w") as out:
        out.writelines(json.dumps(case) + "\n" for case in record(cluster))


if __name__ == "__main__":
    main()
