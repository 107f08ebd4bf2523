import type { JsonValue } from "./types.js";

/** The class of a {@link PatchError}, for programs to match on. */
export type ErrorKind =
  | "syntax"
  | "invalid-value"
  | "limit"
  | "invalid-schema"
  | "unknown-kind"
  | "unknown-field"
  | "invalid-patch"
  | "missing-merge-key"
  | "unrepresentable"
  | "conflict"
  | "stale"
  | "rejected";

/**
 * One step of a path: a member's name, a list position, the key fields of a list item
 * (`{ name: "app" }`), or a member of a set (`{ "=": value }`).
 */
export type Segment = string | number | { readonly [key: string]: JsonValue };

/** A place in an object. */
export interface Place {
  /** The server's spelling: `.spec.containers[name="app"].image`. Empty for the whole object. */
  readonly path: string;
  /** The same place for programs, since keys may hold dots. */
  readonly segments: readonly Segment[];
}

/** A field that a write would take from another writer. */
export interface Conflict extends Place {
  /** The field's manager, or `null` from `diff3`, which knows of none. */
  readonly manager: string | null;
}

/** One thing that a server finds wrong with an object. */
export interface FieldError extends Place {
  /** The server's class of the fault, such as `"FieldValueRequired"`. */
  readonly reason: string;
  /** The server's name for the place, such as `"spec.containers[0].image"`. */
  readonly field: string;
  /** What is wrong. */
  readonly message: string;
  /** What to do about it, where more is known than the reason says. */
  readonly cure?: string;
}

/** The object that a server answers a refused request with. */
export interface Status {
  readonly apiVersion: "v1";
  readonly kind: "Status";
  readonly status: "Failure";
  readonly code: number;
  readonly message: string;
  readonly reason?: string;
  readonly details?: { readonly [key: string]: JsonValue };
}

interface Details extends Partial<Place> {
  readonly status?: Status | undefined;
  readonly causes?: readonly FieldError[] | undefined;
  readonly line?: number | undefined;
}

/** What went wrong, where, and what to do about it. */
export class PatchError extends Error implements Place {
  /** The class of the error. */
  readonly kind: ErrorKind;
  readonly path: string;
  readonly segments: readonly Segment[];
  /** What a server would answer, when a predicted write fails. */
  readonly status: Status | undefined;
  /** Each thing that is wrong with the object, when a server would answer 422. Otherwise empty. */
  readonly causes: readonly FieldError[];
  /** The line, from one, at which JSON or YAML text cannot be read. */
  readonly line: number | undefined;

  constructor(kind: ErrorKind, message: string, details: Details = {}) {
    super(message);
    this.kind = kind;
    this.path = details.path ?? "";
    this.segments = details.segments ?? [];
    this.status = details.status;
    this.causes = details.causes ?? [];
    this.line = details.line;
  }

  override get name(): string {
    return "PatchError";
  }
}

/** Another writer changed or owns a field. */
export class ConflictError extends PatchError {
  /** The fields in dispute. */
  readonly conflicts: readonly Conflict[];

  constructor(message: string, conflicts: readonly Conflict[], details: Details = {}) {
    super("conflict", message, details);
    this.conflicts = conflicts;
  }

  override get name(): string {
    return "ConflictError";
  }
}
