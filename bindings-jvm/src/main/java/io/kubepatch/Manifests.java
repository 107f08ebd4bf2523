package io.kubepatch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One side of a deploy: the manifests, their previous revision, or the live objects. */
public final class Manifests {
  /** The JSON of each text or file. */
  private final List<String> parts;

  private Manifests(List<String> parts) {
    this.parts = parts;
  }

  /** {@return the objects of these YAML or JSON texts} */
  public static Manifests of(String... texts) {
    return of(Arrays.asList(texts));
  }

  /** {@return the objects of these YAML or JSON texts} */
  public static Manifests of(List<String> texts) {
    return new Manifests(texts.stream().map(text -> quote(text, "text")).toList());
  }

  /**
   * {@return these objects, and then those of a file, whose findings have its name}
   *
   * @param name from the top of the deploy, as in {@code prod/web.yaml}, since namesakes in
   *     different folders pair by it
   */
  public Manifests withFile(String name, String text) {
    var all = new ArrayList<>(parts);
    all.add(Json.object(Map.of("file", quote(name, "name"), "text", quote(text, "text"))));
    return new Manifests(all);
  }

  private static String quote(String text, String argument) {
    return Json.quote(Objects.requireNonNull(text, argument));
  }

  String json() {
    return "[" + String.join(",", parts) + "]";
  }
}
