// The WebAssembly module of the server. Every cluster of a process lives in one instance.

import { randomBytes } from "node:crypto";
import { type ErrorKind, type FieldError, PatchError, type Place, type Status } from "kubepatch";
import * as glue from "#testing-glue";
import { wasmBytes } from "#wasm";

interface Refusal extends Place {
  kind: ErrorKind;
  message: string;
  causes: FieldError[];
  status?: Status;
  /** The position of the manifest that could not be read. */
  document?: number;
}

let isStarted = false;

const random = (): bigint => randomBytes(8).readBigUInt64LE();

export function newCluster(options: unknown): glue.Cluster {
  if (!isStarted) {
    glue.initSync({ module: wasmBytes() });
    glue.seed_hashes(random());
    isStarted = true;
  }
  return withPatchErrors(() => new glue.Cluster(JSON.stringify(options), random()));
}

export function withPatchErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    const refusal: Refusal = JSON.parse(thrown);
    const { kind, message, document } = refusal;
    const place = document === undefined ? "" : ` (in the manifest at index ${document})`;
    throw new PatchError(kind, message + place, refusal);
  }
}
