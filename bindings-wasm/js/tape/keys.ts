// The keys that calls have used. The engine keeps a copy, so a tape names each by its number.

/** The table never shrinks, as tapes that are kept refer to it. Later keys go as any string does. */
const MAX_KEYS = 4096;
/** As many bytes as the engine has room for. */
const SHORT_ASCII = /^[ -~]{0,64}$/;

export const keys: string[] = [];
const numbers = new Map<string, number>();

export function numberOfKey(key: string): number | undefined {
  return numbers.get(key) ?? added(key);
}

function added(key: string): number | undefined {
  if (keys.length === MAX_KEYS || !SHORT_ASCII.test(key)) return undefined;
  numbers.set(key, keys.length);
  return keys.push(key) - 1;
}
