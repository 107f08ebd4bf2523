/**
 * Strategic overlays for cdk8s.
 *
 * @module
 */

import { ApiObject, Lazy } from "cdk8s";
import type { IConstruct } from "constructs";
import { type Document, PatchError, type PatchOptions, patch } from "kubepatch";
import { asNumberIfExact, rewrite } from "./overlay/rewrite.js";
import { allows, checkSelector, type Selector, selectsType } from "./overlay/selector.js";
import { isInstance, isObject } from "./values.js";

export type { Selector };

/**
 * Patches an `ApiObject`, or the one that a construct of cdk8s-plus wraps, when it is synthesized.
 * Overlays apply in order, after the object's own JSON patches.
 */
export function overlay(target: IConstruct, changes: Document, options?: PatchOptions): void {
  const object = ApiObject.of(target);
  // `addJsonPatch` would not do: generated classes apply it before they unwrap quantities and
  // restore field names, and a patch made now would miss what is added to the object later.
  const render = object.toJson.bind(object);
  object.toJson = (): unknown =>
    rewrite(patch(render(), resolved(changes), options), asNumberIfExact);
}

/**
 * Overlays each object in `chart`, or in any other construct, that `selector` chooses, and returns
 * them. Call it once the objects are there: it is an error to choose none.
 */
export function overlayChart(
  chart: IConstruct,
  selector: Selector,
  changes: Document,
  options?: PatchOptions,
): ApiObject[] {
  checkSelector(selector);
  const objects = chart.node
    .findAll()
    .filter((child): child is ApiObject => ApiObject.isApiObject(child));
  const ofType = objects.filter((object) => selectsType(selector, object));
  const chosen = ofType.filter(
    ({ name, metadata }) =>
      allows(selector.name, name) && allows(selector.namespace, metadata.namespace),
  );
  if (chosen.length === 0) {
    const present =
      ofType.length > 0 ? ofType.map(({ name }) => name) : objects.map(({ kind }) => kind);
    const problem = `nothing in the chart matches ${JSON.stringify(selector)}`;
    throw new PatchError(
      "invalid-value",
      `${problem}; it has ${JSON.stringify([...new Set(present)])}`,
    );
  }
  for (const object of chosen) overlay(object, changes, options);
  return chosen;
}

/** `changes` with each `Lazy`, and each generated `Quantity` or `IntOrString`, as its value. */
function resolved(changes: unknown): Document {
  return rewrite(changes, (part) => {
    if (part instanceof Lazy) return resolved(part.produce());
    const isUnion = isInstance(part) && Object.keys(part).join() === "value";
    return isUnion && !isObject(part.value) ? part.value : part;
  }) as Document;
}
