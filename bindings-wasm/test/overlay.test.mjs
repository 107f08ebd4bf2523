// `overlay` and `dumpYaml`, and their rules in Pulumi and cdk8s.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { ApiObject, App, Chart } from "cdk8s";
import { dumpYaml, loadYaml, overlay } from "kubepatch";
import { overlayChart } from "kubepatch/cdk8s";
import { overlay as callback } from "kubepatch/pulumi";
import { deployment, podSpecPatch, refused, root } from "./support/fixtures.mjs";

const [tcp, udp] = [{ containerPort: 443 }, { containerPort: 443, protocol: "UDP" }];
const app = { name: "app", image: "app:1", args: ["serve", "--tls"], ports: [tcp] };
const inApp = (fields) => podSpecPatch({ containers: [{ name: "app", ...fields }] });
const additions = inApp({ "$append/args": ["-v"], ports: [udp] });
const added = [{ ...app, args: [...app.args, "-v"], ports: [tcp, udp] }];
const containersOf = ({ spec }) => spec.template.spec.containers;
const resolved = (value) => pulumi.output(value).promise();

function transformed(props, changes, options = {}, selector = { kind: "Deployment" }) {
  const args = { type: "kubernetes:apps/v1:Deployment", name: "web", props, opts: {} };
  return callback(selector, changes, options)(args)?.props;
}

function synthesized(objects, selector, changes, options) {
  const chart = new Chart(new App(), "chart");
  for (const [id, object] of objects.entries()) new ApiObject(chart, `${id}`, object);
  overlayChart(chart, selector, changes, options);
  return chart.toJson();
}

test("overlay gives the form of the object, or null", () => {
  assert.deepEqual(containersOf(overlay(deployment([app]), additions)), added);
  const text = JSON.stringify(deployment([app]));
  assert.deepEqual(containersOf(JSON.parse(overlay(text, additions))), added);
  assert.equal(overlay(text, { $patch: "delete" }), null);
  refused(() => overlay({}, { replcas: 1 }, { kind: "DeploymentSpec" }), { kind: "unknown-field" });
});

test("dumpYaml reads back the same", () => {
  const documents = [deployment([app]), { on: "no", big: 2n ** 60n }];
  assert.deepEqual(loadYaml(dumpYaml([...documents, null])), documents);
  refused(() => dumpYaml({}), { kind: "invalid-value" });
});

test("Pulumi and cdk8s follow the rules of overlay by default", () => {
  const web = deployment([app]);
  const inCdk8s = (changes, options) =>
    synthesized([web], { kind: "Deployment" }, changes, options)[0];
  for (const apply of [(...args) => transformed(web, ...args), inCdk8s]) {
    assert.deepEqual(containersOf(apply(additions)), added);
    refused(() => apply(inApp({ name: "apq" })), { kind: "invalid-patch" });
    refused(() => apply({ spec: { replicas: "2" } }), { kind: "invalid-value" });
    refused(() => apply({}, { safe: true, type: "merge" }), { kind: "invalid-value" });
  }
});

test("Outputs and secrets pass through a safe overlay, whatever the field's type", () => {
  const [replicas, cpu, token] = [pulumi.output(2), pulumi.output("1"), pulumi.secret("t")];
  const changes = inApp({ "$append/args": [token], resources: { limits: { cpu } } });
  changes.spec.replicas = replicas;
  const result = transformed(deployment([app]), changes);
  const [{ args, resources }] = containersOf(result);
  assert.ok(result.spec.replicas === replicas && resources.limits.cpu === cpu && args[2] === token);
});

test("a safe overlay waits for an Output that is a key or is added to", async () => {
  const secretly = { ...app, args: pulumi.secret(app.args) };
  const [{ args, name }] = containersOf(transformed(deployment([secretly]), additions));
  assert.deepEqual([name, await pulumi.isSecret(args)], ["app", true]);
  for (const base of [
    secretly,
    { ...app, name: pulumi.output("app") },
    { ...app, ports: [{ ...tcp, protocol: pulumi.output(undefined) }] },
    pulumi.output(app),
  ]) {
    const result = await resolved(transformed(deployment([base]), additions));
    assert.deepEqual(JSON.parse(JSON.stringify(containersOf(result))), added);
  }
  const named = inApp({ ports: [{ ...udp, protocol: pulumi.output("TCP"), name: "https" }] });
  const [{ ports }] = containersOf(await resolved(transformed(deployment([app]), named)));
  assert.deepEqual(ports, [{ ...tcp, protocol: "TCP", name: "https" }]);
});

test("a list without keys follows the option, and safe: false gives a server's merge", () => {
  const web = deployment([{ ...app, envFrom: [{ prefix: "A" }] }]);
  const changes = inApp({ envFrom: [{ prefix: "B" }] });
  const inPulumi = (options) => transformed(web, changes, options);
  const inCdk8s = (options) => synthesized([web], { kind: "Deployment" }, changes, options)[0];
  const prefixes = (object) => containersOf(object)[0].envFrom.map(({ prefix }) => prefix);
  for (const apply of [inPulumi, inCdk8s, (options) => overlay(web, changes, options)]) {
    refused(() => apply(), { kind: "invalid-patch", message: /unkeyedLists/ });
    assert.deepEqual(prefixes(apply({ unkeyedLists: "append" })), ["A", "B"]);
    assert.deepEqual(prefixes(apply({ unkeyedLists: "replace" })), ["B"]);
  }
  for (const apply of [inPulumi, inCdk8s]) {
    assert.deepEqual(prefixes(apply({ safe: false })), ["B"]);
  }
});

test("an Output that decides what a list without keys keeps is waited for", async () => {
  const rollout = (spec) => ({ apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", spec });
  const after = (spec, changes) =>
    transformed(rollout(spec), { spec: changes }, {}, { kind: "Rollout" }).spec;
  const sidecar = { name: "proxy" };
  const image = pulumi.secret("app:2");
  const bump = { containers: [{ name: "app", image }] };
  assert.ok(after({ containers: [{ name: "app" }, sidecar] }, bump).containers[0].image === image);
  const named = after({ containers: [{ name: pulumi.output("app") }, sidecar] }, bump);
  assert.deepEqual(await resolved(named.containers), [{ name: "app", image: "app:2" }, sidecar]);
  const rules = [{ host: "a" }, { host: "b" }];
  const listed = after({ rules: [{ host: pulumi.output("a") }] }, { rules });
  assert.deepEqual(await resolved(listed.rules), rules);
});

test("a strategy's type that is an Output still drops what it excludes", async () => {
  const web = deployment([app]);
  web.spec.strategy = { rollingUpdate: { maxSurge: 1 } };
  const { spec } = transformed(web, { spec: { strategy: { type: pulumi.output("Recreate") } } });
  assert.deepEqual(await resolved(spec.strategy), { type: "Recreate" });
});

test("a replaced resource keeps its name, even in an Output", async () => {
  const metadata = { name: "web", labels: { a: "b" } };
  for (const given of [metadata, pulumi.output(metadata)]) {
    const replaced = transformed(deployment([app], given), { $patch: "replace", spec: {} });
    assert.deepEqual(await resolved(replaced), { ...deployment([]), spec: {} });
  }
});

test("an empty selector field is refused", () => {
  for (const field of [{ name: "" }, { namespace: "" }, { labels: " " }, { labels: {} }]) {
    const selector = { kind: "Deployment", ...field };
    refused(() => callback(selector, {}), { message: /is empty/ });
    refused(() => synthesized([deployment([app])], selector, {}), { message: /is empty/ });
  }
});

test("selectors take labels", async () => {
  const labelled = (tier, more) => deployment([app], { name: "web", labels: { tier, ...more } });
  const changes = { spec: { replicas: 2 } };
  for (const labels of [{ tier: "front" }, "tier in (front),!canary"]) {
    const objects = synthesized([labelled("back"), labelled("front")], { labels }, changes, {});
    assert.deepEqual(
      objects.map(({ spec }) => spec.replicas),
      [undefined, 2],
    );
    const replicasOf = (props) => transformed(props, changes, {}, { labels })?.spec;
    assert.equal(replicasOf(labelled("front", { build: pulumi.output("1") })).replicas, 2);
    assert.equal((await resolved(replicasOf(labelled(pulumi.output("front"))))).replicas, 2);
  }
  for (const labels of ["tier in", { tier: 1 }, ["tier"]]) {
    refused(() => callback({ labels }, {}), { kind: "invalid-value" });
  }
});

function pulumiProgram(body) {
  const program = `const { overlay } = require("kubepatch/pulumi");\n${body}`;
  return spawnSync(process.execPath, ["-e", program], { cwd: root, encoding: "utf8" });
}

test("a Pulumi selector that has matched nothing fails the program, and says what reaches a component", () => {
  const { status, stderr } = pulumiProgram(`
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "web" } };
    for (const selector of [{ name: "web" }, { name: "wbe" }, { name: "db", optional: true }]) {
      overlay({ kind: "Pod", ...selector }, {})(pod);
    }
    overlay({ kind: "Job" }, {})({ type: "kubernetes:helm.sh/v4:Chart", resource: {}, props: {} });
    overlay({ kind: "Role" }, {})({ type: "kubernetes:helm.sh/v3:Release", custom: true, props: {} });`);
  assert.notEqual(status, 0);
  const failures = stderr.split("\n").filter((line) => line.includes("nothing in the program"));
  assert.equal(failures.length, 3, stderr);
  assert.match(failures[0], /{"kind":"Pod","name":"wbe"}; it has \["web"\]/);
  assert.match(failures[1], /helm.sh\/v4:Chart, so pass the overlay in `transforms`/);
  assert.match(failures[2], /no option reaches/);
});

test("an inline program fails when it ends, and leaves its host alone", () => {
  const { status, stdout, stderr } = pulumiProgram(`
    const { runtime } = require("@pulumi/pulumi");
    runtime.setMocks({}).then(async () => {
      overlay({ kind: "Job" }, {});
      await runtime.disconnect(true).catch((error) => console.log(error.message));
    });`);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /nothing in the program matches {"kind":"Job"}/);
});

test("an inline program that fails early does not fail its host", () => {
  const { status, stderr } = pulumiProgram(`
    const { withLocalStorage } = require("@pulumi/pulumi/runtime/state");
    withLocalStorage(() => overlay({ kind: "Job" }, {}));`);
  assert.equal(status, 0, stderr);
});

test("an overlay from before an inline program fails that program", () => {
  const { status, stdout, stderr } = pulumiProgram(`
    const { runtime } = require("@pulumi/pulumi");
    const earlier = overlay({ kind: "Job" }, {});
    runtime.setMocks({}).then(async () => {
      earlier({ type: "kubernetes:helm.sh/v4:Chart", resource: {}, props: {} });
      await runtime.disconnect(true).catch((error) => console.log(error.message));
    });`);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /nothing in the program matches {"kind":"Job"}/);
});

test("a secret stays one where the SDK would write a transform's as plain text", async () => {
  // With no mocks and no engine, the SDK is as it is in an inline program's callback.
  const env = [{ name: "TOKEN", value: pulumi.secret("s3cret") }];
  const props = deployment([
    { ...app, name: pulumi.output("app"), args: [pulumi.secret("s3cret")] },
  ]);
  const args = { type: "kubernetes:apps/v1:Deployment", custom: true, props, opts: {} };
  const result = callback({ kind: "Deployment" }, inApp({ env }))(args);
  const [container] = containersOf(await pulumi.runtime.serializeProperties("props", result.props));
  const secret = {
    [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig,
    value: "s3cret",
  };
  assert.deepEqual(container, { ...app, args: [secret], env: [{ name: "TOKEN", value: secret }] });
});

test("a Pulumi error names the object and the selector, even after a wait", async () => {
  const message = /Deployment "web", chosen by {"kind":"Deployment"}/;
  const web = deployment([app]);
  refused(() => transformed(web, { spec: { replcas: 2 } }), { message });
  const { spec } = transformed(
    { ...web, spec: Promise.resolve(web.spec) },
    { spec: { replcas: 2 } },
  );
  await assert.rejects(spec, { message });
});
