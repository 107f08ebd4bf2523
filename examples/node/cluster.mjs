// Sends patches and patched models to a real server through @kubernetes/client-node.
// It makes a namespace of its own and deletes it: node examples/node/cluster.mjs KUBECONFIG

import assert from "node:assert/strict";
import * as k8s from "@kubernetes/client-node";
import { contentType, diff, patch } from "kubepatch";

assert.ok(process.argv[2], "give the kubeconfig of a cluster to try this on");
const config = new k8s.KubeConfig();
config.loadFromFile(process.argv[2]);
const [core, apps, networking] = [k8s.CoreV1Api, k8s.AppsV1Api, k8s.NetworkingV1Api].map((api) =>
  config.makeApiClient(api),
);

/** Deletes and reorders containers, which takes directives. */
async function patchDeployment(namespace) {
  const labels = { app: "web" };
  const containers = ["app", "log", "proxy"].map((name) => ({ name, image: `${name}:1` }));
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  const read = await apps.createNamespacedDeployment({
    namespace,
    body: { metadata: { name: "web" }, spec },
  });

  const edited = structuredClone(read);
  const [app, , proxy] = edited.spec.template.spec.containers;
  edited.spec.template.spec.containers = [proxy, { ...app, image: "app:2" }];
  const body = diff(read, edited, { lock: true });
  console.log(JSON.stringify(body));
  assert.match(JSON.stringify(body), /\$setElementOrder.*\$patch|\$patch.*\$setElementOrder/);

  // The typed APIs send a patch as it is. KubernetesObjectApi.patch would drop the directives.
  const asStrategic = k8s.setHeaderOptions("Content-Type", contentType("strategic"));
  const stored = await apps.patchNamespacedDeployment(
    { namespace, name: "web", body },
    asStrategic,
  );
  assert.deepEqual(
    stored.spec.template.spec.containers.map(({ image }) => image),
    ["proxy:1", "app:2"],
  );
  assert.deepEqual(stored.spec, patch(read, body).spec);
}

/** The client calls `from` `_from`. A rule that lost it would let all traffic in. */
async function replaceNetworkPolicy(namespace) {
  const denyAll = { metadata: { name: "web" }, spec: { podSelector: {} } };
  const read = await networking.createNamespacedNetworkPolicy({ namespace, body: denyAll });
  const from = [{ podSelector: { matchLabels: { role: "front" } } }];
  const body = patch(read, { spec: { ingress: [{ from }] } });
  const stored = await networking.replaceNamespacedNetworkPolicy({ namespace, name: "web", body });
  assert.equal(stored.spec.ingress[0]._from[0].podSelector.matchLabels.role, "front");
}

const { metadata } = await core.createNamespace({
  body: { metadata: { generateName: "kubepatch-" } },
});
try {
  await patchDeployment(metadata.name);
  await replaceNetworkPolicy(metadata.name);
} finally {
  await core.deleteNamespace({ name: metadata.name });
}
