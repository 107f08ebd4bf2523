import type { PatchOptions } from "kubepatch";
import { memberOf } from "../values.js";

/** Whether `changes` deletes the whole object. `patch` would answer `{}`, as Kubernetes does. */
export function deletesObject(changes: unknown, options?: PatchOptions): boolean {
  return (options?.type ?? "strategic") === "strategic" && memberOf(changes, "$patch") === "delete";
}
