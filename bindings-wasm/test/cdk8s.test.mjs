// With the real cdk8s: each test reads the YAML of a synth.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiObject, App, Chart, JsonPatch, Lazy } from "cdk8s";
import { Construct } from "constructs";
import { loadYaml } from "kubepatch";
import { overlay, overlayChart } from "kubepatch/cdk8s";
import { configMap, deployment, podSpecPatch, refused, widget } from "./support/fixtures.mjs";

const newChart = () => new Chart(new App(), "chart");
const synth = (chart) => loadYaml(chart.node.root.synthYaml());
const app = (fields) => podSpecPatch({ containers: [{ name: "app", ...fields }] });

test("overlays merge by name, in order, over what is added later", () => {
  const chart = newChart();
  const image = Lazy.any({ produce: () => "log:1" });
  const object = new ApiObject(
    chart,
    "web",
    deployment([
      { name: "log", image },
      { name: "app", tty: true },
    ]),
  );
  overlay(object, app({ image: "app:2", tty: null }));
  overlay(object, app({ image: Lazy.any({ produce: () => "app:3" }) }));
  object.metadata.addLabel("late", "yes");
  object.addJsonPatch(JsonPatch.add("/spec/replicas", 2));
  const expected = deployment(
    [
      { name: "log", image: "log:1" },
      { name: "app", image: "app:3" },
    ],
    { name: "web", labels: { late: "yes" } },
  );
  assert.deepEqual(synth(chart), [{ ...expected, spec: { ...expected.spec, replicas: 2 } }]);
});

test("an overlay sees what a generated class renders, through a wrapping construct", () => {
  class Quantity {
    value = "1Gi";
  }
  class Generated extends ApiObject {
    toJson() {
      return deployment(super.toJson().containers);
    }
  }
  const wrapper = new Construct(newChart(), "wrapper");
  new Generated(wrapper, "Resource", {
    apiVersion: "apps/v1",
    kind: "Deployment",
    containers: [{ name: "app" }],
  });
  overlay(wrapper, app({ resources: { limits: { memory: new Quantity() } } }));
  assert.deepEqual(synth(wrapper), [
    deployment([{ name: "app", resources: { limits: { memory: "1Gi" } } }]),
  ]);
});

test("a chart is overlaid by kind and name", () => {
  const chart = newChart();
  const nested = new Construct(chart, "nested");
  for (const name of ["web", "db"])
    new ApiObject(nested, name, deployment([{ name: "app" }], { name }));
  new ApiObject(chart, "settings", configMap({ a: "1" }));
  assert.equal(overlayChart(chart, { kind: "Deployment" }, app({ tty: true })).length, 2);
  overlayChart(chart, { kind: "Deployment", name: "db" }, app({ image: "db:2" }));
  assert.deepEqual(synth(chart), [
    deployment([{ name: "app", tty: true }]),
    deployment([{ name: "app", tty: true, image: "db:2" }], { name: "db" }),
    configMap({ a: "1" }),
  ]);
  overlayChart(chart, { kind: "Service", optional: true }, {});
  assert.equal(synth(chart).length, 3);
  overlayChart(chart, { kind: "Deployment", name: "wbe" }, {});
  refused(() => synth(chart), { message: /"web","db"/ });
});

test("a chart's overlay reaches later objects, once, and by their construct's id", () => {
  const chart = newChart();
  overlayChart(
    chart,
    { kind: "Deployment", name: "web" },
    [{ op: "add", path: "/spec/template/spec/containers/-", value: { name: "log" } }],
    { type: "json" },
  );
  overlayChart(chart, { kind: "Widget" }, { $patch: "delete" });
  const unnamed = deployment([{ name: "app" }], {});
  new ApiObject(chart, "web", unnamed);
  new ApiObject(new Construct(new Construct(chart, "nested"), "web"), "Resource", unnamed);
  new ApiObject(chart, "db", unnamed);
  new ApiObject(chart, "widget", widget({}));
  for (const objects of [synth(chart), chart.toJson()]) {
    assert.deepEqual(
      objects.map(({ spec }) => spec.template.spec.containers.length),
      [2, 2, 1],
    );
  }
});

test("a patch may spell fields as a generated class does", () => {
  const chart = newChart();
  const object = new ApiObject(chart, "web", deployment([{ name: "app" }]));
  overlay(object, podSpecPatch({ hostIpc: true, hostPID: true, nodeSelector: { hostIpc: "a" } }));
  const { containers, ...spec } = synth(chart)[0].spec.template.spec;
  assert.deepEqual(spec, { hostIPC: true, hostPID: true, nodeSelector: { hostIpc: "a" } });
});

test("an error names the object and the selector", () => {
  const chart = newChart();
  new ApiObject(chart, "web", deployment([{ name: "app" }]));
  overlayChart(chart, { kind: "Deployment" }, { spec: { replcas: 2 } });
  const message = /Deployment "web", chosen by {"kind":"Deployment"}/;
  refused(() => synth(chart), { kind: "unknown-field", path: ".spec.replcas", message });
});

test("a bad overlay fails the synth with its path", () => {
  const chart = newChart();
  overlay(
    new ApiObject(chart, "web", deployment([{ name: "app" }])),
    podSpecPatch({ containers: [{ image: "a" }] }),
  );
  refused(() => synth(chart), {
    kind: "missing-merge-key",
    path: ".spec.template.spec.containers[0]",
  });
});

test("the app's resolvers see an overlay's tokens, as data or in text", () => {
  class Reference {
    value = "unresolved";
  }
  const keys = [];
  const resolver = {
    resolve(context) {
      if (context.value instanceof Reference) context.replaceValue("TOKEN[image]");
      const token = typeof context.value === "string" && /^TOKEN\[(.*)]$/.exec(context.value);
      if (!token) return;
      keys.push(context.key.join("."));
      context.replaceValue({ name: "app", image: "app:2" }[token[1]]);
    },
  };
  const images = [
    new Reference(),
    Lazy.any({ produce: () => "TOKEN[image]" }),
    { resolve: () => "app:2" },
  ];
  const text = JSON.stringify(app({ name: "TOKEN[name]", image: "TOKEN[image]" }), null, 1);
  for (const changes of [...images.map((image) => app({ image })), text, Buffer.from(text)]) {
    const chart = new Chart(new App({ resolvers: [resolver] }), "chart");
    overlay(new ApiObject(chart, "web", deployment([{ name: "app" }])), changes);
    assert.deepEqual(synth(chart), [deployment([{ name: "app", image: "app:2" }])]);
  }
  assert.equal(keys[0], "spec.template.spec.containers.0.image");
});

test("a JSON patch may be text", () => {
  const chart = newChart();
  const steps = '[{"op": "add", "path": "/data/b", "value": "2"}]';
  overlay(new ApiObject(chart, "a", configMap({ a: "1" })), steps, { type: "json" });
  assert.deepEqual(synth(chart), [configMap({ a: "1", b: "2" })]);
});

test("$patch: delete takes the whole object out of the chart", () => {
  for (const deletion of [{ $patch: "delete" }, '{"$patch": "delete"}']) {
    const chart = newChart();
    const web = new ApiObject(chart, "web", deployment([{ name: "app" }]));
    new ApiObject(new Construct(chart, "nested"), "widget", widget({}));
    new ApiObject(chart, "settings", configMap({ a: "1" })).addDependency(web);
    overlay(web, deletion);
    assert.equal(overlayChart(chart, { kind: "Widget" }, deletion).length, 1);
    assert.deepEqual(chart.toJson(), [configMap({ a: "1" })]);
  }
});

test("a deletion that cannot be done is refused with the cure", () => {
  const chart = newChart();
  const parent = new ApiObject(chart, "parent", configMap({}));
  new ApiObject(parent, "child", widget({}));
  refused(() => overlay(parent, { $patch: "delete" }), { message: /another scope/ });
  overlay(parent, { $patch: Lazy.any({ produce: () => "delete" }) });
  refused(() => synth(chart), { kind: "invalid-patch", message: /no token/ });
});
