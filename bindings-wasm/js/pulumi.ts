/**
 * Overlays and conflict checks for Pulumi's Kubernetes provider.
 *
 * @module
 */

import { PatchError } from "kubepatch";
import { deletesObject } from "./overlay/deletion.js";
import { type MergeOptions, splitOptions } from "./overlay/options.js";
import type { Named, PatchOf, Pending } from "./overlay/patch-of.js";
import { isPending, whenKnown, withSecretsMarked } from "./overlay/pulumi-outputs.js";
import { overlayInputs } from "./overlay/pulumi-overlay.js";
import { patchInputs } from "./overlay/pulumi-patch.js";
import { keepsSecrets } from "./overlay/pulumi-runtime.js";
import { Selection } from "./overlay/pulumi-selection.js";
import { checkSelector, naming, type Selector } from "./overlay/selector.js";
import { isPlain, type Members, memberOf } from "./values.js";

export { assertPatch, type PatchConflictsOptions, patchConflicts } from "./pulumi-conflicts.js";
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
export type OverlayOptions = Omit<MergeOptions<"strategic" | "merge">, "kind">;

const CANNOT_DELETE =
  "Pulumi cannot drop a resource from its options. A helm/v3 Chart and a yaml ConfigGroup or " +
  "ConfigFile take this overlay in their `transformations` argument; helm/v4 and yaml/v2 have none, " +
  "so there leave the object out through the chart's values or `postRenderer`, or from the YAML";

/**
 * A callback that patches the resources that `selector` chooses. A resource with no
 * `metadata.name` goes by its Pulumi name. A selector that has chosen nothing when the program ends
 * fails it, unless it is `optional`. With a type argument, the compiler checks `changes` against that model.
 *
 * Outputs and secrets on either side are carried through. Where one is a merge key or must be
 * merged into, the field around it becomes an Output of the merged value.
 *
 * `{ $patch: "delete" }` drops an object of a helm/v3 Chart or a yaml ConfigGroup, if the callback is in its
 * `transformations` argument. Pulumi lets no other callback drop a resource.
 */
export function overlay<Model = unknown>(
  selector: Selector,
  changes: unknown extends Model ? object : PatchOf<Named<Model>, Pending>,
  options?: OverlayOptions,
): Overlay;
export function overlay(selector: Selector, changes: unknown, given?: OverlayOptions): Overlay {
  checkSelector(selector);
  const { safe, options } = splitOptions(given);
  if (!isPlain(changes) || isPending(changes) || (options.type as string) === "json") {
    const problem =
      "an overlay is a strategic or merge patch, as a plain object; its fields may be Outputs";
    throw new PatchError("invalid-value", problem);
  }
  const deletes = deletesObject(changes, options);
  const selection = new Selection(selector);
  const merge = safe ? overlayInputs : patchInputs;
  const overlaid = (props: Members, pulumiName?: unknown): Members | undefined => {
    const chosen = selection.chooses(props, pulumiName);
    if (chosen === false) return undefined;
    // A name that is an Output may be secret.
    const name = memberOf(props.metadata, "name");
    const attempt = naming(props.kind, typeof name === "string" ? name : pulumiName, selector);
    let merged: Members | undefined;
    const values = touchedFields(props, changes).map((field) => [
      field,
      whenKnown(chosen, (applies) => {
        if (applies && deletes) attempt(refuseDeletion);
        if (applies) merged ??= merge(props, changes, options, attempt);
        return memberOf(applies ? merged : props, field);
      }),
    ]);
    // Pulumi makes an output property of each key, so even a deleted one stays, as undefined.
    return { ...props, ...Object.fromEntries(values) };
  };
  const callback = (resource: object): unknown => {
    const args = resource as Members;
    if (args.apiVersion !== undefined) {
      const drops = deletes && selection.chooses(args) === true;
      // An empty List is Pulumi's own way to leave an object out.
      Object.assign(args, drops ? { apiVersion: "v1", kind: "List", items: [] } : overlaid(args));
      return undefined;
    }
    if (!String(args.type).startsWith("kubernetes:") || !isPlain(args.props)) return undefined;
    const option = "custom" in args ? "transforms" : "transformations";
    selection.meets(String(args.type), option);
    const props = overlaid(args.props, args.name);
    if (!props) return undefined;
    const mayLeak = option === "transforms" && !keepsSecrets();
    return { props: mayLeak ? withSecretsMarked(props) : props, opts: args.opts };
  };
  return callback as Overlay;
}

function refuseDeletion(): never {
  throw new PatchError("invalid-patch", CANNOT_DELETE);
}

const LIST_DIRECTIVE = /^\$(?:append|setElementOrder|deleteFromPrimitiveList)\//;

/** The top-level fields that `changes` can change. */
function touchedFields(props: Members, changes: Members): string[] {
  const keys = Object.keys(changes).map((key) => key.replace(LIST_DIRECTIVE, ""));
  const fields = keys.filter((key) => !key.startsWith("$"));
  return fields.length < keys.length ? [...Object.keys(props), ...fields] : fields;
}
