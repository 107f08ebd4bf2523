package io.kubepatch;

import static io.kubepatch.Support.DEPLOYMENT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kubepatch.fabric8.Fabric8Models;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** fabric8's models give the same answers as the JSON that fabric8 writes for them. */
class FormsTest {
  private static final KubernetesSerialization FABRIC8 = new KubernetesSerialization();
  private static final Fabric8Models MODELS = new Fabric8Models();

  private static List<JsonObject> cases(String file) throws IOException {
    var lines = Files.readAllLines(Support.ROOT.resolve("conformance/cases/" + file + ".jsonl"));
    return lines.stream().map(line -> JsonParser.parseString(line).getAsJsonObject()).toList();
  }

  /** None if fabric8 cannot read one of them. */
  private static List<HasMetadata> models(JsonObject example, String... keys) {
    try {
      return Stream.of(keys)
          .filter(key -> example.get(key) instanceof JsonObject it && it.has("kind"))
          .map(key -> FABRIC8.<HasMetadata>unmarshal(example.get(key).toString()))
          .toList();
    } catch (RuntimeException unreadable) {
      return List.of();
    }
  }

  private static String answer(Supplier<String> call) {
    try {
      return call.get();
    } catch (KubepatchException refusal) {
      return refusal.getMessage();
    }
  }

  @Test
  void theGeneratedDiffsAgree() throws IOException {
    int compared = 0;
    for (JsonObject example : cases("generated")) {
      List<HasMetadata> models = models(example, "original", "modified", "current");
      List<String> texts = models.stream().map(FABRIC8::asJson).toList();
      if (models.size() >= 2) {
        assertEquals(
            answer(() -> Kubepatch.diff(texts.get(0), texts.get(1))),
            answer(() -> MODELS.diff(models.get(0), models.get(1))));
        compared++;
      }
      if (models.size() == 3) {
        assertEquals(
            answer(() -> Kubepatch.diff3(texts.get(0), texts.get(1), texts.get(2))),
            answer(() -> MODELS.diff3(models.get(0), models.get(1), models.get(2), Options.NONE)));
      }
    }
    assertTrue(compared > 100, "compared " + compared);
  }

  @Test
  void everyRecordedObjectIsWrittenAsFabric8WritesIt() throws IOException {
    var models = new ArrayList<HasMetadata>();
    for (String file : List.of("generated", "server", "stored")) {
      cases(file).forEach(it -> models.addAll(models(it, "object", "live", "manifest", "expect")));
    }
    assertTrue(models.size() > 300, "read " + models.size());
    models.forEach(model -> assertEquals(FABRIC8.asJson(model), MODELS.toJson(model)));
  }

  @Test
  void soAreUnusualModels() {
    var escapes = new ConfigMapBuilder().addToData("\"k\"", "a\\\n\r\t\b\f\u001f é 😀,").build();
    var withNull = new ConfigMapBuilder().build();
    withNull.getData().put("gone", null);
    Deployment hidden = MODELS.fromJson(DEPLOYMENT, Deployment.class);
    hidden.getSpec().setAdditionalProperty("replicas", "many");
    for (Object model : List.of(escapes, withNull, hidden)) {
      assertEquals(FABRIC8.asJson(model), MODELS.toJson(model));
    }
  }
}
