// Checks that memory stays flat over many calls, one in ten failing, and that dropped schemas are
// freed: node --expose-gc bindings-wasm/soak.mjs [CALLS]

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import * as kubepatch from "kubepatch";
import { configMap, deployment, podSpecPatch, widgetCrd } from "./test/support/fixtures.mjs";

const { PatchError, Schema, diff, patch, serverSideApply } = kubepatch;
const calls = Number(process.argv[2] ?? 1_000_000);
const SCHEMAS_A_ROUND = 20;

// The package does not show its WebAssembly memory, so this watches the instance being made.
const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    memories.push(this.exports.memory);
  }
};

const [before, after] = ["1", "2"].map((image) => deployment([{ name: "app", image }]));
const [text, ci] = [JSON.stringify(before), { fieldManager: "ci" }];
const live = serverSideApply(null, configMap({ a: "1" }), ci);
const succeeding = [
  () => diff(before, after),
  () => diff(text, after, { type: "json" }),
  () => kubepatch.diff3(before, after, before),
  () => patch(Buffer.from(text), after),
  () => kubepatch.loadYaml("a: [1, yes]"),
  () => kubepatch.clientSideApply(before, after),
  () => serverSideApply(live, configMap({ a: "2" }), ci),
  () => kubepatch.owners(live),
  () => kubepatch.preview(live, configMap({ a: "2" }), ci),
];
const failing = [
  () => diff(text, "{"),
  () => patch(before, { a: Number.NaN }),
  () => patch(before, podSpecPatch({ containers: [{ image: "3" }] })),
  () => serverSideApply(live, configMap({ a: "2" }), { fieldManager: "other" }),
  () => Schema.builtin().withCrds(before),
];

async function settledUsage() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setImmediate();
  }
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  return { wasm: memories[0].buffer.byteLength, javascript: heapUsed + arrayBuffers, rss };
}

let [made, failures] = [0, 0];
const rounds = [];
while (rounds.length < 10) {
  for (let index = 0; index < SCHEMAS_A_ROUND; index++) Schema.builtin().withCrds(widgetCrd());
  for (; made < (calls * (rounds.length + 1)) / 10; made++) {
    if (made % 10 < 9) succeeding[made % 10]();
    else assert.throws(failing[failures++ % failing.length], PatchError);
  }
  rounds.push(await settledUsage());
}

const [warm, last] = [rounds[1], rounds[9]];
console.log(JSON.stringify({ calls: made, failures, warm, last }));
assert.equal(memories.length, 1, "an error cost the instance its life");
assert.ok(last.wasm - warm.wasm <= 128 << 10, "WebAssembly memory grew");
assert.ok(last.javascript - warm.javascript <= 1 << 20, "JavaScript memory grew");
