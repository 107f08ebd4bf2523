package io.kubepatch;

import java.util.List;
import java.util.Optional;

/**
 * One value that a write adds, changes or removes.
 *
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 * @param before its JSON, or none if it is added
 * @param after its JSON, or none if it is removed
 */
public record Change(
    String path, List<Object> segments, Optional<String> before, Optional<String> after) {
  static Change from(Json json) {
    return new Change(
        json.path(),
        json.segments(),
        json.find("before").map(Json::toString),
        json.find("after").map(Json::toString));
  }
}
