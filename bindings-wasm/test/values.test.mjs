// How JavaScript values cross into the engine and back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import {
  clientSideApply,
  diff,
  diff3,
  loadYaml,
  owners,
  patch,
  preview,
  Schema,
  serverSideApply,
  serverUpdate,
} from "kubepatch";
import { configMap, refused, widget, widgetCrd } from "./support/fixtures.mjs";

const merge = { type: "merge" };
const roundTrip = (value) => patch({ value }, {}, merge).value;

test("integers are never rounded", () => {
  const exact = [
    2n ** 53n,
    -(2n ** 53n) - 1n,
    2n ** 63n - 1n,
    -(2n ** 63n),
    2 ** 53 - 1,
    ...[2 ** 28 - 1, 2 ** 28, -(2 ** 28), -(2 ** 28) - 1, 2 ** 32 + 1, -1],
    0.1,
    1e-7,
    1e19,
    1e300,
  ];
  assert.deepEqual(roundTrip(exact), exact);
  assert.deepEqual(roundTrip([5n, 2 ** 60, -0]), [5, 2n ** 60n, 0]);
  assert.deepEqual(diff({ n: 2n ** 53n }, { n: 2n ** 53n + 1n }, merge), { n: 2n ** 53n + 1n });
  refused(() => roundTrip(2n ** 63n), { kind: "invalid-value", path: ".value" });
});

test("digits in strings and keys are left alone beside a big integer", () => {
  const value = {
    ":9007199254740993": [
      '[9007199254740993,"\\',
      "9007199254740993",
      9007199254740993n,
      0.1234567890123456,
    ],
  };
  assert.deepEqual(roundTrip(value), value);
});

test("every kind of string survives", () => {
  const strings = ["", '"\\/\n\0\x7f', "é€😀\u2028", "a".repeat(97), "€".repeat(100_000)];
  const value = Object.fromEntries(strings.map((text) => [text, text]));
  assert.deepEqual(roundTrip(value), value);
  assert.equal(patch(JSON.stringify(value), "{}", merge), JSON.stringify(value));
});

test("undefined is absent, null deletes, and keys keep their order", () => {
  const result = patch({ z: 1, y: 2, x: undefined, a: 3 }, { z: undefined, y: null, b: 4 }, merge);
  assert.deepEqual(Object.entries(result), [
    ["z", 1],
    ["a", 3],
    ["b", 4],
  ]);
});

test("__proto__ stays data", () => {
  const hostile = JSON.parse('{"__proto__": {"polluted": 1, "constructor": {"a": 1}}}');
  Object.values(hostile)[0].big = 2n ** 60n;
  const result = patch({}, hostile, merge);
  assert.deepEqual(Object.entries(result), Object.entries(hostile));
  assert.equal(Object.getPrototypeOf(result), Object.prototype);
  assert.equal({}.polluted, undefined);
});

test("dates, toJSON() objects, instances and objects of other realms are data", () => {
  class Limits {
    cpu = "1";
  }
  const accepted = [
    [new Date("2030-01-02T03:04:05Z"), "2030-01-02T03:04:05Z"],
    [new Date("2030-01-02T03:04:05.120Z"), "2030-01-02T03:04:05.120Z"],
    [{ toJSON: () => ({ a: [new URL("https://example.com")] }) }, { a: ["https://example.com/"] }],
    [new Limits(), { cpu: "1" }],
    [Object.assign(Object.create(null), { a: 1 }), { a: 1 }],
    [runInNewContext("({ a: [{}], at: new Date(0) })"), { a: [{}], at: "1970-01-01T00:00:00Z" }],
    [{ toJSON: "a key like any other" }, { toJSON: "a key like any other" }],
    [{ toJSON: () => roundTrip("from inside") }, "from inside"],
  ];
  for (const [given, expected] of accepted) assert.deepEqual(roundTrip(given), expected);
});

test("what JSON cannot hold is refused with its path", () => {
  class Hidden {
    #value = 1;
    get value() {
      return this.#value;
    }
  }
  const values = [
    Number.NaN,
    Number.POSITIVE_INFINITY,
    new Map([[1, 2]]),
    new Set([1]),
    () => 1,
    Promise.resolve(1),
    Symbol(),
    undefined,
    new Date("x"),
    Buffer.from("a"),
    /a/,
    new Error("a"),
    new Hidden(),
    { toJSON: () => Number.NaN },
    runInNewContext("new Map()"),
  ];
  for (const value of values) {
    refused(() => patch({}, { a: { "b.c\n": [0, value] } }, merge), {
      kind: "invalid-value",
      path: ".a.b.c\\n[1]",
      segments: ["a", "b.c\n", 1],
      message: /\(in the patch\)$/,
    });
  }
});

test("a cycle is refused where it closes", () => {
  const cyclic = { list: [{}] };
  cyclic.list[0].back = cyclic;
  refused(() => patch(cyclic, {}, merge), { kind: "invalid-value", path: ".list[0].back" });
  const endless = () => ({ toJSON: endless });
  refused(() => roundTrip(endless()), { kind: "limit" });
});

test("a shared value is fine until it blows up", () => {
  const doubled = (times) =>
    Array.from({ length: times }).reduce((part) => [part, part], { a: new Date(0) });
  assert.equal(roundTrip(doubled(10)).flat(10).length, 1024);
  refused(() => roundTrip(doubled(60)), { kind: "limit", message: /64 MiB/ });
});

test("objects and text meet the same limit on size", () => {
  const sized = (bytes) => ({ a: "x".repeat(bytes - '{"a":""}'.length) });
  for (const form of [(object) => object, JSON.stringify]) {
    assert.ok(patch(form(sized(64 << 20)), { a: null }, merge));
    refused(() => patch(form(sized((64 << 20) + 1)), {}, merge), { kind: "limit" });
  }
});

test("the deepest input fits the stack in every operation, and one level more is refused", () => {
  const schema = Schema.builtin().withCrds(widgetCrd());
  const options = { schema, fieldManager: "ci" };
  for (const wrap of [(a) => ({ a }), (a) => [a]]) {
    const nested = (levels, leaf) =>
      widget({ a: Array.from({ length: levels - 2 }).reduce(wrap, leaf) });
    const [one, two, three] = [1, 2, 3].map((leaf) => nested(128, leaf));
    for (const type of ["strategic", "merge"]) {
      assert.deepEqual(patch(one, diff(one, two, { schema, type }), { schema, type }), two);
      assert.deepEqual(diff3(one, two, three, { schema, type }), { spec: two.spec });
    }
    assert.equal(diff(one, two, { type: "json" }).length, 1);
    assert.deepEqual(loadYaml(`# YAML\n${JSON.stringify(one)}`), [one]);
    assert.deepEqual(clientSideApply(one, two, options).patch.spec, two.spec);
    assert.deepEqual(serverSideApply(null, one, options).spec, one.spec);
    // managedFields repeats the object's depth, four levels down.
    const live = serverSideApply(null, nested(120, 1), options);
    assert.ok(owners(live, options).length > 0);
    assert.equal(preview(live, two, options).changed, true);
    live.metadata.resourceVersion = "1";
    assert.deepEqual(serverUpdate(live, { ...live, spec: two.spec }, options).spec, two.spec);
    for (const form of [nested(129, 1), JSON.stringify(nested(129, 1)), nested(100_000, 1)]) {
      refused(() => patch(form, {}, merge), { kind: "limit", message: /128 levels/ });
    }
  }
});

test("the engine and its schemas outlive a stack that overflows inside it", () => {
  const schema = Schema.builtin().withCrds([]).withCrds(widgetCrd());
  const deep = `${'{"a":'.repeat(128)}1${"}".repeat(128)}`;
  let traps = 0;
  (function descend() {
    try {
      descend();
    } catch {
      try {
        patch(deep, deep, merge);
      } catch (error) {
        if (error.cause instanceof RangeError) traps++;
        if (traps < 3) throw error;
      }
    }
  })();
  assert.ok(traps > 0);
  assert.deepEqual(diff(configMap({}), configMap({ a: "1" })), { data: { a: "1" } });
  assert.equal(
    patch(widget({ parts: [{ id: "a" }] }), { spec: { parts: [{ id: "b" }] } }, { schema }).spec
      .parts.length,
    2,
  );
});

test("a lone surrogate is refused in values, keys, options and text", () => {
  const expected = { kind: "invalid-value", message: /lone surrogate/ };
  for (const text of ["\ud800", "a\udfffb", `${"a".repeat(200)}\ud83d`, "\ude00\ud83d"]) {
    refused(() => roundTrip([text]), { ...expected, path: ".value[0]" });
    const { message } = refused(() => roundTrip({ [text]: 1 }), {
      ...expected,
      segments: ["value", text],
    });
    assert.ok(message.isWellFormed());
    refused(() => roundTrip([text, "\ude00"]), { ...expected, path: ".value[0]" });
    refused(() => patch(`{"a": "${text}"}`, {}, merge), expected);
    refused(() => loadYaml(`a: ${text}`), expected);
    refused(() => serverSideApply(null, configMap({}), { fieldManager: text }), expected);
  }
});

test("a lone surrogate is traced to its document, even where the next one would complete it", () => {
  const inModified = { path: ".a[1]", message: /lone surrogate.*in modified/ };
  for (const original of [{ a: "😀" }, '{"a":"😀"}', { a: Array(3).fill("x".repeat(1 << 20)) }]) {
    refused(() => diff3(original, { a: ["é", "\ud83d"] }, { a: "\ude00" }, merge), inModified);
  }
  const texts = ["\ud83d", "whole"];
  const fickle = Object.defineProperty({}, "a", { enumerable: true, get: () => texts.shift() });
  refused(() => diff({}, fickle, merge), { message: /lone surrogate/ });
});

test("a later document that is written twice leaves the strings of the earlier ones whole", () => {
  const part = { text: "é".repeat(600_000) };
  const change = { b: [part, part, part, part], c: "last" };
  const expected = JSON.stringify({ a: "first €", ...change });
  assert.ok(JSON.stringify(patch({ a: "first €" }, change, merge)) === expected);
});

test("keys that objects inherit or number are keys like any other", () => {
  const value = JSON.parse('{"0":1,"4294967295":2,"__proto__":3,"constructor":4,"toString":5}');
  for (let round = 0; round < 2; round++) assert.deepEqual(roundTrip(value), value);
});

test("documents of any size and letters follow each other into the engine's memory", () => {
  const utf8 = new TextEncoder();
  // Around the usual room, and then past what is kept for the next call.
  for (const bytes of [65_400, 65_530, 65_540, 200_000, 5_000_000, 10]) {
    for (const letter of ["a", "é", "€", "😀"]) {
      const text = letter.repeat(bytes / utf8.encode(letter).length);
      const [object, change] = [{ a: text }, { b: [letter], c: text.slice(0, 200) }];
      const expected = JSON.stringify({ ...object, ...change });
      for (const form of [change, JSON.stringify(change), utf8.encode(JSON.stringify(change))]) {
        assert.ok(patch(JSON.stringify(object), form, { type: "merge" }) === expected);
        assert.ok(JSON.stringify(patch(object, form, { type: "merge" })) === expected);
      }
    }
  }
});
