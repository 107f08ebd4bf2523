"""`kubectl apply -f FILE` from Python, with the official client and the cluster's own schema.

python kubectl_apply.py KUBECONFIG FILE...
"""

import json
import sys
from pathlib import Path
from typing import Any

from kubernetes import config, dynamic
from kubernetes.dynamic.exceptions import NotFoundError

import kubepatch

FIELD_MANAGER = "kubectl-client-side-apply"


def read_schema(cluster: Any) -> kubepatch.Schema:
    """Every kind that this cluster serves, with its custom resources."""

    def get(path: str) -> bytes:
        return bytes(cluster.request("GET", path, serialize=False).data)

    groups = json.loads(get("/openapi/v3"))["paths"]
    return kubepatch.Schema.from_openapi([get(f"/openapi/v3/{group}") for group in groups if group.startswith("api")])


def apply(cluster: Any, schema: kubepatch.Schema, manifest: dict[str, Any]) -> str:
    resource = cluster.resources.get(api_version=manifest["apiVersion"], kind=manifest["kind"])
    metadata = manifest["metadata"]
    namespace = metadata.setdefault("namespace", "default") if resource.namespaced else None
    try:
        live = resource.get(name=metadata["name"], namespace=namespace)
    except NotFoundError:
        live = None

    plan = kubepatch.client_side_apply(live, manifest, schema=schema)
    if live is None:
        resource.create(plan.manifest, namespace=namespace, field_manager=FIELD_MANAGER)
        return "created"
    if not plan.patch:
        return "unchanged"
    resource.patch(
        plan.patch,
        name=metadata["name"],
        namespace=namespace,
        content_type=kubepatch.content_type(plan.patch_type),
        field_manager=FIELD_MANAGER,
    )
    return "configured"


def main(kubeconfig: str, *files: str) -> None:
    cluster = dynamic.DynamicClient(config.new_client_from_config(kubeconfig))
    schema = read_schema(cluster)
    for file in files:
        for manifest in kubepatch.load_yaml(Path(file).read_bytes()):
            print(f"{manifest['kind'].lower()}/{manifest['metadata']['name']} {apply(cluster, schema, manifest)}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
