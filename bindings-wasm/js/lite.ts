/**
 * Only the patch calls and schemas, with a much smaller WebAssembly module.
 *
 * @module
 */

export type { Conflict, ErrorKind, FieldError, Place, Segment, Status } from "./errors.js";
export { ConflictError, PatchError } from "./errors.js";
export * from "./patches.js";
export { Schema } from "./schema.js";
export type * from "./types.js";
