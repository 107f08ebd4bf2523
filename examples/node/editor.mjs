// An editor sends only what its user changed, so another writer's change survives.

import assert from "node:assert/strict";
import { diff, serverPatch, serverSideApply } from "kubepatch";

const labels = { app: "web" };
const manifest = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace: "default" },
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } },
  },
};
const read = serverSideApply(null, manifest, { fieldManager: "creator" });
const live = serverPatch(
  read,
  { spec: { replicas: 5 } },
  { type: "merge", fieldManager: "autoscaler" },
);

const edited = structuredClone(read);
edited.spec.minReadySeconds = 10;

for (const type of ["strategic", "merge"]) {
  const asEditor = { type, fieldManager: "editor" };
  const changes = diff(read, edited, { type });
  console.log(type, JSON.stringify(changes));
  assert.deepEqual(changes, { spec: { minReadySeconds: 10 } });
  const stored = serverPatch(live, changes, asEditor);
  assert.deepEqual([stored.spec.minReadySeconds, stored.spec.replicas], [10, 5]);

  // A write to the status subresource leaves spec alone, even when the patch mentions it.
  const withStatus = diff(read, { ...edited, status: { replicas: 3 } }, { type });
  const reported = serverPatch(live, withStatus, { ...asEditor, subresource: "status" });
  assert.deepEqual([reported.status.replicas, reported.spec], [3, live.spec]);
}
