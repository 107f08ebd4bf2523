package io.kubepatch;

/** How the body of a {@linkplain Kubepatch#preview preview} would be sent. */
public enum Via {
  /** As one server-side apply. */
  SERVER_SIDE,
  /** As all the requests of {@code kubectl apply --server-side}. */
  KUBECTL_SERVER_SIDE,
  /** As {@code kubectl apply} does. */
  CLIENT_SIDE,
  /** As a PUT. */
  UPDATE,
  /** As a strategic merge patch. */
  STRATEGIC,
  /** As a JSON merge patch. */
  MERGE,
  /** As a JSON patch. */
  JSON
}
