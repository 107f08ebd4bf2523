import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PatchError } from "kubepatch";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** Third-party material that is kept beside the repository, and why to skip when it is not. */
export const shared = join(root, "..", "shared");
export const withoutShared = !existsSync(shared) && "../shared is absent";
if (withoutShared && process.env.CI && !process.env.WITHOUT_SHARED) {
  throw new Error("CI needs ../shared, or WITHOUT_SHARED=1");
}

/** `JSON.parse` with big integers kept, written apart from the package's own. */
export function parseExactly(text) {
  const marked = text.replace(/"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g, (token) => {
    const isBig = /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isBig && BigInt.asIntN(64, BigInt(token)) === BigInt(token)
      ? `{"$bigint":"${token}"}`
      : token;
  });
  return JSON.parse(marked, (_, value) => (value?.$bigint ? BigInt(value.$bigint) : value));
}

export function stringifyExactly(value) {
  const marked = JSON.stringify(value, (_, part) =>
    typeof part === "bigint" ? { $bigint: `${part}` } : part,
  );
  return marked.replace(/{"\$bigint":"(-?\d+)"}/g, "$1");
}

export function readCases(...path) {
  return readFileSync(join(...path), "utf8")
    .trim()
    .split("\n")
    .map(parseExactly);
}

export function recordedCase(name) {
  return readCases(root, "conformance/cases/server.jsonl").find((found) => found.name === name);
}

/** The JavaScript examples of a page, as one program. */
export function codeOfPage(file) {
  const page = readFileSync(join(root, file), "utf8");
  return [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, block]) => block).join("\n");
}

export function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

/** Asserts that `call` throws a PatchError with these members, and gives the error. */
export function refused(call, expected = { message: /./ }) {
  let error;
  assert.throws(call, (thrown) => {
    error = thrown;
    return thrown instanceof PatchError;
  });
  assert.throws(() => {
    throw error;
  }, expected);
  return error;
}

export function deployment(containers, metadata = { name: "web" }) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { selector: { matchLabels: labels }, template },
  };
}

export const podSpecPatch = (spec) => ({ spec: { template: { spec } } });

export function configMap(data) {
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "a", namespace: "default" },
    data,
  };
}

export const widget = (spec) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "a" },
  spec,
});

/** Widgets have `parts`, keyed by `id`, and any other field. */
export function widgetCrd() {
  const parts = {
    type: "array",
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["id"],
    items: {
      type: "object",
      required: ["id"],
      properties: { id: { type: "string" }, size: { type: "integer", default: 1 } },
    },
  };
  const spec = {
    type: "object",
    "x-kubernetes-preserve-unknown-fields": true,
    properties: { parts },
  };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}
