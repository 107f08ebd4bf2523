package io.kubepatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** {@code check}, on the deploys that every language shares. */
class CheckTest {
  @TestFactory
  Stream<DynamicTest> sharedDeploys() throws IOException {
    return Files.readAllLines(Support.ROOT.resolve("conformance/cases/deploys/deploys.jsonl"))
        .stream()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .map(deploy -> dynamicTest(deploy.get("name").getAsString(), () -> judge(deploy)));
  }

  private static void judge(JsonObject deploy) {
    var options = Options.builder();
    if (deploy.has("base")) {
      options.base(files(deploy, "base"));
    }
    JsonObject given = deploy.has("options") ? deploy.getAsJsonObject("options") : new JsonObject();
    if (given.has("namespace")) {
      options.namespace(given.get("namespace").getAsString());
    }
    options.complete(given.has("complete"));
    CheckReport report = Kubepatch.check(files(deploy, "manifests"), options.build());
    assertEquals(
        deploy.getAsJsonArray("outcomes").asList().stream().map(JsonElement::getAsString).toList(),
        report.outcomes().stream().map(CheckTest::described).toList());
    assertEquals(deploy.get("ok").getAsBoolean(), report.ok());
  }

  private static Manifests files(JsonObject deploy, String side) {
    Manifests all = Manifests.of();
    for (JsonElement element : deploy.getAsJsonArray(side)) {
      JsonObject file = element.getAsJsonObject();
      all = all.withFile(file.get("file").getAsString(), file.get("text").getAsString());
    }
    return all;
  }

  private static String described(Outcome outcome) {
    var text = new StringBuilder(outcome.verdict());
    outcome.findings().forEach(it -> text.append(" " + it.code() + ":" + it.line()));
    return text.toString();
  }

  @Test
  void aReportHasItsChangesAndFormats() {
    var live = Options.builder().live(Manifests.of(Support.DEPLOYMENT)).failOn("change").build();
    CheckReport report = Kubepatch.check(List.of(Support.DEPLOYMENT.replace("web:1", "a")), live);
    assertFalse(report.ok());
    assertEquals(Optional.of("\"a\""), report.outcomes().get(0).changes().get(0).after());
    assertTrue(report.toString().endsWith(report.summary()));
    assertTrue(report.render("markdown").startsWith("### "));
    Support.assertJson(report.render("json"), Support.yaml(report.render("yaml")));
    assertThrows(IllegalArgumentException.class, () -> report.render("html"));
  }
}
