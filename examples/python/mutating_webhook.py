"""The heart of a mutating webhook: it lays an overlay over each Pod, and answers with the JSON patch."""

import base64
import json
from typing import Any

import kubepatch

# A server may call a webhook twice, and this changes nothing the second time.
INJECTION = {
    "spec": {
        "containers": [{"name": "proxy", "image": "envoy:1.31"}],
        "$append/tolerations": [{"key": "mesh", "operator": "Exists"}],
    }
}


def mutate(review: dict[str, Any]) -> dict[str, Any]:
    request = review["request"]
    response = {"uid": request["uid"], "allowed": True}
    pod = request["object"]
    operations = kubepatch.diff(pod, kubepatch.overlay(pod, INJECTION), type="json")
    if operations:
        response["patchType"] = "JSONPatch"
        response["patch"] = base64.b64encode(json.dumps(operations).encode()).decode()
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
