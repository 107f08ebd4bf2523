// Editing manifests, and writing them out.

import { Call } from "./call.js";
import { decode } from "./decode.js";
import type { Named, PatchOf } from "./overlay/patch-of.js";
import { refusal } from "./refusals.js";
import type { Document, OverlayOptions } from "./types.js";

/**
 * `object` with a strategic `patch` applied as the person who edits a manifest means it, or `null`
 * if the patch deletes it. List items are told apart by all their keys, new ones go last,
 * `"$append/args"` adds to any list, and what is misspelt is an error.
 */
export function overlay(object: string, patch: Document, options?: OverlayOptions): string | null;
/** With a type argument, the compiler checks the patch against that model. */
export function overlay<Model = never>(
  object: Named<Model>,
  patch: PatchOf<Named<Model>>,
  options?: OverlayOptions,
): Model | null;
// The second type parameter keeps a call that names a model from falling through to here.
/** `object` with a strategic `patch` applied as the person who edits a manifest means it. */
export function overlay<T, P extends Document>(
  object: T,
  patch: P,
  options?: OverlayOptions,
): T | null;
export function overlay(object: unknown, patch: unknown, options?: OverlayOptions): unknown {
  const call = new Call(options).add("the object", object).add("the patch", patch);
  const json = call.run("overlay");
  return json === "null" ? null : call.object(json);
}

/** YAML that kubectl and `loadYaml` read back as these documents. Any that is `null` is left out. */
export function dumpYaml(documents: readonly (Document | null)[]): string {
  if (!Array.isArray(documents)) throw refusal("dumpYaml takes an array of documents");
  const call = new Call();
  for (const [index, one] of documents.entries()) {
    call.addObject(`the document at index ${index}`, one);
  }
  return JSON.parse(call.run("dumpYaml"));
}

/** @internal What `kubepatch/pulumi` and `kubepatch/cdk8s` need of the engine that they share. */
export const _internal = {
  /** An overlay in which each string that starts with `prefix` fits any field. */
  overlayInputs(object: object, patch: object, prefix: string, options: OverlayOptions): unknown {
    const call = new Call(options).add("the object", object).add("the patch", patch);
    return call.object(call.add("the prefix", JSON.stringify(prefix)).run("overlayInputs"));
  },

  /** `document` with Kubernetes' own field names, for the kind of `object`. */
  respell(document: object, object: object, options: OverlayOptions): unknown {
    const call = new Call(options).add("the patch", document).add("the object", object);
    return decode(call.run("respell"));
  },

  /** What the provider would meet when it applies `args` to `live`. */
  pulumi(
    operation: "pulumiConflicts" | "pulumiCheck",
    live: unknown,
    args: unknown,
    options: object,
  ): unknown {
    return decode(new Call(options).addLive(live).add("the arguments", args).run(operation));
  },

  selects(selector: string, labels: object): boolean {
    const call = new Call().add("the selector", JSON.stringify(selector));
    return call.add("the labels", labels).run("selects") === "true";
  },
};
