import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as k8s from "@kubernetes/client-node";
import { PatchError } from "kubepatch";
import { Cluster } from "kubepatch/testing";
import { root } from "./support/fixtures.mjs";

const MAPS = "/api/v1/namespaces/default/configmaps";
const namespace = "default";
const map = (name, data = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});

async function start(context, options) {
  const cluster = await Cluster.start(options);
  context.after(() => cluster.close());
  const config = new k8s.KubeConfig();
  config.loadFromFile(cluster.kubeconfig);
  const headers = {
    authorization: `Bearer ${config.getCurrentUser().token}`,
    "content-type": "application/json",
  };
  const send = (path, more) => fetch(cluster.url + path, { headers, ...more });
  return { cluster, config, headers, send, core: config.makeApiClient(k8s.CoreV1Api) };
}

async function names(core) {
  const { items } = await core.listNamespacedConfigMap({ namespace });
  return items.map((item) => item.metadata.name);
}

test("an informer sees each change once, in order", async (context) => {
  const { cluster, config, core } = await start(context);
  cluster.seed(map("first"));
  const informer = k8s.makeInformer(config, MAPS, () =>
    core.listNamespacedConfigMap({ namespace }),
  );
  const [seen, ended] = [[], new EventTarget()];
  for (const verb of ["add", "update", "delete"]) {
    informer.on(verb, ({ metadata }) => seen.push(`${verb} ${metadata.name}`));
  }
  informer.on("delete", () => ended.dispatchEvent(new Event("deleted")));
  informer.on("error", () => {});
  const deleted = once(ended, "deleted");
  await informer.start();

  const body = await core.createNamespacedConfigMap({ namespace, body: map("app") });
  await core.replaceNamespacedConfigMap({ namespace, name: "app", body });
  cluster.seed(map("app", { mode: "safe" }));
  await assert.rejects(core.replaceNamespacedConfigMap({ namespace, name: "app", body }), {
    code: 409,
  });
  await core.deleteNamespacedConfigMap({ namespace, name: "app" });
  await deleted;
  await informer.stop();
  assert.deepEqual(seen, ["add first", "add app", "update app", "delete app"]);
});

test("a version is chosen, and a wrong one is refused", async (context) => {
  const { config } = await start(context, { version: "1.31" });
  assert.equal((await config.makeApiClient(k8s.VersionApi).getCode()).minor, "31");
  await assert.rejects(Cluster.start({ version: "1.20" }), PatchError);
  await assert.rejects(Cluster.start("1.31"), /must be an object/);
  assert.throws(() => new Cluster(), /Cluster.start/);
});

test("seeding takes every form, and a refused seed stores nothing", async (context) => {
  const { cluster, core } = await start(context);
  const saved = Buffer.from(`\ufeff${JSON.stringify(map("a"))}`, "utf16le");
  const model = Object.assign(new k8s.V1ConfigMap(), { metadata: { name: "d" } });
  cluster.seed(saved, JSON.stringify(map("b")), [map("c"), model]);
  assert.throws(
    () => cluster.seed(map("e"), map("F")),
    (error) => error instanceof PatchError && error.causes[0].field === "metadata.name",
  );
  assert.throws(() => cluster.seed(map("e"), "a: ["), { kind: "syntax", message: /index 1/ });
  assert.deepEqual(await names(core), ["a", "b", "c", "d"]);
});

test("chosen requests fail, and all are seen", async (context) => {
  const { cluster, core } = await start(context);
  const create = () => core.createNamespacedConfigMap({ namespace, body: map("a") });
  cluster.fail({ code: 503, verb: "create", times: 1 });
  await assert.rejects(create(), { code: 503 });
  cluster.fail();
  cluster.clearFailures();
  await create();
  assert.deepEqual(
    cluster.requests().map(({ verb, name, code, body }) => [verb, name, code, body]),
    [503, 201].map((code) => ["create", "a", code, map("a")]),
  );
  cluster.clearRequests();
  assert.deepEqual(cluster.requests(), []);
  assert.throws(() => cluster.fail({ verbs: "get" }), /no "verbs"/);
});

test("bad requests get their codes, and warnings their headers", async (context) => {
  const { send } = await start(context);
  const post = (body) => send(MAPS, { method: "POST", body });
  const codeOf = async (response) => (await (await response).json()).code;
  assert.equal(await codeOf(send(MAPS, { headers: {} })), 401);
  assert.equal(await codeOf(send(MAPS, { headers: { authorization: "Bearer other" } })), 401);
  assert.equal(await codeOf(post("{")), 400);
  assert.equal(await codeOf(post(" ".repeat(4 << 20))), 413);
  const created = await post(JSON.stringify({ ...map("a"), 名: 1, other: 1 }));
  assert.equal(created.status, 201);
  const warnings = Buffer.from(created.headers.get("warning"), "latin1").toString();
  for (const field of ["名", "other"]) assert.match(warnings, RegExp(`unknown field ..${field}`));
});

test("a watch ends at its timeout, with a bookmark", async (context) => {
  const { send } = await start(context);
  const { resourceVersion } = (await (await send(MAPS)).json()).metadata;
  const query = `resourceVersion=${resourceVersion}&timeoutSeconds=1&allowWatchBookmarks=true`;
  const response = await send(`${MAPS}?watch=1&${query}`);
  assert.equal((await response.json()).type, "BOOKMARK");
});

test("a watcher that never reads is dropped", async (context) => {
  const { cluster, headers } = await start(context);
  const [unread] = await once(
    request(`${cluster.url}${MAPS}?watch=1`, { headers }).end(),
    "response",
  );
  const large = "x".repeat(900_000);
  for (let index = 0; index < 60; index++) {
    cluster.seed(JSON.stringify(map("a", { large, index: `${index}` })));
  }
  await assert.rejects(once(unread.resume(), "end"), { code: "ECONNRESET" });
});

test("closing ends the watches and removes the kubeconfig", async (context) => {
  const { cluster, send } = await start(context);
  assert.equal(statSync(cluster.kubeconfig).mode & 0o777, 0o600);
  const watch = await send(`${MAPS}?watch=1`);
  await cluster.close();
  await assert.rejects(watch.text());
  assert.equal(existsSync(cluster.kubeconfig), false);
  assert.throws(() => cluster.requests(), /the cluster is closed/);
});

test("the kubeconfig has HTTPS, with an authority for this cluster alone", async (context) => {
  const { config } = await start(context);
  const other = await start(context);
  const own = config.getCurrentCluster();
  assert.match(own.server, /^https:\/\/127\.0\.0\.1:/);
  assert.equal(own.skipTLSVerify, false);
  own.caData = other.config.getCurrentCluster().caData;
  await assert.rejects(names(config.makeApiClient(k8s.CoreV1Api)), /unable to verify/);
});

test("closing does not wait for a client that never shakes hands", async (context) => {
  const { cluster, config, core } = await start(context);
  const silent = connect(new URL(config.getCurrentCluster().server).port, "127.0.0.1");
  await once(silent, "connect");
  await names(core);
  await Promise.all([once(silent.resume(), "close"), cluster.close()]);
});

test("a forgotten cluster lets the process end, and leaves no file", () => {
  const code = `const cluster = await (await import("kubepatch/testing")).Cluster.start();
    await (await fetch(cluster.url)).text();
    const config = JSON.parse((await import("node:fs")).readFileSync(cluster.kubeconfig));
    const { server, "certificate-authority-data": authority } = config.clusters[0].cluster;
    const { get } = await import("node:https");
    (await new Promise((resolve) => get(server, { ca: atob(authority) }, resolve))).resume();
    console.log(cluster.kubeconfig);`;
  const options = { cwd: root, input: code, encoding: "utf8", timeout: 60_000 };
  const path = execFileSync(process.execPath, ["--input-type=module"], options).trim();
  assert.match(path, /kubeconfig$/);
  assert.equal(existsSync(path), false);
});

test("a client's default is the open cluster, and not the developer's own", async (context) => {
  const { cluster: own, core } = await start(context);
  own.seed(map("settings"));
  const home = mkdtempSync(join(tmpdir(), "home-"));
  mkdirSync(join(home, ".kube"));
  copyFileSync(own.kubeconfig, join(home, ".kube/config"));
  const environment = process.env;
  process.env = { HOME: home };
  context.after(() => {
    process.env = environment;
    rmSync(home, { recursive: true });
  });

  const cluster = await Cluster.start();
  cluster.seed(map("settings"));
  const config = new k8s.KubeConfig();
  config.loadFromDefault();
  await config
    .makeApiClient(k8s.CoreV1Api)
    .deleteNamespacedConfigMap({ name: "settings", namespace });
  await cluster.close();
  assert.deepEqual(await names(core), ["settings"]);
  assert.notEqual(process.env.KUBECONFIG, cluster.kubeconfig);
});

test("with no controllers, a deleted namespace stays", async (context) => {
  const { core } = await start(context, { controllers: "none" });
  await core.deleteNamespace({ name: "kube-node-lease" });
  const { status } = await core.readNamespace({ name: "kube-node-lease" });
  assert.equal(status.phase, "Terminating");
  await assert.rejects(Cluster.start({ controllers: "all" }), /controllers must be/);
});

test("another user may do only what the roles grant", async (context) => {
  const { cluster } = await start(context);
  const coreFor = (...user) => {
    const config = new k8s.KubeConfig();
    config.loadFromFile(cluster.kubeconfigFor(...user));
    return config.makeApiClient(k8s.CoreV1Api);
  };
  await assert.rejects(names(coreFor("dev")), { code: 403 });
  assert.deepEqual(await names(coreFor("dev", ["system:masters"])), []);
  assert.equal(process.env.KUBECONFIG, cluster.kubeconfig);
});
