// A Secret's values stay out of what prints or serialises a result.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { clientSideApply, preview } from "kubepatch";

const VALUE = "aHVudGVyMg==";
const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, data: { key: VALUE } };

test("a report shows them only on request", () => {
  for (const showSecrets of [false, true]) {
    const report = preview(null, secret, { via: "client-side", showSecrets });
    assert.equal(report.object.data.key, VALUE);
    assert.deepEqual(JSON.parse(JSON.stringify(report)), report.toDict());
    const copies = [report, { ...report }, structuredClone(report)];
    const walked = inspect(report, { customInspect: false, depth: null });
    for (const text of [
      `${report}`,
      inspect(report),
      walked,
      ...copies.map((it) => JSON.stringify(it)),
    ]) {
      assert.equal(text.includes(VALUE), showSecrets, text);
    }
  }
});

test("a plan prints its documents unless they are a Secret's", () => {
  const plan = clientSideApply(null, secret);
  assert.equal(plan.manifest.data.key, VALUE);
  assert.ok(!inspect(plan, { depth: null }).includes(VALUE));
  const harmless = clientSideApply(null, { ...secret, kind: "ConfigMap" });
  assert.ok(inspect(harmless, { depth: null }).includes(VALUE));
});
