// Objects and text give the same answers, though they reach the engine in different forms.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  diff,
  diff3,
  PatchError,
  patch,
  preview,
  Schema,
  serverSideApply,
  serverUpdate,
} from "kubepatch";
import {
  deepFreeze,
  deployment,
  parseExactly,
  readCases,
  refused,
  root,
  stringifyExactly,
} from "./support/fixtures.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 300);

function answer(call, documents, options, read) {
  try {
    return { result: read(call(...documents, options)) };
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    return { kind: error.kind, message: error.message, path: error.path };
  }
}

/** The documents share no part, as when each was parsed. Gives the result, unless it is an error. */
function agreed(call, documents, options) {
  const texts = documents.map(stringifyExactly);
  const ofText = answer(call, texts, options, parseExactly);
  const ofObjects = answer(call, texts.map(parseExactly).map(deepFreeze), options, (it) => it);
  // As text, so that the order of keys counts.
  const context = `${call.name} ${JSON.stringify(options)}\n${texts.join("\n")}`;
  assert.equal(stringifyExactly(ofObjects), stringifyExactly(ofText), context);
  return ofText.result;
}

const CALLS = {
  diff: [diff, "original", "modified"],
  diff3: [diff3, "original", "modified", "current"],
  patch: [patch, "object", "patch"],
};
const generated = readCases(root, "conformance/cases/generated.jsonl").filter((it) => CALLS[it.op]);
const schemaOf = ({ crd }) => crd && Schema.builtin().withCrds(crd);

test("on the generated cases", () => {
  assert.ok(generated.length > 100);
  for (const recorded of generated) {
    const { op, type, kind, overwrite } = recorded;
    const [call, ...inputs] = CALLS[op];
    const documents = inputs.map((input) => recorded[input]);
    const schema = schemaOf(recorded);
    for (const faithful of [false, true]) {
      agreed(call, documents, { type, kind, overwrite, faithful, schema });
    }
  }
});

/** Numbers below a bound, from a linear congruential generator. */
function dice(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
}

const containersIn = (value) =>
  typeof value === "object" && value ? [value, ...Object.values(value).flatMap(containersIn)] : [];

/** A copy with a few small edits, which may repeat a key, drop one or give a wrong type. */
function edited(object, roll) {
  const copy = structuredClone(object);
  for (let edits = roll(3); edits >= 0; edits--) {
    const places = containersIn(copy).slice(1);
    const place = places[roll(places.length)] ?? copy;
    const keys = Object.keys(place);
    const key = keys[roll(keys.length || 1)] ?? "new";
    const choice = roll(6);
    if (!Array.isArray(place)) {
      if (choice === 0) delete place[key];
      else place[key] = [null, 1, "x", `${roll(9)}`, "y".repeat(300)][choice - 1];
    } else if (choice < 2) place.reverse();
    else if (choice < 5) place.push(...structuredClone(place.slice(0, 1)));
    else place.shift();
  }
  return copy;
}

const container = (name) => ({
  name,
  image: `${name}:1`,
  env: [{ name: "A", valueFrom: { fieldRef: { fieldPath: name } } }, { name: "B" }],
  ports: [{ containerPort: 53 }, { containerPort: 53, protocol: "UDP" }],
  resources: { limits: { cpu: "1" } },
});
const metadata = { name: "web", resourceVersion: "7", labels: { a: "b" } };
const web = deployment(["app", "log"].map(container), metadata);
web.spec.template.spec.volumes = [{ name: "v", secret: { items: [{ key: "k" }] } }];
web.spec.strategy = { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } };
const budget = {
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { ...metadata, finalizers: ["b", "a"] },
  spec: { minAvailable: 1, selector: { matchLabels: { a: "b" } } },
};

test("on small edits of one object", () => {
  const others = generated.filter((it) => it.original?.kind && !it.crd).map((it) => it.original);
  for (let seed = 0; seed < ROUNDS; seed++) {
    const roll = dice(seed);
    const original = edited([web, web, budget, others[roll(others.length)]][seed % 4], roll);
    const [modified, current] = [edited(original, roll), edited(original, roll)];
    current.status = { conditions: [{ type: "Ready" }] };
    if (current.metadata?.name) current.metadata.finalizers ??= ["theirs", "other"];
    for (const type of ["strategic", "merge"]) {
      const changes = agreed(diff, [original, modified], { type });
      agreed(diff3, [original, modified, current], { type, overwrite: seed % 3 > 0 });
      agreed(patch, [current, changes ?? modified], { type });
    }
  }
});

test("in writes", () => {
  const options = { fieldManager: "ci", now: "2030-01-01T00:00:00Z", validate: false };
  const live = serverSideApply(null, deployment(["app", "log"].map(container)), options);
  let stored = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const manifest = edited(deployment(["app", "log"].map(container)), dice(seed));
    if (agreed(serverSideApply, [live, manifest], options)) stored++;
    agreed(serverUpdate, [live, manifest], { ...options, fieldManager: "editor" });
  }
  assert.ok(stored > ROUNDS / 10, `${stored}`);
});

test("on parts that are alike but for their letters or the ends of their strings", () => {
  const parts = [
    ["ab", "c"],
    ["a", "bc"],
    ["ab", "d"],
    ["é", "😀"],
    ["e", "😀"],
    ["", "é😀"],
  ];
  const values = [
    ...parts,
    ...parts.map(([key, value]) => ({ [key]: value })),
    [1, 2],
    [2, 1],
    [[]],
    [{}],
  ];
  for (const first of values) {
    for (const second of values) {
      const [original, modified] = [
        { a: first, b: second },
        { a: second, b: second, c: "é" },
      ];
      agreed(diff, [original, modified], { type: "json" });
      assert.deepEqual(agreed(patch, [original, { c: first }], { type: "merge" }), {
        ...original,
        c: first,
      });
    }
  }
});

test("on keys that are long, or too many to number", () => {
  const names = Array.from({ length: 5000 }, (_, at) => `key${at}`);
  const lengths = [0, 63, 64, 65].map((length) => "k".repeat(length));
  const object = Object.fromEntries([...lengths, ...names].map((name) => [name, name]));
  const patched = agreed(patch, [object, { key1: null, last: 1 }], { type: "merge" });
  assert.deepEqual(agreed(diff, [object, patched], { type: "merge" }), { last: 1, key1: null });
});

test("on large documents that hold one value twice", () => {
  const shared = { text: "é".repeat(2000) };
  const large = { padding: "x".repeat(2 << 20), first: shared, second: [shared, shared] };
  assert.deepEqual(patch(large, { last: large }, { type: "merge" }), { ...large, last: large });
});

test("a report is of the documents as they were, whenever it is read", () => {
  const options = { fieldManager: "ci", now: "2030-01-01T00:00:00Z" };
  const live = serverSideApply(null, deployment([container("app")]), {
    ...options,
    validate: false,
  });
  const manifest = deployment([{ ...container("app"), image: "app:2" }]);
  const expected = preview(JSON.stringify(live), JSON.stringify(manifest), options).toDict();
  const report = preview(live, manifest, options);
  manifest.spec.template.spec.containers[0].image = "app:3";
  live.spec.replicas = 9;
  diff(live, manifest);
  assert.equal(expected.changes.length, 1);
  assert.deepEqual(report.toDict(), expected);
  assert.deepEqual({ ...report }.changes, expected.changes);
});

test("a patched object shares nothing with its inputs", () => {
  const given = new Set(containersIn(web));
  const patched = patch(web, { spec: { replicas: 2 } });
  assert.ok(!containersIn(patched).some((part) => given.has(part)));
});

test("a value in an untouched part is still converted, or refused with its path", () => {
  const holding = (value) => ({ spec: { a: { value } } });
  const merge = { type: "merge" };
  assert.deepEqual(
    patch(holding([new Date(0), 2n]), {}, merge),
    holding(["1970-01-01T00:00:00Z", 2]),
  );
  for (const bad of [() => Number.NaN, () => new Map()]) {
    refused(() => patch(holding(bad()), {}, merge), { path: ".spec.a.value" });
    refused(() => diff(holding(bad()), holding(bad()), merge), { path: ".spec.a.value" });
  }
  const cyclic = () => {
    const list = [];
    list.push(list, list);
    return holding(list);
  };
  refused(() => diff(cyclic(), cyclic(), merge), { message: /contains itself/ });
});
