package io.kubepatch.official;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import io.kubepatch.Models;
import io.kubernetes.client.common.KubernetesType;
import io.kubernetes.client.openapi.JSON;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The patch operations on the models of the official client. That client drops {@code
 * managedFields} on reading, so give raw JSON to the calls that predict a server.
 */
public final class OfficialModels extends Models {
  /** A class is named for its version, and its group where that is ambiguous: CoreV1Event. */
  private static final Pattern CLASS_NAME =
      Pattern.compile(
          "io\\.kubernetes\\.client\\.openapi\\.models\\."
              + "([A-Za-z]*?)(V\\d+(?:(?:alpha|beta)\\d+)?)([A-Z]\\w*)");

  /** The fields of each model class, by their names in JSON. */
  private static final ClassValue<Map<String, Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
          Class<?> parent = type.getSuperclass();
          var fields = new HashMap<String, Field>(parent == null ? Map.of() : get(parent));
          for (Field field : type.getDeclaredFields()) {
            SerializedName name = field.getAnnotation(SerializedName.class);
            if (name != null) {
              field.setAccessible(true);
              fields.put(name.value(), field);
            }
          }
          return fields;
        }
      };

  /** Converts with the client's own {@link JSON} settings. */
  public OfficialModels() {}

  /** {@return the JSON of a model, without the empty list or map that stands for an unset field} */
  @Override
  public String toJson(Object model) {
    JsonElement json = JSON.getGson().toJsonTree(Objects.requireNonNull(model, "model"));
    dropUnset(model, json);
    return json.toString();
  }

  /** {@return the model of a JSON text} The client throws on a field that its model lacks. */
  @Override
  public <T> T fromJson(String json, Class<T> type) {
    return JSON.getGson().fromJson(json, type);
  }

  @Override
  protected Optional<String> definitionOf(Object model) {
    // The items of a list come without their apiVersion and kind.
    boolean namesItself =
        model instanceof KubernetesType it && it.getApiVersion() != null && it.getKind() != null;
    Matcher parts = CLASS_NAME.matcher(model.getClass().getName());
    if (namesItself || !parts.matches()) {
      return Optional.empty();
    }
    String group = parts.group(1).isEmpty() ? "" : parts.group(1) + ".";
    return Optional.of((group + parts.group(2)).toLowerCase(Locale.ROOT) + "." + parts.group(3));
  }

  /** Walks the model beside its JSON, which cannot tell an unset map from {@code emptyDir: {}}. */
  private static void dropUnset(Object value, JsonElement json) {
    if (value instanceof List<?> items && json instanceof JsonArray array) {
      var elements = array.iterator();
      items.forEach(item -> dropUnset(item, elements.next()));
    } else if (value instanceof Map<?, ?> map && json instanceof JsonObject object) {
      map.forEach((key, item) -> dropUnset(item, object.get(String.valueOf(key))));
    } else if (value != null && json instanceof JsonObject object) {
      FIELDS.get(value.getClass()).forEach((name, field) -> dropUnset(value, field, object, name));
    }
  }

  private static void dropUnset(Object model, Field field, JsonObject json, String name) {
    Object value;
    try {
      value = field.get(model);
    } catch (IllegalAccessException cause) {
      throw new IllegalStateException(cause);
    }
    boolean isCollection = field.getType() == List.class || field.getType() == Map.class;
    if (isCollection && (List.of().equals(value) || Map.of().equals(value))) {
      json.remove(name);
    } else {
      dropUnset(value, json.get(name));
    }
  }
}
