// The keys that calls have used. The engine keeps a copy, so a tape names each by its number.

/** The table never shrinks, as tapes that are kept refer to it. Later keys go as any string does. */
const MAX_KEYS = 4096;
/** As many bytes as the engine has room for. */
const SHORT_ASCII = /^[ -~]{0,64}$/;

export const keys: string[] = [];
const numbers = new Map<string, number>();

/** For each key, the one that last followed it. Trying that first is faster than `numbers`. */
const successors = new Uint16Array(MAX_KEYS);
let latest = 0;

export function numberOfKey(key: string): number | undefined {
  const expected = successors[latest] as number;
  const number = keys[expected] === key ? expected : (numbers.get(key) ?? added(key));
  if (number !== undefined) {
    successors[latest] = number;
    latest = number;
  }
  return number;
}

function added(key: string): number | undefined {
  if (keys.length === MAX_KEYS || !SHORT_ASCII.test(key)) return undefined;
  numbers.set(key, keys.length);
  return keys.push(key) - 1;
}
