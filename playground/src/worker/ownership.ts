// An object's YAML, with the managers of each line.

import {
  type Conflict,
  type JsonObject,
  type Owner,
  owners,
  PatchError,
  type Schema,
} from "kubepatch";
import type { Card, Line } from "../answer.js";
import { plainLines, toYaml } from "./lines.js";
import { Locator, type Span } from "./locate.js";
import { attempt, isObject } from "./read.js";
import { masked } from "./secrets.js";

interface Context {
  /** Its managers are listed first, so that they keep their colours after the write. */
  readonly live: JsonObject | undefined;
  readonly conflicts?: readonly Conflict[];
  readonly schema: Schema;
}

interface Field {
  readonly span: Span;
  readonly managers: Set<string>;
}

/** There is none if the package cannot read the object's `managedFields`. */
export function ownershipCard(
  title: string,
  object: JsonObject,
  context: Context,
): Card | undefined {
  const { live, conflicts = [], schema } = context;
  const owned = attempt(() => owners(object, { schema }));
  if (owned instanceof PatchError) return undefined;

  const yaml = toYaml(masked(withoutManagedFields(object)));
  const lines = plainLines(yaml);
  const fields = fieldsByPath(owned, new Locator(yaml));
  const parents = parentsOf(owned);
  const contested = new Set(conflicts.map(({ path }) => path));
  // Deeper fields come later, and win a line that they share with their list item.
  for (const { path, segments } of owned.toSorted(
    (a, b) => a.segments.length - b.segments.length,
  )) {
    const field = fields.get(path);
    if (!field) continue;
    const { first, last } = field.span;
    const marks: Partial<Line> = {
      managers: [...field.managers],
      isContested: contested.has(path),
    };
    const end = parents.has(JSON.stringify(segments)) ? first : last;
    for (const line of lines.slice(first - 1, end)) Object.assign(line, marks);
  }

  const earlier = live && attempt(() => owners(live, { schema }));
  const everyOwner = Array.isArray(earlier) ? [...earlier, ...owned] : owned;
  const managers = [...new Set(everyOwner.map(({ manager }) => manager))];
  const caption =
    owned.length === 0
      ? "No field has an owner. kubectl get prints them only with --show-managed-fields."
      : undefined;
  return { title, managers, blocks: [{ caption, lines }] };
}

function fieldsByPath(owned: readonly Owner[], locator: Locator): Map<string, Field> {
  const fields = new Map<string, Field>();
  for (const { path, segments, manager } of owned) {
    const span = locator.find(segments);
    if (!span?.isExact) continue;
    const managers = fields.get(path)?.managers ?? new Set();
    fields.set(path, { span, managers: managers.add(manager) });
  }
  return fields;
}

/** The places that have an owned field below them. To own one is not to own all that it holds. */
function parentsOf(owned: readonly Owner[]): Set<string> {
  const prefixes = ({ segments }: Owner) =>
    segments.map((_, length) => JSON.stringify(segments.slice(0, length)));
  return new Set(owned.flatMap(prefixes));
}

function withoutManagedFields(object: JsonObject): JsonObject {
  if (!isObject(object.metadata)) return object;
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}
