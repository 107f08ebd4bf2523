package io.kubepatch.fabric8;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Writes the JSON that fabric8's default serialization would, straight from the fields of its own
 * classes. Jackson calls two getters for each field, set or not, which is most of a diff's time.
 *
 * <p>Each method returns false on meeting anything unusual. The whole model is then left to
 * fabric8.
 */
final class ModelWriter {
  /** A deeper model may contain itself. */
  private static final int MAX_DEPTH = 100;

  private final StringBuilder json = new StringBuilder(2048);

  private ModelWriter() {}

  static Optional<String> write(Object model) {
    var writer = new ModelWriter();
    try {
      return writer.model(model, 0) ? Optional.of(writer.json.toString()) : Optional.empty();
    } catch (IllegalAccessException closed) {
      return Optional.empty();
    }
  }

  private boolean value(Object value, int depth) throws IllegalAccessException {
    if (value instanceof String text) {
      string(text);
    } else if (value instanceof Integer || value instanceof Long) {
      json.append(((Number) value).longValue());
    } else if (value instanceof Boolean flag) {
      json.append(flag.booleanValue());
    } else {
      return value != null && depth < MAX_DEPTH && container(value, depth + 1);
    }
    return true;
  }

  private boolean container(Object value, int depth) throws IllegalAccessException {
    if (value.getClass() == IntOrString.class) {
      return value(((IntOrString) value).getValue(), depth);
    }
    if (value.getClass() == Quantity.class) {
      var quantity = (Quantity) value;
      return quantity.getAmount() != null
          && value(quantity.getAmount() + Objects.toString(quantity.getFormat(), ""), depth);
    }
    // A user's own collection may have a serializer of its own.
    if (value.getClass().getClassLoader() != null) {
      return model(value, depth);
    }
    return value instanceof List<?> items
        ? list(items, depth)
        : value instanceof Map<?, ?> members && map(members, depth);
  }

  private boolean model(Object model, int depth) throws IllegalAccessException {
    GeneratedClass type = GeneratedClass.of(model.getClass()).orElse(null);
    if (type == null || !(type.additionalProperties().get(model) instanceof Map<?, ?> more)) {
      return false;
    }
    if (!more.isEmpty()) {
      // FieldsV1 has nothing else. In any other class, such a member may hide a declared one.
      return type.properties().length == 0 && map(more, depth);
    }
    json.append('{');
    for (GeneratedClass.Property property : type.properties()) {
      Object value = property.field().get(model);
      if (value == null || (property.omitsEmpty() && isEmpty(value))) {
        continue;
      }
      json.append(property.key());
      if (!value(value, depth)) {
        return false;
      }
      json.append(',');
    }
    return close('}');
  }

  private static boolean isEmpty(Object value) {
    return value instanceof List<?> items
        ? items.isEmpty()
        : value instanceof Map<?, ?> members ? members.isEmpty() : "".equals(value);
  }

  private boolean list(List<?> items, int depth) throws IllegalAccessException {
    json.append('[');
    for (Object item : items) {
      if (!value(item, depth)) {
        return false;
      }
      json.append(',');
    }
    return close(']');
  }

  private boolean map(Map<?, ?> members, int depth) throws IllegalAccessException {
    json.append('{');
    for (Map.Entry<?, ?> member : members.entrySet()) {
      if (!(member.getKey() instanceof String key)) {
        return false;
      }
      string(key);
      json.append(':');
      if (!value(member.getValue(), depth)) {
        return false;
      }
      json.append(',');
    }
    return close('}');
  }

  /** Puts {@code closer} in the place of the last comma, if there is one. */
  private boolean close(char closer) {
    int last = json.length() - 1;
    if (json.charAt(last) == ',') {
      json.setLength(last);
    }
    json.append(closer);
    return true;
  }

  private void string(String text) {
    json.append('"');
    int plainFrom = 0;
    for (int at = 0; at < text.length(); at++) {
      char character = text.charAt(at);
      if (character < ' ' || character == '"' || character == '\\') {
        json.append(text.substring(plainFrom, at)).append(escape(character));
        plainFrom = at + 1;
      }
    }
    // Only a whole string is appended as one block.
    json.append(text.substring(plainFrom)).append('"');
  }

  private static String escape(char character) {
    return switch (character) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      case '\b' -> "\\b";
      case '\f' -> "\\f";
      default -> "\\u%04X".formatted((int) character);
    };
  }
}
