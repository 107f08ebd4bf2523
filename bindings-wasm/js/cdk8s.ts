/**
 * Strategic overlays for cdk8s.
 *
 * @module
 */

import { ApiObject } from "cdk8s";
import type { IConstruct } from "constructs";
import { _internal, type Document, overlay as overlayObject, PatchError, patch } from "kubepatch";
import { decode } from "./decode.js";
import { resolveTokens } from "./overlay/cdk8s-tokens.js";
import { deletesObject } from "./overlay/deletion.js";
import { type MergeOptions, splitOptions } from "./overlay/options.js";
import type { Named, PatchOf } from "./overlay/patch-of.js";
import { asNumberIfExact, rewrite } from "./overlay/rewrite.js";
import {
  allows,
  checkSelector,
  naming,
  noMatch,
  type Selector,
  selectsLabels,
  selectsType,
} from "./overlay/selector.js";
import { isBytes, isPlain } from "./values.js";

export type { Selector };

/** The options of {@link overlay} and {@link overlayChart}. */
export type OverlayOptions = MergeOptions;

/** Any patch, or one that the compiler checks against a model. */
type Changes<Model> = unknown extends Model ? Document : PatchOf<Named<Model>>;

/**
 * Patches an `ApiObject`, or the one that a construct of cdk8s-plus wraps, when it is synthesized.
 * Overlays apply in order, after the object's own JSON patches. The app's resolvers see the
 * patch, and `{ $patch: "delete" }` takes the object out of its chart. With a type argument, the
 * compiler checks `changes` against that model.
 */
export function overlay<Model = unknown>(
  target: IConstruct,
  changes: Changes<Model>,
  options?: OverlayOptions,
): void;
export function overlay(target: IConstruct, changes: Document, given?: OverlayOptions): void {
  attach(ApiObject.of(target), changes, given);
}

function attach(
  object: ApiObject,
  changes: Document,
  given?: OverlayOptions,
  selector?: Selector,
): void {
  const { safe, options } = splitOptions(given);
  const attempt = naming(object.kind, object.name, selector);
  const data = asData(changes);
  if (deletesObject(data, options)) {
    attempt(() => remove(object));
    return;
  }
  // `addJsonPatch` would not do: generated classes apply it before they unwrap quantities and
  // restore field names, and a patch made now would miss what is added to the object later.
  const render = object.toJson.bind(object);
  object.toJson = (): unknown => {
    const resolved = resolveTokens(data, object) as Document;
    if (deletesObject(resolved, options)) {
      const problem =
        'an object cannot be deleted during a synth; give `$patch: "delete"` with no token';
      throw new PatchError("invalid-patch", problem);
    }
    const rendered = render();
    const patched = attempt(() => {
      // A generated class calls `hostIPC` `hostIpc`, and a patch may follow either.
      const body = isPlain(resolved) ? _internal.respell(resolved, rendered, options) : resolved;
      return safe
        ? overlayObject(rendered, body as Document, options)
        : patch(rendered, body as Document, options);
    });
    return rewrite(patched, asNumberIfExact);
  };
}

/**
 * Overlays each object in `chart`, or in any other construct, that `selector` chooses, and returns
 * those that are there now. Later ones are overlaid at synth, which fails if there is none at all,
 * unless the selector is `optional`.
 */
export function overlayChart<Model = unknown>(
  chart: IConstruct,
  selector: Selector,
  changes: Changes<Model>,
  options?: OverlayOptions,
): ApiObject[];
export function overlayChart(
  chart: IConstruct,
  selector: Selector,
  changes: Document,
  options?: OverlayOptions,
): ApiObject[] {
  checkSelector(selector);
  splitOptions(options);
  const overlaid = new Set<ApiObject>();
  const overlayNew = (): ApiObject[] => {
    const chosen = objectsIn(chart).filter((it) => !overlaid.has(it) && selects(selector, it));
    for (const object of chosen) {
      overlaid.add(object);
      attach(object, changes, options, selector);
    }
    return chosen;
  };
  // cdk8s validates each construct before it renders any.
  chart.node.addValidation({
    validate: () => {
      overlayNew();
      if (overlaid.size === 0 && !selector.optional) throw nothingChosen(chart, selector);
      return [];
    },
  });
  return overlayNew();
}

function objectsIn(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter((child): child is ApiObject => ApiObject.isApiObject(child));
}

function selects(selector: Selector, object: ApiObject): boolean {
  const { name, node, metadata } = object;
  // A construct of cdk8s-plus has the id that its user gave, and the object as its default child.
  const wrapper = node.scope?.node.defaultChild === object ? node.scope.node.id : node.id;
  return (
    selectsType(selector, object) &&
    [name, node.id, wrapper].some((known) => allows(selector.name, known)) &&
    allows(selector.namespace, metadata.namespace) &&
    (!selector.labels || selectsLabels(selector, metadata.toJson().labels ?? {}))
  );
}

function nothingChosen(chart: IConstruct, selector: Selector): PatchError {
  const objects = objectsIn(chart);
  const ofType = objects.filter((object) => selectsType(selector, object));
  const present =
    ofType.length > 0 ? ofType.map(({ name }) => name) : objects.map(({ kind }) => kind);
  return new PatchError("invalid-value", noMatch("the chart", selector, present));
}

/** Parses a patch that is JSON text, so that its tokens and directives can be seen. */
function asData(changes: Document): unknown {
  if (typeof changes !== "string" && !isBytes(changes)) return changes;
  // An empty JSON patch has the engine check the text, and write it as `decode` needs it.
  const json: string | Uint8Array = patch(changes, "[]", { type: "json" });
  return decode(typeof json === "string" ? json : new TextDecoder().decode(json));
}

function remove({ node }: ApiObject): void {
  if (node.findAll().filter((child) => ApiObject.isApiObject(child)).length > 1) {
    const problem = `deleting ${JSON.stringify(node.path)} would delete the objects in its scope too`;
    throw new PatchError(
      "invalid-patch",
      `${problem}; give them another scope, or delete them first`,
    );
  }
  node.scope?.node.tryRemoveChild(node.id);
}
