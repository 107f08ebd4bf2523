/**
 * Overlays and conflict checks for Pulumi's Kubernetes provider.
 *
 * @module
 */

import {
  type Conflict,
  ConflictError,
  type Document,
  PatchError,
  type PatchOptions,
  patch,
  type SchemaOptions,
  serverSideApply,
} from "kubepatch";
import { LIST_DIRECTIVE, mergeInputs } from "./overlay/merge-inputs.js";
import { isPending, whenKnown } from "./overlay/pending.js";
import { rewrite } from "./overlay/rewrite.js";
import { checkSelector, type Selector, selectsType } from "./overlay/selector.js";
import { isPlain, type Members, memberOf } from "./values.js";

export type { Selector };

/** What Pulumi hands to a callback of `transformations` or `transforms`. */
export interface ResourceArgs<Options> {
  type: string;
  name: string;
  props: Record<string, unknown>;
  opts: Options;
}

/** A callback for each of Pulumi's three ways to change resources. */
export interface Overlay {
  /** For the resource options `transformations` and `transforms`. */
  <Options>(args: ResourceArgs<Options>): Pick<ResourceArgs<Options>, "props" | "opts"> | undefined;
  /** For the `transformations` argument of a Chart or ConfigGroup, which edits each object in place. */
  (object: object, opts: object): undefined;
}

/** The options of {@link overlay}. */
export type OverlayOptions = Omit<PatchOptions<"strategic" | "merge">, "kind">;

/**
 * A callback that patches the resources that `selector` chooses. A resource with no
 * `metadata.name` goes by its Pulumi name.
 *
 * Outputs and secrets on either side are carried through. Where one is a merge key or must be
 * merged into, the field around it becomes an Output of the merged value.
 */
export function overlay(
  selector: Selector,
  changes: object,
  options: OverlayOptions = {},
): Overlay {
  checkSelector(selector);
  if (!isPlain(changes) || isPending(changes) || (options.type as string) === "json") {
    const problem =
      "an overlay is a strategic or merge patch, as a plain object; its fields may be Outputs";
    throw new PatchError("invalid-value", problem);
  }
  const overlaid = (props: Members, pulumiName?: unknown): Members | undefined => {
    const chosen = selectsType(selector, props) && isChosen(selector, props.metadata, pulumiName);
    if (chosen === false) return undefined;
    let merged: Members | undefined;
    const values = touchedFields(props, changes).map((field) => [
      field,
      whenKnown(chosen, (applies) => {
        if (applies) merged ??= mergeInputs(props, changes, options);
        return memberOf(applies ? merged : props, field);
      }),
    ]);
    // Pulumi makes an output property of each key, so even a deleted one stays, as undefined.
    return { ...props, ...Object.fromEntries(values) };
  };
  const callback = (given: object): unknown => {
    const args = given as Members;
    if (args.apiVersion !== undefined) {
      Object.assign(args, overlaid(args));
      return undefined;
    }
    if (!String(args.type).startsWith("kubernetes:") || !isPlain(args.props)) return undefined;
    const props = overlaid(args.props, args.name);
    return props && { props, opts: args.opts };
  };
  return callback as Overlay;
}

/** Whether the selector chooses the resource, or an Output of that if its name is one. */
function isChosen(selector: Selector, metadata: unknown, pulumiName: unknown): unknown {
  const matches = (field: "name" | "namespace", fallback?: unknown): unknown =>
    selector[field] === undefined ||
    whenKnown(metadata, (members) =>
      whenKnown(memberOf(members, field), (found) => (found ?? fallback) === selector[field]),
    );
  return whenKnown(matches("name", pulumiName), (named) => named && matches("namespace"));
}

/** The top-level fields that `changes` can change. */
function touchedFields(props: Members, changes: Members): string[] {
  const keys = Object.keys(changes).map((key) => key.replace(LIST_DIRECTIVE, ""));
  const fields = keys.filter((key) => !key.startsWith("$"));
  return fields.length < keys.length ? [...Object.keys(props), ...fields] : fields;
}

/** The options of {@link patchConflicts}. */
export interface PatchConflictsOptions extends SchemaOptions {
  /** The manager that Pulumi gave a resource that is already deployed. The default is a new one. */
  fieldManager?: string | undefined;
  /** The provider's `enablePatchForce`. The default is `PULUMI_K8S_ENABLE_PATCH_FORCE`. */
  force?: boolean | undefined;
}

/**
 * The conflicts that `pulumi up` would hit with a `*Patch` resource of these arguments. It honours
 * the annotations `pulumi.com/patchForce` and `pulumi.com/patchFieldManager`.
 *
 * `live` needs its `managedFields`. If `args` holds Outputs, call this inside
 * `pulumi.output(args).apply(…)`.
 */
export function patchConflicts(
  live: Document,
  args: object,
  options: PatchConflictsOptions = {},
): readonly Conflict[] {
  const { apiVersion, kind, metadata } = patch<Members>({}, live, { type: "merge" });
  // The provider drops nulls, as a merge patch does. It does so in lists too.
  const given = rewrite(args, (part) => part ?? undefined) as Members;
  const identity = { apiVersion, kind, metadata: { namespace: memberOf(metadata, "namespace") } };
  const manifest = patch<Members>(identity, given, { type: "merge" });
  const annotation = (name: string): unknown =>
    memberOf(memberOf(manifest.metadata, "annotations"), `pulumi.com/${name}`);
  const forcedByProvider = options.force ?? process.env.PULUMI_K8S_ENABLE_PATCH_FORCE === "true";
  try {
    serverSideApply(live, manifest, {
      ...options,
      fieldManager: String(
        annotation("patchFieldManager") || options.fieldManager || "pulumi-kubernetes-new",
      ),
      force: annotation("patchForce") === "true" || forcedByProvider,
    });
    return [];
  } catch (error) {
    if (error instanceof ConflictError) return error.conflicts;
    throw error;
  }
}
