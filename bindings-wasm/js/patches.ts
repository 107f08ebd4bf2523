// The calls that compute and apply patches, which both `kubepatch` and `kubepatch/lite` have.

import { Call } from "./call.js";
import { refusal } from "./refusals.js";
import type {
  CombineOptions,
  Diff3Options,
  DiffOptions,
  Document,
  InFormOf,
  JsonObject,
  Patch,
  PatchOptions,
  PatchType,
  SchemaOptions,
} from "./types.js";

/** The patch that turns `original` into `modified`. */
export function diff<D extends Document, T extends PatchType = "strategic">(
  original: D,
  modified: Document,
  options?: DiffOptions<T>,
): InFormOf<D, Patch<T>> {
  return new Call(options).add("original", original).add("modified", modified).runForPatch("diff");
}

/**
 * The patch that brings `current` to `modified`. It deletes what `modified` dropped from
 * `original`, and keeps what other writers added.
 */
export function diff3<D extends Document>(
  original: D,
  modified: Document,
  current: Document,
  options?: Diff3Options,
): InFormOf<D, JsonObject> {
  const call = new Call(options).add("original", original).add("modified", modified);
  return call.add("current", current).runForPatch("diff3");
}

/** `object` with `patch` applied, as Kubernetes applies it. */
export function patch(object: string, patch: Document, options?: PatchOptions): string;
/** `object` with `patch` applied, as Kubernetes applies it. */
export function patch<T>(object: T, patch: Document, options?: PatchOptions): T;
export function patch(object: unknown, patch: Document, options?: PatchOptions): unknown {
  return new Call(options).add("the object", object).add("the patch", patch).runForObject("patch");
}

/** Several strategic patches as one. */
export function combine<D extends Document>(
  patches: readonly D[],
  options?: CombineOptions,
): InFormOf<D, JsonObject> {
  if (!Array.isArray(patches)) throw refusal("combine takes an array of patches");
  const call = new Call(options);
  for (const [index, one] of patches.entries()) call.add(`the patch at index ${index}`, one);
  return call.runForPatch("combine");
}

/** The better of the two merging patch types that a server accepts for this object's kind. */
export function patchType(object: Document, options?: SchemaOptions): "strategic" | "merge" {
  return JSON.parse(new Call(options).addObject("the object", object).run("patchType"));
}

/** The HTTP `Content-Type` of a patch, or of a server-side apply. */
export function contentType(type: PatchType | "apply"): string {
  return JSON.parse(new Call({ type }).run("contentType"));
}
