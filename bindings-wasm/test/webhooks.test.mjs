// Webhooks on the test's own thread, which the server shares.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import * as k8s from "@kubernetes/client-node";
import { Cluster } from "kubepatch/testing";

const namespace = "default";

/** A certificate for the service, and the authority that signed it. */
function certificates() {
  const cwd = mkdtempSync(join(tmpdir(), "webhook-"));
  const make = (rest) => {
    const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${rest}`;
    execFileSync("openssl", words.split(" "), { cwd, stdio: "pipe" });
  };
  make("-keyout ca.key -out ca -subj /CN=ca");
  make(
    "-keyout key -out cert -subj /CN=hooks -CA ca -CAkey ca.key -addext subjectAltName=DNS:hooks.shop.svc",
  );
  const [ca, key, cert] = ["ca", "key", "cert"].map((name) => readFileSync(join(cwd, name)));
  rmSync(cwd, { recursive: true });
  return { ca, key, cert };
}

async function start(context, respond) {
  const { ca, key, cert } = certificates();
  const server = createServer({ key, cert }, async (incoming, answer) => {
    const { apiVersion, kind, request } = await json(incoming);
    const response = { uid: request.uid, ...(await respond(core)) };
    answer.end(JSON.stringify({ apiVersion, kind, response }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cluster = await Cluster.start();
  context.after(async () => {
    await cluster.close();
    server.close();
  });
  cluster.routeService("shop", "hooks", `https://127.0.0.1:${server.address().port}`);
  const config = new k8s.KubeConfig();
  config.loadFromFile(cluster.kubeconfig);
  const core = config.makeApiClient(k8s.CoreV1Api);

  const configure = (trusted, timeoutSeconds = 30) => {
    const service = { namespace: "shop", name: "hooks" };
    const rule = { apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"] };
    const webhook = {
      name: "settings.example.com",
      clientConfig: { service, caBundle: trusted.toString("base64") },
      rules: [{ ...rule, operations: ["CREATE"] }],
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
      timeoutSeconds,
    };
    cluster.seed({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name: "shop" },
      webhooks: [webhook],
    });
  };
  const create = (name) =>
    core.createNamespacedConfigMap({ namespace, body: { metadata: { name } } });
  return { ca, cert, configure, create, core };
}

test("a webhook may use the API while it is called", async (context) => {
  const { ca, configure, create } = await start(context, async (core) => {
    const { items } = await core.listNamespacedConfigMap({ namespace });
    return { allowed: items.length === 0, status: { message: "one is enough" } };
  });
  configure(ca);
  await create("a");
  await assert.rejects(create("b"), /denied the request: one is enough/);
});

test("only the caBundle is trusted, which may be the webhook's own certificate", async (context) => {
  const { cert, configure, create } = await start(context, () => ({ allowed: true }));
  for (const untrusted of [certificates().ca, Buffer.alloc(0)]) {
    configure(untrusted);
    await assert.rejects(create("a"), /failed calling webhook.*certificate/);
  }
  configure(cert);
  await create("a");
});

test("a webhook that hangs times out, and holds up no other request", async (context) => {
  const { ca, configure, create, core } = await start(context, () => new Promise(() => {}));
  configure(ca, 1);
  const refused = assert.rejects(create("a"), /context deadline exceeded/);
  assert.deepEqual((await core.listNamespacedConfigMap({ namespace })).items, []);
  await refused;
});
