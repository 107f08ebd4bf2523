package io.kubepatch.fabric8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The fields of one of fabric8's own model classes, in the order in which it writes them.
 *
 * @param additionalProperties the map of the members that the class does not declare
 */
record GeneratedClass(Property[] properties, Field additionalProperties) {
  static final String PACKAGE = "io.fabric8.kubernetes.api.model";

  /** Jackson's annotations that do not change what is written, or that this class follows. */
  private static final Set<String> UNDERSTOOD =
      Set.of(
          "JsonAnyGetter",
          "JsonAnySetter",
          "JsonDeserialize",
          "JsonIgnore",
          "JsonInclude",
          "JsonProperty",
          "JsonPropertyOrder");

  private static final ClassValue<Optional<GeneratedClass>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Optional<GeneratedClass> computeValue(Class<?> type) {
          try {
            return isPlain(type) ? describe(type) : Optional.empty();
          } catch (InaccessibleObjectException | SecurityException closed) {
            return Optional.empty();
          }
        }
      };

  /** {@code key} is the JSON before the value, as in {@code "name":}. */
  record Property(String name, String key, Field field, boolean omitsEmpty) {}

  /** None for a user's class, and for one that is written in any other way. */
  static Optional<GeneratedClass> of(Class<?> type) {
    return KNOWN.get(type);
  }

  private static boolean isPlain(Class<?> type) {
    JsonInclude include = type.getAnnotation(JsonInclude.class);
    return type.getPackageName().startsWith(PACKAGE)
        && type.getSuperclass() == Object.class
        && type.isAnnotationPresent(JsonPropertyOrder.class)
        && include != null
        && include.value() == JsonInclude.Include.NON_NULL
        && Stream.<AnnotatedElement[]>of(
                new Class<?>[] {type},
                type.getInterfaces(),
                type.getDeclaredFields(),
                type.getDeclaredMethods())
            .flatMap(Arrays::stream)
            .flatMap(element -> Arrays.stream(element.getAnnotations()))
            .allMatch(GeneratedClass::isUnderstood);
  }

  private static boolean isUnderstood(Annotation annotation) {
    Class<?> type = annotation.annotationType();
    return !type.getName().contains(".jackson.") || UNDERSTOOD.contains(type.getSimpleName());
  }

  private static Optional<GeneratedClass> describe(Class<?> type) {
    List<String> order = List.of(type.getAnnotation(JsonPropertyOrder.class).value());
    var properties = new ArrayList<Property>();
    Field additional = null;
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        continue;
      }
      field.setAccessible(true);
      JsonProperty json = field.getAnnotation(JsonProperty.class);
      JsonInclude include = field.getAnnotation(JsonInclude.class);
      boolean omitsEmpty = include != null && include.value() == JsonInclude.Include.NON_EMPTY;
      if (json == null && field.getName().equals("additionalProperties")) {
        additional = field;
      } else if (json != null && order.contains(json.value()) && (include == null || omitsEmpty)) {
        properties.add(new Property(json.value(), '"' + json.value() + "\":", field, omitsEmpty));
      } else {
        return Optional.empty();
      }
    }
    properties.sort(Comparator.comparing(property -> order.indexOf(property.name())));
    return Optional.ofNullable(additional)
        .map(field -> new GeneratedClass(properties.toArray(Property[]::new), field));
  }
}
