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

type Findings = ReportData & { masked: boolean };

/** All of a report but `needsWrite`. */
interface Details<T> {
  readonly object: T;
  readonly objectJson: string;
  readonly findings: Findings;
  readonly findingsJson: string;
  readonly text: string;
}

/**
 * What a write would do. It prints as a readable diff.
 *
 * A controller reads only `needsWrite`, so the rest is worked out when any of it is first read.
 */
export class Report<T = JsonObject> {
  /** Whether anything but bookkeeping, such as `managedFields`, would change. */
  declare readonly changed: boolean;
  /** Whether a server would store something, if only ownership or the last-applied annotation. */
  declare readonly needsWrite: boolean;
  /** Whether the write is refused, but deleting the object and creating it again would work. */
  declare readonly needsReplace: boolean;
  /** The stored object, never masked. With conflicts, it is what `force` would store. */
  declare readonly object: T;
  /** What would change. A Secret's values are masked unless `showSecrets` is set. */
  declare readonly changes: readonly Change[];
  /** The fields that a server-side apply would be refused over. */
  declare readonly conflicts: readonly Conflict[];
  /** Why a server would refuse the write. The rest of the report is as if it did not. */
  declare readonly errors: readonly FieldError[];
  /** What the write would damage silently. */
  declare readonly warnings: readonly Warning[];
  #details: Details<T> | (() => Details<T>);

  /** Loggers and test runners walk the members that they can see, so these are each report's own. */
  static readonly #members = Object.entries({
    changed: Report.#member(({ findings }) => findings.changed),
    needsReplace: Report.#member(({ findings }) => findings.needsReplace),
    changes: Report.#member(({ findings }) => findings.changes),
    conflicts: Report.#member(({ findings }) => findings.conflicts),
    errors: Report.#member(({ findings }) => findings.errors),
    warnings: Report.#member(({ findings }) => findings.warnings),
  });
  static readonly #shownObject = Report.#member(({ object }) => object);
  static readonly #hiddenObject = { ...Report.#shownObject, enumerable: false };

  static #member(read: (details: Details<unknown>) => unknown): PropertyDescriptor {
    return {
      configurable: true,
      enumerable: true,
      get(this: Report<unknown>) {
        return read(this.#read());
      },
    };
  }

  /** @internal `inForm` gives the object the form of the caller's documents. */
  constructor(run: (operation: string) => string, inForm: (json: string) => T) {
    const [needsWrite, masked] = JSON.parse(run("needsWriteAndMasked"));
    this.needsWrite = needsWrite;
    for (const [name, member] of Report.#members) Object.defineProperty(this, name, member);
    Object.defineProperty(this, "object", masked ? Report.#hiddenObject : Report.#shownObject);
    this.#details = () => {
      const [objectJson = "", findingsJson = "", text = ""] = run("preview").split("\n");
      const findings = decode(findingsJson) as Findings;
      return {
        object: inForm(objectJson),
        objectJson,
        findings,
        findingsJson,
        text: JSON.parse(text),
      };
    };
  }

  #read(): Details<T> {
    if (typeof this.#details !== "function") return this.#details;
    this.#details = this.#details();
    // From now on a debugger shows values, and not getters. A frozen report keeps the getters.
    for (const name of Object.getOwnPropertyNames(this)) {
      Reflect.defineProperty(this, name, { value: Reflect.get(this, name), writable: true });
    }
    return this.#details;
  }

  /** A new copy of the report as plain data. It holds no Secret's values unless `showSecrets` is set. */
  toDict(): ReportData {
    const { findingsJson, objectJson } = this.#read();
    const { masked, ...data } = decode(findingsJson) as Findings;
    return masked ? data : { ...data, object: decode(objectJson) as JsonObject };
  }

  /** What `JSON.stringify` writes, which is {@link toDict}. */
  toJSON(): ReportData {
    return this.toDict();
  }

  /** The readable diff. */
  toString(): string {
    return this.#read().text;
  }

  /** @internal `console.log` must not show `object`, which may hold a Secret's values. */
  [INSPECT](): string {
    return this.toString();
  }
}
