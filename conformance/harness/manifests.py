"""The real releases in ../shared/manifests, and their place on a server."""

import json
import os
import re
from pathlib import Path
from typing import Any

from harness.cluster import Cluster

Object = dict[str, Any]

# Each folder holds old.yaml and new.yaml.
PROJECTS = sorted((Path(__file__).absolute().parents[3] / "shared/manifests").glob("*/"))
if not PROJECTS and "CI" in os.environ and "WITHOUT_SHARED" not in os.environ:
    raise SystemExit("CI needs ../shared, or WITHOUT_SHARED=1")
GLOBAL_KINDS = re.compile("^Cluster|(Namespace|Class|Configuration|Node|Volume|Definition|AdmissionPolicy(Binding)?)$")
SKIPPED = "skipped the releases: ../shared/manifests is absent"
# A release's own webhook has no server behind it.
WITHOUT_WEBHOOKS = "--disable-admission-plugins=ValidatingAdmissionWebhook"


def read_objects(printed: str) -> list[Object]:
    """What `kubectl -o json` prints: objects in a row, or a List."""
    objects: list[Object] = []
    while printed := printed.lstrip():
        document, end = json.JSONDecoder().raw_decode(printed)
        objects += document["items"] if document["kind"] == "List" else [document]
        printed = printed[end:]
    return objects


def url(manifest: Object) -> str:
    version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
    plural = re.sub("ys$", "ies", kind.lower() + ("es" if kind.endswith("s") else "s"))
    is_global = GLOBAL_KINDS.search(kind)
    scope = "" if is_global else f"/namespaces/{metadata.get('namespace', 'default')}"
    return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{plural}/{metadata['name']}"


def remove(cluster: Cluster, objects: list[Object]) -> None:
    # With no controllers, a deleted namespace would never go.
    for manifest in objects:
        if manifest["kind"] != "Namespace":
            cluster.request("DELETE", url(manifest) + "?propagationPolicy=Background")
