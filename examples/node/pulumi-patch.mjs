// Finds the conflicts of a DaemonSetPatch for kube-proxy before `pulumi up` does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { assertPatch, patchConflicts } from "kubepatch/pulumi";

// Lets the example run with no stack. A real program leaves it out.
const stored = JSON.parse(readFileSync(new URL("live/kube-proxy.json", import.meta.url), "utf8"));
await pulumi.runtime.setMocks({
  newResource: ({ name, inputs }) => ({ id: name, state: name === "live" ? stored : inputs }),
  call: () => ({}),
});

const live = k8s.apps.v1.DaemonSet.get("live", "kube-system/kube-proxy");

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

patchConflicts(live, args).apply((conflicts) => {
  for (const { path, manager } of conflicts) console.log(`${manager} owns ${path}`);
  assert.equal(conflicts.length, 2);
});

// Without the annotation, this line would fail `pulumi preview`.
assertPatch(live, forced);
new k8s.apps.v1.DaemonSetPatch("kube-proxy", forced);
