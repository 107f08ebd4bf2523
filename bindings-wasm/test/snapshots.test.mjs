import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { V1Namespace } from "@kubernetes/client-node";
import { preview, Schema, Snapshot, serverCreate, validate } from "kubepatch";
import { refused } from "./support/fixtures.mjs";

const shop = { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } };
const configMapIn = (namespace) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a", namespace },
});

test("a complete snapshot refuses a missing namespace, whatever form it had", () => {
  const model = Object.assign(new V1Namespace(), { metadata: shop.metadata });
  for (const objects of [shop, [shop], JSON.stringify([shop]), [model]]) {
    const options = { fieldManager: "ci", snapshot: new Snapshot(objects, { complete: true }) };
    assert.deepEqual(validate(configMapIn("shop"), options), []);
    assert.equal(refused(() => serverCreate(configMapIn("other"), options)).status.code, 404);
    assert.equal(preview(null, configMapIn("other"), options).errors.length, 1);
  }
  assert.deepEqual(validate(configMapIn("other"), { snapshot: new Snapshot([shop]) }), []);
});

test("a disabled plugin refuses nothing", () => {
  const schema = Schema.builtin({ disableAdmissionPlugins: ["NamespaceLifecycle"] });
  const snapshot = new Snapshot([], { complete: true });
  assert.deepEqual(validate(configMapIn("other"), { schema, snapshot }), []);
});

test("a snapshot names what it leaves out, and shows no Secret", () => {
  const secret = { apiVersion: "v1", kind: "Secret", stringData: { key: "hunter2" } };
  const snapshot = new Snapshot([{ ...secret, metadata: { name: "a" } }, secret]);
  assert.deepEqual(snapshot.unreadable, [
    "object 2 of the snapshot (Secret) is left out: it has no metadata.name",
  ]);
  assert.doesNotMatch(JSON.stringify(snapshot) + inspect(snapshot), /hunter2/);
});

test("bad arguments are named", () => {
  assert.match(refused(() => validate(shop, { snapshot: [shop] })).message, /must be a Snapshot/);
  assert.match(refused(() => new Snapshot([], { compleet: true })).message, /no option "compleet"/);
});
