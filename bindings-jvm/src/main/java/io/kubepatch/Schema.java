package io.kubepatch;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * The kinds that a call knows, and the Kubernetes version that it predicts. Give it to {@link
 * Options.Builder#schema}.
 *
 * <p>A schema never changes, and threads may share it. It holds native memory, which {@link #close}
 * frees at once, and the garbage collector otherwise.
 */
public final class Schema implements AutoCloseable {
  private final NativeHandle handle;
  private final String version;

  Schema(long address, String version) {
    handle = new NativeHandle("schema", address, Library::kubepatch_schema_free);
    this.version = version;
  }

  /** {@return the built-in kinds, as calls know them with no schema} */
  public static Schema builtin() {
    return builtin(null);
  }

  /** {@return the built-in kinds of a version, such as "1.36" or "v1.36.2-eks-abc"} */
  public static Schema builtin(String version) {
    return builtin(version, Map.of());
  }

  /** {@return the built-in kinds of a version, which may be null, with some feature gates set} */
  public static Schema builtin(String version, Map<String, Boolean> featureGates) {
    return builtin(version, featureGates, List.of());
  }

  /** {@return the same, for a cluster that has switched these admission plugins off} */
  public static Schema builtin(
      String version, Map<String, Boolean> featureGates, List<String> disableAdmissionPlugins) {
    return make(0, "builtin", List.of(), release(version, featureGates, disableAdmissionPlugins));
  }

  /** {@return the kinds in a cluster's OpenAPI documents, which are JSON of version 2 or 3} */
  public static Schema fromOpenapi(String... documents) {
    return fromOpenapi(Arrays.asList(documents), null, Map.of());
  }

  /** {@return the kinds in OpenAPI documents, for a cluster of this version and these gates} */
  public static Schema fromOpenapi(
      List<String> documents, String version, Map<String, Boolean> featureGates) {
    return fromOpenapi(documents, version, featureGates, List.of());
  }

  /** {@return the same, for a cluster that has switched these admission plugins off} */
  public static Schema fromOpenapi(
      List<String> documents,
      String version,
      Map<String, Boolean> featureGates,
      List<String> disableAdmissionPlugins) {
    var options = release(version, featureGates, disableAdmissionPlugins);
    return make(0, "fromOpenapi", documents, options);
  }

  /** {@return a new schema that also knows these CustomResourceDefinitions, given as JSON} */
  public Schema withCrds(String... crds) {
    return withCrds(Arrays.asList(crds));
  }

  /** {@return a new schema that also knows these CustomResourceDefinitions, given as JSON} */
  public Schema withCrds(List<String> crds) {
    return use(base -> make(base, "withCrds", crds, Map.of()));
  }

  /**
   * {@return a new schema that also knows the kinds of a catalogue}
   *
   * @param schemas each JSON schema as text, by {@code GROUP/VERSION/KIND}
   */
  public Schema withJsonSchemas(Map<String, String> schemas) {
    return use(base -> make(base, "withJsonSchemas", List.of(Json.object(schemas)), Map.of()));
  }

  /** {@return the version that was chosen, such as "1.36"} */
  public Optional<String> version() {
    return Optional.ofNullable(version);
  }

  /**
   * Frees the schema once the calls that use it have ended. A later call with it throws {@link
   * IllegalStateException}. Schemas that were made from it stay usable.
   */
  @Override
  public void close() {
    handle.close();
  }

  <T> T use(LongFunction<T> call) {
    return handle.use(call);
  }

  /** The JSON of each option that chooses a release. */
  static Map<String, String> release(
      String version, Map<String, Boolean> featureGates, List<String> disableAdmissionPlugins) {
    List<String> plugins = disableAdmissionPlugins.stream().map(Json::quote).toList();
    return Map.of(
        "version",
        version == null ? "null" : Json.quote(version),
        "featureGates",
        Json.object(featureGates),
        "disableAdmissionPlugins",
        "[" + String.join(",", plugins) + "]");
  }

  private static Schema make(
      long base, String operation, List<String> documents, Map<String, String> options) {
    List<byte[]> texts = documents.stream().map(NativeCall::utf8).toList();
    try (var call = new NativeCall(operation, texts, NativeCall.utf8(Json.object(options)))) {
      return call.makeSchema(base);
    }
  }
}
