// The built page, in Chromium. The tests share one page, and each starts from an example.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { Playground, skip } from "./support.mjs";

const configMap = (name, data) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${JSON.stringify(data)}\n`;
const card = (title) => `article:has(h2:text-is("${title}"))`;
const fragmentOf = (json) => `#v1.${deflateSync(json).toString("base64url")}`;

describe("the playground", { skip }, () => {
  const site = new Playground();
  let page;
  before(async () => {
    await site.open();
    page = site.page;
  });
  after(() => site.close());

  test("it opens on the port that Kubernetes' own patch loses, beside the other patches", async () => {
    assert.equal(await site.headline(), "Kubernetes’ own patch gets this change wrong");
    assert.deepEqual(await site.texts(`${card("Kubernetes’ strategic patch")} .removed`), [
      "-   - name: dns-udp",
      "-     port: 53",
      "-     protocol: UDP",
    ]);
    const textOf = async (title) => (await site.texts(`${card(title)} .line`)).join("\n");
    assert.match(await textOf("kubepatch’s strategic patch"), /\$patch: replace/);
    assert.match(await textOf("JSON merge patch"), /dns-tcp.*dns-udp/s);
    assert.match(await textOf("JSON patch"), /op: add\n {2}path: \/spec\/ports\/1/);
  });

  test("it answers as you type", async () => {
    await site.example("53/TCP");
    await site.editor("modified").getByText("53").last().click();
    await page.keyboard.press("End");
    await page.keyboard.type("53");
    assert.deepEqual(await site.texts("h2"), [
      "Strategic merge patch",
      "JSON merge patch",
      "JSON patch",
    ]);
    assert.ok((await site.texts(".line")).includes("    port: 5353"));
  });

  test("a patch gives its result, and both results where an item is lost", async () => {
    await site.example("toleration");
    assert.deepEqual(await site.texts(`${card("Kubernetes’ result")} .removed`), [
      "-   - key: gpu",
    ]);
    assert.deepEqual(await site.texts(`${card("kubepatch’s overlay")} :is(.added, .removed)`), [
      "+   - key: spot",
      "+     operator: Exists",
    ]);
    await site.paste("patch", "- {op: replace, path: /metadata/name, value: serve}");
    assert.equal(await site.headline(), "The patch does not apply");
    await page.selectOption("#patch-type", "json");
    assert.deepEqual(await site.texts(".added"), ["+   name: serve"]);
  });

  test("a preview has the diff, the conflicts and the owners, and can be forced", async () => {
    const ownerOf = (text) => site.texts(`.owned:has-text("${text}") .owners`);
    await site.example("kube-proxy");
    assert.equal(await site.headline(), "Refused: 2 conflicts");
    assert.deepEqual(await site.texts(".added"), ["+ kube-proxy:v1.34.2", "+ - --v=4"]);
    assert.deepEqual(await site.marked("manifest"), [
      "image: kube-proxy:v1.34.2",
      "command: [kube-proxy, --v=4]",
    ]);
    assert.deepEqual(await ownerOf("image:"), ["✕ conflict kubectl-set"]);
    assert.deepEqual(await ownerOf("--v=2"), ["✕ conflict kubeadm"]);

    await page.check("#force");
    assert.match(await site.headline(), /^Accepted: 2 changes/);
    assert.deepEqual(await ownerOf("image:"), ["deployer"]);
    assert.deepEqual(await ownerOf("hostNetwork"), ["kubeadm"]);
    assert.match((await ownerOf("- name:"))[0], /^(deployer \+ kubeadm|kubeadm \+ deployer)$/);
    const colours = await page.$$eval(".legend .badge", (all) =>
      all.map((it) => getComputedStyle(it).color),
    );
    assert.equal(new Set(colours).size, 3);
  });

  test("a stale replace is refused", async () => {
    await site.example("stale");
    assert.equal(await site.headline(), "Refused: the object has changed since it was read");
    assert.deepEqual(await site.marked("manifest"), ['resourceVersion: "41"']);
  });

  test("a custom resource is previewed once its definition stands beside it", async () => {
    const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: 0\n";
    const definition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, minimum: 1}}}}
`;
    await site.example("kube-proxy");
    await site.paste("live", "");
    await site.paste("manifest", widget);
    assert.match((await site.texts(".cure"))[0], /paste its definition/);
    await site.paste("manifest", `${definition}---\n${widget}`);
    assert.deepEqual(await site.marked("manifest"), ["size: 0"]);
  });

  test("a check gives verdicts against the earlier revision, and marks each finding", async () => {
    await site.example("Pod Security");
    assert.deepEqual(await site.texts(".badge"), ["✕ Pods refused", " unchanged"]);
    assert.deepEqual(await site.marked("manifests"), ["privileged: true"]);
    await page.getByRole("button", { name: "Clear Earlier revision" }).click();
    assert.deepEqual(await site.texts(".badge"), ["✕ Pods refused", "✓ created"]);
  });

  test("the release decides the answer", async () => {
    const spec = "{hostnameOverride: shop, containers: [{name: a, image: a}]}";
    await site.example("Pod Security");
    await site.paste("base", "");
    await site.paste(
      "manifests",
      `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: ${spec}}`,
    );
    assert.deepEqual(await site.texts(".finding b"), []);
    await page.selectOption("#release", "1.34");
    assert.deepEqual(await site.texts(".finding b"), ["feature-gated"]);
    await page.selectOption("#release", { index: 0 });
  });

  test("broken YAML shows its line, in the editor that has it", async () => {
    await site.example("Pod Security");
    await site.paste("base", "kind: Pod\n---\nkind: Pod\n name: web\n");
    assert.equal(await site.headline(), "Earlier revision: the YAML is broken on line 4");
    assert.deepEqual(await site.marked("base"), ["name: web"]);
    assert.deepEqual(await site.marked("manifests"), []);
    await page.getByRole("button", { name: "Line 4" }).click();
    await page.keyboard.press("Backspace");
    assert.doesNotMatch(await site.headline(), /broken/);
  });

  test("users' text stays text", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    await site.example("kube-proxy");
    await site.paste("live", configMap("a", { page: "old" }));
    await site.paste("manifest", configMap("a", { page: markup }));
    await page.fill("#field-manager", markup);
    await page.check("#force");
    assert.ok((await site.texts(".owners")).includes(markup));
    assert.ok((await site.texts(".added"))[0].includes(markup));
    assert.equal(await page.locator("#answer img").count(), 0);
  });

  test("a link brings back the view, less a Secret's values", async () => {
    const secret =
      "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {pin: hunter2}\n";
    await site.example("kube-proxy");
    await site.paste("live", "");
    await site.paste("manifest", secret);
    await page.selectOption("#release", "1.33");
    await page.check("#force");
    assert.ok((await site.texts(".line code")).includes('  pin: "***"'));
    const { link, note } = await site.share();
    assert.match(note, /placeholders/);
    assert.ok(link.startsWith(`${site.url}#v1.`));
    assert.doesNotMatch(
      inflateSync(Buffer.from(link.split("#v1.")[1], "base64url")).toString(),
      /hunter2/,
    );

    const other = await site.browser.newPage();
    await other.goto(link);
    await other.locator('[data-input="manifest"]', { hasText: "pin: hidden-1" }).waitFor();
    await other.getByText("Accepted: the object is created").waitFor();
    assert.equal(await other.inputValue("#release"), "1.33");
    assert.ok(await other.isChecked("#force"));
    assert.equal(other.url(), link);
    await other.uncheck("#force");
    await other.waitForURL(site.url);
    await other.close();
  });

  test("a broken or huge link gets a message", async () => {
    const question = { job: "check", release: "1.34", texts: { manifests: "a: 1" } };
    const changed = (change) => fragmentOf(JSON.stringify({ ...question, ...change }));
    for (const [fragment, message] of [
      ["#section", "not one of"],
      [changed({}).slice(0, -6), "damaged"],
      [changed({ texts: { manifests: " ".repeat(5_000_000) } }), "too large"],
      [changed({ job: "constructor" }), "damaged"],
      [`#v1.${"A".repeat(100_000)}`, "too large"],
      [changed({ texts: { manifests: 1 } }), "damaged"],
      [changed({ release: "1.2" }), "does not know"],
    ]) {
      await page.evaluate((hash) => location.assign(hash), fragment);
      await page.locator("#link-problem:visible", { hasText: message }).waitFor();
    }
  });

  test("a 1 MB paste is drawn a page at a time, and its late answer is dropped", async () => {
    const maps = Array.from({ length: 2000 }, (_, at) =>
      configMap(`map-${at}`, { key: randomBytes(240).toString("hex") }),
    );
    const large = maps.join("---\n");
    assert.ok(large.length > 1e6);
    await site.example("Pod Security");
    await site.paste("base", "");
    await site.paste("manifests", large);
    assert.equal((await site.texts("article")).length, 40);
    assert.match(await page.textContent("#headline p"), /^2,?000 objects/);
    await page.getByRole("button", { name: "Show more (1,960 left)" }).click();
    assert.equal((await site.texts("article")).length, 200);
    const { link, note } = await site.share();
    assert.deepEqual(
      [link, note],
      ["", "These inputs are too large for a link. Try fewer objects."],
    );

    // The text changes again at the moment when the worker is asked about the large one.
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (request) {
        Worker.prototype.postMessage = postMessage;
        this.postMessage(request);
        document.querySelector("#examples button").click();
      };
      const headline = document.querySelector("#headline");
      window.drawn = [];
      new MutationObserver(() => drawn.push(headline.className)).observe(headline, {
        childList: true,
      });
    });
    await page.click("#server-side");
    await site.editor("original").waitFor();
    await site.headline();
    assert.deepEqual(await page.evaluate(() => drawn), ["warning"]);
  });

  test("the keyboard reaches every control, and leaves the editors", async () => {
    await site.example("kube-proxy");
    await site.example("53/TCP");
    await page.locator('[name="view"]:checked').press("ArrowRight");
    await site.headline();
    const stops = [];
    for (let presses = 0; presses < 8; presses++) {
      await page.keyboard.press("Tab");
      stops.push(
        await page.evaluate(() => document.activeElement.id || document.activeElement.ariaLabel),
      );
    }
    assert.deepEqual(stops, [
      ...["via", "field-manager", "force"],
      ...["Clear Live object", "Live object", "Clear Manifest", "Manifest", "answer"],
    ]);
  });

  test("each view fits a phone, and follows the colour scheme", async () => {
    await page.setViewportSize({ width: 320, height: 640 });
    for (const title of ["53/TCP", "toleration", "kube-proxy", "Pod Security"]) {
      await site.example(title);
      await site.headline();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, title);
    }
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  });

  test("nothing was requested after the load, and the policy forbids it", async () => {
    assert.deepEqual(site.lateRequests, []);
    assert.deepEqual(site.errors, []);
    const served = site.served.length;
    const request = (url) =>
      fetch(url, { mode: "no-cors" }).then(
        () => "sent",
        () => "blocked",
      );
    for (const context of [page, page.workers()[0]]) {
      assert.equal(await context.evaluate(request, site.url), "blocked");
    }
    assert.equal(site.served.length, served);
  });
});
