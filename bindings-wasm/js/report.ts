import { decode } from "./decode.js";
import type { Conflict, FieldError } from "./errors.js";
import type { Change, JsonObject, Warning } from "./types.js";

/** A report as plain data, with the members of `kubepatch preview -o json`. */
export interface ReportData extends Omit<Report, "object" | "toDict" | "toJSON" | "toString"> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  /** Whether there is a live object. */
  readonly exists: boolean;
  /** The stored object. A Secret's is left out unless `showSecrets` is set. */
  readonly object?: JsonObject;
}

/** @internal The method with which Node prints a value. */
export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

/** What a write would do. It prints as a readable diff. */
export class Report<T = JsonObject> {
  /** Whether anything but bookkeeping, such as `managedFields`, would change. */
  readonly changed: boolean;
  /** Whether a server would store something, if only ownership or the last-applied annotation. */
  readonly needsWrite: boolean;
  /** Whether the write is refused, but deleting the object and creating it again would work. */
  readonly needsReplace: boolean;
  /** The stored object, never masked. With conflicts, it is what `force` would store. */
  readonly object: T;
  /** What would change. A Secret's values are masked unless `showSecrets` is set. */
  readonly changes: readonly Change[];
  /** The fields that a server-side apply would be refused over. */
  readonly conflicts: readonly Conflict[];
  /** Why a server would refuse the write. The rest of the report is as if it did not. */
  readonly errors: readonly FieldError[];
  /** What the write would damage silently. */
  readonly warnings: readonly Warning[];
  readonly #objectJson: string;
  readonly #findingsJson: string;
  readonly #text: string;

  /** @internal `answer` is the engine's. `inForm` gives the object the form of the caller's documents. */
  constructor(answer: string, inForm: (json: string) => T) {
    const [object = "", findingsJson = "", text = ""] = answer.split("\n");
    const findings = decode(findingsJson) as ReportData & { masked: boolean };
    this.changed = findings.changed;
    this.needsWrite = findings.needsWrite;
    this.needsReplace = findings.needsReplace;
    this.object = inForm(object);
    // Loggers and test runners walk the members that they can see.
    if (findings.masked) Object.defineProperty(this, "object", { enumerable: false });
    this.changes = findings.changes;
    this.conflicts = findings.conflicts;
    this.errors = findings.errors;
    this.warnings = findings.warnings;
    this.#objectJson = object;
    this.#findingsJson = findingsJson;
    this.#text = JSON.parse(text);
  }

  /** A new copy of the report as plain data. It holds no Secret's values unless `showSecrets` is set. */
  toDict(): ReportData {
    const { masked, ...data } = decode(this.#findingsJson) as ReportData & { masked: boolean };
    return masked ? data : { ...data, object: decode(this.#objectJson) as JsonObject };
  }

  /** What `JSON.stringify` writes, which is {@link toDict}. */
  toJSON(): ReportData {
    return this.toDict();
  }

  /** The readable diff. */
  toString(): string {
    return this.#text;
  }

  /** @internal `console.log` must not show `object`, which may hold a Secret's values. */
  [INSPECT](): string {
    return this.#text;
  }
}
