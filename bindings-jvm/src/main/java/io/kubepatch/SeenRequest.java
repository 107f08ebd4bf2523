package io.kubepatch;

import java.util.Optional;

/**
 * A request that a {@link Cluster} saw. A part that it does not have is empty.
 *
 * @param method as in {@code PATCH}
 * @param path as it was sent
 * @param query as it was sent, without the question mark
 * @param verb get, list, watch, create, update, patch, delete or deletecollection
 * @param apiGroup as in {@code apps}
 * @param resource the plural, as in {@code deployments}
 * @param subresource as in {@code status}
 * @param namespace the namespace in the URL
 * @param name the name in the URL, or in the body of a create
 * @param body the object or the patch as JSON, whatever its format was
 * @param code the HTTP status of the answer
 */
public record SeenRequest(
    String method,
    String path,
    String query,
    String verb,
    String apiGroup,
    String resource,
    String subresource,
    String namespace,
    String name,
    Optional<String> body,
    int code) {
  static SeenRequest from(Json json) {
    return new SeenRequest(
        json.get("method").string(),
        json.path(),
        json.get("query").string(),
        json.get("verb").string(),
        json.get("apiGroup").string(),
        json.get("resource").string(),
        json.get("subresource").string(),
        json.get("namespace").string(),
        json.get("name").string(),
        json.get("body").unlessNull(),
        Integer.parseInt(json.get("code").toString()));
  }
}
