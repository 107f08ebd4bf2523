// Values and their differences, as lines of YAML.

import { diffArrays } from "diff";
import { type Change, dumpYaml, type JsonValue } from "kubepatch";
import type { Line } from "../answer.js";
import { isObject } from "./read.js";

const CONTEXT_LINES = 3;
/** Past this many edits a line diff is slow, and no easier to read than the two texts. */
const MAX_EDITS = 1000;

export function toYaml(value: unknown): string {
  if (typeof value === "object" && value !== null) return dumpYaml([value]);
  // The package takes a lone string for JSON text, so a scalar is written as a list's item.
  return dumpYaml([[value]]).slice("- ".length);
}

function split(yaml: string): string[] {
  return yaml.replace(/\n$/, "").split("\n");
}

export function plainLines(yaml: string): Line[] {
  return split(yaml).map((text) => ({ text }));
}

/** Every line of both values, each behind `+`, `-` or a space. */
export function comparedLines(before: JsonValue | undefined, after: JsonValue | undefined): Line[] {
  const old = before === undefined ? [] : split(toYaml(before));
  const current = after === undefined ? [] : split(toYaml(inOrderOf(before, after)));
  const runs = diffArrays(old, current, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, added: false, removed: true },
    { value: current, added: true, removed: false },
  ];
  return runs.flatMap(({ value, added, removed }) =>
    value.map((text): Line => {
      if (added) return { text: `+ ${text}`, role: "added" };
      if (removed) return { text: `- ${text}`, role: "removed" };
      return { text: `  ${text}` };
    }),
  );
}

/** Only the lines that differ, with a few around them. */
export function differingLines(before?: JsonValue, after?: JsonValue): Line[] {
  const lines = comparedLines(before, after);
  const isShown = lines.map((_, at) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(({ role }) => role),
  );
  return lines.flatMap((line, at) => {
    if (isShown[at]) return [line];
    return isShown[at - 1] || at === 0 ? [{ text: "  …" }] : [];
  });
}

export function changeLines(changes: readonly Change[]): Line[] {
  return changes.flatMap(({ path, before, after }): Line[] => [
    { text: path, role: "path" },
    ...differingLines(before, after),
  ]);
}

/** `value` with its keys in the order of `model`'s, since their order is no difference. */
function inOrderOf(model: JsonValue | undefined, value: JsonValue): JsonValue {
  if (Array.isArray(model) && Array.isArray(value)) {
    return value.map((item, at) => inOrderOf(model[at], item));
  }
  if (!isObject(model) || !isObject(value)) return value;
  const shared = Object.keys(model).filter((key) => Object.hasOwn(value, key));
  const next = shared.values();
  return Object.fromEntries(
    Object.keys(value).map((own) => {
      const key = Object.hasOwn(model, own) ? (next.next().value ?? own) : own;
      return [key, inOrderOf(model[key], value[key] ?? null)];
    }),
  );
}
