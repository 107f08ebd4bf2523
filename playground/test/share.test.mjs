// What a link may hold. These need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { check, diff, loadYaml } from "kubepatch";

const { outputFiles } = buildSync({
  entryPoints: [fileURLToPath(new URL("../src/worker/share.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
});
const { shareable } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);

const VALUE = "hunter2";
const BASE64 = btoa(VALUE);
const head = (kind) => `apiVersion: v1\nkind: ${kind}\nmetadata: {name: db}\n`;
const SECRET = head("Secret");
const POD = head("Pod");
const manifest = JSON.stringify({ apiVersion: "v1", kind: "Secret", data: { pin: BASE64 } });
const annotated = (name, value) =>
  JSON.stringify({ kind: "Secret", metadata: { annotations: { [name]: value } } });
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const HIDING_PLACES = {
  data: { manifests: `${SECRET}data: {pin: ${BASE64}}` },
  stringData: { base: `${SECRET}stringData:\n  pin: |\n    a\n    ${VALUE}\n` },
  JSON: { live: manifest },
  "the last-applied annotation": { live: annotated(LAST_APPLIED, manifest) },
  "that annotation, cut short": { live: annotated(LAST_APPLIED, manifest.slice(0, -1)) },
  "another annotation": { live: annotated("token", VALUE) },
  "a List": { manifests: `kind: List\nitems: [${manifest}]` },
  "a SecretList": { manifests: `kind: SecretList\nitems: [{data: {pin: ${BASE64}}}]` },
  "a later document": { manifests: `${POD}---\n${head("ConfigMap")}---\n${manifest}` },
  "a field of another object": { manifests: `${head("Template")}objects: [${manifest}]` },
  "a string of another object": { manifests: `${head("ConfigMap")}data: {a: '${manifest}'}` },
  "a copy in another object": {
    manifests: `${manifest}\n---\n${POD}spec: {containers: [{env: [{value: ${VALUE}}]}]}`,
  },
  "a strategic patch": { object: SECRET, patch: `data: {pin: ${BASE64}}` },
  "a patch of the annotations": { object: SECRET, patch: `metadata: {annotations: {a: ${VALUE}}}` },
  "a JSON patch": { object: SECRET, patch: `- {op: add, path: /data/pin, value: ${BASE64}}` },
  "a JSON patch of the whole": { object: POD, patch: `- {op: add, path: "", value: ${manifest}}` },
  "a patch with no object": { object: "", patch: `metadata: {annotations: {a: ${VALUE}}}` },
  "a patch beside a broken object": { object: "a: [", patch: `pin: ${VALUE}` },
  "a patch beside another object": { object: POD, patch: `data: {pin: ${BASE64}}` },
  "a fragment": { original: head("ConfigMap"), modified: `data: {pin: ${BASE64}}` },
  "an anchor": {
    live: `kind: Secret\nmetadata: {labels: {a: &pin ${VALUE}}}\nstringData: {pin: *pin}`,
  },
  "a merge key": {
    live: `kind: List\nx: &x {pin: ${VALUE}}\nitems: [{kind: Secret, data: {<<: *x}}]`,
  },
  "a comment": { live: `${SECRET}data: {pin: YQ==} # was ${VALUE}` },
  "a comment in the other editor": { object: SECRET, patch: `type: Opaque # ${VALUE}` },
  "a Secret that is commented out": { manifests: `${POD}# kind: Secret\n# data: {pin: ${BASE64}}` },
  "a key that is given twice": { live: `${SECRET}data: {pin: ${BASE64}}\ndata: {}` },
  "a missing ---": { manifests: `${SECRET}data: {pin: ${BASE64}}\n${POD}` },
  "a missing --- before a ConfigMap": {
    manifests: `${SECRET}data: {pin: ${BASE64}}\n${head("ConfigMap")}`,
  },
  "a misspelt kind": { live: `${head("Secert")}data: {pin: ${BASE64}}` },
  "an escaped kind": { live: `kind: "\\x53ecret"\nstrngData: {pin: ${VALUE}}` },
  "a wrong indent": { live: `kind: Secret\nmetadata:\n  data: {pin: ${BASE64}}\npin: ${VALUE}` },
  "a missing space": { live: `${SECRET}stringData: {pin:${VALUE}}` },
  "broken YAML": { live: `${SECRET}stringData: {pin: ${VALUE}` },
};

for (const [place, texts] of Object.entries(HIDING_PLACES)) {
  test(`a link does not hold a Secret's value in ${place}`, () => {
    const value = new RegExp(`${VALUE}|${BASE64}`);
    assert.match(JSON.stringify(texts), value);
    assert.doesNotMatch(JSON.stringify(shareable(texts)), value);
  });
}

test("texts with no Secret are kept as they were typed", () => {
  const texts = { object: `# Settings\n${head("ConfigMap")}data: {a: b}`, patch: "data: {a: c}" };
  assert.deepEqual(shareable(texts), { texts, unreadable: [], isRewritten: false });
});

test("broken YAML is named, and the other editor is kept", () => {
  const { texts, unreadable } = shareable({ live: "a: [", manifest: POD });
  assert.deepEqual(unreadable, ["live"]);
  assert.deepEqual(loadYaml(texts.manifest), loadYaml(POD));
});

test("placeholders keep a Secret valid, and its diff in shape", () => {
  const { texts } = shareable({
    original: `${SECRET}data: {same: YQ==, changed: Yg==}`,
    modified: `${SECRET}data: {same: YQ==, changed: Yw==}`,
  });
  const patch = diff(loadYaml(texts.original)[0], loadYaml(texts.modified)[0]);
  assert.deepEqual(patch, { data: { changed: btoa("hidden-3") } });
  assert.ok(check(texts.modified, { base: texts.original }).ok);
});

test("a ConfigMap beside a Secret keeps its data", () => {
  const { texts } = shareable({ manifests: `${manifest}\n---\n${head("ConfigMap")}data: {a: b}` });
  assert.deepEqual(loadYaml(texts.manifests)[1].data, { a: "b" });
});
