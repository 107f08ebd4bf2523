"""An editor sends only what it changed, so another writer's change in between survives."""

import json
from copy import deepcopy

import kubepatch

[deployment] = kubepatch.load_yaml("""
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "web:1"}]
""")
read = kubepatch.server_side_apply(None, deployment, field_manager="ci")
edited = deepcopy(read)
edited["spec"]["template"]["metadata"]["labels"]["track"] = "stable"

# Meanwhile, an autoscaler changes the object.
scale_up = {"spec": {"replicas": 5}}
live = kubepatch.server_patch(read, scale_up, type="merge", field_manager="autoscaler", subresource="scale")

for patch_type in ("strategic", "merge"):
    patch = kubepatch.diff(read, edited, type=patch_type)
    spec = kubepatch.server_patch(live, patch, type=patch_type, field_manager="editor")["spec"]
    print(f"{patch_type} patch: {json.dumps(patch)}")
    print(f"  replicas {spec['replicas']}, labels {sorted(spec['template']['metadata']['labels'])}")

# A write to the status subresource leaves spec alone, even when the patch mentions it.
edited["status"] = {"observedGeneration": 1}
patch = kubepatch.diff(read, edited)
stored = kubepatch.server_patch(live, patch, type="strategic", field_manager="editor", subresource="status")
print(f"status patch: status {json.dumps(stored['status'])}, spec unchanged: {stored['spec'] == live['spec']}")
