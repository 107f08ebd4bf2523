import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.zjsonpatch.JsonDiff;
import io.kubepatch.Kubepatch;
import io.kubepatch.Options;
import io.kubepatch.fabric8.Fabric8Models;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The benchmarks' worker for the library: see benches/src/worker.rs. Its forms are {@code text},
 * {@code models}, and {@code zjsonpatch} for the JSON patch that fabric8 itself makes of two
 * models.
 */
final class BenchWorker {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();
  private static final Fabric8Models MODELS = new Fabric8Models();
  private static final Options UNVALIDATED =
      Options.builder().fieldManager("ci").validate(false).build();

  private static final List<Supplier<String>> CALLS = new ArrayList<>();

  /** Keeps the compiler from dropping a call. */
  private static volatile Object sink;

  record Request(String op, String form, List<List<String>> calls, int repeat) {}

  public static void main(String[] arguments) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var answers = new PrintStream(System.out, true, UTF_8);
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Request request = MAPPER.readValue(line, Request.class);
      answers.println(
          MAPPER.writeValueAsString(request.op == null ? time(request) : load(request)));
    }
  }

  private static Map<String, Object> load(Request request) {
    var answer = new HashMap<String, Object>();
    var held = new ArrayList<List<String>>();
    CALLS.clear();
    for (List<String> texts : request.calls) {
      if (request.form.equals("text")) {
        CALLS.add(onText(request.op, texts));
        continue;
      }
      var models = texts.stream().map(it -> SERIALIZATION.<HasMetadata>unmarshal(it)).toList();
      CALLS.add(request.form.equals("models") ? onModels(request.op, models) : rival(models));
      held.add(models.stream().map(SERIALIZATION::asJson).toList());
      answer.put("held", held);
    }
    answer.put("outputs", CALLS.stream().map(Supplier::get).toList());
    return answer;
  }

  private static Supplier<String> onText(String op, List<String> texts) {
    return switch (op) {
      case "diff" -> () -> Kubepatch.diff(texts.get(0), texts.get(1));
      case "diff3" -> () -> Kubepatch.diff3(texts.get(0), texts.get(1), texts.get(2));
      case "patch" -> () -> Kubepatch.patch(texts.get(0), texts.get(1));
      case "server_side_apply" ->
          () -> Kubepatch.serverSideApply(texts.get(0), texts.get(1), UNVALIDATED);
      default -> throw new IllegalArgumentException(op);
    };
  }

  private static Supplier<String> onModels(String op, List<HasMetadata> models) {
    return switch (op) {
      case "diff" -> () -> MODELS.diff(models.get(0), models.get(1));
      case "diff3" -> () -> MODELS.diff3(models.get(0), models.get(1), models.get(2), Options.NONE);
      default -> throw new IllegalArgumentException(op);
    };
  }

  /** The steps of fabric8's own {@code edit}. */
  private static Supplier<String> rival(List<HasMetadata> models) {
    return () ->
        SERIALIZATION.asJson(
            JsonDiff.asJson(
                SERIALIZATION.convertValue(models.get(0), JsonNode.class),
                SERIALIZATION.convertValue(models.get(1), JsonNode.class)));
  }

  /** This thread's CPU time. */
  private static Map<String, Object> time(Request request) {
    var clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    for (int round = 0; round < request.repeat; round++) {
      for (Supplier<String> call : CALLS) {
        sink = call.get();
      }
    }
    return Map.of("seconds", (clock.getCurrentThreadCpuTime() - start) / 1e9);
  }
}
