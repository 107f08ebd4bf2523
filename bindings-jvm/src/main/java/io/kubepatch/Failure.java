package io.kubepatch;

import java.util.Map;
import java.util.TreeMap;

/**
 * Which requests a {@link Cluster} refuses, and how. What is not set matches every request. It
 * never changes: each method gives a new one.
 */
public final class Failure {
  private final Map<String, Object> members;

  private Failure(Map<String, Object> members) {
    this.members = members;
  }

  /** {@return a failure that answers with a {@code Status} of this code, from 400 to 599} */
  public static Failure of(int code) {
    return new Failure(Map.of("code", code));
  }

  /**
   * {@return this failure for one verb: get, list, watch, create, update, patch, delete or
   * deletecollection}
   */
  public Failure verb(String verb) {
    return with("verb", Json.quote(verb));
  }

  /** {@return this failure for one API group, which is "" for the core one} */
  public Failure apiGroup(String apiGroup) {
    return with("apiGroup", Json.quote(apiGroup));
  }

  /** {@return this failure for one resource, such as {@code deployments}} */
  public Failure resource(String resource) {
    return with("resource", Json.quote(resource));
  }

  /** {@return this failure for one subresource, or with "" for the object itself} */
  public Failure subresource(String subresource) {
    return with("subresource", Json.quote(subresource));
  }

  /** {@return this failure for the namespace in the URL} */
  public Failure namespace(String namespace) {
    return with("namespace", Json.quote(namespace));
  }

  /** {@return this failure for the name in the URL, or in the body of a create} */
  public Failure name(String name) {
    return with("name", Json.quote(name));
  }

  /** {@return this failure with this message in its {@code Status}} */
  public Failure message(String message) {
    return with("message", Json.quote(message));
  }

  /** {@return this failure for only so many requests} */
  public Failure times(int times) {
    return with("times", times);
  }

  private Failure with(String name, Object json) {
    var more = new TreeMap<>(members);
    more.put(name, json);
    return new Failure(more);
  }

  /** {@return what is set, as JSON} */
  @Override
  public String toString() {
    return Json.object(members);
  }
}
