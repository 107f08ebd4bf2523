// The recorded cases that every language runs, here as objects and again as JSON text.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import * as kubepatch from "kubepatch";
import {
  deepFreeze,
  parseExactly,
  readCases,
  refused,
  root,
  shared,
  stringifyExactly,
  withoutShared,
} from "./support/fixtures.mjs";

const { ConflictError, Schema } = kubepatch;

const CHOSEN = JSON.parse(
  readFileSync(new URL("../../conformance/cases/chosen-by-cluster.json", import.meta.url)),
);
const CALLS = {
  diff: ["diff", "original", "modified"],
  diff3: ["diff3", "original", "modified", "current"],
  patch: ["patch", "object", "patch"],
  client_side_apply: ["clientSideApply", "live", "manifest"],
  server_side_apply: ["serverSideApply", "live", "manifest"],
  update: ["serverUpdate", "live", "object"],
  server_patch: ["serverPatch", "live", "patch"],
};
const NOT_MODELLED = ["deletion", "go_decoding"];
const NOW = "2100-01-01T00:00:00Z";

const FORMS = {
  objects: { write: deepFreeze, read: (value) => value },
  text: { write: (value) => (value === null ? null : stringifyExactly(value)), read: parseExactly },
};

/** Drops what only a cluster can choose. `sent` is the request and the live object, as text. */
function comparable(object, sent) {
  const copy = JSON.parse(stringifyExactly(object), (key, value) => {
    if (typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value)) return "time";
    const isAllocated = CHOSEN.allocated.includes(key);
    return isAllocated && !sent.includes(`${[value].flat()[0]}`) ? undefined : value;
  });
  for (const key of CHOSEN.identity) delete copy.metadata[key];
  return copy;
}

function checkRefusal(call, { op, error, conflict }) {
  const thrown = refused(call);
  if (conflict) assert.ok(thrown instanceof ConflictError);
  if (!error.code || !CALLS[op][0].startsWith("server")) return;
  assert.equal(thrown.status.code, error.code);
  if (error.kind === "Status") assert.equal(thrown.status.reason, error.reason);
  if (error.code === 409 && /^Apply failed|has been modified/.test(error.message)) {
    assert.equal(thrown.status.message, error.message);
  }
}

function checkCase(recorded, form, options) {
  const { op, expect, type, kind, force, overwrite, subresource } = recorded;
  const [name, ...inputs] = CALLS[op];
  const documents = inputs.map((input) => form.write(recorded[input]));
  const fieldManager = recorded.field_manager;
  const all = {
    kind,
    ...options,
    type,
    force,
    overwrite,
    subresource,
    fieldManager,
    faithful: true,
    now: recorded.now ?? NOW,
  };
  const call = () => kubepatch[name](...documents, all);
  if (recorded.error) return checkRefusal(call, recorded);
  const result = call();
  if (name.startsWith("server")) {
    const sent = stringifyExactly(inputs.map((input) => recorded[input]));
    assert.deepEqual(comparable(form.read(result), sent), comparable(expect, sent));
  } else if (op !== "client_side_apply") {
    assert.deepEqual(form.read(result), expect);
  } else if (recorded.differs) {
    assert.equal(form.read(result.patch).spec.serial, recorded.manifest.spec.serial);
  } else {
    assert.deepEqual({ patch_type: result.patchType, patch: form.read(result.patch) }, expect);
  }
}

function checkYaml({ text, expect, error, differs }) {
  for (const input of [text, Buffer.from(text)]) {
    if (differs) assert.equal(kubepatch.loadYaml(input).length, 1);
    else if (error) refused(() => kubepatch.loadYaml(input));
    else assert.deepEqual(kubepatch.loadYaml(input), expect);
  }
}

/** The writes were recorded on this release. The patches have the kinds of every release. */
const RECORDED = Schema.builtin({
  version: "1.34",
  disableAdmissionPlugins: JSON.parse(
    readFileSync(join(root, "conformance/cases/plugins-off.json")),
  ),
});

function schemaOf({ op, crd }) {
  const schema = CALLS[op][0].startsWith("server") ? RECORDED : Schema.builtin();
  return crd ? schema.withCrds([crd]) : schema;
}

const folder = join(root, "conformance", "cases");
for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl"))) {
  describe(file, () => {
    for (const recorded of readCases(folder, file)) {
      const skip = recorded.beyond_schema?.find((tag) => NOT_MODELLED.includes(tag));
      it(recorded.name, { skip: skip && `${skip} is not modelled` }, () => {
        if (recorded.op === "load_yaml") return checkYaml(recorded);
        const validate = recorded.beyond_schema?.includes("validation");
        for (const form of Object.values(FORMS))
          checkCase(recorded, form, { schema: schemaOf(recorded), validate });
      });
    }
  });
}

it("validation gives the server's verdict, reasons and fields", () => {
  const cases = readCases(join(folder, "validation"), "refusals.jsonl");
  assert.equal(cases.length, 500);
  const places = (causes) => new Set(causes.map(({ reason, field }) => `${reason} ${field}`));
  for (const recorded of cases) {
    const { name, op, type, force, subresource, error, field_manager: fieldManager } = recorded;
    const [call, ...inputs] = CALLS[op];
    const schema = schemaOf(recorded);
    const options = { type, force, subresource, fieldManager, schema };
    const write = () => kubepatch[call](...inputs.map((input) => recorded[input]), options);
    if (error) assert.deepEqual(places(refused(write).causes), places(error.details.causes), name);
    else assert.doesNotThrow(write, name);
  }
});

describe("reported hazards draw their warning", () => {
  const NO_WARNING = ["integer-rounded", "never-settles", "yaml-coercion"];
  const VIA = { client_side_apply: "client-side", server_side_apply: "server-side" };
  for (const recorded of readCases(folder, "reports.jsonl")) {
    const { name, op, hazard_kind: code } = recorded;
    // Only its author knows that this patch was meant as the whole list.
    if (!code || NO_WARNING.includes(code) || name === "volume-omitted-is-kept") continue;
    it(name, () => {
      const documents = CALLS[op].slice(1).map((input) => recorded[input]);
      const { warnings } = kubepatch.preview(...documents, {
        via: VIA[op] ?? recorded.type,
        fieldManager: recorded.field_manager,
        schema: schemaOf(recorded),
      });
      assert.ok(warnings.some((warning) => warning.code === code));
    });
  }
});

describe("the vectors of Kubernetes' own tests", { skip: withoutShared }, () => {
  const upstream = join(shared, "cases", "upstream");
  const options = (name) => ({
    schema: Schema.fromOpenapi(readFileSync(join(upstream, `${name}-item.json`))),
    kind: `${name}Item`,
  });
  const bySchema = { "merge-item": options("merge"), "precision-item": options("precision") };
  for (const recorded of readCases(upstream, "strategic.jsonl")) {
    it(recorded.name, () => {
      for (const form of Object.values(FORMS)) checkCase(recorded, form, bySchema[recorded.schema]);
    });
  }
});

describe("real releases", { skip: withoutShared }, () => {
  for (const release of readdirSync(join(shared, "manifests"))) {
    it(`${release} goes from old to new`, () => {
      const load = (file) =>
        kubepatch.loadYaml(readFileSync(join(shared, "manifests", release, file)));
      const identity = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].join();
      const old = new Map(load("old.yaml").map((object) => [identity(object), object]));
      const pairs = load("new.yaml").filter((object) => old.has(identity(object)));
      assert.ok(pairs.length > 10);
      const withoutNulls = (object) =>
        JSON.parse(JSON.stringify(object), (_, value) => value ?? undefined);
      for (const modified of pairs) {
        const original = old.get(identity(modified));
        const patched = kubepatch.patch(original, kubepatch.diff(original, modified));
        assert.deepEqual(withoutNulls(patched), withoutNulls(modified));
      }
    });
  }
});
