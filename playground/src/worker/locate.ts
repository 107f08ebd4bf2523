// Finds the lines of a YAML text that a path of the engine's names.

import type { Segment } from "kubepatch";
import { isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseAllDocuments } from "yaml";

/** Lines, counted from one. */
export interface Span {
  readonly first: number;
  readonly last: number;
  /** If not, the text lacks the field, and this is its nearest parent. */
  readonly isExact: boolean;
}

/** A field or a list item: where it starts, and its value. */
interface Entry {
  readonly start: Node;
  readonly value: unknown;
}

export class Locator {
  private readonly lines = new LineCounter();
  private readonly root: unknown;
  /** A collection's entries by identity, for each way to identify them. Lookups stay linear. */
  private readonly indexes = new Map<unknown, Map<string, Map<string, Entry>>>();

  constructor(text: string) {
    const documents = parseAllDocuments(text, { lineCounter: this.lines, uniqueKeys: false });
    this.root = documents
      .flatMap(({ contents }) => itemsOfList(contents))
      .filter(isMap)
      .sort((a, b) => Number(isDefinition(a)) - Number(isDefinition(b)))[0];
  }

  find(segments: readonly Segment[]): Span | undefined {
    let found: Entry | undefined;
    for (const segment of segments) {
      const child = this.child(found ? found.value : this.root, segment);
      if (!child) return found && this.span(found, false);
      found = child;
    }
    return found && this.span(found, true);
  }

  private span({ start, value }: Entry, isExact: boolean): Span {
    const from = start.range?.[0] ?? 0;
    const to = (isNode(value) ? value : start).range?.[1] ?? 0;
    const lineAt = (offset: number) => this.lines.linePos(offset).line;
    return { first: lineAt(from), last: lineAt(Math.max(from, to - 1)), isExact };
  }

  private child(parent: unknown, segment: Segment): Entry | undefined {
    if (typeof segment === "string") {
      return isMap(parent) ? this.index(parent, []).get(segment) : undefined;
    }
    if (!isSeq(parent)) return undefined;
    if (typeof segment === "number") {
      const item = parent.items[segment];
      return isNode(item) ? { start: item, value: item } : undefined;
    }
    // A manifest may leave out a key that has a default, such as a port's protocol.
    const keys = Object.keys(segment);
    const identity = (omitted?: string) =>
      JSON.stringify(keys.map((key) => (key === omitted ? null : String(segment[key]))));
    const index = this.index(parent, keys);
    return [undefined, ...keys].map((omitted) => index.get(identity(omitted))).find(Boolean);
  }

  private index(collection: unknown, keys: readonly string[]): Map<string, Entry> {
    const indexes = this.indexes.get(collection) ?? new Map<string, Map<string, Entry>>();
    this.indexes.set(collection, indexes);
    const index = indexes.get(keys.join()) ?? new Map(entries(collection, keys));
    indexes.set(keys.join(), index);
    return index;
  }
}

function entries(collection: unknown, keys: readonly string[]): [string, Entry][] {
  if (isMap(collection)) {
    return collection.items.flatMap(({ key, value }) =>
      isScalar(key) ? [[String(key.value), { start: key, value }]] : [],
    );
  }
  const items = isSeq(collection) ? collection.items.filter(isNode) : [];
  return items.map((item) => {
    // The key "=" stands for a member of a set, which is its own key.
    const values = keys.map((key) => (key === "=" ? item : isMap(item) && item.get(key, true)));
    const identity = values.map((value) => (isScalar(value) ? String(value.value) : null));
    return [JSON.stringify(identity), { start: item, value: item }];
  });
}

function itemsOfList(node: unknown): unknown[] {
  const items = isMap(node) && node.get("kind") === "List" && node.get("items");
  return isSeq(items) ? items.items : [node];
}

function isDefinition(node: unknown): boolean {
  return isMap(node) && node.get("kind") === "CustomResourceDefinition";
}
