// Patches Pulumi inputs. Outputs pass through the engine as tokens. Where the merge depends on
// one, only the field around it waits for the value, so the rest stays known and not secret.

import { PatchError, type PatchOptions, patch } from "kubepatch";
import { isObject, isPlain, type Members, memberOf } from "../values.js";
import { Tokens, whenKnown } from "./pending.js";
import { rewrite } from "./rewrite.js";

/** A place in the object, as the way to build a whole document around a value and to find it again. */
interface Site {
  wrap(value: unknown): Members;
  unwrap(document: unknown): unknown;
}

/** The object and the patch at one site. */
type Pair<T> = readonly [base: T, changes: T];

export const LIST_DIRECTIVE = /^\$(?:setElementOrder|deleteFromPrimitiveList)\//;

/** `props` with `changes` applied. */
export function mergeInputs(props: Members, changes: Members, options: PatchOptions): Members {
  const { apiVersion, kind } = props;
  const root: Site = {
    wrap: (value) => ({ apiVersion, kind, ...(value as Members) }),
    unwrap: (document) => document,
  };
  return new Merge(options).run(root, props, changes) as Members;
}

function fieldSite(parent: Site, key: string): Site {
  return {
    wrap: (value) => parent.wrap({ [key]: value }),
    unwrap: (document) => memberOf(parent.unwrap(document), key),
  };
}

function itemSite(list: Site, keyFields: Members): Site {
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

  constructor(private readonly options: PatchOptions) {}

  run(site: Site, base: unknown, changes: unknown): unknown {
    const concealed = [base, changes].map((side) => this.tokens.conceal(side) as Members);
    const [object, body] = this.setAside(site, [concealed[0] ?? {}, concealed[1] ?? {}]);
    return this.tokens.reveal(site.unwrap(patch(site.wrap(object), site.wrap(body), this.options)));
  }

  /** Takes each field that must wait out of the patch, and gives the object its later value. */
  private setAside(site: Site, [base, changes]: Pair<Members>): Pair<Members> {
    if (changes.$patch !== undefined && this.options.type !== "merge") return [base, changes];
    const [object, body] = [new Map(Object.entries(base)), new Map(Object.entries(changes))];
    for (const field of new Set([...body.keys()].map((key) => key.replace(LIST_DIRECTIVE, "")))) {
      const keys = [field, `$setElementOrder/${field}`, `$deleteFromPrimitiveList/${field}`];
      const [old, edits] = [object.get(field), keys.map((key) => body.get(key))];
      const inner = fieldSite(site, field);
      const token = this.blocker(inner, old, edits);
      if (token !== undefined) {
        object.set(field, this.later(site, field, token, [pick(base, keys), pick(changes, keys)]));
        for (const key of keys) body.delete(key);
      } else if (isObject(old) && isObject(edits[0])) {
        const [innerBase, innerChanges] = this.setAsideWithin(inner, [old, edits[0]]);
        object.set(field, innerBase);
        body.set(field, innerChanges);
      }
    }
    return [Object.fromEntries(object), Object.fromEntries(body)];
  }

  private setAsideWithin(site: Site, [base, changes]: Pair<unknown>): Pair<unknown> {
    if (isPlain(base) && isPlain(changes)) return this.setAside(site, [base, changes]);
    if (!Array.isArray(base) || !Array.isArray(changes)) return [base, changes];
    const keys = this.mergeKeys(site, [...base, ...changes]);
    if (keys.length === 0) return [base, changes];
    const identity = (item: unknown): string => keys.map((key) => memberOf(item, key)).join("\0");
    const [items, identities] = [[...base], base.map(identity)];
    const edits = changes.map((edit) => {
      const at = identities.indexOf(identity(edit));
      if (!isPlain(items[at]) || !isPlain(edit)) return edit;
      const [item, rest] = this.setAside(itemSite(site, pick(edit, keys)), [items[at], edit]);
      items[at] = item;
      return rest;
    });
    return [items, edits];
  }

  /** The token, if any, that must be resolved before a field can take its value and directives. */
  private blocker(site: Site, old: unknown, edits: readonly unknown[]): unknown {
    const isPending = (value: unknown): boolean => this.tokens.isPending(value);
    const [edit, ...directives] = edits;
    const hasDirective = directives.some((directive) => directive !== undefined);
    // Nothing is merged into a scalar, so whatever comes is carried into its place.
    if (!isObject(old) && !isPending(old) && !hasDirective) return undefined;
    if (edits.some(isPending)) return edits.find(isPending);
    if (isPending(old)) return edits.some(isObject) ? old : undefined;
    const items = [old, ...edits].filter(Array.isArray).flat();
    const keys = items.some(isPlain) ? this.mergeKeys(site, items) : [];
    const identifiers = items.flatMap((item) => [item, ...keys.map((key) => memberOf(item, key))]);
    const token = identifiers.find(isPending);
    const isMerged = (): boolean => keys.length > 0 || this.keepsBoth(site, "a", "b") !== false;
    return token !== undefined && edit !== null && isMerged() ? token : undefined;
  }

  /** The token of the field's merged value, which is worked out once `token` is resolved. */
  private later(site: Site, field: string, token: unknown, sides: Pair<Members>): unknown {
    const merged = whenKnown(this.tokens.reveal(token), (value) => {
      const [base, changes] = sides.map((side) =>
        this.tokens.reveal(rewrite(side, (part) => (part === token ? value : part))),
      );
      return memberOf(new Merge(this.options).run(site, base, changes), field);
    });
    return this.tokens.conceal(merged);
  }

  /** The fields that identify the items of a list. The engine shows them, so no schema is read here. */
  private mergeKeys(site: Site, items: readonly unknown[]): string[] {
    const names = new Set(items.filter(isPlain).flatMap(Object.keys));
    const fields = [...names].filter((name) => !name.startsWith("$"));
    const item = Object.fromEntries(fields.map((field) => [field, "a"]));
    return fields.filter((field) => this.keepsBoth(site, item, { ...item, [field]: "b" }));
  }

  /** Whether a list holds both items after one is patched onto the other, unless that is refused. */
  private keepsBoth(site: Site, first: unknown, second: unknown): boolean | undefined {
    try {
      const list = site.unwrap(patch(site.wrap([first]), site.wrap([second]), this.options));
      return Array.isArray(list) && list.length === 2;
    } catch (error) {
      if (error instanceof PatchError) return undefined;
      throw error;
    }
  }
}
