import type { Conflict } from "./errors.js";
import type { Change, JsonObject, Warning } from "./types.js";

/** @internal */
export type Findings = Pick<Report, "changed" | "changes" | "conflicts" | "warnings">;

/** What a write would do. It prints as a readable diff. */
export class Report<T = JsonObject> {
  /** Whether anything but bookkeeping, such as `managedFields`, would change. */
  readonly changed: boolean;
  /** The stored object, never masked. With conflicts, it is what `force` would store. */
  readonly object: T;
  /** What would change. A Secret's values are masked unless `showSecrets` is set. */
  readonly changes: readonly Change[];
  /** The fields that a server-side apply would be refused over. */
  readonly conflicts: readonly Conflict[];
  /** What the write would damage silently. */
  readonly warnings: readonly Warning[];
  readonly #text: string;

  /** @internal */
  constructor(findings: Findings, text: string, object: T) {
    this.changed = findings.changed;
    this.object = object;
    this.changes = findings.changes;
    this.conflicts = findings.conflicts;
    this.warnings = findings.warnings;
    this.#text = text;
  }

  /** The readable diff. */
  toString(): string {
    return this.#text;
  }

  /** @internal `console.log` must not show `object`, which may hold a Secret's values. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.#text;
  }
}
