"""The two servers: a real one with its collectors, and `kubepatch serve`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.cluster import Cluster, serving
from histories.record import FLAGS

from .wire import Client

CONTROLLERS = ",".join(
    f"{name}-controller"
    for name in (
        *("garbage-collector", "namespace", "serviceaccount", "clusterrole-aggregation"),
        *("persistentvolume-protection", "persistentvolumeclaim-protection", "volumeattributesclass-protection"),
    )
)


class RealCluster(Cluster):
    AUTHORIZATION_MODE = "RBAC"

    def __init__(self) -> None:
        # With no watch cache and no compaction, no read is stale and no version expires.
        super().__init__(*FLAGS, "--etcd-compaction-interval=0", "--profiling=false")

    def _is_ready(self) -> bool:
        # A server makes its own Service in the background, and the first episode reads it.
        path = "/api/v1/namespaces/default/services/kubernetes"
        return super()._is_ready() and self.request("GET", path)[0] == 200

    def client(self) -> Client:
        return Client(self.port, "local", patience=120)

    def start_controllers(self) -> None:
        """The garbage collector learns of later CRDs only every 30 seconds."""
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            f"--controllers={CONTROLLERS}",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=1000",
            "--kube-api-burst=1000",
            # Several workers would race an owner against its dependents.
            "--concurrent-gc-syncs=1",
        )


@contextmanager
def in_memory(command: Path, *, patience: float) -> Iterator[Client]:
    with serving(command) as kubeconfig:
        text = kubeconfig.read_text()
        (port,) = re.findall(r"https://127\.0\.0\.1:(\d+)", text)
        (token,) = re.findall(r'token"?: *"?([^"\s]+)', text)
        yield Client(int(port), token, patience=patience)
