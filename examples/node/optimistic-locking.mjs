// A controller updates a Pod's status between our read and our write.

import assert from "node:assert/strict";
import { diff, PatchError, patch, serverPatch, serverSideApply, serverUpdate } from "kubepatch";

/** Only a cluster chooses versions, so the example does it here. */
const atVersion = (object, resourceVersion) => patch(object, { metadata: { resourceVersion } });

const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "httpd", namespace: "default" },
  spec: { containers: [{ name: "httpd", image: "httpd:2.4" }] },
};
const read = atVersion(serverSideApply(null, pod, { fieldManager: "creator" }), "1");

const asKubelet = { type: "strategic", fieldManager: "kubelet", subresource: "status" };
const live = atVersion(serverPatch(read, { status: { phase: "Running" } }, asKubelet), "2");

const edited = patch(read, { metadata: { labels: { tier: "web" } } });
const asEditor = { type: "strategic", fieldManager: "editor" };

function expectAnswer(code, what, write) {
  let answer = 200;
  try {
    const stored = write();
    assert.deepEqual([stored.metadata.labels.tier, stored.status.phase], ["web", "Running"]);
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    answer = error.status.code;
  }
  console.log(answer, what);
  assert.equal(answer, code);
}

expectAnswer(409, "a replace with the old version", () => serverUpdate(live, edited, asEditor));
expectAnswer(200, "a replace with no version", () =>
  serverUpdate(live, atVersion(edited, null), asEditor),
);
expectAnswer(200, "a patch", () => serverPatch(live, diff(read, edited), asEditor));
expectAnswer(409, "a patch with lock", () =>
  serverPatch(live, diff(read, edited, { lock: true }), asEditor),
);
