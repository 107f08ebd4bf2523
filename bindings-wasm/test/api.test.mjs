import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { inspect } from "node:util";
import * as kubepatch from "kubepatch";
import {
  configMap,
  deployment,
  podSpecPatch,
  recordedCase,
  refused,
  widget,
  widgetCrd,
} from "./support/fixtures.mjs";

const { ConflictError, PatchError, Schema, diff, diff3, patch, preview, serverSideApply } =
  kubepatch;
const ci = { fieldManager: "ci" };

test("import and require give the same functions and error classes", () => {
  const required = createRequire(import.meta.url)("kubepatch");
  assert.equal(Object.keys(required).length, 25);
  for (const [name, value] of Object.entries(required)) assert.equal(kubepatch[name], value, name);
});

test("a result takes the form of the first document that is not null", () => {
  const [before, after] = [configMap({ a: "1" }), configMap({ a: "é" })];
  const [text, expected] = [JSON.stringify(before), '{"data":{"a":"é"}}'];
  const bytes = (json) => new TextEncoder().encode(json);
  assert.deepEqual(diff(before, JSON.stringify(after)), { data: { a: "é" } });
  assert.equal(diff(text, after), expected);
  assert.deepEqual(diff(bytes(text), after), bytes(expected));
  assert.deepEqual(diff(Buffer.from(`\ufeff${text}`), after), Buffer.from(expected));
  for (const live of [null, undefined])
    assert.equal(typeof serverSideApply(live, text, ci), "string");
  assert.equal(typeof preview(text, after, ci).object, "string");
  assert.equal(typeof kubepatch.clientSideApply(text, after).patch, "string");
});

test("each type of patch is computed and applied", () => {
  const env = [{ name: "A" }, { name: "B" }];
  const before = deployment([{ name: "app", env }]);
  const after = deployment([{ name: "app", env: [{ name: "NEW" }, ...env] }]);
  for (const type of ["strategic", "merge", "json"]) {
    assert.deepEqual(patch(before, diff(before, after, { type }), { type }), after);
  }
  assert.deepEqual(diff(before, after, { type: "json" }), [
    { op: "add", path: "/spec/template/spec/containers/0/env/0", value: { name: "NEW" } },
  ]);
});

test("kind names the type of a fragment", () => {
  const patches = [
    { containers: [{ name: "a", image: "1" }] },
    { containers: [{ name: "a", tty: true }] },
  ];
  const combined = kubepatch.combine(patches, { kind: "PodSpec" });
  assert.deepEqual(combined, { containers: [{ name: "a", image: "1", tty: true }] });
  refused(() => patch({}, combined), { kind: "unknown-kind" });
});

test("patchType and contentType say how to send a patch", () => {
  assert.equal(kubepatch.patchType(configMap({})), "strategic");
  assert.equal(kubepatch.patchType(widget({})), "merge");
  assert.equal(kubepatch.contentType("apply"), "application/apply-patch+yaml");
  refused(() => kubepatch.contentType("yaml"), { kind: "invalid-value" });
});

test("a schema learns custom resources from objects, text or a list of either", () => {
  const [object, changes] = [widget({ parts: [{ id: "a" }] }), { spec: { parts: [{ id: "b" }] } }];
  const text = JSON.stringify(widgetCrd());
  for (const crds of [widgetCrd(), [widgetCrd()], text, [text, Buffer.from(text)], `[${text}]`]) {
    const schema = Schema.builtin().withCrds(crds);
    assert.equal(patch(object, changes, { schema }).spec.parts.length, 2);
  }
  refused(() => patch(object, changes), { kind: "unknown-kind" });
  refused(() => Schema.builtin().withCrds([configMap({})]), { kind: "invalid-schema" });
  refused(() => Schema.fromOpenapi({}), { kind: "invalid-schema" });
});

test("an error has its kind, path and segments", () => {
  const error = refused(
    () => patch(deployment([{ name: "a" }]), podSpecPatch({ containers: [{ image: "b" }] })),
    {
      name: "PatchError",
      kind: "missing-merge-key",
      path: ".spec.template.spec.containers[0]",
      segments: ["spec", "template", "spec", "containers", 0],
    },
  );
  assert.ok(error instanceof Error && !(error instanceof ConflictError));
  assert.match(error.stack, /^PatchError: \.spec/);
  refused(() => diff("{}", '{\n "a": }'), {
    kind: "syntax",
    message: /line 2, column 7.*\(in modified\)/,
  });
});

test("a conflict is a ConflictError, with the server's Status when there is a server", () => {
  const { live, manifest, error } = recordedCase("kube-proxy-two-conflicts");
  const thrown = refused(() => serverSideApply(live, manifest, ci), {
    name: "ConflictError",
    kind: "conflict",
  });
  assert.ok(thrown instanceof ConflictError && thrown instanceof PatchError);
  assert.deepEqual(thrown.status, error);
  assert.deepEqual(thrown.conflicts[0], {
    manager: "kubeadm",
    path: '.spec.template.spec.containers[name="kube-proxy"].command',
    segments: ["spec", "template", "spec", "containers", { name: "kube-proxy" }, "command"],
  });
  const versions = ["1", "2", "3"].map((a) => configMap({ a }));
  refused(() => diff3(...versions, { overwrite: false }), {
    conflicts: [{ manager: null, path: ".data.a", segments: ["data", "a"] }],
    status: undefined,
  });
});

test("a write that cannot be read has a Status too", () => {
  for (const manifest of ["{", configMap({ a: Number.NaN })]) {
    assert.equal(refused(() => serverSideApply(null, manifest, ci)).status.code, 400);
  }
});

test("a wrong option is refused, never ignored", () => {
  const object = configMap({});
  const wrong = [
    { field_manager: "ci" },
    { ...ci, force: "false" },
    { ...ci, schema: {} },
    { ...ci, now: new Date("x") },
    {},
    "ci",
    undefined,
  ];
  for (const options of wrong) {
    refused(() => serverSideApply(null, object, options), {
      kind: "invalid-value",
      message: /option/,
    });
  }
  refused(() => patch(object, {}, { type: "smart" }), { kind: "invalid-value" });
  refused(() => patch(object), { kind: "invalid-value", message: /undefined/ });
});

test("now is a Date, text or the clock", () => {
  const stamp = (now) =>
    serverSideApply(null, configMap({ a: "1" }), { ...ci, now }).metadata.managedFields[0].time;
  assert.equal(stamp(new Date("2030-01-02T03:04:05.678Z")), "2030-01-02T03:04:05Z");
  assert.equal(stamp("2030-01-02T04:04:05+01:00"), "2030-01-02T03:04:05Z");
  const before = Date.now() - 1000;
  const time = Date.parse(stamp());
  assert.ok(before <= time && time <= Date.now());
});

test("owners and extract read managedFields", () => {
  const live = serverSideApply(null, configMap({ "a.b": "1" }), ci);
  assert.deepEqual(kubepatch.owners(live), [
    {
      path: ".data.a.b",
      segments: ["data", "a.b"],
      manager: "ci",
      operation: "Apply",
      subresource: null,
    },
  ]);
  assert.deepEqual(kubepatch.extract(live, ci), configMap({ "a.b": "1" }));
});

test("after migrate, a field dropped from the manifest is removed", () => {
  const plan = kubepatch.clientSideApply(null, configMap({ a: "1", b: "2" }));
  assert.equal(plan.patch, null);
  const { live } = recordedCase("csa-unchanged");
  const manifest = { ...configMap({ a: "1" }), metadata: { name: "csa", namespace: "default" } };
  const steps = kubepatch.migrate(live, {
    fromManagers: ["kubectl-client-side-apply"],
    toManager: "ci",
  });
  assert.equal(serverSideApply(live, manifest, ci).data.b, "2");
  assert.deepEqual(serverSideApply(patch(live, steps, { type: "json" }), manifest, ci).data, {
    a: "1",
  });
});

test("preview reports changes, conflicts and warnings", () => {
  const live = serverSideApply(null, configMap({ a: "1" }), ci);
  assert.equal(preview(live, configMap({ a: "1" }), ci).changed, false);
  const report = preview(live, configMap({ a: "2", b: "3" }), { fieldManager: "other" });
  assert.deepEqual(report.changes, [
    { path: ".data.a", segments: ["data", "a"], before: "1", after: "2" },
    { path: ".data.b", segments: ["data", "b"], after: "3" },
  ]);
  assert.deepEqual(report.conflicts, [{ manager: "ci", path: ".data.a", segments: ["data", "a"] }]);
  assert.deepEqual(report.object.data, { a: "2", b: "3" });
  const [warning] = preview(live, { dat: {} }, { via: "strategic" }).warnings;
  assert.deepEqual([warning.code, warning.segments], ["unknown-field", ["dat"]]);
});

test("a printed preview hides a Secret's values unless asked", () => {
  const secret = (key) => ({ ...configMap({ key }), kind: "Secret" });
  const live = serverSideApply(null, secret("b2xk"), ci);
  const report = preview(live, secret("bmV3"), ci);
  for (const shown of [`${report}`, inspect(report), JSON.stringify(report.changes)]) {
    assert.match(shown, /key/);
    assert.doesNotMatch(shown, /b2xk|bmV3/);
  }
  assert.equal(report.object.data.key, "bmV3");
  assert.match(`${preview(live, secret("bmV3"), { ...ci, showSecrets: true })}`, /bmV3/);
});

test("loadYaml reads files as people save them", () => {
  const text = "\ufeff# é\r\n---\r\n---\r\na: yes\r\nb: 9007199254740993\r\n";
  const utf16 = () => Buffer.from(text, "utf16le");
  for (const saved of [text, Buffer.from(text), utf16(), utf16().swap16()]) {
    assert.deepEqual(kubepatch.loadYaml(saved), [{ a: true, b: 9007199254740993n }]);
  }
  refused(() => kubepatch.loadYaml(Buffer.from("a: é", "latin1")), {
    kind: "syntax",
    message: /UTF-8/,
  });
  refused(() => kubepatch.loadYaml("a: [1"), { kind: "syntax", message: /line/ });
  refused(() => kubepatch.loadYaml({}), { kind: "invalid-value" });
});

test("preview takes the type of a patch, and via wins over it", () => {
  const live = serverSideApply(null, configMap({ a: "1", b: "2" }), ci);
  const data = (options) => preview(live, configMap({ a: "3" }), { ...ci, ...options }).object.data;
  assert.deepEqual(data({ type: "merge" }), { a: "3", b: "2" });
  assert.deepEqual(data({ type: "merge", via: "server-side" }), { a: "3" });
});

test("kubectl-server-side removes what a client-side apply left", () => {
  const { live } = recordedCase("csa-unchanged");
  const manifest = { ...configMap({ a: "1" }), metadata: { name: "csa", namespace: "default" } };
  const report = (via) => preview(live, manifest, { via, fieldManager: "kubectl" });
  assert.deepEqual(report("kubectl-server-side").object.data, { a: "1" });
  assert.equal(report("server-side").object.data.b, "2");
});

test("clientSideApply locks when the live object has a resourceVersion", () => {
  const [unversioned, manifest] = [configMap({ a: "1" }), configMap({ a: "2" })];
  const live = patch(unversioned, { metadata: { resourceVersion: "7" } });
  const lockOf = (object, lock) =>
    kubepatch.clientSideApply(object, manifest, { lock }).patch?.metadata.resourceVersion;
  assert.equal(lockOf(live, true), "7");
  for (const inputs of [
    [live, false],
    [unversioned, true],
    [null, true],
  ])
    assert.equal(lockOf(...inputs), undefined);
});

test("a cure is in JavaScript's words", () => {
  refused(() => patch(widget({}), {}), { message: /withCrds.*{ type: "merge" }/ });
  refused(() => patch({}, {}), { message: /{ kind: "PodSpec" }/ });
  refused(() => patch(configMap({}), []), { message: /{ type: "json" }/ });
  const pythonic = /with_crds|type=|kind=|--crd/;
  for (const call of [
    () => patch({}, {}, { kind: "Gadget" }),
    () => Schema.fromOpenapi(widgetCrd()),
    () => kubepatch.extract(widget({}), ci),
  ]) {
    assert.doesNotMatch(refused(call).message, pythonic);
  }
});
