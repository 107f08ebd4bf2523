import json
import os

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta

from kubepatch import Conflict
from kubepatch.pulumi import assert_patch, patch_conflicts


def kube_proxy(
    version: str, force: bool = False, guard: bool = False, wait: int | None = None, exposed: bool = False
) -> None:
    container = core.ContainerPatchArgs(
        name="kube-proxy",
        image=pulumi.Output.concat("example.test/kube-proxy:", version),
        command=["/bin/kube-proxy", "--v=2"],
        env=[core.EnvVarPatchArgs(name="TOKEN", value=pulumi.Output.secret(os.environ["SECRET"]))],
    )
    annotations = {"pulumi.com/patchForce": "true"} if force else None
    args = apps.DaemonSetPatchArgs(
        metadata=meta.ObjectMetaPatchArgs(name="kube-proxy", namespace="kube-system", annotations=annotations),
        spec=apps.DaemonSetSpecPatchArgs(
            min_ready_seconds=wait,
            template=core.PodTemplateSpecPatchArgs(spec=core.PodSpecPatchArgs(containers=[container])),
        ),
    )
    secrecy = pulumi.ResourceOptions(additional_secret_outputs=[] if exposed else ["spec", "__inputs"])
    live = apps.DaemonSet.get("live", "kube-system/kube-proxy", secrecy)
    patch_conflicts(live, args).apply(log)
    if guard:
        assert_patch(live, args)
    # Otherwise its failure could end the update before the prediction is logged.
    apps.DaemonSetPatch("kube-proxy", args, pulumi.ResourceOptions(depends_on=[live]))


def log(conflicts: list[Conflict]) -> None:
    pulumi.log.info(f"predicted {json.dumps([[it.manager, it.path] for it in conflicts])}")
