import type { Place } from "./errors.js";
import type { Schema } from "./schema.js";
import type { Snapshot } from "./snapshot.js";

/** JSON data. An integer beyond 2^53 is a `bigint`. */
export type JsonValue = null | boolean | number | bigint | string | JsonValue[] | JsonObject;

/** A JSON object. */
export interface JsonObject {
  [key: string]: JsonValue;
}

/** An object or a patch: data, a client's model, or JSON text as a string or as UTF-8 bytes. */
export type Document = object | string;

/** The live object, or nothing when it does not exist yet. */
export type Live = Document | null | undefined;

/** `Data` in the form of the document `D`: text for text, bytes for bytes. */
export type InFormOf<D, Data = D> = D extends string ? string : D extends Uint8Array ? D : Data;

/** The type of an object that is made from `live` and `body`. */
export type Stored<L, B> = L extends null | undefined ? InFormOf<B> : InFormOf<L>;

/** Strategic merge patch, JSON merge patch (RFC 7386) or JSON patch (RFC 6902). */
export type PatchType = "strategic" | "merge" | "json";

/** One operation of a JSON patch. */
export interface JsonPatchOperation {
  op: "add" | "remove" | "replace" | "move" | "copy" | "test";
  path: string;
  from?: string;
  value?: JsonValue;
}

/** A patch of the given type, as data. */
export type Patch<T extends PatchType> = T extends "json" ? JsonPatchOperation[] : JsonObject;

/** The Kubernetes that a schema predicts. */
export interface ReleaseOptions {
  /** From `"1.31"` on, also as in `"v1.36.2-eks-abc"`. With none, writes are predicted as 1.37's. */
  version?: string | null | undefined;
  /** The gates that the cluster sets, as with kube-apiserver's `--feature-gates`. */
  featureGates?: Readonly<Record<string, boolean>> | undefined;
  /** The plugins that the cluster has switched off, as with `--disable-admission-plugins`. */
  disableAdmissionPlugins?: readonly string[] | undefined;
}

/** What every call on objects takes. */
export interface SchemaOptions {
  /** The kinds to know. The default is `Schema.builtin()`. */
  schema?: Schema | undefined;
}

/** What every call that predicts a write takes. */
export interface SnapshotOptions extends SchemaOptions {
  /** The cluster's other objects, which admission reads. With none, each of them is unknown. */
  snapshot?: Snapshot | undefined;
}

/** The options of `combine`. */
export interface CombineOptions extends SchemaOptions {
  /** For a fragment with no `apiVersion` and `kind`: a definition's name, such as `"PodSpec"`. */
  kind?: string | undefined;
}

/** The options of `overlay`. */
export interface OverlayOptions extends CombineOptions {
  /**
   * What to do where a list has neither keys nor names, and the patch leaves out one of its items.
   * The default is `"refuse"`.
   */
  unkeyedLists?: "refuse" | "append" | "replace" | undefined;
}

/** The options of `patch`. */
export interface PatchOptions<T extends PatchType = PatchType> extends CombineOptions {
  /** The default is `"strategic"`. */
  type?: T | undefined;
}

/** The options of `clientSideApply`. */
export interface ClientSideApplyOptions extends SchemaOptions {
  /** Gives kubectl's own patch, even where it loses list items. */
  faithful?: boolean | undefined;
  /**
   * Puts the `resourceVersion` in the patch, so that a stale write is refused. By default, only a
   * patch that replaces a list to keep its duplicate keys is locked.
   */
  lock?: boolean | undefined;
}

/** The options of `diff`. */
export interface DiffOptions<T extends PatchType = PatchType>
  extends PatchOptions<T>,
    ClientSideApplyOptions {}

/** The options of `diff3`. */
export interface Diff3Options extends DiffOptions<"strategic" | "merge"> {
  /** With `false`, a field that another writer changed is a conflict. The default is `true`. */
  overwrite?: boolean | undefined;
}

/** The options of `extract`. */
export interface ManagerOptions extends SchemaOptions {
  /** The writer's name in `managedFields`. */
  fieldManager: string;
}

/** The options of `serverCreate`. */
export interface CreateOptions extends ManagerOptions, SnapshotOptions {
  /** With `false`, a sketch is stored that a server's validation or admission would refuse. */
  validate?: boolean | undefined;
  /** The time of the write, as a `Date` or RFC 3339 text. The default is the clock's. */
  now?: Date | string | undefined;
}

/** The options of `serverUpdate`. */
export interface WriteOptions extends CreateOptions {
  /** Such as `"status"` or `"scale"`. */
  subresource?: string | null | undefined;
}

/** The options of `serverSideApply`. */
export interface ApplyOptions extends WriteOptions {
  /** Takes conflicting fields from their owners. */
  force?: boolean | undefined;
}

/** The options of `serverPatch`. */
export interface ServerPatchOptions extends WriteOptions {
  /** The type of the patch. */
  type: PatchType;
}

/** The options of `migrate`. */
export interface MigrateOptions extends SchemaOptions {
  /** The client-side managers, such as `"kubectl-client-side-apply"`. */
  fromManagers: readonly string[];
  /** The manager that will apply server-side. */
  toManager: string;
}

/** The options of `preview`. */
export interface PreviewOptions extends Omit<ApplyOptions, "fieldManager" | "validate"> {
  /** The type of a body that is a patch. `via` wins when both are given. */
  type?: PatchType | undefined;
  /**
   * How the body is sent. The default is `"server-side"`, which is one request.
   * `"kubectl-server-side"` is all that `kubectl apply --server-side` does.
   */
  via?: "server-side" | "kubectl-server-side" | "client-side" | "update" | PatchType | undefined;
  /** The writer's name, which `"server-side"` needs. */
  fieldManager?: string | undefined;
  /** Leaves a Secret's values unmasked in `changes` and in print. */
  showSecrets?: boolean | undefined;
}

/** What `kubectl apply` sends. */
export interface ClientSidePlan<P = JsonObject, M = JsonObject> {
  /** Strategic for a built-in kind, merge for any other. */
  readonly patchType: "strategic" | "merge";
  /** The patch to send, or `null` when the object does not exist yet. */
  readonly patch: P | null;
  /** The manifest with its last-applied annotation: the body to create the object with. */
  readonly manifest: M;
}

/** One manager's hold on one field. */
export interface Owner extends Place {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly subresource: string | null;
}

/** One difference between the live and the stored object. An absent side is `undefined`. */
export interface Change extends Place {
  readonly before?: JsonValue;
  readonly after?: JsonValue;
}

/** The stable name of a {@link Warning}. Later releases may add more. */
export type WarningCode =
  | "duplicate-merge-key"
  | "foreign-field-lost"
  | "list-replaced"
  | "removal-has-no-effect"
  | "partial-apply-prunes"
  | "null-not-stored"
  | "env-order"
  | "unknown-field"
  | "one-of"
  | "data-loss"
  | "server-warning"
  | "unchecked"
  | "feature-gated"
  | "client-side-leftover"
  | "needs-subresource";

/** Something that a write does silently, and that its author may not want. */
export interface Warning extends Place {
  readonly code: WarningCode;
  /** What happens, and the cure. */
  readonly message: string;
}
