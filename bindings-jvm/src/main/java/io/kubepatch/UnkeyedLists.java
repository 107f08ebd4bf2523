package io.kubepatch;

/**
 * What an {@linkplain Kubepatch#overlay overlay} does when its list leaves out an item of the
 * object's, and neither keys nor names tell the items apart.
 */
public enum UnkeyedLists {
  /** It is an error. A list of scalars, such as {@code args}, is one value, and is replaced. */
  REFUSE,
  /** The patch's items are added, as with {@code $append}. That holds for scalars too. */
  APPEND,
  /** The patch's list replaces the object's, as on a server. */
  REPLACE
}
