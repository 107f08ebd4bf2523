// With the real @pulumi/pulumi and @pulumi/kubernetes, under mocks.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { loadYaml, overlay as overlayObject, patch, Schema, serverSideApply } from "kubepatch";
import { assertPatch, overlay, patchConflicts } from "kubepatch/pulumi";
import {
  configMap,
  deployment,
  podSpecPatch,
  recordedCase,
  refused,
  widget,
  widgetCrd,
} from "./support/fixtures.mjs";

const SECRET = { [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig };
const registrations = new Map();

/** The inputs that reach the provider for the resource of this name. */
function registration(name) {
  if (!registrations.has(name)) {
    let resolve;
    const inputs = new Promise((callback) => {
      resolve = callback;
    });
    registrations.set(name, { inputs, resolve });
  }
  return registrations.get(name);
}

await pulumi.runtime.setMocks({
  newResource({ name, inputs }) {
    if (name === "read") return { id: name, state: recordedCase("kube-proxy-two-conflicts").live };
    registration(name).resolve(inputs);
    return { id: name, state: inputs };
  },
  call: ({ token, inputs }) => ({
    result:
      token === "kubernetes:yaml:decode"
        ? loadYaml(inputs.text)
        : [deployment([app], { name: "charted" })],
  }),
});

const web = { kind: "Deployment", name: "web" };
const app = { name: "app", image: "app:1" };
const newImage = podSpecPatch({ containers: [{ name: "app", image: "app:2" }] });
const containersOf = ({ spec }) => spec.template.spec.containers;

let count = 0;
function deployed(args, changes, selector = web) {
  const name = `resource-${count++}`;
  new k8s.apps.v1.Deployment(name, args, { transformations: [overlay(selector, changes)] });
  return registration(name).inputs;
}

// `transforms` do not run under mocks, so the tests call that callback as Pulumi would.
function transformed(props, changes, options) {
  const args = {
    custom: true,
    type: "kubernetes:apps/v1:Deployment",
    name: "web",
    props,
    opts: {},
  };
  return overlay({ kind: props.kind }, changes, options)(args).props;
}

test("an overlay merges a container by name, in the chosen resource alone", async () => {
  const containers = [{ name: "sidecar" }, app];
  assert.deepEqual(containersOf(await deployed(deployment(containers), newImage)), [
    { name: "sidecar" },
    { name: "app", image: "app:2" },
  ]);
  for (const selector of [
    { ...web, name: "db" },
    { kind: "Service" },
    { ...web, namespace: "other" },
  ]) {
    assert.deepEqual(
      containersOf(
        await deployed(deployment(containers), newImage, { ...selector, optional: true }),
      ),
      containers,
    );
  }
  refused(() => overlay({ kind: "Deployment", nmae: "web" }, {}), { kind: "invalid-value" });
});

test("an auto-named resource goes by its Pulumi name, and keeps its outputs", async () => {
  const transformations = [overlay({ kind: "Deployment", name: "auto" }, newImage)];
  const resource = new k8s.apps.v1.Deployment(
    "auto",
    { spec: deployment([app]).spec },
    { transformations },
  );
  assert.equal(containersOf(await registration("auto").inputs)[0].image, "app:2");
  assert.ok(
    pulumi.Output.isInstance(resource.status) && pulumi.Output.isInstance(resource.metadata),
  );
});

test("an overlay reaches into a ConfigGroup and a Chart, as an argument or as an option", async () => {
  const yaml = (name) => JSON.stringify(deployment([app], { name }));
  const transformations = [overlay({ kind: "Deployment" }, newImage)];
  new k8s.yaml.ConfigGroup("first", { yaml: yaml("by-argument"), transformations });
  new k8s.yaml.ConfigGroup("second", { yaml: yaml("by-option") }, { transformations });
  new k8s.helm.v3.Chart("third", { path: "chart", transformations });
  for (const name of ["by-argument", "by-option", "charted"]) {
    assert.equal(containersOf(await registration(name).inputs)[0].image, "app:2");
  }
});

test("Outputs, secrets and promises on either side are carried through untouched", () => {
  const [image, token, args, labels] = [
    pulumi.output("app:2"),
    pulumi.secret("s"),
    Promise.resolve(["-v"]),
    pulumi.output({}),
  ];
  const props = deployment([{ ...app, args, env: [{ name: "TOKEN", value: token }] }], { labels });
  const result = transformed(
    props,
    podSpecPatch({ containers: [{ name: "app", image, env: [{ name: "B" }] }] }),
  );
  const [container] = containersOf(result);
  assert.ok(
    container.image === image && container.args === args && container.env[0].value === token,
  );
  assert.ok(result.metadata.labels === labels);
  assert.equal(containersOf(props)[0].image, "app:1");
});

/** Each way to wrap one part of `value`. */
function* withOnePartWrapped(value, wrap) {
  for (const [key, part] of Object.entries(value)) {
    if (["apiVersion", "kind", "$patch"].includes(key) || part === null) continue;
    const variants = [
      wrap(part),
      ...(typeof part === "object" && part ? withOnePartWrapped(part, wrap) : []),
    ];
    for (const variant of variants)
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: variant });
  }
}

test("wherever the Outputs are, the result is that of the resolved values", async () => {
  const env = [
    { name: "A", value: "1" },
    { name: "B", value: "2" },
  ];
  const props = deployment(
    [{ name: "old" }, { ...app, args: ["a"], env, ports: [{ containerPort: 80 }] }],
    {
      name: "web",
      labels: { a: "1", b: "2" },
      finalizers: ["x", "y"],
    },
  );
  const container = {
    name: "app",
    args: ["b"],
    env: [{ name: "B", value: "3" }],
    ports: [{ containerPort: 80, name: "http" }],
  };
  const changes = {
    metadata: {
      labels: { b: null, c: "3" },
      finalizers: ["z", "y"],
      "$deleteFromPrimitiveList/finalizers": ["x"],
    },
    ...podSpecPatch({ containers: [container, { name: "old", $patch: "delete" }] }),
  };
  const [expected, expectedIfSafe] = [patch(props, changes), overlayObject(props, changes)];
  const check = async (...sides) => {
    assert.deepEqual(
      await pulumi.output(transformed(...sides, { safe: false })).promise(),
      expected,
    );
    const safely = transformed(...sides);
    assert.deepEqual(await pulumi.output(safely).promise(), expectedIfSafe);
  };
  for (const wrap of [pulumi.output, (part) => Promise.resolve(part)]) {
    const [objects, patches] = [props, changes].map((side) => [...withOnePartWrapped(side, wrap)]);
    for (const object of objects) await check(object, changes);
    for (const [index, body] of patches.entries()) {
      for (const object of [props, ...objects.filter((_, at) => (at + index) % 4 === 0)])
        await check(object, body);
    }
  }
});

test("a directive that is an Output is refused with its path", () => {
  const changes = podSpecPatch({ containers: [{ name: "app", $patch: pulumi.output("delete") }] });
  refused(() => transformed(deployment([app]), changes), { path: /containers/ });
});

test("only the field around a secret merge key becomes secret", async () => {
  const props = deployment([{ ...app, env: [{ name: pulumi.secret("A"), value: "1" }] }]);
  const changes = podSpecPatch({ containers: [{ name: "app", env: [{ name: "A", value: "2" }] }] });
  const [container] = containersOf(transformed(props, changes));
  assert.equal(container.image, "app:1");
  assert.equal(await pulumi.isSecret(container.env), true);
  const { spec } = await deployed(props, changes);
  assert.deepEqual(spec, {
    ...SECRET,
    value: deployment([{ ...app, env: [{ name: "A", value: "2" }] }]).spec,
  });
});

test("the secrets and unknowns that transforms are handed stay what they are", () => {
  const props = deployment([app]);
  const { spec } = transformed({ ...props, spec: { ...SECRET, value: props.spec } }, newImage);
  assert.deepEqual(spec, { ...SECRET, value: patch(props, newImage).spec });
  assert.deepEqual(
    containersOf(transformed(deployment([{ name: pulumi.unknown }]), newImage)),
    pulumi.unknown,
  );
});

test("a name that is an Output is resolved before choosing", async () => {
  for (const [name, image] of [
    ["web", "app:2"],
    ["db", "app:1"],
  ]) {
    for (const metadata of [{ name: pulumi.output(name) }, pulumi.output({ name })]) {
      assert.equal(
        containersOf(
          await deployed(deployment([app], metadata), newImage, { ...web, optional: true }),
        )[0].image,
        image,
      );
    }
  }
});

test("a custom resource merges by the keys of its definition", async () => {
  const schema = Schema.builtin().withCrds(widgetCrd());
  const props = widget({ parts: [{ id: pulumi.output("a"), size: 1 }], serial: 1e18 });
  const { spec } = transformed(props, { spec: { parts: [{ id: "a", size: 2 }] } }, { schema });
  assert.deepEqual(await pulumi.output(spec).promise(), {
    parts: [{ id: "a", size: 2 }],
    serial: 1e18,
  });
});

test("an Output never reaches the engine as text", () => {
  const image = pulumi.output("app:2");
  const path = ".spec.template.spec.containers[0].image";
  refused(() => patch(deployment([{ name: "app", image }]), {}), { path, message: /Output/ });
});

test("patchConflicts honours patchForce and patchFieldManager", () => {
  const { live, manifest } = recordedCase("kube-proxy-two-conflicts");
  const { expect: forced } = recordedCase("kube-proxy-forced");
  const managers = (object, annotations, options) => {
    const args = { metadata: { name: "kube-proxy", annotations }, spec: manifest.spec };
    return patchConflicts(object, args, options).map(({ manager }) => manager);
  };
  assert.deepEqual(managers(live), ["kubeadm", "kubectl-client-side-apply"]);
  assert.equal(managers(JSON.stringify(live), { "pulumi.com/patchForce": "false" }).length, 2);
  assert.deepEqual(managers(live, { "pulumi.com/patchForce": "true" }), []);
  assert.deepEqual(managers(live, {}, { force: true }), []);
  containersOf(manifest)[0].image = "newer";
  assert.deepEqual(managers(forced), ["pulumi-kubernetes"]);
  assert.deepEqual(managers(forced, { "pulumi.com/patchFieldManager": "pulumi-kubernetes" }), []);
  assert.deepEqual(managers(forced, {}, { fieldManager: "pulumi-kubernetes" }), []);
});

test("$patch: delete drops an object of a ConfigGroup, and is refused as a resource's option", async () => {
  const deletion = overlay({ kind: "Deployment", name: "dropped" }, { $patch: "delete" });
  const yaml = ["dropped", "kept"].map((name) => JSON.stringify(deployment([app], { name })));
  const transformations = [deletion, overlay({ kind: "Deployment" }, newImage)];
  const group = new k8s.yaml.ConfigGroup("pruned", { yaml, transformations });
  assert.deepEqual(Object.keys(await group.resources.promise()), ["apps/v1/Deployment::kept"]);
  refused(() => transformed(deployment([app]), { $patch: "delete" }), {
    kind: "invalid-patch",
    message: /`transformations` argument/,
  });
});

const applied = (manifest) =>
  serverSideApply(null, manifest, { fieldManager: "helm", validate: false });
const paths = (...inputs) => patchConflicts(...inputs).map(({ path }) => path);

test("patchConflicts reads stringData as data", () => {
  const live = applied({ ...configMap({ key: btoa("old") }), kind: "Secret" });
  const metadata = { name: "a" };
  assert.deepEqual(paths(live, { metadata, stringData: { key: "new" } }), [".data.key"]);
  assert.deepEqual(paths(live, { metadata, stringData: { key: "old", more: "" } }), []);
  assert.deepEqual(paths(live, { metadata, data: { key: btoa("new") } }), [".data.key"]);
});

test("patchConflicts compares values as Kubernetes' types write them, and adds no default", () => {
  const limited = (cpu) => ({ name: "app", resources: { limits: { cpu } } });
  const live = applied(deployment([{ ...limited("500m"), tty: true, imagePullPolicy: "Never" }]));
  const args = (container) => ({
    metadata: { name: "web" },
    ...podSpecPatch({ containers: [container] }),
  });
  for (const same of [
    limited("0.5"),
    limited(0.5),
    { name: "app", tty: false, imagePullPolicy: "" },
  ]) {
    assert.deepEqual(paths(live, args(same)), []);
  }
  for (const cpu of ["0.6", 0]) {
    assert.deepEqual(paths(live, args(limited(cpu))), [
      '.spec.template.spec.containers[name="app"].resources.limits.cpu',
    ]);
  }
  const scaled = applied({ ...live, metadata: { name: "web" } });
  assert.deepEqual(paths(scaled, { metadata: { name: "web" }, spec: { replicas: 0 } }), [
    ".spec.replicas",
  ]);
});

test("patchConflicts ignores read-only metadata", () => {
  const { live, manifest } = recordedCase("kube-proxy-two-conflicts");
  const { managedFields } = live.metadata;
  const metadata = { name: "kube-proxy", resourceVersion: "1", uid: "other", managedFields };
  assert.equal(paths(live, { metadata, spec: manifest.spec }).length, 2);
});

test("patchConflicts with no managedFields, or no object", () => {
  const { live, manifest } = recordedCase("kube-proxy-two-conflicts");
  delete live.metadata.managedFields;
  assert.deepEqual(paths(live, manifest, { fieldManager: "pulumi-kubernetes-1a2b" }), []);
  refused(() => paths(live, manifest), { message: /--show-managed-fields/ });
  for (const none of [null, undefined]) assert.deepEqual(paths(none, manifest), []);
});

test("patchConflicts takes a resource and Outputs, and gives an Output", async () => {
  const { live, manifest } = recordedCase("kube-proxy-two-conflicts");
  const args = {
    metadata: { name: Promise.resolve("kube-proxy") },
    spec: pulumi.output(manifest.spec),
  };
  for (const object of [live, k8s.apps.v1.DaemonSet.get("read", "kube-system/kube-proxy")]) {
    const conflicts = patchConflicts(object, args);
    assert.ok(pulumi.Output.isInstance(conflicts));
    assert.deepEqual(await conflicts.promise(), patchConflicts(live, manifest));
    assert.equal((await conflicts.promise()).length, 2);
  }
});

test("patchConflicts knows a deployed patch's manager from that of the object's creator", () => {
  const apply = (live, manifest, fieldManager) =>
    serverSideApply(live, manifest, { fieldManager, force: true });
  const args = (image) => ({
    metadata: { name: "web" },
    ...podSpecPatch({ containers: [{ name: "app", image }] }),
  });
  const created = apply(null, deployment([app]), "pulumi-kubernetes-0a0a0a0a");
  assert.equal(paths(created, args("app:2")).length, 1);
  const typed = { apiVersion: "apps/v1", kind: "Deployment", ...args("app:2") };
  const patched = apply(created, typed, "pulumi-kubernetes-1b1b1b1b");
  assert.deepEqual(paths(patched, args("app:3")), []);
});

test("a deployed patch takes over an object with no owners, whatever the force variable says", (t) => {
  const { live, manifest } = recordedCase("kube-proxy-two-conflicts");
  delete live.metadata.managedFields;
  process.env.PULUMI_K8S_ENABLE_PATCH_FORCE = "false";
  t.after(() => delete process.env.PULUMI_K8S_ENABLE_PATCH_FORCE);
  assert.deepEqual(paths(live, manifest, { fieldManager: "pulumi-kubernetes-1a2b" }), []);
});

test("assertPatch fails on a conflict or a refusal", () => {
  const live = serverSideApply(null, deployment([app]), { fieldManager: "helm" });
  const metadata = { name: "web" };
  assertPatch(live, { metadata, spec: { paused: true } });
  refused(() => assertPatch(live, { metadata, ...newImage }), { kind: "conflict" });
  refused(() => assertPatch(live, { metadata, spec: { minReadySeconds: -1 } }), {
    kind: "rejected",
  });
});
