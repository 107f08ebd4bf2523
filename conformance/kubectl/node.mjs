// kubectl against the server of `kubepatch/testing`. `make conformance-node` runs it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Cluster } from "kubepatch/testing";

const workloads = fileURLToPath(
  new URL("../../cluster/clients/workloads/templates", import.meta.url),
);

/** The server shares this thread, so a synchronous call would wait for ever. */
async function kubectl(kubeconfig, ...words) {
  const program = join(process.env.KUBE_BIN, "kubectl");
  const env = { HOME: dirname(kubeconfig), KUBECONFIG: kubeconfig };
  return (await promisify(execFile)(program, words, { env, timeout: 120_000 })).stdout;
}

test("kubectl applies, watches a rollout, and is held to a user's roles", async (context) => {
  const cluster = await Cluster.start({ version: "1.34", controllers: "workloads" });
  context.after(() => cluster.close());
  assert.match(await kubectl(cluster.kubeconfig, "apply", "-f", workloads), /web created/);
  const rollout = await kubectl(cluster.kubeconfig, "rollout", "status", "deployment/web");
  assert.match(rollout, /successfully rolled out/);
  assert.match(await kubectl(cluster.kubeconfig, "get", "pods"), /db-1 +1\/1 +Running/);
  const limited = kubectl(cluster.kubeconfigFor("dev"), "get", "pods");
  await assert.rejects(limited, /User \\?"dev\\?" cannot list resource/);
});
