// Bundles the package as a web application would, and runs it in headless Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { configMap, root } from "./support/fixtures.mjs";

const APPLICATION = `
  import { ConflictError, diff, loadYaml, serverSideApply } from "kubepatch";
  const [manifest] = loadYaml(${JSON.stringify(JSON.stringify(configMap({ a: "1" })))});
  const edited = { ...manifest, data: { a: "2" } };
  const live = serverSideApply(null, manifest, { fieldManager: "first" });
  try {
    serverSideApply(live, edited, { fieldManager: "second" });
  } catch (error) {
    const patch = new TextDecoder().decode(diff(new TextEncoder().encode(JSON.stringify(manifest)), edited));
    report(JSON.stringify([patch, error instanceof ConflictError && error.conflicts[0].manager]));
  }`;
const EXPECTED = JSON.stringify(['{"data":{"a":"2"}}', "first"]);

function bundle(platform, report) {
  const stdin = { contents: `const report = ${report};${APPLICATION}`, resolveDir: root };
  return buildSync({ stdin, platform, bundle: true, minify: true, write: false }).outputFiles[0]
    .text;
}

const chromium = [process.env.CHROME_BIN, "chromium", "chromium-browser", "google-chrome"].find(
  (name) => name && spawnSync(name, ["--version"]).status === 0,
);
const skip = !chromium && !process.env.CI && "install Chromium, or set CHROME_BIN";

/** The page after Chromium has run the application in it, and Chromium's log. */
function runInBrowser(context, head) {
  assert.ok(chromium, "CI needs Chromium");
  const folder = mkdtempSync(join(tmpdir(), "kubepatch-"));
  context.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  writeFileSync(
    join(folder, "app.js"),
    bundle("browser", "(text) => { document.body.textContent = text }"),
  );
  writeFileSync(
    join(folder, "index.html"),
    `<!doctype html>${head}<body><script src="app.js"></script>`,
  );
  const flags = [
    "--headless",
    "--enable-logging=stderr",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    `--user-data-dir=${join(folder, "profile")}`,
    // Chromium does not start its sandbox as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const page = pathToFileURL(join(folder, "index.html")).href;
  return spawnSync(chromium, [...flags, "--dump-dom", page], {
    encoding: "utf8",
    timeout: 300_000,
  });
}

const policy = (sources) =>
  `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${sources}">`;

test("a browser bundle works with no set-up, under the documented policy", { skip }, (context) => {
  const { stdout, stderr } = runInBrowser(context, policy("file: 'wasm-unsafe-eval'"));
  assert.ok(stdout.includes(`<body>${EXPECTED}`), stdout + stderr);
});

test("a policy that forbids WebAssembly stops it", { skip }, (context) => {
  const { stdout, stderr } = runInBrowser(context, policy("file:"));
  assert.ok(!stdout.includes(EXPECTED));
  assert.match(stderr, /WebAssembly.*Content Security/);
});

test("a Node bundle needs no file beside it", () => {
  const options = { input: bundle("node", "console.log"), cwd: tmpdir(), encoding: "utf8" };
  const { stdout, stderr } = spawnSync(process.execPath, [], options);
  assert.equal(stdout.trim(), EXPECTED, stderr);
});
