// Node's side of the judge: node conformance/releases/node.mjs OLD NEW TYPE

import { readFileSync } from "node:fs";
import { diff, loadYaml, patch } from "kubepatch";

const [oldFile, newFile, type] = process.argv.slice(2);
const [olds, news] = [oldFile, newFile].map((file) => loadYaml(readFileSync(file)));
const identity = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].join();
const successors = new Map(news.map((object) => [identity(object), object]));

const patches = olds.map((old) => diff(old, successors.get(identity(old)), { type }));
const objects = olds.map((old, index) => patch(old, patches[index], { type }));
console.log(JSON.stringify([patches, objects]));
