// Predicts what `pulumi up` meets with a `*Patch` resource. This file only waits for the values.

import type { Output } from "@pulumi/pulumi";
import { _internal, type Conflict, type Live, PatchError, type SchemaOptions } from "kubepatch";
import type { Pending } from "./overlay/patch-of.js";
import { exposedFields, exposure } from "./overlay/pulumi-exposure.js";
import { isPending, whenAllKnown } from "./overlay/pulumi-outputs.js";
import { isObject, type Members } from "./values.js";

/** The options of {@link patchConflicts} and {@link assertPatch}. */
export interface PatchConflictsOptions extends SchemaOptions {
  /** The manager that Pulumi gave the resource. By default it is found by the fields that it owns. */
  fieldManager?: string | undefined;
  /** The provider's `enablePatchForce`. The default is `PULUMI_K8S_ENABLE_PATCH_FORCE`. */
  force?: boolean | undefined;
}

/** Not `never` if `T` is sure to hold an Output or a resource, within so many levels. */
type OutputsIn<T, Levels extends unknown[] = []> = unknown extends T
  ? never
  : [T] extends [Pending | { urn: Pending }]
    ? true
    : Levels["length"] extends 10
      ? never
      : [T] extends [readonly (infer Item)[]]
        ? OutputsIn<Item, [...Levels, 0]>
        : [T] extends [object]
          ? { [Key in keyof T]-?: OutputsIn<T[Key], [...Levels, 0]> }[keyof T]
          : never;

/** `Result`, or an Output of it if an input has one. */
type Eventually<L, A, Result> = [OutputsIn<L> | OutputsIn<A>] extends [never]
  ? Result
  : Output<Result>;

/**
 * The conflicts that `pulumi up` would hit with a `*Patch` resource of these arguments. It honours
 * the annotations `pulumi.com/patchForce` and `pulumi.com/patchFieldManager`.
 *
 * `live` is the resource that a `get` such as `DaemonSet.get` returns, or the object with its
 * `managedFields`, or `null` if there is none. With a resource or an Output, the result is an Output.
 */
export function patchConflicts<L extends Live, A extends object>(
  live: L,
  args: A,
  options?: PatchConflictsOptions,
): Eventually<L, A, readonly Conflict[]> {
  return predict("pulumiConflicts", live, args, options) as Eventually<L, A, readonly Conflict[]>;
}

/**
 * Fails the program, and so `pulumi preview`, if a `*Patch` resource of these arguments would hit a
 * conflict or be refused, or if the `get` would write its secret to the state as plain text. It
 * takes what {@link patchConflicts} takes.
 */
export function assertPatch<L extends Live, A extends object>(
  live: L,
  args: A,
  options?: PatchConflictsOptions,
): Eventually<L, A, null> {
  return predict("pulumiCheck", live, args, options) as Eventually<L, A, null>;
}

function predict(
  operation: "pulumiConflicts" | "pulumiCheck",
  live: unknown,
  args: object,
  options: PatchConflictsOptions | undefined,
): unknown {
  const force = options?.force ?? process.env.PULUMI_K8S_ENABLE_PATCH_FORCE === "true";
  const fields = fieldsOf(live);
  const exposed = fields ? exposedFields(fields, args) : [];
  return whenAllKnown({ live: fields ?? live, args, exposed }, (known) => {
    if (known.live === null || known.live === undefined) {
      return operation === "pulumiConflicts" ? [] : null;
    }
    const answer = _internal.pulumi(operation, known.live, known.args, { ...options, force });
    const problem = exposure(known.exposed as string[], known.live, known.args);
    if (problem && operation === "pulumiCheck") throw new PatchError("invalid-value", problem);
    if (problem) require("@pulumi/pulumi").log.warn(problem);
    return answer;
  });
}

/** A resource has an Output for each top-level field of its object, and two of its own. */
function fieldsOf(live: unknown): Members | undefined {
  if (!isObject(live) || live.__pulumiOutput === true || !live.__pulumiResource) return undefined;
  const isField = ([key, value]: [string, unknown]): boolean =>
    isPending(value) && key !== "urn" && key !== "id" && !key.startsWith("__");
  return Object.fromEntries(Object.entries(live).filter(isField));
}
