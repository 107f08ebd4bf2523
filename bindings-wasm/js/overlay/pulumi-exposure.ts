// A `get` writes all that it reads to the stack's state. Once a patch is deployed, that includes its secrets.

import type * as Sdk from "@pulumi/pulumi";
import { type Members, memberOf } from "../values.js";
import { isPending } from "./pulumi-outputs.js";

/** What `args` gives for a top-level field of the stored object. */
function partsFor(field: string, args: unknown): unknown[] {
  return [memberOf(args, field), field === "data" ? memberOf(args, "stringData") : undefined];
}

/** The fields of a `get` resource that are not secret, though `args` has a secret for them. */
export async function exposedFields(live: Members, args: unknown): Promise<string[]> {
  const sdk: typeof Sdk = require("@pulumi/pulumi");
  // Mocks keep no state, and ignore the option that is the cure.
  if ("mocks" in (sdk.runtime.getMonitor() ?? {})) return [];
  const isSecret = (value: unknown): Promise<boolean> => sdk.isSecret(sdk.output(value));
  const exposed: string[] = [];
  for (const [field, value] of Object.entries(live)) {
    const given = isPending(args) ? args : partsFor(field, args);
    if ((await isSecret(given)) && !(await isSecret(value))) exposed.push(field);
  }
  return exposed;
}

/** The problem with those fields, once all is known. Pulumi marks no field secret that is absent. */
export function exposure(exposed: string[], live: unknown, args: unknown): string | undefined {
  const isGiven = (value: unknown): boolean => value !== undefined && value !== null;
  const fields = exposed.filter(
    (field) => isGiven(memberOf(live, field)) && partsFor(field, args).some(isGiven),
  );
  if (fields.length === 0) return undefined;
  return (
    "the patch has a secret, which the `get` of its object would write to the state as plain text; " +
    `give the \`get\` the option additionalSecretOutputs: ${JSON.stringify([...fields, "__inputs"])}`
  );
}
