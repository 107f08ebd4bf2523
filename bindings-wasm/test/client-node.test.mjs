// With the real @kubernetes/client-node. `sent` is what its serializer puts on the wire.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as k8s from "@kubernetes/client-node";
import { ObjectSerializer } from "@kubernetes/client-node/dist/serializer.js";
import {
  diff,
  extract,
  loadYaml,
  patch,
  preview,
  Schema,
  serverSideApply,
  serverUpdate,
} from "kubepatch";
import { patchConflicts } from "kubepatch/pulumi";
import { deployment, refused, widget, widgetCrd } from "./support/fixtures.mjs";

const model = (object, type = `V1${object.kind}`) => ObjectSerializer.deserialize(object, type);
const sent = (object, type = `V1${object.kind}`) =>
  JSON.parse(JSON.stringify(ObjectSerializer.serialize(object, type)));

const peers = [{ podSelector: { matchLabels: { role: "front" } } }];
const policy = (ingress) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name: "web", creationTimestamp: "2030-01-02T03:04:05Z" },
  spec: { podSelector: {}, ...(ingress && { ingress }) },
});
const guarded = policy([{ from: peers }]);

test("a model reads as the object that it was made from", () => {
  assert.deepEqual(diff(model(guarded), guarded), {});
  assert.deepEqual(diff(model(policy()), model(guarded)), { spec: { ingress: [{ from: peers }] } });
  const schema = Schema.builtin().withCrds([model(widgetCrd())]);
  const stored = serverSideApply(null, widget({ parts: [{ id: "a" }] }), {
    schema,
    fieldManager: "ci",
  });
  assert.deepEqual(stored.spec.parts, [{ id: "a", size: 1 }]);
});

test("a patched model is a model, with its classes and dates", () => {
  assert.deepEqual(patch(model(guarded), {}), model(guarded));
  assert.deepEqual(patch(model(widgetCrd()), {}), model(widgetCrd()));
  const result = patch(model(guarded), { metadata: { labels: { a: "b" } } });
  assert.ok(
    result instanceof k8s.V1NetworkPolicy && result.metadata.creationTimestamp instanceof Date,
  );
});

test("a NetworkPolicy keeps its peers, however the object and the patch spell them", () => {
  const literal = policy([{ _from: peers }]);
  const objects = [
    policy(),
    guarded,
    literal,
    model(policy()),
    model(guarded),
    { ...model(guarded) },
  ];
  const patches = [guarded, literal, model(guarded)].map(({ spec }) => ({ spec }));
  for (const object of objects) {
    for (const changes of patches)
      assert.deepEqual(sent(patch(object, changes)).spec, guarded.spec);
  }
  assert.deepEqual(sent(loadYaml(JSON.stringify(guarded))[0]).spec, guarded.spec);
  assert.deepEqual(patch(literal, {}), literal);
  assert.equal(JSON.stringify(patch(policy(), { spec: literal.spec })), JSON.stringify(guarded));
  refused(() => patch(policy([{ _from: [], from: peers }]), {}), {
    path: ".spec.ingress[0]._from",
  });
});

test("a custom resource of the same kind keeps its own spelling", () => {
  const calico = { ...policy([{ _from: 1, from: 2 }]), apiVersion: "projectcalico.org/v3" };
  assert.deepEqual(patch(calico, {}, { type: "merge" }), calico);
});

test("a model with no kind, as list calls give, is known by its class", () => {
  const { spec } = deployment([{ name: "a" }]);
  const changes = { containers: [{ name: "b" }] };
  assert.equal(patch(model(spec.template.spec, "V1PodSpec"), changes).containers.length, 2);
  const item = patch(model({ spec }, "V1Deployment"), { spec: { template: { spec: changes } } });
  assert.equal(item.spec.template.spec.containers.length, 2);
});

test("microsecond times keep all six digits", () => {
  const lease = model({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", spec: {} });
  const renewTime = new k8s.V1MicroTime("2030-01-02T03:04:05Z");
  assert.equal(
    sent(patch(lease, { spec: { renewTime } })).spec.renewTime,
    "2030-01-02T03:04:05.000000Z",
  );
});

/** An object with every field that the client renames, in Kubernetes' spelling, or undefined. */
function renamedFields(type, depth = 0) {
  const [, items, values] = /^Array<(.*)>$|^{ \[key: string]: (.*); }$/.exec(type) ?? [];
  if (items ?? values) {
    const inner = renamedFields(items ?? values, depth);
    return inner && (items ? [inner] : { key: inner });
  }
  const members = (k8s[type]?.getAttributeTypeMap?.() ?? []).flatMap(
    ({ name, baseName, type: inner }) => {
      if (name !== baseName)
        return [[baseName, inner.startsWith("Array") ? [] : inner.startsWith("{") ? {} : "a"]];
      const below = depth < 2 && renamedFields(inner, depth + Number(type === "V1JSONSchemaProps"));
      return below ? [[baseName, below]] : [];
    },
  );
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

test("every field that the client renames is sent whole when a patch adds it", () => {
  const types = Object.keys(k8s).filter(
    (type) => !/List(Meta)?$|Status$/.test(type) && renamedFields(type),
  );
  assert.ok(types.length > 20);
  for (const type of types) {
    const changes = renamedFields(type);
    assert.deepEqual(sent(patch(new k8s[type](), changes, { type: "merge" }), type), changes, type);
  }
});

test("a structuredClone loses the hidden names, and an empty patch restores them", () => {
  const copy = structuredClone(patch(guarded, {}));
  assert.deepEqual(sent(copy).spec.ingress, [{}]);
  assert.deepEqual(sent(patch(copy, {})).spec, guarded.spec);
});

test("an item of a list call gets its apiVersion and kind from its class", () => {
  const ci = { fieldManager: "ci" };
  const stored = serverSideApply(null, deployment([{ name: "a", image: "1" }]), ci);
  const [item] = model(
    { items: [{ ...stored, apiVersion: undefined, kind: undefined }] },
    "V1DeploymentList",
  ).items;
  const scale = { metadata: { name: "web" }, spec: { replicas: 3 } };
  const { changes, object } = preview(item, scale, { type: "merge" });
  assert.deepEqual(
    changes.map(({ path }) => path),
    [".spec.replicas"],
  );
  assert.ok(object instanceof k8s.V1Deployment);
  assert.equal(serverUpdate(item, item, ci).apiVersion, "apps/v1");
  assert.equal(extract(item, ci).kind, "Deployment");
  assert.equal(patchConflicts(item, deployment([{ name: "a", image: "2" }])).length, 1);
  assert.equal(item.kind, undefined);
  const versions = {
    CoreV1Event: "v1",
    EventsV1Event: "events.k8s.io/v1",
    V2HorizontalPodAutoscaler: "autoscaling/v2",
  };
  for (const [type, apiVersion] of Object.entries(versions)) {
    const bare = model({ metadata: { name: "a" } }, type);
    assert.equal(serverSideApply(null, bare, { ...ci, validate: false }).apiVersion, apiVersion);
  }
});
