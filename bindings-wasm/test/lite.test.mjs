import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import * as full from "kubepatch";
import * as lite from "kubepatch/lite";
import { deployment, podSpecPatch, root, widget, widgetCrd } from "./support/fixtures.mjs";

test("kubepatch/lite has the patch calls and schemas, by import and by require", () => {
  const names = "ConflictError PatchError Schema combine contentType diff diff3 patch patchType";
  assert.deepEqual(Object.keys(lite), names.split(" "));
  assert.deepEqual({ ...createRequire(import.meta.url)("kubepatch/lite") }, { ...lite });
});

test("it answers as the whole package does", () => {
  const [one, two, three] = ["a", "b", "c"].map((name) => deployment([{ name }]));
  const answers = ({ Schema, combine, contentType, diff, diff3, patch, patchType }) => [
    diff(one, two),
    diff(one, two, { type: "json" }),
    diff3(one, two, three),
    combine([diff(one, two), diff(two, three)], { kind: "Deployment" }),
    patch(widget({ parts: [{ id: "a" }] }), widget({ parts: [{ id: "b" }] }), {
      schema: Schema.builtin().withCrds(widgetCrd()),
    }),
    contentType(patchType(one)),
  ];
  assert.deepEqual(answers(lite), answers(full));
  assert.throws(() => lite.patch(one, podSpecPatch({ containers: [{}] })), lite.PatchError);
});

for (const [entry, file, limit] of [
  ["kubepatch/lite", "lite.wasm", 300_000],
  ["kubepatch", "kubepatch.wasm", 1_300_000],
]) {
  test(`the module of ${entry} stays under ${limit / 1000} KB gzipped`, () => {
    const wasm = readFileSync(join(root, "bindings-wasm", "dist", file));
    const size = gzipSync(wasm).length;
    assert.ok(size < limit, `it has ${size} bytes`);
    // A browser bundle holds that module as base64, and not the other one too.
    const stdin = { contents: `export { diff } from "${entry}"`, resolveDir: root };
    const [{ text }] = buildSync({ stdin, bundle: true, format: "esm", write: false }).outputFiles;
    const base64 = wasm.toString("base64");
    assert.ok(text.includes(base64) && text.length < base64.length + 100_000);
  });
}
