// Which calls can leave parts of their documents out.

import { Call } from "../call.js";
import { modelClassOf, parseModelName, shapeOfKind, shapeOfObject } from "../client-names.js";
import type { SchemaStep } from "../engine.js";
import { PatchError } from "../errors.js";
import { stepsOf } from "../schema.js";
import type { DiffOptions, PatchOptions } from "../types.js";
import { isPlain, type Members } from "../values.js";
import { type Outline, STAND_IN } from "./outline.js";
import { dispensableBy, outlineOfChanges, type Rules } from "./unchanged.js";
import { type Copies, outlineOfNamed } from "./untouched.js";

/** Runs a call with its outline. If that gives no answer, the whole documents do, and any error. */
export function tryOutlined<T>(
  outline: Outline | undefined,
  run: (outline?: Outline) => T | undefined,
): T {
  try {
    const answer = outline && run(outline);
    if (answer !== undefined) return answer;
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
  }
  return run() as T;
}

const hasMembers = (document: unknown): document is Members =>
  isPlain(document) || modelClassOf(document) !== undefined;

export function outlineOfDiff(
  original: unknown,
  modified: unknown,
  options: DiffOptions | undefined,
): Outline | undefined {
  if (!hasMembers(original) || !hasMembers(modified)) return undefined;
  // Kubernetes' own diff refuses a malformed list even where it did not change.
  const rules = options?.faithful ? undefined : rulesOf(original, options);
  return rules && outlineOfChanges(original, modified, rules);
}

/** The outline of the current object of a three-way diff: what the other two documents name. */
export function outlineOfCurrent(
  current: unknown,
  others: readonly unknown[],
  options: DiffOptions | undefined,
): Outline | undefined {
  const rules = isMatchedByKey(current, options) && rulesOf(current, options);
  if (!rules) return undefined;
  const isDispensable = dispensableBy(rules);
  const keep = (part: unknown, key: string) => (isDispensable(part, key) ? STAND_IN : undefined);
  return outlineOfNamed(others, { entersLists: false, keep });
}

/** The outline of the object that `patch` is for. What is left out goes to `copies`. */
export function outlineOfPatched(
  object: unknown,
  patch: unknown,
  copies: Copies,
  options: PatchOptions | undefined,
): Outline | undefined {
  return isMatchedByKey(object, options) ? outlineOfNamed([patch], copies) : undefined;
}

/** Whether a part of `object` is touched only by a patch that has its very key. */
function isMatchedByKey(object: unknown, options: PatchOptions | undefined): object is Members {
  if (!hasMembers(object) || options?.type === "json") return false;
  // The official client has second names for some fields.
  const shape = shapeOfObject(object) ?? shapeOfKind(options?.kind);
  return !shape || shape.renames.size + shape.children.size === 0;
}

const MERGE_RULES: Rules = { pairsItems: false, sentUnchanged: new Set() };

function rulesOf(object: Members, options: DiffOptions | undefined): Rules | undefined {
  const type = options?.type ?? "strategic";
  if (type === "merge") return MERGE_RULES;
  return type === "strategic" ? strategicRules(object, options) : undefined;
}

/** By schema and kind. Only kinds that a schema has are kept, so it stays small. */
const knownRules = new WeakMap<readonly SchemaStep[], Map<string, Rules>>();

/** Nothing, unless `object` or the options name a kind that the schema has. */
function strategicRules(object: Members, options: DiffOptions | undefined): Rules | undefined {
  const { apiVersion, kind } = object;
  const isNamed = typeof apiVersion === "string" && typeof kind === "string";
  const model = isNamed ? undefined : modelClassOf(object);
  const definition = options?.kind ?? (model && parseModelName(model)?.kind);
  const key = definition ?? (isNamed ? `${apiVersion} ${kind}` : undefined);
  if (key === undefined) return undefined;
  const schema = options?.schema;
  const steps = stepsOf(schema);
  const known = knownRules.get(steps)?.get(key);
  if (known) return known;
  try {
    const call = new Call({ schema, kind: definition }).add("original", { apiVersion, kind });
    const names: string[] = JSON.parse(call.run("fieldsSentUnchanged"));
    const rules = { pairsItems: true, sentUnchanged: new Set(names) };
    knownRules.set(steps, (knownRules.get(steps) ?? new Map()).set(key, rules));
    return rules;
  } catch (error) {
    if (error instanceof PatchError) return undefined;
    throw error;
  }
}
