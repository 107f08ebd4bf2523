package io.kubepatch;

import java.util.List;
import java.util.Optional;

/**
 * What a check finds wrong at one place of a manifest.
 *
 * @param severity "error", "warning" or "notice"
 * @param code a server's reason, "conflict", or a warning's code
 * @param path the place, such as {@code .spec.containers[name="app"].image}
 * @param segments the steps of the path, as in {@link KubepatchException#segments}
 * @param message what is wrong
 * @param cure what to do about it, if anything can be done
 * @param file none unless the object comes from a named file
 * @param line from one
 */
public record Finding(
    String severity,
    String code,
    String path,
    List<Object> segments,
    String message,
    Optional<String> cure,
    Optional<String> file,
    int line) {
  static Finding from(Json json) {
    return new Finding(
        json.get("severity").string(),
        json.get("code").string(),
        json.path(),
        json.segments(),
        json.get("message").string(),
        json.find("cure").map(Json::string),
        json.find("file").map(Json::string),
        Integer.parseInt(json.get("line").toString()));
  }
}
