package io.kubepatch;

import java.util.Optional;

/**
 * A server's refusal.
 *
 * @param code the HTTP status
 * @param reason such as {@code Conflict}; a server gives none with some 500s
 * @param message the refusal, for people
 * @param json the whole {@code Status} object
 */
public record Status(int code, Optional<String> reason, String message, String json) {
  static Status from(Json json) {
    return new Status(
        Integer.parseInt(json.get("code").toString()),
        Optional.ofNullable(json.get("reason").string()),
        json.get("message").string(),
        json.toString());
  }
}
