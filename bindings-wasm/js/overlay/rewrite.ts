import { isObject, isPlain } from "../values.js";

/**
 * A copy of `value`, with each part that `replace` answers for put in its place. Members that
 * come to `undefined` are left out. A cycle is left as it is, for the engine's call to refuse.
 */
export function rewrite(
  value: unknown,
  replace: (part: unknown) => unknown,
  ancestors: object[] = [],
): unknown {
  const replacement = replace(value);
  if (replacement !== value || !isObject(value)) return replacement;
  if (ancestors.includes(value) || ancestors.length > MAX_LEVELS) return value;
  const inner = (part: unknown): unknown => rewrite(part, replace, [...ancestors, value]);
  if (Array.isArray(value)) return value.map(inner);
  if (!isPlain(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, inner(member)]);
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}

/** More than the engine accepts, and less than the stack holds. */
const MAX_LEVELS = 256;

/** Pulumi and cdk8s cannot write a `bigint`, so an integer that came as a number goes back as one. */
export function asNumberIfExact(value: unknown): unknown {
  return typeof value === "bigint" && BigInt(Number(value)) === value ? Number(value) : value;
}
