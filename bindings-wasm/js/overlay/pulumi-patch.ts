// Patches Pulumi inputs as a server would. Outputs pass through the engine as tokens. Where the merge
// depends on one, only the field around it waits for the value, so the rest stays known and not secret.

import { PatchError, type PatchOptions, patch } from "kubepatch";
import { isObject, isPlain, type Members, memberOf } from "../values.js";
import { Tokens, whenKnown } from "./pulumi-outputs.js";
import { rewrite } from "./rewrite.js";
import type { Attempt } from "./selector.js";

/** A place in the object. The engine patches whole objects, so a part is wrapped in one and taken out again. */
interface Cursor {
  wrap(value: unknown): Members;
  unwrap(document: unknown): unknown;
}

/** The object and the patch at one cursor. */
type Pair<T> = readonly [base: T, changes: T];

const LIST_DIRECTIVE = /^\$(?:setElementOrder|deleteFromPrimitiveList)\//;

/** `props` with `changes` applied. */
export function patchInputs(
  props: Members,
  changes: Members,
  options: PatchOptions,
  attempt: Attempt,
): Members {
  const { apiVersion, kind } = props;
  const root: Cursor = {
    wrap: (value) => ({ apiVersion, kind, ...(value as Members) }),
    unwrap: (document) => document,
  };
  return new Merge(options, attempt).run(root, props, changes) as Members;
}

function fieldCursor(parent: Cursor, key: string): Cursor {
  return {
    wrap: (value) => parent.wrap({ [key]: value }),
    unwrap: (document) => memberOf(parent.unwrap(document), key),
  };
}

function itemCursor(list: Cursor, keyFields: Members): Cursor {
  return {
    wrap: (value) => list.wrap([{ ...keyFields, ...(value as Members) }]),
    unwrap: (document) => (list.unwrap(document) as unknown[])[0],
  };
}

function pick(map: Members, keys: readonly string[]): Members {
  return Object.fromEntries(Object.entries(map).filter(([key]) => keys.includes(key)));
}

class Merge {
  private readonly tokens = new Tokens();

  constructor(
    private readonly options: PatchOptions,
    private readonly attempt: Attempt,
  ) {}

  run(cursor: Cursor, base: unknown, changes: unknown): unknown {
    const hidden = [base, changes].map((side) => this.tokens.hide(side) as Members);
    const [object, body] = this.deferFields(cursor, [hidden[0] ?? {}, hidden[1] ?? {}]);
    return this.tokens.restore(this.apply(cursor, object, body));
  }

  private apply(cursor: Cursor, base: unknown, changes: unknown): unknown {
    return this.attempt(() =>
      cursor.unwrap(patch(cursor.wrap(base), cursor.wrap(changes), this.options)),
    );
  }

  /** Moves each field that must wait for an Output from the patch to the object, as an Output of its merged value. */
  private deferFields(cursor: Cursor, [base, changes]: Pair<Members>): Pair<Members> {
    if (changes.$patch !== undefined && this.options.type !== "merge") return [base, changes];
    const [object, body] = [new Map(Object.entries(base)), new Map(Object.entries(changes))];
    for (const field of new Set([...body.keys()].map((key) => key.replace(LIST_DIRECTIVE, "")))) {
      const keys = [field, `$setElementOrder/${field}`, `$deleteFromPrimitiveList/${field}`];
      const [old, edits] = [object.get(field), keys.map((key) => body.get(key))];
      const inner = fieldCursor(cursor, field);
      const token = this.awaitedToken(inner, old, edits);
      if (token !== undefined) {
        object.set(
          field,
          this.mergeLater(cursor, field, token, [pick(base, keys), pick(changes, keys)]),
        );
        for (const key of keys) body.delete(key);
      } else if (isObject(old) && isObject(edits[0])) {
        const [innerBase, innerChanges] = this.deferWithin(inner, [old, edits[0]]);
        object.set(field, innerBase);
        body.set(field, innerChanges);
      }
    }
    return [Object.fromEntries(object), Object.fromEntries(body)];
  }

  private deferWithin(cursor: Cursor, [base, changes]: Pair<unknown>): Pair<unknown> {
    if (isPlain(base) && isPlain(changes)) return this.deferFields(cursor, [base, changes]);
    if (!Array.isArray(base) || !Array.isArray(changes)) return [base, changes];
    const keys = this.mergeKeys(cursor, [...base, ...changes]);
    if (keys.length === 0) return [base, changes];
    const identity = (item: unknown): string => keys.map((key) => memberOf(item, key)).join("\0");
    const identities = base.map(identity);
    const items = [...base];
    const edits = changes.map((edit) => {
      const at = identities.indexOf(identity(edit));
      if (!isPlain(items[at]) || !isPlain(edit)) return edit;
      const [item, rest] = this.deferFields(itemCursor(cursor, pick(edit, keys)), [
        items[at],
        edit,
      ]);
      items[at] = item;
      return rest;
    });
    return [items, edits];
  }

  /** The token, if any, that must be resolved before a field can take its value and directives. */
  private awaitedToken(cursor: Cursor, old: unknown, edits: readonly unknown[]): unknown {
    const isPending = (value: unknown): boolean => this.tokens.isPending(value);
    const [edit, ...directives] = edits;
    const hasDirective = directives.some((directive) => directive !== undefined);
    // Nothing is merged into a scalar, so whatever comes is carried into its place.
    if (!isObject(old) && !isPending(old) && !hasDirective) return undefined;
    if (edits.some(isPending)) return edits.find(isPending);
    if (isPending(old)) return edits.some(isObject) ? old : undefined;
    const items = [old, ...edits].filter(Array.isArray).flat();
    const keys = items.some(isPlain) ? this.mergeKeys(cursor, items) : [];
    const identifiers = items.flatMap((item) => [item, ...keys.map((key) => memberOf(item, key))]);
    const token = identifiers.find(isPending);
    const isMerged = (): boolean => keys.length > 0 || this.keepsBoth(cursor, "a", "b") !== false;
    return token !== undefined && edit !== null && isMerged() ? token : undefined;
  }

  /** The token of the field's merged value, which is worked out once `token` is resolved. */
  private mergeLater(cursor: Cursor, field: string, token: unknown, sides: Pair<Members>): unknown {
    const merged = whenKnown(this.tokens.restore(token), (value) => {
      const [base, changes] = sides.map((side) =>
        this.tokens.restore(rewrite(side, (part) => (part === token ? value : part))),
      );
      return memberOf(new Merge(this.options, this.attempt).run(cursor, base, changes), field);
    });
    return this.tokens.hide(merged);
  }

  /** A list's keys, found by trial: two items that differ only in a key both stay. */
  private mergeKeys(cursor: Cursor, items: readonly unknown[]): string[] {
    const names = new Set(items.filter(isPlain).flatMap(Object.keys));
    const fields = [...names].filter((name) => !name.startsWith("$"));
    const item = Object.fromEntries(fields.map((field) => [field, "a"]));
    return fields.filter((field) => this.keepsBoth(cursor, item, { ...item, [field]: "b" }));
  }

  /** Whether a list holds both items after one is patched onto the other, unless that is refused. */
  private keepsBoth(cursor: Cursor, first: unknown, second: unknown): boolean | undefined {
    try {
      const list = this.apply(cursor, [first], [second]);
      return Array.isArray(list) && list.length === 2;
    } catch (error) {
      if (error instanceof PatchError) return undefined;
      throw error;
    }
  }
}
