package io.kubepatch;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongFunction;

/**
 * The kinds that a call knows, and the Kubernetes version that it predicts. Give it to {@link
 * Options.Builder#schema}.
 *
 * <p>A schema never changes, and threads may share it. It holds native memory, which {@link #close}
 * frees at once, and the garbage collector otherwise.
 */
public final class Schema implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long handle;
  private final String version;
  private final Cleaner.Cleanable memory;

  /** Calls hold it for reading, so that closing waits for them. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private boolean closed;

  Schema(long handle, String version) {
    this.handle = handle;
    this.version = version;
    memory = CLEANER.register(this, () -> Library.kubepatch_schema_free(handle));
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
    return make(0, "builtin", List.of(), release(version, featureGates));
  }

  /** {@return the kinds in a cluster's OpenAPI documents, which are JSON of version 2 or 3} */
  public static Schema fromOpenapi(String... documents) {
    return fromOpenapi(Arrays.asList(documents), null, Map.of());
  }

  /** {@return the kinds in OpenAPI documents, for a cluster of this version and these gates} */
  public static Schema fromOpenapi(
      List<String> documents, String version, Map<String, Boolean> featureGates) {
    return make(0, "fromOpenapi", documents, release(version, featureGates));
  }

  /** {@return a new schema that also knows these CustomResourceDefinitions, given as JSON} */
  public Schema withCrds(String... crds) {
    return withCrds(Arrays.asList(crds));
  }

  /** {@return a new schema that also knows these CustomResourceDefinitions, given as JSON} */
  public Schema withCrds(List<String> crds) {
    return use(base -> make(base, "withCrds", crds, "null"));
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
    lock.writeLock().lock();
    try {
      closed = true;
      memory.clean();
    } finally {
      lock.writeLock().unlock();
    }
  }

  <T> T use(LongFunction<T> call) {
    lock.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("the schema is closed");
      }
      return call.apply(handle);
    } finally {
      lock.readLock().unlock();
      Reference.reachabilityFence(this);
    }
  }

  static String release(String version, Map<String, Boolean> featureGates) {
    String name = version == null ? "null" : Json.quote(version);
    return Json.object(Map.of("version", name, "featureGates", Json.object(featureGates)));
  }

  private static Schema make(long base, String operation, List<String> documents, String options) {
    List<byte[]> texts = documents.stream().map(NativeCall::utf8).toList();
    try (var call = new NativeCall(operation, texts, NativeCall.utf8(options))) {
      return call.makeSchema(base);
    }
  }
}
