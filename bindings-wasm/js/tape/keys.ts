// The keys that calls have used. The engine keeps a copy, so a tape names each by its number.

/** The table never shrinks, as tapes that are kept refer to it. Later keys go as any string does. */
const MAX_KEYS = 4096;
/** As many bytes as the engine has room for. */
const SHORT_ASCII = /^[ -~]{0,64}$/;

export const keys: string[] = [];
const numbers = new Map<string, number>();

/** By a hash of two keys, the one that last followed them. Trying that first is faster than `numbers`. */
const successors = new Uint16Array(1 << 13);
let latest = 0;
let context = 0;

export function numberOfKey(key: string): number | undefined {
  const expected = successors[context] as number;
  const number = keys[expected] === key ? expected : (numbers.get(key) ?? added(key));
  if (number !== undefined) {
    successors[context] = number;
    context = (latest * 97 + number) & (successors.length - 1);
    latest = number;
  }
  return number;
}

function added(key: string): number | undefined {
  if (keys.length === MAX_KEYS || !SHORT_ASCII.test(key)) return undefined;
  numbers.set(key, keys.length);
  return keys.push(key) - 1;
}
