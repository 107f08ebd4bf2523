// Prints the patch between two manifests, after checking that it applies and that a cluster takes them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { diff, loadYaml } from "kubepatch";
import { Cluster } from "kubepatch/testing";

const { patch } = createRequire(import.meta.url)("kubepatch");

const [before, after] = process.argv.slice(2).map((name) => loadYaml(readFileSync(name, "utf8"))[0]);
const change = diff(before, after);
assert.deepEqual(patch(before, change), after);
const cluster = await Cluster.start();
cluster.seed(before, after);
await cluster.close();
console.log(JSON.stringify(change));
