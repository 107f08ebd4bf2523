// Leaves out the parts of an object that no other document of the call names.

import { isObject, isPlain, type Members } from "../values.js";
import { MAX_LEVELS, MAX_STEPS, type Outline, STAND_IN } from "./outline.js";

/** What is done with the parts that are left out. */
interface Keeper {
  /** Whether the items of a list that is named can have parts that are not. */
  readonly entersLists: boolean;
  /** The stand-in of a part, unless it must be written after all. */
  keep(part: unknown, key: string): string | undefined;
}

/** The outline of an object, given the documents that may name its parts. */
export function outlineOfNamed(others: readonly unknown[], keeper: Keeper): Outline | undefined {
  return others.every(isData) ? new Named(others, keeper, true) : undefined;
}

const isData = (value: unknown): value is Members => isPlain(value) && value.toJSON === undefined;

/** What the other documents have under one key, or in a directive for it. */
interface Mentions {
  readonly values: unknown[];
  // Every item of a list asks for these, so each is made once.
  ofObject?: { outline: Outline | undefined };
  ofList?: { outline: Outline | undefined };
}

class Named implements Outline {
  private readonly named = new Map<string, Mentions>();

  /** At the root an object keeps its scalars, which may say what the document is. */
  constructor(
    others: readonly Members[],
    private readonly keeper: Keeper,
    private readonly isRoot = false,
  ) {
    for (const other of others) {
      for (const key in other) {
        const field = key[0] === "$" ? key.slice(key.indexOf("/") + 1) : key;
        const mentions = this.named.get(field);
        if (mentions) mentions.values.push(other[key]);
        else this.named.set(field, { values: [other[key]] });
      }
    }
  }

  of(key: string | number, member: unknown): string | Outline | undefined {
    if (typeof key !== "string" || key[0] === "$") return undefined;
    const mentions = this.named.get(key);
    if (!mentions) {
      const isOpened = this.isRoot && isObject(member) && !Array.isArray(member);
      return isOpened ? new Named([], this.keeper) : this.keeper.keep(member, key);
    }
    if (Array.isArray(member)) {
      mentions.ofList ??= { outline: this.ofList(mentions.values) };
      return mentions.ofList.outline;
    }
    mentions.ofObject ??= { outline: this.ofObject(mentions.values) };
    return mentions.ofObject.outline;
  }

  private ofObject(others: unknown[]): Outline | undefined {
    return others.every(isData) ? new Named(others, this.keeper) : undefined;
  }

  /** Whichever item a patch's item is for, a key that none of them has is left alone. */
  private ofList(others: unknown[]): Outline | undefined {
    if (!this.keeper.entersLists) return undefined;
    const items: unknown[] = [];
    for (const other of others) {
      if (!Array.isArray(other)) return undefined;
      for (const item of other) items.push(item);
    }
    const outline = items.length > 0 ? this.ofObject(items) : undefined;
    return outline && { of: () => outline };
  }
}

const NOT_DATA = Symbol("not data");

/** Copies of the parts that are left out, for a result that holds them as they were. */
export class Copies implements Keeper {
  readonly entersLists = true;
  private readonly copies: unknown[] = [];
  private steps = 0;

  keep(part: unknown): string | undefined {
    const copy = this.copy(part, 0);
    return copy === NOT_DATA ? undefined : `${STAND_IN}${this.copies.push(copy) - 1}`;
  }

  /** `result` with the copy in the place of each stand-in. */
  restore(result: unknown): unknown {
    if (typeof result === "string") {
      return result.startsWith(STAND_IN) ? this.copies[+result.slice(STAND_IN.length)] : result;
    }
    if (Array.isArray(result)) {
      for (let index = 0; index < result.length; index++) {
        result[index] = this.restore(result[index]);
      }
    } else if (isObject(result)) {
      for (const key in result) {
        const member = result[key];
        const restored = this.restore(member);
        if (restored !== member) result[key] = restored;
      }
    }
    return result;
  }

  /** It gives up on all that the trip through the engine would change or refuse. */
  private copy(value: unknown, depth: number): unknown {
    if (typeof value === "string") {
      this.steps += value.length >> 4;
      return this.steps < MAX_STEPS && value.isWellFormed() ? value : NOT_DATA;
    }
    if (typeof value === "number") {
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !Object.is(value, -0) ? value : NOT_DATA;
    }
    if (!isObject(value)) return value === null || typeof value === "boolean" ? value : NOT_DATA;
    if (depth > MAX_LEVELS || ++this.steps > MAX_STEPS) return NOT_DATA;
    if (Array.isArray(value)) {
      const items = [];
      for (let index = 0; index < value.length; index++) {
        const item = this.copy(value[index], depth + 1);
        if (item === NOT_DATA) return NOT_DATA;
        items.push(item);
      }
      return items;
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) return NOT_DATA;
    const members: Members = {};
    for (const key in value) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 folds only this form into the loop.
      if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
      const member = this.copy(value[key], depth + 1);
      if (member === NOT_DATA || key === "__proto__" || !key.isWellFormed()) return NOT_DATA;
      members[key] = member;
    }
    return members;
  }
}
