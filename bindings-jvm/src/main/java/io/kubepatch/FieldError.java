package io.kubepatch;

import java.util.List;

/**
 * One reason why a server would refuse an object.
 *
 * @param reason the server's code, such as {@code FieldValueRequired}
 * @param field the server's name of the place, such as {@code spec.containers[0].image}
 * @param message the fault, for people
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 * @param cure what to do about it, or null where no more is known than the reason says
 */
public record FieldError(
    String reason, String field, String message, String path, List<Object> segments, String cure) {
  static FieldError from(Json json) {
    return new FieldError(
        json.get("reason").string(),
        json.get("field").string(),
        json.get("message").string(),
        json.path(),
        json.segments(),
        json.find("cure").map(Json::string).orElse(null));
  }
}
