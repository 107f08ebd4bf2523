package io.kubepatch;

/** The format of a patch. */
public enum PatchType {
  /** Kubernetes' strategic merge patch, which merges lists by their keys. */
  STRATEGIC,
  /** JSON merge patch, RFC 7386. */
  MERGE,
  /** JSON patch, RFC 6902. */
  JSON,
  /** The manifest of a server-side apply. It is for {@link Kubepatch#contentType}. */
  APPLY;

  static PatchType from(Json word) {
    return Spelling.find(values(), word).orElseThrow();
  }
}
