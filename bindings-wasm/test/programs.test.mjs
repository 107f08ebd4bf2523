// Runs the examples, the code of the docs, and the short form of the memory check.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeOfPage, root } from "./support/fixtures.mjs";

function node(args, input) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: root,
    input,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

// The examples assert what they show. `make conformance` runs the one that needs a server.
for (const file of readdirSync(join(root, "examples", "node")).filter(
  (name) => name.endsWith(".mjs") && name !== "cluster.mjs",
)) {
  test(`examples/node/${file}`, () => assert.notEqual(node([join("examples", "node", file)]), ""));
}

/** Runs the code of a page as one program, which must print what its comments say. */
function runPage(file) {
  const code = codeOfPage(file);
  const promised = [...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => line);
  assert.ok(promised.length > 0);
  const mocks = `await (await import("@pulumi/pulumi")).runtime.setMocks({
    newResource: ({ inputs }) => ({ id: "id", state: inputs }),
    call: () => ({ result: [] }),
  });`;
  assert.deepEqual(
    node(["--input-type=module"], mocks + code)
      .trim()
      .split("\n"),
    promised,
  );
}

for (const file of ["README.md", "docs/node.md", "docs/pulumi.md", "docs/testing.md"]) {
  test(`the code of ${file}`, () => runPage(file));
}

test("memory stays flat", () => {
  assert.equal(JSON.parse(node(["--expose-gc", "bindings-wasm/soak.mjs", "20000"])).failures, 2000);
});
