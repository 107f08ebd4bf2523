"""The real releases in ../shared/manifests, and their place on a server."""

from pathlib import Path
from typing import Any

from cluster import Cluster

Object = dict[str, Any]

# Each folder holds old.yaml and new.yaml.
PROJECTS = sorted((Path(__file__).absolute().parent / "../../shared/manifests").glob("*/"))
SKIPPED = "skipped the releases: ../shared/manifests is absent"
# A release's own webhook has no server behind it.
WITHOUT_WEBHOOKS = "--disable-admission-plugins=ValidatingAdmissionWebhook"


def url(manifest: Object) -> str:
    version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    is_global = kind.startswith("Cluster") or kind.endswith(("Namespace", "Class", "Configuration"))
    scope = "" if is_global else f"/namespaces/{metadata.get('namespace', 'default')}"
    return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{plural}/{metadata['name']}"


def remove(cluster: Cluster, objects: list[Object]) -> None:
    # With no controllers, a deleted namespace would never go.
    for manifest in objects:
        if manifest["kind"] != "Namespace":
            cluster.request("DELETE", url(manifest) + "?propagationPolicy=Background")
