package io.kubepatch;

import java.util.Optional;

/**
 * The patch operations on a client's model classes. Patches stay text, because a model cannot hold
 * the null that deletes a field.
 *
 * <p>For any other operation, pass {@link #toJson} to {@link Kubepatch}.
 */
public abstract class Models {
  /** For the subclass of each client. */
  protected Models() {}

  /** {@return the JSON of a model} */
  public abstract String toJson(Object model);

  /** {@return the model of a JSON text} */
  public abstract <T> T fromJson(String json, Class<T> type);

  /**
   * {@return the option {@code kind} that a model's class stands for} There is none if the model
   * has an {@code apiVersion} and a {@code kind}, or its class is not one of the client's own.
   */
  protected abstract Optional<String> definitionOf(Object model);

  /** {@return the strategic patch that turns {@code original} into {@code modified}} */
  public final <T> String diff(T original, T modified) {
    return diff(original, modified, Options.NONE);
  }

  /** {@link Kubepatch#diff(String, String, Options)} for models. */
  public final <T> String diff(T original, T modified, Options options) {
    return Kubepatch.diff(toJson(original), toJson(modified), withKind(original, options));
  }

  /** {@return the strategic patch that brings {@code current} to {@code modified}} */
  public final <T> String diff3(T original, T modified, T current) {
    return diff3(original, modified, current, Options.NONE);
  }

  /** {@link Kubepatch#diff3(String, String, String, Options)} for models. */
  public final <T> String diff3(T original, T modified, T current, Options options) {
    return Kubepatch.diff3(
        toJson(original), toJson(modified), toJson(current), withKind(current, options));
  }

  /** {@return a new model with the strategic patch applied} */
  public final <T> T patch(T model, String patch) {
    return patch(model, patch, Options.NONE);
  }

  /** {@link Kubepatch#patch(String, String, Options)} for a model. */
  public final <T> T patch(T model, String patch, Options options) {
    return like(model, Kubepatch.patch(toJson(model), patch, withKind(model, options)));
  }

  /** {@return a new model with the overlay applied, or none if that deletes it} */
  public final <T> Optional<T> overlay(T model, String patch) {
    return overlay(model, patch, Options.NONE);
  }

  /** {@link Kubepatch#overlay(String, String, Options)} for a model. */
  public final <T> Optional<T> overlay(T model, String patch, Options options) {
    return Kubepatch.overlay(toJson(model), patch, withKind(model, options))
        .map(json -> like(model, json));
  }

  /** {@return the JSON as a model of the same class as another} */
  @SuppressWarnings("unchecked")
  protected final <T> T like(T model, String json) {
    return (T) fromJson(json, model.getClass());
  }

  private Options withKind(Object model, Options options) {
    if (options.text("kind").isPresent()) {
      return options;
    }
    return definitionOf(model).map(kind -> options.toBuilder().kind(kind).build()).orElse(options);
  }
}
