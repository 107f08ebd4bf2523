// Finds the conflicts of a DaemonSetPatch for kube-proxy before `pulumi up` does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { patchConflicts } from "kubepatch/pulumi";

// Lets the example run with no stack. A real program leaves it out.
await pulumi.runtime.setMocks({
  newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
  call: () => ({}),
});

// As `kubectl get -o json --show-managed-fields` gives it.
const live = readFileSync(new URL("live/kube-proxy.json", import.meta.url));

const version = pulumi.output("v1.27.2");
const container = {
  name: "kube-proxy",
  image: pulumi.interpolate`example.test/kube-proxy:${version}`,
  command: ["/bin/kube-proxy", "--v=2"],
};
const args = {
  metadata: { name: "kube-proxy", namespace: "kube-system" },
  spec: { template: { spec: { containers: [container] } } },
};
const forced = {
  ...args,
  metadata: { ...args.metadata, annotations: { "pulumi.com/patchForce": "true" } },
};

pulumi.all([args, forced]).apply((resolved) => {
  const [plain, withForce] = resolved.map((inputs) => patchConflicts(live, inputs));
  for (const { path, manager } of plain) console.log(`${manager} owns ${path}`);
  assert.deepEqual([plain.length, withForce.length], [2, 0]);
});

new k8s.apps.v1.DaemonSetPatch("kube-proxy", forced);
