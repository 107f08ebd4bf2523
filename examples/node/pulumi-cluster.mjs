// Tests a Pulumi program against the in-memory API: mocks send each resource there, so the program
// meets a server's defaults and refusals with no cluster and no engine.

import assert from "node:assert/strict";
import { KubeConfig, KubernetesObjectApi } from "@kubernetes/client-node";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { overlay } from "kubepatch/pulumi";
import { Cluster } from "kubepatch/testing";

const cluster = await Cluster.start();
const config = new KubeConfig();
config.loadFromFile(cluster.kubeconfig);
const api = KubernetesObjectApi.makeApiClient(config);
await pulumi.runtime.setMocks({
  async newResource({ name, inputs }) {
    const stored = await api.create({ ...inputs, metadata: { name, ...inputs.metadata } });
    return { id: name, state: JSON.parse(JSON.stringify(stored)) };
  },
  call: () => ({}),
});

// The program under test.
const withQuic = overlay(
  { kind: "Service" },
  { spec: { ports: [{ name: "quic", port: 443, protocol: "UDP" }] } },
);
const service = new k8s.core.v1.Service(
  "web",
  { spec: { ports: [{ name: "https", port: 443 }] } },
  { transformations: [withQuic] },
);

const { ports } = await new Promise((resolve) => service.spec.apply(resolve));
const protocols = ports.map(({ protocol }) => protocol);
console.log(protocols);
assert.deepEqual(protocols, ["TCP", "UDP"]);
await cluster.close();
