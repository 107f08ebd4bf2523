"""Which writes survive a change that came in between?

A Pod is read, and a controller updates its status. Then the reader tries four ways to add a label.
"""

from collections.abc import Callable
from copy import deepcopy

import kubepatch

pod = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "httpd", "namespace": "default"},
    "spec": {"containers": [{"name": "httpd", "image": "httpd:2.4"}]},
}

# The server_* calls are a dry run, so choosing each resourceVersion is left to us.
read = kubepatch.server_side_apply(None, pod, field_manager="creator")
read["metadata"]["resourceVersion"] = "1"
running = {"status": {"phase": "Running"}}
live = kubepatch.server_patch(read, running, type="strategic", field_manager="kubelet", subresource="status")
live["metadata"]["resourceVersion"] = "2"

edited = deepcopy(read)
edited["metadata"]["labels"] = {"tier": "front"}
unversioned = deepcopy(edited)
del unversioned["metadata"]["resourceVersion"]


def send_patch(*, lock: bool) -> object:
    patch = kubepatch.diff(read, edited, lock=lock)
    return kubepatch.server_patch(live, patch, type="strategic", field_manager="editor")


writes: dict[str, Callable[[], object]] = {
    "replace with the old version": lambda: kubepatch.server_update(live, edited, field_manager="editor"),
    "patch": lambda: send_patch(lock=False),
    "replace with no version": lambda: kubepatch.server_update(live, unversioned, field_manager="editor"),
    "patch with lock=True": lambda: send_patch(lock=True),
}
for name, write in writes.items():
    try:
        write()
        print(f"{name}: stored")
    except kubepatch.PatchError as error:
        print(f"{name}: {error.kind}, {error.status and error.status['code']}")
