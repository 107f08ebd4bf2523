"""Learn of a server-side apply's conflicts before sending it.

kubeadm creates the kube-proxy DaemonSet and `kubectl apply` changes its image. A third manager then wants another
image and command.
"""

from typing import Any

import kubepatch

IDENTITY = {
    "apiVersion": "apps/v1",
    "kind": "DaemonSet",
    "metadata": {"name": "kube-proxy", "namespace": "kube-system"},
}


def daemon_set(version: str) -> dict[str, Any]:
    labels = {"k8s-app": "kube-proxy"}
    container = {"name": "kube-proxy", "image": f"example.test/kube-proxy:{version}", "command": ["/bin/kube-proxy"]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    return {**IDENTITY, "spec": {"selector": {"matchLabels": labels}, "template": template}}


# kubeadm creates with a POST, which a server records as an update.
live = kubepatch.server_side_apply(None, daemon_set("v1.27.0"), field_manager="kubeadm")
live["metadata"]["managedFields"][0]["operation"] = "Update"

plan = kubepatch.client_side_apply(live, daemon_set("v1.27.1"))
live = kubepatch.server_patch(live, plan.patch, type=plan.patch_type, field_manager="kubectl-client-side-apply")

wanted = {"name": "kube-proxy", "image": "example.test/kube-proxy:v1.27.2", "command": ["/bin/kube-proxy", "--v=2"]}
manifest = {**IDENTITY, "spec": {"template": {"spec": {"containers": [wanted]}}}}
try:
    kubepatch.server_side_apply(live, manifest, field_manager="platform")
except kubepatch.ConflictError as error:
    print(error)

live = kubepatch.server_side_apply(live, manifest, field_manager="platform", force=True)
print("With force:")
for owner in kubepatch.owners(live):
    if owner.segments[-1] in ("command", "image"):
        print(f"- {owner.manager} owns {owner.path}")
