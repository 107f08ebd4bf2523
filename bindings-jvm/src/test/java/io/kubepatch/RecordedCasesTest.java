package io.kubepatch;

import static io.kubepatch.Support.assertJson;
import static io.kubepatch.Support.refusal;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every recorded case of Kubernetes. */
class RecordedCasesTest {
  private static final Path FOLDER = Support.ROOT.resolve("conformance/cases");
  private static final Set<String> NOT_MODELLED = Set.of("deletion", "go_decoding");
  private static final Set<String> WRITES = Set.of("server_side_apply", "update", "server_patch");

  @TestFactory
  Stream<DynamicTest> recordedCases() throws IOException {
    var chosen = parse(Files.readString(FOLDER.resolve("chosen-by-cluster.json")));
    String listed = Files.readString(FOLDER.resolve("plugins-off.json"));
    var pluginsOff = new Json(JsonParser.parseString(listed).toString()).list(Json::string);
    var cases = new ArrayList<Case>();
    var files = new ArrayList<>(List.of(FOLDER.resolve("validation/refusals.jsonl")));
    try (var others = Files.newDirectoryStream(FOLDER, "*.jsonl")) {
      others.forEach(files::add);
    }
    for (Path file : files) {
      Files.readAllLines(file)
          .forEach(line -> cases.add(new Case(parse(line), chosen, pluginsOff)));
    }
    cases.removeIf(it -> it.needs().stream().anyMatch(NOT_MODELLED::contains));
    assertTrue(cases.size() > 1000);
    return cases.stream().map(it -> dynamicTest(it.text("name").orElseThrow(), it::check));
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }

  private static List<JsonElement> items(JsonObject holder, String key) {
    return holder.get(key) instanceof JsonArray items ? items.asList() : List.of();
  }

  private record Case(JsonObject json, JsonObject chosen, List<String> pluginsOff) {
    Optional<String> text(String key) {
      return Optional.ofNullable(json.get(key))
          .filter(JsonElement::isJsonPrimitive)
          .map(JsonElement::getAsString);
    }

    List<String> needs() {
      return items(json, "beyond_schema").stream().map(JsonElement::getAsString).toList();
    }

    String document(String key) {
      return key.equals("live") && json.get(key).isJsonNull() ? null : json.get(key).toString();
    }

    void check() {
      String op = text("op").orElseThrow();
      // The writes were recorded on this release. The patches have the kinds of every release.
      try (Schema builtin =
              Schema.builtin(WRITES.contains(op) ? "1.34" : null, Map.of(), pluginsOff);
          Schema schema = json.has("crd") ? builtin.withCrds(document("crd")) : builtin) {
        check(op, options(schema));
      } catch (AssertionError failure) {
        throw new AssertionError(text("name").orElseThrow() + ": " + failure.getMessage(), failure);
      }
    }

    private void check(String op, Options options) {
      if (json.has("error") && !json.has("differs")) {
        checkRefusal(op, refusal(() -> run(op, options)));
        return;
      }
      String answer = run(op, options);
      // A case with a step holds only the server's verdict, and the engine's own tests hold it to
      // each deliberate difference.
      if (json.has("step") || json.has("differs")) {
        return;
      }
      if (WRITES.contains(op)) {
        assertJson(withoutChoices(document("expect")), withoutChoices(answer));
      } else if (op.equals("client_side_apply")) {
        assertJson(json.getAsJsonObject("expect").get("patch"), answer);
      } else {
        assertJson(document("expect"), answer);
      }
    }

    private void checkRefusal(String op, KubepatchException error) {
      if (!WRITES.contains(op)) {
        boolean isConflict = text("conflict").map(Boolean::valueOf).orElse(false);
        assertEquals(isConflict, error.kind() == ErrorKind.CONFLICT);
        return;
      }
      int code = json.getAsJsonObject("error").get("code").getAsInt();
      assertEquals(code, error.status().orElseThrow().code());
    }

    private Options options(Schema schema) {
      var options = Options.builder().schema(schema).faithful(true);
      options.validate(json.has("step") || needs().contains("validation"));
      options.now(Instant.parse(text("now").orElse("2100-01-01T00:00:00Z")));
      text("type").map(Case::patchType).ifPresent(options::type);
      text("kind").ifPresent(options::kind);
      text("field_manager").ifPresent(options::fieldManager);
      text("subresource").ifPresent(options::subresource);
      text("overwrite").map(Boolean::valueOf).ifPresent(options::overwrite);
      text("force").map(Boolean::valueOf).ifPresent(options::force);
      return options.build();
    }

    private static PatchType patchType(String name) {
      return PatchType.valueOf(name.toUpperCase(Locale.ROOT));
    }

    private String run(String op, Options options) {
      return switch (op) {
        case "diff" -> Kubepatch.diff(document("original"), document("modified"), options);
        case "diff3" ->
            Kubepatch.diff3(
                document("original"), document("modified"), document("current"), options);
        case "patch" -> Kubepatch.patch(document("object"), document("patch"), options);
        case "load_yaml" -> Kubepatch.loadYaml(text("text").orElseThrow()).toString();
        case "client_side_apply" -> {
          var plan = Kubepatch.clientSideApply(document("live"), document("manifest"), options);
          var expected = json.getAsJsonObject("expect").get("patch_type").getAsString();
          assertEquals(patchType(expected), plan.patchType());
          yield plan.patch().orElse("null");
        }
        case "server_side_apply" ->
            Kubepatch.serverSideApply(document("live"), document("manifest"), options);
        case "update" -> Kubepatch.serverUpdate(document("live"), document("object"), options);
        case "server_patch" -> Kubepatch.serverPatch(document("live"), document("patch"), options);
        default -> throw new AssertionError("no call for " + op);
      };
    }

    /** A stored object without what only a cluster can choose. */
    private JsonObject withoutChoices(String text) {
      JsonObject stored = parse(text);
      JsonObject metadata = stored.getAsJsonObject("metadata");
      drop(metadata, "identity");
      drop(metadata, "clock");
      items(metadata, "managedFields").forEach(entry -> entry.getAsJsonObject().remove("time"));
      if (stored.get("kind").getAsString().equals("Service")) {
        JsonObject spec = stored.getAsJsonObject("spec");
        drop(spec, "allocated");
        items(spec, "ports").forEach(port -> drop(port.getAsJsonObject(), "allocated"));
      }
      return stored;
    }

    private void drop(JsonObject holder, String choice) {
      items(chosen, choice).forEach(key -> holder.remove(key.getAsString()));
    }
  }
}
