package io.kubepatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.List;

/**
 * One call into the C library, with its arguments in one block of native memory: a word for what C
 * hands back, the array of {@code KubepatchText}, and then all the bytes.
 */
final class NativeCall implements AutoCloseable {
  private static final long WORD = Long.BYTES;
  private static final long TEXT_SIZE = 2 * WORD;

  private final long start;
  private final Pointer block;
  private final int count;
  private final long operation;
  private final long options;
  private long used;

  NativeCall(String operation, List<byte[]> documents, byte[] options) {
    Library.load();
    byte[] name = operation.getBytes(UTF_8);
    count = documents.size();
    used = WORD + count * TEXT_SIZE;
    long size = used + name.length + 1 + options.length + 1;
    for (byte[] document : documents) {
      size += document.length + 1L;
    }
    start = Native.malloc(size);
    if (start == 0) {
      throw new OutOfMemoryError("no native memory for " + size + " bytes of arguments");
    }
    block = new Pointer(start);

    long[] texts = new long[2 * count];
    for (int i = 0; i < count; i++) {
      texts[2 * i] = append(documents.get(i));
      texts[2 * i + 1] = documents.get(i).length;
    }
    block.write(WORD, texts, 0, texts.length);
    this.operation = append(name);
    this.options = append(options);
  }

  /** {@link String#getBytes} alone would put a question mark for half a surrogate pair. */
  static byte[] utf8(String text) {
    if (hasSurrogate(text) && !UTF_8.newEncoder().canEncode(text)) {
      throw new KubepatchException(
          ErrorKind.INVALID_VALUE, "a string holds a lone surrogate, which is not Unicode text");
    }
    return text.getBytes(UTF_8);
  }

  /** This costs far less than the encoder's check. */
  private static boolean hasSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  /** Runs the operation, and gives the JSON of its answer. */
  String run(long schema, long snapshot) {
    return answer(
        Library.kubepatch_call_with_snapshot(
            schema, snapshot, operation, start + WORD, count, options));
  }

  /** Runs an operation that makes a schema. */
  Schema makeSchema(long base) {
    long result =
        Library.kubepatch_schema_new(base, operation, start + WORD, count, options, start);
    long handle = block.getLong(0);
    return new Schema(handle, new Json(answer(result)).get("version").string());
  }

  /** What a call has made in native memory, and its answer. */
  record Made(long address, Json answer) {}

  /** Makes a snapshot of the documents. */
  Made makeSnapshot() {
    long result = Library.kubepatch_snapshot_new(start + WORD, count, options, start);
    long address = block.getLong(0);
    return new Made(address, new Json(answer(result)));
  }

  /** Starts a cluster with the options. */
  Cluster startCluster() {
    long result = Library.kubepatch_cluster_new(options, start);
    long handle = block.getLong(0);
    return new Cluster(handle, new Json(answer(result)));
  }

  /** Runs the operation on a cluster. */
  String runOnCluster(long cluster) {
    return answer(Library.kubepatch_cluster_call(cluster, operation, start + WORD, count));
  }

  private long append(byte[] bytes) {
    long address = start + used;
    block.write(used, bytes, 0, bytes.length);
    block.setByte(used + bytes.length, (byte) 0);
    used += bytes.length + 1L;
    return address;
  }

  private String answer(long result) {
    try {
      Pointer json = new Pointer(Library.kubepatch_result_json(result, start));
      String text = new String(json.getByteArray(0, Math.toIntExact(block.getLong(0))), UTF_8);
      if (Library.kubepatch_result_ok(result) == 0) {
        throw KubepatchException.from(new Json(text));
      }
      return text;
    } finally {
      Library.kubepatch_result_free(result);
    }
  }

  @Override
  public void close() {
    Native.free(start);
  }
}
