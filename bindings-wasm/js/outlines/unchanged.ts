// Leaves out what the two documents of a diff have in common.
//
// Both get the same stand-in at the same place, and no other place has it. If the engine needs what
// is there after all, as when it pairs a list's items in another way, the stand-in shows in its
// patch, and the caller asks again with the whole documents.

import { modelClassOf } from "../client-names.js";
import { isObject, isPlain, type Members } from "../values.js";
import { MAX_LEVELS, MAX_STEPS, type Outline, STAND_IN } from "./outline.js";

const SAME = Symbol("same");

/** `undefined` for values that differ and are written whole. */
type Outcome = typeof SAME | Outline | undefined;

/** An object or a list, of which all but these members is the same on both sides. */
class Differences implements Outline {
  readonly members = new Map<string | number, Outline | undefined>();

  /** With `opensObjects`, an unchanged object keeps its scalars, which may say what it is. */
  constructor(
    private readonly standIn: string,
    public opensObjects: boolean,
  ) {}

  of(key: string | number, member: unknown): string | Outline | undefined {
    if (this.members.has(key)) return this.members.get(key);
    if (this.opensObjects && isObject(member) && !Array.isArray(member)) {
      return new Differences(`${this.standIn}.${key}`, false);
    }
    return typeof key === "string" ? this.standIn : undefined;
  }
}

/** What a comparison must know of the diff that it is for. */
export interface Rules {
  /** Whether a list that changes is diffed item by item. */
  readonly pairsItems: boolean;
  /** The fields that the patch may hold though they did not change. */
  readonly sentUnchanged: ReadonlySet<string>;
}

/** The outline of both documents. */
export function outlineOfChanges(
  original: object,
  modified: object,
  rules: Rules,
): Outline | undefined {
  const outcome = new Comparison(rules).values(original, modified, 0);
  const root = outcome === SAME ? new Differences(STAND_IN, true) : outcome;
  if (root instanceof Differences) root.opensObjects = true;
  return root;
}

/** Tells whether a member could be left out if both documents had it. */
export function dispensableBy(rules: Rules): (member: unknown, key: string) => boolean {
  const comparison = new Comparison(rules);
  return (member, key) =>
    !rules.sentUnchanged.has(key) && comparison.values(member, member, 0) === SAME;
}

const hasMember = (object: object, key: string): boolean =>
  Object.prototype.propertyIsEnumerable.call(object, key);

class Comparison {
  private steps = 0;

  constructor(private readonly rules: Rules) {}

  values(a: unknown, b: unknown, depth: number): Outcome {
    // A part that both share is walked too, since it may hold a field that is sent unchanged.
    if (!isObject(a) || !isObject(b)) return a === b && isJsonScalar(a) ? SAME : undefined;
    if (depth > MAX_LEVELS || ++this.steps > MAX_STEPS) return;
    if (Array.isArray(a)) return Array.isArray(b) ? this.lists(a, b, depth) : undefined;
    const prototype = Object.getPrototypeOf(a);
    if (prototype !== Object.getPrototypeOf(b)) return;
    if (prototype === Object.prototype || isPlain(a) || modelClassOf(a)) {
      return this.objects(a, b, depth);
    }
    return prototype === Date.prototype && Number(a) === Number(b) ? SAME : undefined;
  }

  private lists(a: unknown[], b: unknown[], depth: number): Outcome {
    if (a.length !== b.length) return;
    let found: Differences | undefined;
    for (let index = 0; index < a.length; index++) {
      const outcome = this.values(a[index], b[index], depth + 1);
      if (outcome === SAME) continue;
      if (!this.rules.pairsItems || !areNamesakes(a[index], b[index])) return;
      found ??= this.differences(true);
      found.members.set(index, outcome);
    }
    return found ?? SAME;
  }

  private objects(a: Members, b: Members, depth: number): Outcome {
    const keys = Object.keys(b);
    let found: Differences | undefined;
    let position = 0;
    let common = 0;
    for (const key in a) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 folds only this form into the loop.
      if (!Object.prototype.hasOwnProperty.call(a, key)) continue;
      const isCommon = keys[position++] === key || hasMember(b, key);
      if (isCommon) common++;
      const before = a[key];
      const after = isCommon ? b[key] : undefined;
      if (before === after && (typeof before === "string" || before === undefined)) continue;
      const isSent = this.rules.sentUnchanged.has(key);
      const outcome = isSent ? undefined : this.values(before, after, depth + 1);
      if (outcome === SAME) continue;
      found ??= this.differences(false);
      found.members.set(key, outcome);
    }
    if (common < keys.length) {
      for (const key of keys) {
        if (hasMember(a, key) || b[key] === undefined) continue;
        found ??= this.differences(false);
        found.members.set(key, undefined);
      }
    }
    if (!found) return SAME;
    // The encoder would write something else than these members.
    return a.toJSON === undefined && b.toJSON === undefined ? found : undefined;
  }

  private differences(opensObjects: boolean): Differences {
    return new Differences(`${STAND_IN}${++this.steps}`, opensObjects);
  }
}

function isJsonScalar(value: unknown): boolean {
  return (
    typeof value === "string" ||
    typeof value === "boolean" ||
    value === null ||
    Number.isFinite(value)
  );
}

/** A guess that the engine will pair these two. A wrong one only costs a second call. */
function areNamesakes(a: unknown, b: unknown): boolean {
  return isObject(a) && isObject(b) && a.name !== undefined && a.name === b.name;
}
