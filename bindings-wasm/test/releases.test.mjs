import assert from "node:assert/strict";
import { test } from "node:test";
import { Schema, serverCreate } from "kubepatch";
import * as lite from "kubepatch/lite";

const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web" },
  spec: { hostnameOverride: "shop", containers: [{ name: "web", image: "nginx" }] },
};

test("a schema predicts its version and feature gates", () => {
  const hostname = (options) =>
    serverCreate(pod, { fieldManager: "ci", schema: Schema.builtin(options) }).spec
      .hostnameOverride;
  assert.equal(hostname(), "shop");
  assert.equal(hostname({ version: "1.34" }), undefined);
  assert.equal(hostname({ version: "1.35" }), "shop");
  assert.equal(hostname({ version: "1.34", featureGates: { HostnameOverride: true } }), "shop");
  assert.equal(Schema.builtin().version, null);
  assert.equal(lite.Schema.builtin({ version: "v1.36.2" }).withCrds([]).version, "1.36");
});

test("a mistake in a schema's options is named", () => {
  assert.throws(() => Schema.builtin("1.36"), /\{ version: "1.36" \}/);
  assert.throws(() => Schema.builtin({ version: 1.36 }), /must be a string/);
  assert.throws(() => Schema.builtin({ gates: {} }), /version, featureGates/);
});
