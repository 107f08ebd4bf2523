import io.kubepatch.Kubepatch;
import io.kubepatch.KubepatchException;
import io.kubepatch.Options;
import io.kubepatch.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/**
 * A million calls from eight threads, one in ten failing, must leave memory flat. Run it on Linux,
 * with a fixed heap that is touched in advance, so that only native memory can grow.
 */
final class Soak {
  private static final int THREADS = 8;
  private static final int ROUNDS = 10;
  private static final int CALLS_A_ROUND = 100_000;
  private static final int WARM_UP_ROUNDS = 2;

  /** The smallest leak, 32 bytes in each call, would be three times this. */
  private static final long ALLOWED_KB = 8_000;

  private static final Options OPTIONS = Options.builder().fieldManager("ci").build();
  private static final String OLD =
      "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"a\"},\"data\":{\"a\":\"old\"}}";
  private static final String NEW = OLD.replace("old", "new");
  private static final String CRD =
      Kubepatch.loadYaml(
              """
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.test}
              spec:
                group: example.test
                scope: Cluster
                names: {kind: Widget, plural: widgets}
                versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
              """)
          .get(0);

  public static void main(String[] arguments) throws Exception {
    Schema builtin = Schema.builtin();
    String live =
        Kubepatch.serverSideApply(null, OLD, Options.builder().fieldManager("other").build());
    Callable<Void> share =
        () -> {
          for (int i = 0; i < CALLS_A_ROUND / THREADS; i++) {
            call(i, live, builtin);
          }
          return null;
        };

    var pool = Executors.newFixedThreadPool(THREADS);
    long settled = 0;
    try {
      for (int round = 1; round <= ROUNDS; round++) {
        for (var done : pool.invokeAll(Collections.nCopies(THREADS, share))) {
          done.get();
        }
        System.gc();
        settled = round == WARM_UP_ROUNDS ? residentKilobytes() : settled;
      }
    } finally {
      pool.shutdown();
    }
    long grown = residentKilobytes() - settled;
    System.out.printf("java: %d KB after the warm-up, and %+d KB at the end%n", settled, grown);
    System.exit(grown > ALLOWED_KB ? 1 : 0);
  }

  private static void call(int number, String live, Schema builtin) {
    switch (number % 10) {
      case 0 -> mustFail(() -> Kubepatch.serverSideApply(live, NEW, OPTIONS));
      case 1 -> builtin.withCrds(CRD); // Left to the garbage collector.
      case 2 -> builtin.withCrds(CRD).close();
      case 3 -> Kubepatch.preview(live, NEW, OPTIONS);
      case 4 -> Kubepatch.patch(OLD, NEW);
      default -> Kubepatch.diff(OLD, NEW);
    }
  }

  private static void mustFail(Runnable call) {
    try {
      call.run();
    } catch (KubepatchException expected) {
      return;
    }
    throw new AssertionError("the call did not fail");
  }

  private static long residentKilobytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
  }
}
