import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "./support/fixtures.mjs";

const node = (args, env) => spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" });

for (const testEnvironment of ["jsdom", "node"]) {
  test(`the package loads under Jest with ${testEnvironment}`, () => {
    // By default Jest leaves node_modules untransformed, and that is where users have the package.
    const config = { testEnvironment, roots: ["bindings-wasm/test/jest"], transform: {} };
    const { status, stderr } = node([
      "node_modules/jest/bin/jest.js",
      "--config",
      JSON.stringify(config),
    ]);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /3 passed/);
  });
}

test("the build reaches cargo with no shell on the PATH", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "kubepatch-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const programs = {
    rustc: "console.log(__dirname)",
    cargo: 'console.error("cargo was run"); process.exit(1)',
  };
  for (const [name, code] of Object.entries(programs)) {
    writeFileSync(join(folder, name), `#!${process.execPath}\n${code}`, { mode: 0o755 });
  }
  assert.match(node(["bindings-wasm/build.mjs"], { PATH: folder }).stderr, /cargo was run/);
});
