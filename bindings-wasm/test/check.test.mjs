// `check`, on the deploys that every language shares.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { V1ConfigMap } from "@kubernetes/client-node";
import { check, dumpYaml, loadYaml, PatchError, Snapshot } from "kubepatch";
import { readCases, root } from "./support/fixtures.mjs";

const object = (kind, value, namespace) => ({
  apiVersion: "v1",
  kind,
  metadata: { name: "a", namespace },
  data: { key: value },
});

for (const deploy of readCases(root, "conformance/cases/deploys/deploys.jsonl")) {
  test(`the deploy ${deploy.name}`, () => {
    const report = check(deploy.manifests, { base: deploy.base, ...deploy.options });
    const outcomes = report.outcomes.map(({ verdict, findings }) =>
      [verdict, ...findings.map(({ code, line }) => `${code}:${line}`)].join(" "),
    );
    assert.deepEqual([report.ok, outcomes], [deploy.ok, deploy.outcomes]);
  });
}

test("a side may have any form", () => {
  const old = object("ConfigMap", "1");
  const text = dumpYaml([old]);
  const model = Object.assign(new V1ConfigMap(), { metadata: old.metadata, data: old.data });
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  for (const base of [old, [old, null], text, [text], Buffer.from(text), utf16, [model]]) {
    const [{ verdict, changes }] = check(object("ConfigMap", "2"), { base }).outcomes;
    assert.deepEqual([verdict, changes.map(({ before }) => before)], ["changed", ["1"]]);
  }
});

test("a report has the command's formats", () => {
  const report = check({ file: "a.yaml", text: dumpYaml([object("ConfigMap", 1)]) });
  assert.equal(report.outcomes[0].findings[0].file, "a.yaml");
  assert.match(report.render("markdown"), /^### This deploy would fail/);
  assert.ok(`${report}`.endsWith(report.summary));
  const { outcomes } = report.toDict();
  assert.deepEqual(JSON.parse(report.render("json")), outcomes);
  assert.deepEqual(loadYaml(report.render("yaml")), [outcomes]);
  assert.throws(() => report.render("constructor"), PatchError);
});

test("the options reach the engine", () => {
  const inShop = object("ConfigMap", "1", "shop");
  const shop = new Snapshot({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
  assert.equal(check(inShop, { complete: true }).ok, false);
  assert.equal(check(inShop, { complete: true, snapshot: shop }).ok, true);
  assert.equal(check(inShop, { failOn: ["change"] }).ok, false);
  assert.throws(() => check(inShop, { bsae: [] }), /no option "bsae"/);
  assert.throws(() => check([]), /no objects/);
});

test("a report holds no Secret", () => {
  const printed = (showSecrets) => {
    const report = check(object("Secret", "dHdv"), { base: object("Secret", "b25l"), showSecrets });
    return JSON.stringify(report) + inspect(report, { depth: null }) + report.render("markdown");
  };
  assert.match(printed(true), /b25l.*dHdv/s);
  assert.doesNotMatch(printed(false), /b25l|dHdv/);
});
