import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { assertPatch, patchConflicts } from "kubepatch/pulumi";

interface Settings {
  version: string;
  force?: boolean;
  guard?: boolean;
  wait?: number;
  exposed?: boolean;
}

export function kubeProxy({ version, force, guard, wait, exposed }: Settings): void {
  const container = {
    name: "kube-proxy",
    image: pulumi.interpolate`example.test/kube-proxy:${version}`,
    command: ["/bin/kube-proxy", "--v=2"],
    env: [{ name: "TOKEN", value: pulumi.secret(process.env.SECRET ?? "") }],
  };
  const args: k8s.apps.v1.DaemonSetPatchArgs = {
    metadata: {
      name: "kube-proxy",
      namespace: "kube-system",
      annotations: force ? { "pulumi.com/patchForce": "true" } : undefined,
    },
    spec: { minReadySeconds: wait, template: { spec: { containers: [container] } } },
  };
  const additionalSecretOutputs = exposed ? [] : ["spec", "__inputs"];
  const live = k8s.apps.v1.DaemonSet.get("live", "kube-system/kube-proxy", {
    additionalSecretOutputs,
  });
  pulumi.output(patchConflicts(live, args)).apply((conflicts) => {
    const pairs = conflicts.map(({ manager, path }) => [manager, path]);
    return pulumi.log.info(`predicted ${JSON.stringify(pairs)}`);
  });
  if (guard) assertPatch(live, args);
  // Otherwise its failure could end the update before the prediction is logged.
  new k8s.apps.v1.DaemonSetPatch("kube-proxy", args, { dependsOn: live });
}
