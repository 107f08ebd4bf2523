// Prints the patch between two manifests, after checking that it applies.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { diff, loadYaml } from "kubepatch";

const { patch } = createRequire(import.meta.url)("kubepatch");

const [before, after] = process.argv.slice(2).map((name) => loadYaml(readFileSync(name, "utf8"))[0]);
const change = diff(before, after);
assert.deepEqual(patch(before, change), after);
console.log(JSON.stringify(change));
