import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.zjsonpatch.JsonDiff;
import io.kubepatch.Kubepatch;
import io.kubepatch.fabric8.Fabric8Models;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Times one diff, and prints the figures as JSON: java Bench.java ORIGINAL MODIFIED */
final class Bench {
  private static final int WARM_UP_ROUNDS = 15;
  private static final int ROUNDS = 7;
  private static final long BATCH_NANOS = 200_000_000;

  /** Keeps the compiler from dropping a call. */
  private static volatile Object sink;

  public static void main(String[] paths) throws Exception {
    String original = Files.readString(Path.of(paths[0]));
    String modified = Files.readString(Path.of(paths[1]));
    long start = System.nanoTime();
    String patch = Kubepatch.diff(original, modified);
    double startup = (System.nanoTime() - start) / 1e6;

    var models = new Fabric8Models();
    Deployment before = models.fromJson(original, Deployment.class);
    Deployment after = models.fromJson(modified, Deployment.class);
    var mapper = new ObjectMapper();
    List<Callable<String>> calls =
        List.of(
            () -> Kubepatch.diff(original, modified),
            () -> models.diff(before, after),
            () ->
                mapper.writeValueAsString(
                    JsonDiff.asJson(mapper.readTree(original), mapper.readTree(modified))));

    // The calls take turns, so that a machine's changing speed touches all alike.
    double[][] micros = new double[calls.size()][ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (int i = 0; i < calls.size(); i++) {
        micros[i][Math.max(round, 0)] = microseconds(calls.get(i));
      }
    }
    Arrays.stream(micros).forEach(Arrays::sort);
    System.out.printf(
        Locale.ROOT,
        "{\"patch\":%s,\"micros\":{\"text\":%.2f,\"objects\":%.2f,\"rival\":%.2f},"
            + "\"rival\":\"fabric8's zjsonpatch\",\"startup_ms\":%.2f}%n",
        patch,
        micros[0][ROUNDS / 2],
        micros[1][ROUNDS / 2],
        micros[2][ROUNDS / 2],
        startup);
  }

  /** This thread's CPU time for a call, over one batch. */
  private static double microseconds(Callable<String> call) throws Exception {
    var clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    long taken;
    int count = 0;
    do {
      for (int i = 0; i < 100; i++, count++) {
        sink = call.call();
      }
      taken = clock.getCurrentThreadCpuTime() - start;
    } while (taken < BATCH_NANOS);
    return taken / 1e3 / count;
  }
}
