// The keys that calls have used. The engine keeps a copy, so a tape names each by its number.

/** The table never shrinks, as tapes that are kept refer to it. Later keys go as any string does. */
const MAX_KEYS = 4096;
/** As many bytes as the engine has room for. */
const SHORT_ASCII = /^[ -~]{0,64}$/;

export const keys: string[] = [];
/** V8 finds a key in an object by its address, which is quicker than in a `Map`. */
const numbers: Record<string, number | undefined> = Object.create(null);

export function numberOfKey(key: string): number | undefined {
  return numbers[key] ?? added(key);
}

function added(key: string): number | undefined {
  if (keys.length === MAX_KEYS || !SHORT_ASCII.test(key)) return undefined;
  numbers[key] = keys.length;
  return keys.push(key) - 1;
}
