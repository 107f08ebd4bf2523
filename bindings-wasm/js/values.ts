// What kind of JavaScript value this is. Every test also holds for values of another realm, as
// under Jest, where `instanceof` fails.

export type Members = Record<string, unknown>;

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null;
}

/** Whether `value` is an object literal or has no prototype. */
export function isPlain(value: unknown): value is Members {
  if (!isObject(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
}

/** Whether `value` is an instance of a class other than Array. */
export function isInstance(value: unknown): value is Members {
  return isObject(value) && !Array.isArray(value) && !isPlain(value);
}

/** `"Map"`, `"Date"` and so on, or `"Object"` for data and for instances of ordinary classes. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array";
}

/** An own member, so that `__proto__` and `constructor` are keys like any other. */
export function memberOf(value: unknown, key: string): unknown {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** As an assignment, but no setter runs, such as that of `__proto__`. */
export function defineMember(object: object, key: string, value: unknown): void {
  const property = { value, configurable: true, enumerable: true, writable: true };
  Object.defineProperty(object, key, property);
}

/** RFC 3339 as Kubernetes stores it: whole seconds have no fraction. */
export function timestamp(date: Date): string | undefined {
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString().replace(/\.000Z$/, "Z");
}
