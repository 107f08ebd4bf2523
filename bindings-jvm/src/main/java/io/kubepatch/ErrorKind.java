package io.kubepatch;

/** What went wrong. Later releases may add kinds. */
public enum ErrorKind {
  /** A text is not JSON or YAML. */
  SYNTAX,
  /** A value or an argument has the wrong type or form. */
  INVALID_VALUE,
  /** An input is too long or too deep. */
  LIMIT,
  /** An OpenAPI document or a CRD cannot be used. */
  INVALID_SCHEMA,
  /** The schema does not know the object's kind. */
  UNKNOWN_KIND,
  /** The kind has no such field. */
  UNKNOWN_FIELD,
  /** The patch is malformed, or cannot be applied. */
  INVALID_PATCH,
  /** A list item lacks the key by which its list is merged. */
  MISSING_MERGE_KEY,
  /** No patch of this type can make the change. */
  UNREPRESENTABLE,
  /** Another manager or writer has the field; see {@link KubepatchException#conflicts}. */
  CONFLICT,
  /** The write has an old {@code resourceVersion}. */
  STALE,
  /** A server would refuse the write for another reason. */
  REJECTED,
  /** kubepatch has a bug. */
  INTERNAL
}
