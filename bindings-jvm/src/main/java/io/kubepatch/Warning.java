package io.kubepatch;

import java.util.List;

/**
 * Something that a write does and its author may not expect.
 *
 * @param code a stable name, such as {@code list-replaced}
 * @param message what happens, and the cure
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 */
public record Warning(String code, String message, String path, List<Object> segments) {
  static Warning from(Json json) {
    return new Warning(
        json.get("code").string(), json.get("message").string(), json.path(), json.segments());
  }
}
