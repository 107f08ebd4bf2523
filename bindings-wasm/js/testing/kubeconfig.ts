// A cluster's kubeconfig, in a temporary folder that goes at exit if not before.
// KUBECONFIG names the newest, so that `loadFromDefault` cannot find the developer's own cluster.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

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

function writeIn(folder: string, server: string, token: string): string {
  const name = "kubepatch";
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    // Without this flag, client-node refuses plain HTTP.
    clusters: [{ name, cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: "default" } }],
  };
  const path = join(folder, "kubeconfig");
  writeFileSync(path, JSON.stringify(config, null, 2), { mode: 0o600 });
  return path;
}

/** Another user's, which goes with the cluster's own. Gives the path. */
export function writeKubeconfigBeside(own: string, server: string, token: string): string {
  return writeIn(mkdtempSync(join(dirname(own), "user-")), server, token);
}

/** Gives the path. */
export function writeKubeconfig(server: string, token: string): string {
  const path = writeIn(mkdtempSync(join(tmpdir(), "kubepatch-")), server, token);
  if (!written.has(process.env.KUBECONFIG ?? "")) original = process.env.KUBECONFIG;
  process.env.KUBECONFIG = path;
  written.add(path);
  return path;
}
