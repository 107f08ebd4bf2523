// Times a diff through the package and prints JSON: node bench.mjs ORIGINAL.json MODIFIED.json

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import rival from "fast-json-patch";
import { diff } from "kubepatch";

const files = process.argv.slice(2).map((file) => resolve(file));
const texts = files.map((file) => readFileSync(file, "utf8"));
const objects = texts.map((text) => JSON.parse(text));

const median = (measure) => Array.from({ length: 7 }, measure).sort((a, b) => a - b)[3];
const rounded = (value) => Math.round(value * 10) / 10;

/** Microseconds of process CPU time a call, the collector's threads included. */
function micros(call) {
  const batch = (leastMicros) => {
    const start = process.cpuUsage();
    for (let calls = 100; ; calls += 100) {
      for (let index = 0; index < 100; index++) call();
      const { user, system } = process.cpuUsage(start);
      if (user + system >= leastMicros) return (user + system) / calls;
    }
  };
  batch(1_000_000);
  return rounded(median(() => batch(150_000)));
}

/** Milliseconds to import the package and make the first call, in a fresh process. */
function startup() {
  const program = `
    import { readFileSync } from "node:fs";
    const texts = process.argv.slice(1).map((file) => readFileSync(file, "utf8"));
    const start = performance.now();
    (await import("kubepatch")).diff(...texts);
    console.log(performance.now() - start);`;
  const cwd = fileURLToPath(new URL(".", import.meta.url));
  return Number(
    execFileSync(process.execPath, ["--input-type=module", "-e", program, ...files], { cwd }),
  );
}

const patch = diff(...objects);
assert.deepEqual(JSON.parse(diff(...texts)), patch);
console.log(
  JSON.stringify({
    patch,
    micros: {
      text: micros(() => diff(texts[0], texts[1])),
      objects: micros(() => diff(objects[0], objects[1])),
      rival: micros(() => rival.compare(objects[0], objects[1])),
    },
    rival: `fast-json-patch ${createRequire(import.meta.url)("fast-json-patch/package.json").version}`,
    startup_ms: rounded(median(startup)),
    wasm_gzip_bytes: gzipSync(readFileSync(new URL("dist/kubepatch.wasm", import.meta.url))).length,
  }),
);
