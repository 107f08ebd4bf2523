package io.kubepatch;

import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * The other objects of a cluster, which admission reads. Give it to {@link
 * Options.Builder#snapshot}.
 *
 * <p>A snapshot never changes, and threads may share it. It holds native memory, which {@link
 * #close} frees at once, and the garbage collector otherwise.
 */
public final class Snapshot implements AutoCloseable {
  private final NativeHandle handle;
  private final List<String> unreadable;

  /**
   * A snapshot in which a missing object is unknown, and so refuses nothing.
   *
   * @param objects each is the JSON of an object, of an array of them, or of a {@code List}
   */
  public Snapshot(List<String> objects) {
    this(objects, false);
  }

  /**
   * A snapshot that may be all that the cluster has.
   *
   * @param objects each is the JSON of an object, of an array of them, or of a {@code List}
   * @param complete the cluster has no other objects, so a write that needs one is refused
   */
  public Snapshot(List<String> objects, boolean complete) {
    List<byte[]> texts = objects.stream().map(NativeCall::utf8).toList();
    byte[] options = NativeCall.utf8(Json.object(Map.of("complete", complete)));
    try (var call = new NativeCall("snapshot", texts, options)) {
      NativeCall.Made made = call.makeSnapshot();
      handle = new NativeHandle("snapshot", made.address(), Library::kubepatch_snapshot_free);
      unreadable = made.answer().get("unreadable").list(Json::string);
    }
  }

  /** {@return a message for each object that was left out, as it has no kind or name} */
  public List<String> unreadable() {
    return unreadable;
  }

  /**
   * Frees the snapshot once the calls that use it have ended. A later call with it throws {@link
   * IllegalStateException}.
   */
  @Override
  public void close() {
    handle.close();
  }

  <T> T use(LongFunction<T> call) {
    return handle.use(call);
  }
}
