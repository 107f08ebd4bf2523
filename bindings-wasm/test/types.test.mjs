import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { root } from "./support/fixtures.mjs";

const STRICT = "--noEmit --strict --exactOptionalPropertyTypes --module nodenext --lib es2022";

for (const [file, ...flags] of [["consumer.mts", "--skipLibCheck"], ["required.cts"]]) {
  test(`${file} compiles`, () => {
    const args = [
      "node_modules/typescript/bin/tsc",
      ...STRICT.split(" "),
      ...flags,
      `bindings-wasm/test/types/${file}`,
    ];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
    assert.equal(status, 0, stdout);
  });
}
