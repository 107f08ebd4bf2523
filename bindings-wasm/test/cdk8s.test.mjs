// With the real cdk8s: each test reads the YAML of a synth.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiObject, App, Chart, JsonPatch, Lazy } from "cdk8s";
import { Construct } from "constructs";
import { loadYaml } from "kubepatch";
import { overlay, overlayChart } from "kubepatch/cdk8s";
import { configMap, deployment, podSpecPatch, refused } from "./support/fixtures.mjs";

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
  refused(() => overlayChart(chart, { kind: "Deployment", name: "wbe" }, {}), {
    message: /"web","db"/,
  });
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
