// kubeadm creates kube-proxy, kubectl changes its image, and a third manager applies over both.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ConflictError, clientSideApply, owners, serverPatch, serverSideApply } from "kubepatch";

// As `kubectl get -o json --show-managed-fields` gives it.
const created = JSON.parse(readFileSync(new URL("live/kube-proxy.json", import.meta.url), "utf8"));

const manifest = (container) => ({
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  metadata: { name: "kube-proxy", namespace: "kube-system" },
  spec: { template: { spec: { containers: [{ name: "kube-proxy", ...container }] } } },
});

const plan = clientSideApply(created, manifest({ image: "example.test/kube-proxy:v1.27.1" }));
const live = serverPatch(created, plan.patch, {
  type: plan.patchType,
  fieldManager: "kubectl-client-side-apply",
});

const upgrade = manifest({
  image: "example.test/kube-proxy:v1.27.2",
  command: ["/bin/kube-proxy", "--v=2"],
});
let conflicts = [];
try {
  serverSideApply(live, upgrade, { fieldManager: "deployer" });
} catch (error) {
  if (!(error instanceof ConflictError)) throw error;
  console.log(error.status.message);
  conflicts = error.conflicts;
}
assert.deepEqual(
  conflicts.map(({ manager, segments }) => [segments.at(-1), manager]),
  [
    ["command", "kubeadm"],
    ["image", "kubectl-client-side-apply"],
  ],
);

const forced = serverSideApply(live, upgrade, { fieldManager: "deployer", force: true });
for (const { path } of conflicts) {
  const managers = owners(forced)
    .filter((owner) => owner.path === path)
    .map(({ manager }) => manager);
  console.log(`With force, ${managers} owns ${path}`);
  assert.deepEqual(managers, ["deployer"]);
}
