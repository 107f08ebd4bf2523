package io.kubepatch;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Cuts the engine's answers into their parts, which stay text, so no number is rounded. It reads
 * only the engine's own JSON, which is valid and has no white space. A JSON library would clash
 * with the versions that the Kubernetes clients bring.
 */
final class Json {
  private final String text;
  private Map<String, Json> members;

  Json(String text) {
    this.text = text;
  }

  static String quote(String value) {
    var out = new StringBuilder("\"");
    for (char c : value.toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        out.append("\\u%04x".formatted((int) c));
      } else {
        out.append(c);
      }
    }
    return out.append('"').toString();
  }

  /** An object whose members are JSON texts, or print as such. */
  static String object(Map<String, ?> members) {
    return members.entrySet().stream()
        .map(member -> quote(member.getKey()) + ":" + member.getValue())
        .collect(Collectors.joining(",", "{", "}"));
  }

  /** The text, unless it is null. */
  Optional<String> unlessNull() {
    return text.equals("null") ? Optional.empty() : Optional.of(text);
  }

  Optional<Json> find(String name) {
    return Optional.ofNullable(members().get(name));
  }

  /** A member, which is JSON's null if it is absent. */
  Json get(String name) {
    return find(name).orElseGet(() -> new Json("null"));
  }

  Map<String, Json> members() {
    if (members == null) {
      members = new LinkedHashMap<>();
      List<Json> parts = parts();
      for (int i = 0; i < parts.size(); i += 2) {
        members.put(parts.get(i).string(), parts.get(i + 1));
      }
    }
    return members;
  }

  <T> List<T> list(Function<Json, T> convert) {
    return parts().stream().map(convert).toList();
  }

  boolean isTrue() {
    return text.equals("true");
  }

  /** The value of a string, or null for JSON's null. */
  String string() {
    if (text.equals("null")) {
      return null;
    }
    var out = new StringBuilder(text.length());
    for (int at = 1; at < text.length() - 1; at++) {
      char c = text.charAt(at);
      if (c != '\\') {
        out.append(c);
      } else if (text.charAt(++at) == 'u') {
        out.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
        at += 4;
      } else {
        out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at))));
      }
    }
    return out.toString();
  }

  String path() {
    return get("path").string();
  }

  List<Object> segments() {
    return get("segments").list(Json::plain);
  }

  private Object plain() {
    return switch (text.charAt(0)) {
      case '"', 'n' -> string();
      case 't', 'f' -> isTrue();
      case '[' -> list(Json::plain);
      case '{' -> {
        var map = new LinkedHashMap<String, Object>();
        members().forEach((name, value) -> map.put(name, value.plain()));
        yield Collections.unmodifiableMap(map);
      }
      default -> number();
    };
  }

  private Number number() {
    try {
      return Integer.valueOf(text);
    } catch (NumberFormatException notAnInt) {
      return new BigDecimal(text);
    }
  }

  /** The items of an array, or the names and values of an object in turn. */
  private List<Json> parts() {
    var parts = new ArrayList<Json>();
    int start = 1;
    int end = text.length() - 1;
    int depth = 0;
    for (int at = start; at < end; at++) {
      char c = text.charAt(at);
      if (c == '"') {
        at = closingQuote(at);
      } else if (c == '[' || c == '{') {
        depth++;
      } else if (c == ']' || c == '}') {
        depth--;
      } else if (depth == 0 && (c == ',' || c == ':')) {
        parts.add(new Json(text.substring(start, at)));
        start = at + 1;
      }
    }
    if (start < end) {
      parts.add(new Json(text.substring(start, end)));
    }
    return parts;
  }

  private int closingQuote(int opening) {
    int at = opening + 1;
    while (text.charAt(at) != '"') {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    return at;
  }

  @Override
  public String toString() {
    return text;
  }
}
