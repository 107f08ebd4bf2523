import assert from "node:assert/strict";
import { test } from "node:test";
import {
  patch,
  preview,
  serverCreate,
  serverPatch,
  serverSideApply,
  serverUpdate,
  validate,
} from "kubepatch";
import { configMap, refused } from "./support/fixtures.mjs";

const ci = { fieldManager: "ci" };
const good = configMap({ a: "1" });
const badLabel = { metadata: { labels: { team: "a b" } } };
const summary = ({ reason, field }) => [reason, field];
const LABEL_ERRORS = [["FieldValueInvalid", "metadata.labels"]];

test("validate lists why a create would be refused", () => {
  assert.deepEqual(validate(good), []);
  const misnamed = patch(good, { metadata: { name: "Not_A_Name" } });
  for (const object of [misnamed, JSON.stringify(misnamed)]) {
    const [{ message, ...error }, ...others] = validate(object);
    assert.deepEqual(error, {
      reason: "FieldValueInvalid",
      field: "metadata.name",
      path: ".metadata.name",
      segments: ["metadata", "name"],
    });
    assert.match(message, /RFC 1123/);
    assert.deepEqual(others, []);
  }
});

test("serverCreate gives the stored object, in the form of its input", () => {
  const { metadata } = serverCreate(good, { ...ci, now: new Date(0) });
  const [{ manager, operation, time }] = metadata.managedFields;
  assert.deepEqual([manager, operation, time], ["ci", "Update", "1970-01-01T00:00:00Z"]);
  assert.deepEqual(JSON.parse(serverCreate(JSON.stringify(good), ci)).data, good.data);
  assert.equal(refused(() => serverCreate(configMap({ a: Number.NaN }), ci)).status.code, 400);
});

test("a write validates unless it is a sketch, and gives its causes", () => {
  const [live, bad] = [serverCreate(good, ci), patch(good, badLabel)];
  const writes = [
    (options) => serverCreate(bad, options),
    (options) => serverSideApply(live, bad, options),
    (options) => serverUpdate(live, bad, options),
    (options) => serverPatch(live, badLabel, { ...options, type: "merge" }),
  ];
  for (const write of writes) {
    assert.deepEqual(write({ ...ci, validate: false }).metadata.labels, { team: "a b" });
    const { status, causes } = refused(() => write(ci), {
      kind: "rejected",
    });
    assert.equal(status.code, 422);
    assert.deepEqual(causes.map(summary), LABEL_ERRORS);
  }
  for (const changes of ["{", { a: Number.NaN }])
    refused(() => patch(good, changes), { causes: [] });
});

test("a report says whether a write is refused, needed, or needs a new object", () => {
  const live = serverSideApply(null, good, ci);
  const verdict = ({ changed, needsWrite, needsReplace, errors }) => [
    changed,
    needsWrite,
    needsReplace,
    errors.length,
  ];
  assert.deepEqual(verdict(preview(live, good, ci)), [false, false, false, 0]);
  assert.deepEqual(verdict(preview(live, good, { fieldManager: "other" })), [
    false,
    true,
    false,
    0,
  ]);
  const refusal = preview(live, patch(good, badLabel), ci);
  assert.deepEqual([refusal.errors.map(summary), refusal.needsReplace], [LABEL_ERRORS, false]);
});

test("toDict is plain data, with a Secret's object only when asked", () => {
  const report = preview(null, JSON.stringify(good), ci);
  const { object, changes, ...rest } = report.toDict();
  assert.deepEqual([object, changes], [JSON.parse(report.object), report.changes]);
  assert.notEqual(changes, report.changes);
  assert.deepEqual(rest, {
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace: "default",
    name: "a",
    exists: false,
    changed: true,
    needsWrite: true,
    needsReplace: false,
    conflicts: [],
    errors: [],
    warnings: [],
  });
  const secret = { ...configMap({ key: "bmV3" }), kind: "Secret" };
  assert.doesNotMatch(JSON.stringify(preview(null, secret, ci).toDict()), /bmV3/);
  assert.deepEqual(
    preview(null, secret, { ...ci, showSecrets: true }).toDict().object.data,
    secret.data,
  );
});
