"""A real server with its default admission and the controllers of workloads, and what they make of a workload."""

import time
from collections.abc import Iterator

from harness.cluster import Cluster
from harness.manifests import Object

CONTROLLERS = (
    "serviceaccount,deployment,replicaset,statefulset,daemonset,job,resourcequota,garbagecollector,"
    "pvc-protection,ephemeral-volume"
)
WORKLOADS = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job")
PATIENCE_SECONDS = 120


class ControlledCluster(Cluster):
    def __enter__(self) -> "ControlledCluster":
        super().__enter__()
        flags = ["--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000"]
        self._spawn(
            "kube-controller-manager", f"--kubeconfig={self.kubeconfig}", f"--controllers={CONTROLLERS}", *flags
        )
        return self

    def release(self) -> str:
        version = self.request("GET", "/version")[1]
        return f"{version['major']}.{version['minor']}"

    def items(self, path: str) -> list[Object]:
        found: list[Object] = self.request("GET", path)[1]["items"]
        return found

    def add_namespace(self, name: str, labels: dict[str, str] | None = None) -> None:
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels or {}}})
        account = f"/api/v1/namespaces/{name}/serviceaccounts/default"
        for _ in attempts(f"{name} has no default ServiceAccount"):
            if self.request("GET", account)[0] == 200:
                return

    def await_quotas(self) -> None:
        """A quota allows everything until its controller has given it a status."""
        for _ in attempts("a quota has no status"):
            quotas = self.items("/api/v1/resourcequotas")
            if all(it["status"].get("used", {}).keys() == it["spec"]["hard"].keys() for it in quotas):
                return

    def refusal_of_pods(self, workload: Object) -> str | None:
        """The event that says why a stored workload's Pods are refused, or None once it has them.

        An ordered StatefulSet waits for each Pod to run before it makes the next, so its first one must do.
        """
        kind, name, namespace = workload["kind"], workload["metadata"]["name"], workload["metadata"]["namespace"]
        wanted = workload["spec"].get("replicas", 1)
        wanted = min(wanted, 1) if workload["spec"].get("podManagementPolicy") == "OrderedReady" else wanted
        for _ in attempts(f"{kind} {namespace}/{name} has neither its Pods nor an event"):
            makers = {workload["metadata"]["uid"]}
            if kind == "Deployment":
                sets = [
                    it for it in self.items(f"/apis/apps/v1/namespaces/{namespace}/replicasets") if owned(it, makers)
                ]
                latest = max(sets, key=revision, default=None)
                is_current = latest and same_template(latest, workload)
                makers = {latest["metadata"]["uid"]} if latest and is_current else set()
                # A rollout stops at its surge, since no Pod becomes ready here.
                wanted = min(wanted, 1) if len(sets) > 1 else wanted
            for event in self.items(f"/api/v1/namespaces/{namespace}/events?fieldSelector=reason=FailedCreate"):
                if event["involvedObject"]["uid"] in makers:
                    return str(event["message"])
            if sum(owned(pod, makers) for pod in self.items(f"/api/v1/namespaces/{namespace}/pods")) >= wanted:
                break
        return None


def owned(child: Object, uids: set[str]) -> bool:
    return any(owner["uid"] in uids for owner in child["metadata"].get("ownerReferences", ()))


def revision(replica_set: Object) -> int:
    return int(replica_set["metadata"]["annotations"]["deployment.kubernetes.io/revision"])


def same_template(replica_set: Object, deployment: Object) -> bool:
    return bool(replica_set["spec"]["template"]["spec"] == deployment["spec"]["template"]["spec"])


def attempts(failure: str) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.1)
    raise TimeoutError(failure)
