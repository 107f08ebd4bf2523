"""What a history changes through the subresources other than status and scale."""

from collections.abc import Callable
from typing import Any

from .edits import mutated
from .shapes import Shape
from .values import Values

Object = dict[str, Any]


def _ephemeral_containers(values: Values, shape: Shape, pod: Object) -> None:
    containers = pod["spec"].setdefault("ephemeralContainers", [])
    item = shape.child("spec").child("ephemeralContainers").child(0)
    added = values.any(item, 6) if values.chance(0.3) else {}
    if containers and values.chance(0.2):
        containers[0] = mutated(values, item, containers[0])
    containers.append(added | {"name": f"debug-{values.rng.randrange(6)}", "image": "busybox:1"})


def _resize(values: Values, shape: Shape, pod: Object) -> None:
    container = values.rng.choice(pod["spec"]["containers"] + pod["spec"].get("initContainers", []))
    requests = container.get("resources", {}).get("requests")
    if requests and values.chance(0.7):
        requests[values.pick(list(requests))] = values.pick(["1m", "0.002", "3m"])
    else:
        field = values.pick(["resources", "resizePolicy"])
        container[field] = values.any(shape.child("spec").child("containers").child(0).child(field), 6)


def _finalize(values: Values, shape: Shape, namespace: Object) -> None:
    namespace["spec"] = values.any(shape.child("spec"), 1)


def _approval(values: Values, shape: Shape, request: Object) -> None:
    status = request.setdefault("status", {})
    if values.chance(0.3):
        status |= values.any(shape.child("status"), 1)
    else:
        condition = {"type": values.pick(["Approved", "Approved", "Denied", "Failed", "Seen"]), "status": "True"}
        others = [other for other in status.get("conditions", ()) if other["type"] != condition["type"]]
        status["conditions"] = [*others, condition | {"reason": values.pick(["ByHand", "ByRule"])}]


# Each changes an object in place, mostly in a way that the subresource accepts.
EDITS: dict[str, Callable[[Values, Shape, Object], None]] = {
    "ephemeralcontainers": _ephemeral_containers,
    "resize": _resize,
    "finalize": _finalize,
    "approval": _approval,
}
