// A cluster's kubeconfig, in a temporary folder that goes at exit if not before.
// KUBECONFIG names the newest, so that `loadFromDefault` cannot find the developer's own cluster.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Addresses } from "./listener.js";

const written = new Set<string>();
/** The variable from before the first open cluster. */
let original: string | undefined;

process.once("exit", () => written.forEach(removeKubeconfig));

export function removeKubeconfig(path: string): void {
  rmSync(dirname(path), { recursive: true, force: true });
  written.delete(path);
  // The test may have set another meanwhile.
  if (process.env.KUBECONFIG !== path) return;
  const previous = [...written].at(-1) ?? original;
  if (previous === undefined) delete process.env.KUBECONFIG;
  else process.env.KUBECONFIG = previous;
}

function writeIn(folder: string, server: Addresses, token: string): string {
  const name = "kubepatch";
  const authority = Buffer.from(server.authority).toString("base64");
  const cluster = { server: server.secureUrl, "certificate-authority-data": authority };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: "default" } }],
  };
  const path = join(folder, "kubeconfig");
  writeFileSync(path, JSON.stringify(config, null, 2), { mode: 0o600 });
  return path;
}

/** @internal Another user's, which goes with the cluster's own. Gives the path. */
export function writeKubeconfigBeside(own: string, server: Addresses, token: string): string {
  return writeIn(mkdtempSync(join(dirname(own), "user-")), server, token);
}

/** @internal Gives the path. */
export function writeKubeconfig(server: Addresses, token: string): string {
  const path = writeIn(mkdtempSync(join(tmpdir(), "kubepatch-")), server, token);
  if (!written.has(process.env.KUBECONFIG ?? "")) original = process.env.KUBECONFIG;
  process.env.KUBECONFIG = path;
  written.add(path);
  return path;
}
