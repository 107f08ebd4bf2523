import { isObject, isPlain } from "../values.js";

/** More than the engine accepts, and less than the stack holds. */
const MAX_LEVELS = 256;

/**
 * A deep copy of `value`, in which `replace` may swap any part for another. Members that become
 * `undefined` are left out. A cycle is left as it is, for the engine to refuse.
 */
export function rewrite(
  value: unknown,
  replace: (part: unknown, path: readonly string[]) => unknown,
): unknown {
  const copy = (part: unknown, path: string[], ancestors: object[]): unknown => {
    const replacement = replace(part, path);
    if (replacement !== part || !isObject(part)) return replacement;
    if (ancestors.includes(part) || ancestors.length > MAX_LEVELS) return part;
    const child = (member: unknown, key: string | number): unknown =>
      copy(member, [...path, `${key}`], [...ancestors, part]);
    if (Array.isArray(part)) return part.map(child);
    if (!isPlain(part)) return part;
    const members = Object.entries(part).map(([key, member]) => [key, child(member, key)]);
    return Object.fromEntries(members.filter(([, member]) => member !== undefined));
  };
  return copy(value, [], []);
}

/** Pulumi and cdk8s cannot write a `bigint`, so an integer that came as a number goes back as one. */
export function asNumberIfExact(value: unknown): unknown {
  return typeof value === "bigint" && BigInt(Number(value)) === value ? Number(value) : value;
}
