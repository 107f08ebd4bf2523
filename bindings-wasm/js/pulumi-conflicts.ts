// Predicts the conflicts of a `*Patch` resource: first what Pulumi's provider does to the inputs,
// then the server-side apply.

import {
  type Conflict,
  ConflictError,
  type Document,
  extract,
  type Live,
  PatchError,
  patch,
  type SchemaOptions,
  serverSideApply,
} from "kubepatch";
import { rewrite } from "./overlay/rewrite.js";
import { isObject, isPlain, type Members, memberOf } from "./values.js";

/** The options of {@link patchConflicts}. */
export interface PatchConflictsOptions extends SchemaOptions {
  /** The manager that Pulumi gave a resource that is already deployed. The default is a new one. */
  fieldManager?: string | undefined;
  /** The provider's `enablePatchForce`. The default is `PULUMI_K8S_ENABLE_PATCH_FORCE`. */
  force?: boolean | undefined;
}

const NEW_MANAGER = "pulumi-kubernetes-new";

/** The provider's `normalizeInputs` removes these. */
const READ_ONLY_METADATA = {
  creationTimestamp: null,
  deletionGracePeriodSeconds: null,
  deletionTimestamp: null,
  generation: null,
  managedFields: null,
  resourceVersion: null,
  uid: null,
};

const NO_MANAGED_FIELDS =
  "live has no managedFields, so the owners of the changed fields are unknown; kubectl hides " +
  "them unless you use `kubectl get --show-managed-fields`. If the object really has none, a new " +
  "resource needs the annotation pulumi.com/patchForce";

/**
 * The conflicts that `pulumi up` would hit with a `*Patch` resource of these arguments. It honours
 * the annotations `pulumi.com/patchForce` and `pulumi.com/patchFieldManager`.
 *
 * `live` needs its `managedFields`, and is `null` if there is no such object. If `args` holds
 * Outputs, call this inside `pulumi.output(args).apply(…)`.
 */
export function patchConflicts(
  live: Live,
  args: object,
  options: PatchConflictsOptions = {},
): readonly Conflict[] {
  if (live === null || live === undefined) return [];
  const object = merged({}, live);
  const identity = identityOf(live, object, options);
  // The provider drops nulls, as a merge patch does. It does so in lists too.
  const given = merged(
    identity,
    rewrite(args, (part) => part ?? undefined),
  );
  const manifest = normalized(merged(given, { metadata: READ_ONLY_METADATA }), options);

  const annotation = (name: string): unknown =>
    memberOf(memberOf(manifest.metadata, "annotations"), `pulumi.com/${name}`);
  const hasOwners = !isEmpty(memberOf(object.metadata, "managedFields") ?? []);
  const fromEnvironment = process.env.PULUMI_K8S_ENABLE_PATCH_FORCE;
  // The provider's `patchForce` takes over an object with no owners, but only on an update.
  const takesOver = !hasOwners && Boolean(options.fieldManager) && fromEnvironment === undefined;
  try {
    serverSideApply(live, manifest, {
      validate: false,
      ...options,
      fieldManager: String(annotation("patchFieldManager") || options.fieldManager || NEW_MANAGER),
      force:
        annotation("patchForce") === "true" ||
        (options.force ?? fromEnvironment === "true") ||
        takesOver,
    });
    return [];
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    if (hasOwners) return error.conflicts;
    const place = { path: ".metadata.managedFields", segments: ["metadata", "managedFields"] };
    throw new PatchError("invalid-value", NO_MANAGED_FIELDS, place);
  }
}

const merged = (object: Members, changes: unknown): Members =>
  patch(object, changes as object, { type: "merge" });

/** What the resource's type and the provider's settings add to the arguments. */
function identityOf(live: Document, object: Members, { schema }: SchemaOptions): Members {
  // In an item of a list call, only the model's class says the kind. `extract` writes it out.
  const { apiVersion, kind } = object.kind
    ? object
    : merged({}, extract(live, { schema, fieldManager: NEW_MANAGER }));
  return { apiVersion, kind, metadata: { namespace: memberOf(object.metadata, "namespace") } };
}

/**
 * The provider's `normalizeInputs` sends the inputs through Kubernetes' Go types: `"0.5"` becomes
 * `"500m"`, and `stringData` becomes `data`. A server does the same when it creates an object.
 */
function normalized(manifest: Members, { schema }: SchemaOptions): Members {
  let stored: Members;
  try {
    stored = serverSideApply(null, manifest, {
      schema,
      fieldManager: NEW_MANAGER,
      validate: false,
    });
  } catch (error) {
    // The provider, too, sends what it cannot convert as it is.
    if (error instanceof PatchError) return manifest;
    throw error;
  }
  const isSecret = manifest.apiVersion === "v1" && manifest.kind === "Secret";
  const given = isSecret ? { ...manifest, stringData: undefined, data: stored.data } : manifest;
  return withoutDefaults(stored, given) as Members;
}

/** The fields of `given`, with their values from `stored`. */
function withoutDefaults(stored: unknown, given: unknown): unknown {
  // Go's types omit most empty fields, and the server may then have put a default there.
  if (isEmpty(given)) {
    if (isObject(given)) return stored === undefined ? undefined : given;
    // The quantity 0 is stored as "0".
    return stored === given || stored === `${given}` ? stored : undefined;
  }
  if (Array.isArray(given)) {
    const sameItems = Array.isArray(stored) && stored.length === given.length;
    return sameItems ? given.map((item, at) => withoutDefaults(stored[at], item) ?? item) : given;
  }
  if (!isPlain(given)) return stored ?? given;
  if (!isPlain(stored)) return given;
  const members = Object.entries(given);
  return Object.fromEntries(
    members.map(([key, member]) => [key, withoutDefaults(memberOf(stored, key), member)]),
  );
}

const isEmpty = (value: unknown): boolean =>
  isObject(value) ? Object.keys(value).length === 0 : !value;
