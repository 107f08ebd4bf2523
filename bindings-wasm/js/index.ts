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
import type { FieldError } from "./errors.js";
import { INSPECT, Report } from "./report.js";
import { runnerOf } from "./snapshot.js";
import type {
  ApplyOptions,
  ClientSideApplyOptions,
  ClientSidePlan,
  CombineOptions,
  CreateOptions,
  Document,
  InFormOf,
  JsonObject,
  JsonPatchOperation,
  Live,
  ManagerOptions,
  MigrateOptions,
  Owner,
  PreviewOptions,
  SchemaOptions,
  ServerPatchOptions,
  SnapshotOptions,
  Stored,
  WriteOptions,
} from "./types.js";
import { yamlText } from "./yaml-text.js";

export type {
  CheckOptions,
  CheckReport,
  CheckReportData,
  Finding,
  ManifestFile,
  Manifests,
  Outcome,
  Verdict,
} from "./check.js";
export { check } from "./check.js";
export * from "./lite.js";
export type { PatchOf } from "./overlay/patch-of.js";
export * from "./overlays.js";
export type { Report, ReportData } from "./report.js";
export { Snapshot } from "./snapshot.js";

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
  const call = new Call(options).addLive(live).addObject("the manifest", manifest);
  const [type = "", body = "", annotated = "", masked] = call.run("clientSideApply").split("\n");
  const plan: ClientSidePlan<InFormOf<NonNullable<L>, JsonObject>, Stored<L, M>> = {
    patchType: JSON.parse(type),
    patch: body === "null" ? null : call.patch(body),
    manifest: call.object(annotated),
  };
  if (masked !== "true") return plan;
  // `console.log` must not show a Secret's values.
  return Object.defineProperty(plan, INSPECT, { value: () => ({ patchType: plan.patchType }) });
}

/** Predicts a write. Every error of a write has the `Status` that a server would answer with. */
function write<T>(
  operation: string,
  options: CreateOptions,
  addDocuments: (call: Call) => Call,
): T {
  try {
    return addDocuments(new Call(options).withClock()).runForObject(operation, runnerOf(options));
  } catch (error) {
    throw withStatus(error);
  }
}

/** Why `kubectl create` would be refused for this object. The list is empty if it would not. */
export function validate(
  object: Document,
  options?: SnapshotOptions & CombineOptions,
): FieldError[] {
  const call = new Call(options).addObject("the object", object);
  return decode(call.run("validate", runnerOf(options))) as FieldError[];
}

/** The object that a server would store for a POST. */
export function serverCreate<O extends Document>(object: O, options: CreateOptions): InFormOf<O> {
  return write("serverCreate", options, (call) => call.addObject("the object", object));
}

/** The object that a server would store for a server-side apply. */
export function serverSideApply<L extends Live, M extends Document>(
  live: L,
  manifest: M,
  options: ApplyOptions,
): Stored<L, M> {
  return write("serverSideApply", options, (call) =>
    call.addLive(live).addObject("the manifest", manifest),
  );
}

/** The object that a server would store for a PUT. */
export function serverUpdate<L extends Live, O extends Document>(
  live: L,
  object: O,
  options: WriteOptions,
): Stored<L, O> {
  return write("serverUpdate", options, (call) =>
    call.addLive(live).addObject("the object", object),
  );
}

/** The object that a server would store for a PATCH. */
export function serverPatch<L extends Live>(
  live: L,
  patch: Document,
  options: ServerPatchOptions,
): InFormOf<NonNullable<L>> {
  return write("serverPatch", options, (call) => call.addLive(live).add("the patch", patch));
}

/** Who owns each field of `live`, by its `managedFields`. */
export function owners(live: Document, options?: SchemaOptions): Owner[] {
  return decode(new Call(options).addObject("live", live).run("owners")) as Owner[];
}

/** One manager's fields, as a manifest that it can apply again. */
export function extract<D extends Document>(
  live: D,
  options: ManagerOptions,
): InFormOf<D, JsonObject> {
  const call = new Call(options).addObject("live", live);
  return call.manifest(call.run("extract"));
}

/** The JSON patch that hands the fields of client-side managers to a server-side one. */
export function migrate<D extends Document>(
  live: D,
  options: MigrateOptions,
): InFormOf<D, JsonPatchOperation[]> {
  return new Call(options).addObject("live", live).runForPatch("migrate");
}

/** Whether a write would change anything, what exactly, and what it would damage. */
export function preview<L extends Live, B extends Document>(
  live: L,
  body: B,
  options?: PreviewOptions,
): Report<Stored<L, B>> {
  const call = new Call(options).withClock().addLive(live).addObject("the body", body);
  return new Report(call.repeatable(runnerOf(options)), (json) => call.object(json));
}
