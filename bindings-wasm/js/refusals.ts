// Errors that the JavaScript half raises itself, spelled as the engine spells its own.

import { type ErrorKind, PatchError } from "./errors.js";

/** Users' text with control and format characters escaped, so that it stays text on a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (mark) => {
    const code = mark.codePointAt(0) ?? 0;
    if (code >= 7 && code <= 13) return `\\${"abtnvfr"[code - 7]}`;
    const digits = code.toString(16);
    return code < 0x80 ? `\\x${digits.padStart(2, "0")}` : `\\u${digits.padStart(4, "0")}`;
  });
}

export function refusal(
  problem: string,
  segments: readonly (string | number)[] = [],
  kind: ErrorKind = "invalid-value",
): PatchError {
  const path = segments
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${printable(step)}`))
    .join("");
  return new PatchError(kind, path ? `${path}: ${problem}` : problem, { path, segments });
}
