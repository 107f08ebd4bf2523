// Values that Pulumi has not resolved, and the tokens that stand for them inside the engine.

import { isInstance, isObject, type Members } from "../values.js";
import { asNumberIfExact, rewrite } from "./rewrite.js";

// How Pulumi's protocol marks a secret, which is how `transforms` may be handed one.
const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";

type Callback = (value: unknown) => unknown;

/** An Output, a promise, a secret or an unknown: a value that may not be looked at directly. */
export function isPending(value: unknown): value is Members {
  if (!isObject(value)) return false;
  return (
    value.__pulumiOutput === true ||
    value.__pulumiUnknown === true ||
    typeof value.then === "function" ||
    value[SIGNATURE_KEY] === SECRET_SIGNATURE
  );
}

/** What `callback` makes of the resolved value: as secret, unknown and dependent as `value` is. */
export function whenKnown(value: unknown, callback: Callback): unknown {
  if (!isPending(value)) return callback(value);
  const next: Callback = (inner) => whenKnown(inner, callback);
  if (value.__pulumiOutput === true) return (value.apply as Callback)(next);
  if (value.__pulumiUnknown === true) return value;
  if (typeof value.then === "function") return value.then(next);
  return { ...value, value: next(value.value) };
}

/** As {@link whenKnown}, for all that is pending inside `values`. */
export function whenAllKnown(values: Members, callback: (known: Members) => unknown): unknown {
  const pending = new Set<Members>();
  rewrite(values, (part) => (isPending(part) ? pending.add(part) : part));
  // An Output can take in a promise, but not the other way round.
  const first = [...pending].find((it) => it.__pulumiOutput === true) ?? [...pending][0];
  if (!first) return callback(values);
  return whenKnown(first, (value) => {
    const known = rewrite(values, (part) => (part === first ? value : part));
    return whenAllKnown(known as Members, callback);
  });
}

/** `value` with each secret Output in the form that marks it in Pulumi's protocol. */
export function withSecretsMarked(value: unknown): unknown {
  return rewrite(value, (part) => {
    if (!isPending(part)) return part;
    if (part.__pulumiOutput !== true) return whenKnown(part, withSecretsMarked);
    return (part.isSecret as Promise<boolean>).then((isSecret) =>
      isSecret
        ? { [SIGNATURE_KEY]: SECRET_SIGNATURE, value: part }
        : (part.apply as Callback)(withSecretsMarked),
    );
  });
}

/** A resource, an asset or an archive, which Pulumi writes as one value. */
function isReference(value: unknown): boolean {
  if (!isInstance(value)) return false;
  return Boolean(value.__pulumiResource ?? value.__pulumiAsset ?? value.__pulumiArchive);
}

/** Swaps Pulumi's values for strings that no document holds, and back. */
export class Tokens {
  readonly prefix = crypto.randomUUID();
  private readonly values = new Map<unknown, unknown>();
  private readonly tokens = new Map<unknown, string>();

  hide(value: unknown): unknown {
    return rewrite(value, (part) =>
      isPending(part) || isReference(part) ? this.tokenOf(part) : part,
    );
  }

  restore(value: unknown): unknown {
    return rewrite(value, (part) => this.values.get(part) ?? asNumberIfExact(part));
  }

  /** Whether `token` stands for a pending value. */
  isPending(token: unknown): boolean {
    return isPending(this.values.get(token));
  }

  private tokenOf(value: unknown): string {
    // The engine waits only for a token with a question mark.
    const mark = isPending(value) ? "?" : "-";
    const token = this.tokens.get(value) ?? `${this.prefix}${mark}${this.tokens.size}`;
    this.tokens.set(value, token);
    this.values.set(token, value);
    return token;
  }
}
