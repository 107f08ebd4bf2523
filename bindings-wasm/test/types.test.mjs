import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeOfPage, root } from "./support/fixtures.mjs";

const STRICT =
  "--noEmit --strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess --module nodenext --lib es2022";

function compile(...more) {
  const args = ["node_modules/typescript/bin/tsc", ...STRICT.split(" "), ...more];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  assert.equal(status, 0, stdout);
}

test("consumer.mts and the examples of the docs compile", () => {
  // Inside the package, so that it can be imported by name.
  const examples = "bindings-wasm/build/examples.mts";
  const testing = "bindings-wasm/build/testing.mts";
  const pulumi = "bindings-wasm/build/pulumi.mts";
  writeFileSync(join(root, pulumi), codeOfPage("docs/pulumi.md"));
  writeFileSync(join(root, examples), codeOfPage("docs/node.md"));
  writeFileSync(join(root, testing), codeOfPage("docs/testing.md"));
  const consumer = "bindings-wasm/test/types/consumer.mts";
  compile("--skipLibCheck", "--types", "node", consumer, examples, pulumi, testing);
});

test("required.cts compiles", () => compile("bindings-wasm/test/types/required.cts"));
