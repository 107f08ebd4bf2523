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

test("consumer.mts and the examples of docs/node.md compile", () => {
  // Inside the package, so that it can be imported by name.
  const examples = "bindings-wasm/build/examples.mts";
  writeFileSync(join(root, examples), codeOfPage("docs/node.md"));
  compile("--skipLibCheck", "--types", "node", "bindings-wasm/test/types/consumer.mts", examples);
});

test("required.cts compiles", () => compile("bindings-wasm/test/types/required.cts"));
