package io.kubepatch;

import java.util.List;
import java.util.Optional;

/**
 * A field that a write cannot take without force.
 *
 * @param manager its owner, or none for a conflict of {@code diff3}
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 */
public record Conflict(Optional<String> manager, String path, List<Object> segments) {
  static Conflict from(Json json) {
    return new Conflict(
        Optional.ofNullable(json.get("manager").string()), json.path(), json.segments());
  }
}
