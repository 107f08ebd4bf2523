package io.kubepatch;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.File;
import java.io.IOException;
import java.util.Map;

/**
 * The functions of {@code kubepatch.h}. Pointers and sizes are {@code long}, which JNA passes
 * fastest, so only 64-bit platforms are supported.
 */
final class Library {
  static final String PROPERTY = "kubepatch.library";

  private static volatile boolean loaded;

  private Library() {}

  static native long kubepatch_call_with_snapshot(
      long schema, long snapshot, long operation, long documents, long count, long options);

  static native long kubepatch_schema_new(
      long base, long operation, long documents, long count, long options, long made);

  static native void kubepatch_schema_free(long schema);

  static native long kubepatch_snapshot_new(long documents, long count, long options, long made);

  static native void kubepatch_snapshot_free(long snapshot);

  static native long kubepatch_cluster_new(long options, long made);

  static native long kubepatch_cluster_call(
      long cluster, long operation, long documents, long count);

  static native void kubepatch_cluster_free(long cluster);

  static native byte kubepatch_result_ok(long result);

  static native long kubepatch_result_json(long result, long length);

  static native void kubepatch_result_free(long result);

  /** Not a static initializer, whose failure would give its reason only to the first caller. */
  static void load() {
    if (loaded) {
      return;
    }
    synchronized (Library.class) {
      if (!loaded) {
        register(System.getProperty("os.name"), System.getProperty("os.arch"));
        loaded = true;
      }
    }
  }

  static void register(String system, String architecture) {
    try {
      if (Native.POINTER_SIZE != Long.BYTES) {
        throw new UnsatisfiedLinkError("it needs a 64-bit JVM");
      }
      String path = find(system, architecture).getAbsolutePath();
      Native.register(Library.class, NativeLibrary.getInstance(path, Map.of()));
    } catch (IOException | UnsatisfiedLinkError cause) {
      String message =
          "kubepatch cannot load its native library on %s (%s). Build the jar on this platform, or"
              + " build the crate kubepatch-c and name the library's file with -D%s. The cause: %s";
      var error =
          new UnsatisfiedLinkError(
              message.formatted(system, architecture, PROPERTY, cause.getMessage()));
      error.initCause(cause);
      throw error;
    }
  }

  private static File find(String system, String architecture) throws IOException {
    String chosen = System.getProperty(PROPERTY);
    if (chosen != null) {
      return new File(chosen);
    }
    String resource =
        "/io/kubepatch/native/" + architecture + "/" + System.mapLibraryName("kubepatch_c");
    if (Library.class.getResource(resource) == null) {
      throw new IOException("the jar holds none for " + system + " at " + resource);
    }
    return Native.extractFromResourcePath(resource, Library.class.getClassLoader());
  }
}
