package io.kubepatch;

import java.util.List;
import java.util.Optional;

/**
 * One manager's ownership of one field.
 *
 * @param manager the field manager
 * @param operation {@code Apply} or {@code Update}
 * @param subresource the one that it wrote through, such as {@code status}
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 */
public record Owner(
    String manager,
    String operation,
    Optional<String> subresource,
    String path,
    List<Object> segments) {
  static Owner from(Json json) {
    return new Owner(
        json.get("manager").string(),
        json.get("operation").string(),
        Optional.ofNullable(json.get("subresource").string()),
        json.path(),
        json.segments());
  }
}
