// The engine's JSON to JavaScript values, with no integer rounded.

import { isObject } from "./values.js";

const MAY_HOLD_BIG_INTEGER = /(?:^|[:,[])-?\d{16}/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.e+-]*/g;

/** Reads compact JSON. An int64 beyond 2^53 becomes a `bigint`. */
export function decode(json: string): unknown {
  const rounded: unknown = JSON.parse(json);
  if (!MAY_HOLD_BIG_INTEGER.test(json)) return rounded;
  return withBigIntegers(rounded, JSON.parse(quoteBigIntegers(json)));
}

/** The JSON of what `decode` gave. */
export function jsonOf(value: unknown): string {
  if (typeof value === "bigint") return `${value}`;
  if (!isObject(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jsonOf).join(",")}]`;
  const members = Object.entries(value).map(([key, member]) => `${jsonOf(key)}:${jsonOf(member)}`);
  return `{${members.join(",")}}`;
}

function quoteBigIntegers(json: string): string {
  let inString = false;
  return json.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return !inString && isBigInteger(token) ? `"${token}"` : token;
  });
}

function isBigInteger(token: string): boolean {
  if (!/^-?\d{16,19}$/.test(token) || Number.isSafeInteger(Number(token))) return false;
  return BigInt.asIntN(64, BigInt(token)) === BigInt(token);
}

/** Where the plain parse has a number and the quoted one a string, the text had a big integer. */
function withBigIntegers(rounded: unknown, quoted: unknown): unknown {
  if (typeof rounded === "number" && typeof quoted === "string") return BigInt(quoted);
  if (isObject(rounded) && isObject(quoted)) {
    for (const key of Object.keys(rounded)) {
      rounded[key] = withBigIntegers(rounded[key], quoted[key]);
    }
  }
  return rounded;
}
