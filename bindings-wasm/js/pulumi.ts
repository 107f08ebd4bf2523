/**
 * Overlays and conflict checks for Pulumi's Kubernetes provider.
 *
 * @module
 */

import { PatchError, type PatchOptions } from "kubepatch";
import { deletesObject } from "./overlay/deletion.js";
import { LIST_DIRECTIVE, mergeInputs } from "./overlay/pulumi-merge.js";
import { isPending, whenKnown } from "./overlay/pulumi-outputs.js";
import { checkSelector, type Selector, selectsType } from "./overlay/selector.js";
import { isPlain, type Members, memberOf } from "./values.js";

export { type PatchConflictsOptions, patchConflicts } from "./pulumi-conflicts.js";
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

const CANNOT_DELETE =
  "Pulumi cannot drop a resource from its options; pass this overlay in the `transformations` " +
  "argument of the Chart, ConfigGroup or ConfigFile, or do not create the resource";

/**
 * A callback that patches the resources that `selector` chooses. A resource with no
 * `metadata.name` goes by its Pulumi name.
 *
 * Outputs and secrets on either side are carried through. Where one is a merge key or must be
 * merged into, the field around it becomes an Output of the merged value.
 *
 * `{ $patch: "delete" }` drops an object of a Chart or ConfigGroup, if the callback is in its
 * `transformations` argument. Pulumi lets no other callback drop a resource.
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
  const deletes = deletesObject(changes, options);
  const overlaid = (props: Members, pulumiName?: unknown): Members | undefined => {
    const chosen = isChosen(selector, props, pulumiName);
    if (chosen === false) return undefined;
    let merged: Members | undefined;
    const values = touchedFields(props, changes).map((field) => [
      field,
      whenKnown(chosen, (applies) => {
        if (applies && deletes) throw new PatchError("invalid-patch", CANNOT_DELETE);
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
      const drops = deletes && isChosen(selector, args) === true;
      // An empty List is Pulumi's own way to leave an object out.
      Object.assign(args, drops ? { apiVersion: "v1", kind: "List", items: [] } : overlaid(args));
      return undefined;
    }
    if (!String(args.type).startsWith("kubernetes:") || !isPlain(args.props)) return undefined;
    const props = overlaid(args.props, args.name);
    return props && { props, opts: args.opts };
  };
  return callback as Overlay;
}

/** Whether the selector chooses the resource, or an Output of that if its name is one. */
function isChosen(selector: Selector, props: Members, pulumiName?: unknown): unknown {
  if (!selectsType(selector, props)) return false;
  const matches = (field: "name" | "namespace", fallback?: unknown): unknown =>
    selector[field] === undefined ||
    whenKnown(props.metadata, (members) =>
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
