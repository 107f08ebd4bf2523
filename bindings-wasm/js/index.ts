/**
 * Compute, apply and preview Kubernetes patches with no cluster.
 *
 * Every call is synchronous and leaves its inputs as they are. A document is an object or JSON
 * text, and a result takes the form of the first document that is not null.
 *
 * @module
 */

import { Call } from "./call.js";
import { forClient } from "./client-models.js";
import { decode } from "./decode.js";
import { withStatus } from "./engine.js";
import { refusal } from "./refusals.js";
import { type Findings, Report } from "./report.js";
import type {
  ApplyOptions,
  ClientSideApplyOptions,
  ClientSidePlan,
  CombineOptions,
  Diff3Options,
  DiffOptions,
  Document,
  InFormOf,
  JsonObject,
  JsonPatchOperation,
  Live,
  ManagerOptions,
  MigrateOptions,
  Owner,
  Patch,
  PatchOptions,
  PatchType,
  PreviewOptions,
  SchemaOptions,
  ServerPatchOptions,
  Stored,
  WriteOptions,
} from "./types.js";
import { yamlText } from "./yaml-text.js";

export type { Conflict, ErrorKind, Place, Segment, Status } from "./errors.js";
export { ConflictError, PatchError } from "./errors.js";
export type { Report } from "./report.js";
export { Schema } from "./schema.js";
export type * from "./types.js";

/** The patch that turns `original` into `modified`. */
export function diff<D extends Document, T extends PatchType = "strategic">(
  original: D,
  modified: Document,
  options?: DiffOptions<T>,
): InFormOf<D, Patch<T>> {
  const call = new Call(options).add("original", original).add("modified", modified);
  return call.patch(call.run("diff"));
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
  return call.patch(call.add("current", current).run("diff3"));
}

/** `object` with `patch` applied, as Kubernetes applies it. */
export function patch(object: string, patch: Document, options?: PatchOptions): string;
/** `object` with `patch` applied, as Kubernetes applies it. */
export function patch<T>(object: T, patch: Document, options?: PatchOptions): T;
export function patch(object: unknown, patch: Document, options?: PatchOptions): unknown {
  const call = new Call(options).add("the object", object).add("the patch", patch);
  return call.object(call.run("patch"));
}

/** Several strategic patches as one. */
export function combine<D extends Document>(
  patches: readonly D[],
  options?: CombineOptions,
): InFormOf<D, JsonObject> {
  if (!Array.isArray(patches)) throw refusal("combine takes an array of patches");
  const call = new Call(options);
  for (const [index, one] of patches.entries()) call.add(`the patch at index ${index}`, one);
  return call.patch(call.run("combine"));
}

/** The better of the two merging patch types that a server accepts for this object's kind. */
export function patchType(object: Document, options?: SchemaOptions): "strategic" | "merge" {
  return JSON.parse(new Call(options).add("the object", object).run("patchType"));
}

/** The HTTP `Content-Type` of a patch, or of a server-side apply. */
export function contentType(type: PatchType | "apply"): string {
  return JSON.parse(new Call({ type }).run("contentType"));
}

/** The documents of a YAML or JSON text, read as kubectl reads them. */
export function loadYaml<T = JsonObject>(text: string | Uint8Array): T[] {
  const documents = decode(new Call().add("the text", yamlText(text)).run("loadYaml")) as unknown[];
  return documents.map((document) => forClient(document) as T);
}

/** What `kubectl apply` would send, without its damage to lists unless `faithful` is set. */
export function clientSideApply<L extends Live, M extends Document>(
  live: L,
  manifest: M,
  options?: ClientSideApplyOptions,
): ClientSidePlan<InFormOf<NonNullable<L>, JsonObject>, Stored<L, M>> {
  const call = new Call(options).addLive(live).add("the manifest", manifest);
  const [type = "", body = "", annotated = ""] = call.run("clientSideApply").split("\n");
  return {
    patchType: JSON.parse(type),
    patch: body === "null" ? null : call.patch(body),
    manifest: call.object(annotated),
  };
}

function write<T>(
  operation: string,
  live: Live,
  body: [string, Document],
  options: WriteOptions,
): T {
  try {
    const call = new Call(options)
      .withClock()
      .addLive(live)
      .add(...body);
    return call.object(call.run(operation));
  } catch (error) {
    throw withStatus(error);
  }
}

/** The object that a server would store for a server-side apply. */
export function serverSideApply<L extends Live, M extends Document>(
  live: L,
  manifest: M,
  options: ApplyOptions,
): Stored<L, M> {
  return write("serverSideApply", live, ["the manifest", manifest], options);
}

/** The object that a server would store for a PUT. */
export function serverUpdate<L extends Live, O extends Document>(
  live: L,
  object: O,
  options: WriteOptions,
): Stored<L, O> {
  return write("serverUpdate", live, ["the object", object], options);
}

/** The object that a server would store for a PATCH. */
export function serverPatch<L extends Live>(
  live: L,
  patch: Document,
  options: ServerPatchOptions,
): InFormOf<NonNullable<L>> {
  return write("serverPatch", live, ["the patch", patch], options);
}

/** Who owns each field of `live`, by its `managedFields`. */
export function owners(live: Document, options?: SchemaOptions): Owner[] {
  return decode(new Call(options).add("live", live).run("owners")) as Owner[];
}

/** One manager's fields, as a manifest that it can apply again. */
export function extract<D extends Document>(
  live: D,
  options: ManagerOptions,
): InFormOf<D, JsonObject> {
  const call = new Call(options).add("live", live);
  return call.manifest(call.run("extract"));
}

/** The JSON patch that hands the fields of client-side managers to a server-side one. */
export function migrate<D extends Document>(
  live: D,
  options: MigrateOptions,
): InFormOf<D, JsonPatchOperation[]> {
  const call = new Call(options).add("live", live);
  return call.patch(call.run("migrate"));
}

/** Whether a write would change anything, what exactly, and what it would damage. */
export function preview<L extends Live, B extends Document>(
  live: L,
  body: B,
  options?: PreviewOptions,
): Report<Stored<L, B>> {
  const call = new Call(options).withClock().addLive(live).add("the body", body);
  const [object = "", findings = "", text = ""] = call.run("preview").split("\n");
  return new Report(
    decode(findings) as Findings,
    JSON.parse(text),
    call.object<Stored<L, B>>(object),
  );
}
