package io.kubepatch;

import static io.kubepatch.Support.DEPLOYMENT;
import static io.kubepatch.Support.MERGE;
import static io.kubepatch.Support.WIDGET;
import static io.kubepatch.Support.WIDGET_CRD;
import static io.kubepatch.Support.assertJson;
import static io.kubepatch.Support.by;
import static io.kubepatch.Support.refusal;
import static io.kubepatch.Support.yaml;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApiTest {
  private static final String NEWER = DEPLOYMENT.replace("web:1", "web:2");
  private static final String IMAGE = ".spec.template.spec.containers[name=\"app\"].image";

  private static void assertContains(String part, Object whole) {
    assertTrue(whole.toString().contains(part), whole::toString);
  }

  @Test
  void aConflictHasItsKindStatusAndFields() {
    String live = Kubepatch.serverSideApply(null, DEPLOYMENT, by("ci"));
    var error = refusal(() -> Kubepatch.serverSideApply(live, NEWER, by("hotfix")));
    assertEquals(ErrorKind.CONFLICT, error.kind());
    assertEquals(409, error.status().orElseThrow().code());
    List<Object> segments =
        List.of("spec", "template", "spec", "containers", Map.of("name", "app"), "image");
    assertEquals(List.of(new Conflict(Optional.of("ci"), IMAGE, segments)), error.conflicts());
  }

  @Test
  void aRejectionHasItsCauses() {
    String invalid = DEPLOYMENT.replace("\"replicas\":2", "\"replicas\":-1");
    Options sketching = by("ci").toBuilder().validate(false).build();
    assertTrue(Kubepatch.serverCreate(invalid, sketching).contains("\"replicas\":-1"));
    var error = refusal(() -> Kubepatch.serverCreate(invalid, by("ci")));
    assertEquals(ErrorKind.REJECTED, error.kind());
    assertEquals(Optional.of("Invalid"), error.status().orElseThrow().reason());
    assertEquals(List.of("spec.replicas"), error.causes().stream().map(FieldError::field).toList());
    assertEquals(error.causes(), Kubepatch.validate(invalid));
  }

  @Test
  void aCompleteSnapshotRefusesAMissingNamespace() {
    String stray = Kubepatch.patch(DEPLOYMENT, "{\"metadata\":{\"namespace\":\"shpo\"}}");
    Options inCluster;
    try (var snapshot = new Snapshot(List.of("{\"kind\":\"Namespace\"}"), true);
        var lenient = Schema.builtin(null, Map.of(), List.of("NamespaceLifecycle"))) {
      assertEquals(1, snapshot.unreadable().size());
      inCluster = by("ci").toBuilder().snapshot(snapshot).build();
      var error = refusal(() -> Kubepatch.serverCreate(stray, inCluster));
      assertEquals(404, error.status().orElseThrow().code());
      assertEquals(
          List.of(), Kubepatch.validate(stray, inCluster.toBuilder().schema(lenient).build()));
    }
    assertThrows(IllegalStateException.class, () -> Kubepatch.serverCreate(stray, inCluster));
  }

  @Test
  void hintsAreInJavasWords() {
    var error = refusal(() -> Kubepatch.diff(WIDGET, WIDGET));
    assertEquals(ErrorKind.UNKNOWN_KIND, error.kind());
    assertContains("; load its CRD with Schema.withCrds, or use the type PatchType.MERGE", error);
    assertContains("Options.builder().kind(", refusal(() -> Kubepatch.diff("{}", "{}")));
  }

  @Test
  void badArgumentsAreRefused() {
    var error = refusal(() -> Kubepatch.diff("{}", "{", MERGE));
    assertEquals(ErrorKind.SYNTAX, error.kind());
    assertContains("index 1", error);
    assertEquals(Optional.empty(), error.status());
    assertContains("fieldManager", refusal(() -> Kubepatch.serverCreate(DEPLOYMENT, Options.NONE)));
    assertEquals("", refusal(() -> Kubepatch.diff("{}", "{\"a\":\"\ud800\"}", MERGE)).path());
    assertEquals(ErrorKind.SYNTAX, refusal(() -> Kubepatch.diff("", "{}", MERGE)).kind());
    assertThrows(NullPointerException.class, () -> Kubepatch.diff("{}", null));
  }

  @Test
  void awkwardTextAndLargeNumbersSurvive() {
    String text = "\"\\/\b\f\n\r\t\0é😀,:]}";
    String map =
        "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"a\"},\"data\":{%s:\"\"}}";
    String manager = "\"\\é😀,:]}";
    Options sketch = by(manager).toBuilder().validate(false).build();
    Owner owner =
        Kubepatch.owners(Kubepatch.serverSideApply(null, map.formatted(Json.quote(text)), sketch))
            .get(0);
    assertEquals(manager, owner.manager());
    assertEquals(List.of("data", text), owner.segments());

    List<String> documents = List.of("{\"n\":9007199254740993}", "{\"s\":\"no\"}");
    String dumped = Kubepatch.dumpYaml(documents);
    assertEquals(documents, Kubepatch.loadYaml(dumped));
    assertEquals(documents, Kubepatch.loadYaml(dumped.replace("\n", "\r\n").getBytes(UTF_16)));
    assertEquals(List.of(), Kubepatch.loadYaml(""));
  }

  @Test
  void aReportHasItsChanges() {
    String live = Kubepatch.serverSideApply(null, DEPLOYMENT, by("ci"));
    Report report = Kubepatch.preview(live, NEWER, by("hotfix"));
    assertTrue(report.changed() && report.needsWrite() && !report.needsReplace());
    Change change = report.changes().get(0);
    assertEquals(IMAGE, change.path());
    assertEquals(
        List.of("\"web:1\"", "\"web:2\""), List.of(change.before().get(), change.after().get()));
    assertEquals(1, report.conflicts().size());
    assertJson(report.object(), new Json(report.json()).get("object"));
  }

  @Test
  void aReportShowsNoSecret() {
    String secret =
        yaml("{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: aHVzaA==}}");
    Report report = Kubepatch.preview(null, secret, by("ci"));
    assertContains("aHVzaA==", report.object());
    assertFalse((report + report.json() + report.changes()).contains("aHVzaA=="));
    assertJson(report.json(), new KubernetesSerialization().asJson(report));
    assertFalse(Kubepatch.clientSideApply(null, secret).toString().contains("aHVzaA=="));
    var shown = Kubepatch.preview(null, secret, by("ci").toBuilder().showSecrets(true).build());
    assertContains("aHVzaA==", shown);
  }

  @Test
  void aListWithoutKeysFollowsTheOption() {
    String spec = yaml("tolerations: [key: a]");
    String patch = yaml("tolerations: [key: b]");
    Options.Builder options = Options.builder().kind("PodSpec");
    var refusal =
        assertThrows(
            KubepatchException.class, () -> Kubepatch.overlay(spec, patch, options.build()));
    assertContains("UnkeyedLists.APPEND", refusal.getMessage());
    Options appending = options.unkeyedLists(UnkeyedLists.APPEND).build();
    assertJson(
        yaml("tolerations: [key: a, key: b]"),
        Kubepatch.overlay(spec, patch, appending).orElseThrow());
  }

  @Test
  void theRemainingOperationsAnswer() {
    assertEquals(Optional.empty(), Kubepatch.overlay(DEPLOYMENT, "{\"$patch\":\"delete\"}"));
    String patch = Kubepatch.diff(DEPLOYMENT, NEWER);
    assertJson(NEWER, Kubepatch.overlay(DEPLOYMENT, patch).orElseThrow());
    Options kind = Options.builder().kind("apps.v1.Deployment").build();
    assertJson(NEWER, Kubepatch.patch(DEPLOYMENT, Kubepatch.combine(List.of("{}", patch), kind)));
    assertEquals(PatchType.MERGE, Kubepatch.patchType(WIDGET));

    ClientSidePlan plan = Kubepatch.clientSideApply(null, DEPLOYMENT);
    assertEquals(Optional.empty(), plan.patch());
    String live = Kubepatch.serverCreate(plan.manifest(), by("old"));
    String move =
        Kubepatch.migrate(live, Options.builder().fromManagers("old").toManager("new").build());
    String moved = Kubepatch.patch(live, move, Options.builder().type(PatchType.JSON).build());
    assertContains("web:1", Kubepatch.extract(moved, by("new")));
  }

  @Test
  void aSchemaHasItsVersionAndOutlivesItsBase() {
    Schema base = Schema.builtin("v1.33.2-eks-abc", Map.of("ImageVolume", true));
    try (Schema schema = base.withCrds(WIDGET_CRD)) {
      base.close();
      base.close();
      assertEquals(Optional.of("1.33"), schema.version());
      Options options = by("ci").toBuilder().schema(schema).build();
      assertContains("\"size\":7", Kubepatch.serverCreate(WIDGET, options));
    }
    assertThrows(IllegalStateException.class, () -> base.withCrds(WIDGET_CRD));
    assertEquals(Optional.empty(), Schema.builtin().version());
    assertEquals(ErrorKind.INVALID_VALUE, refusal(() -> Schema.builtin("soon")).kind());
    assertEquals(ErrorKind.INVALID_SCHEMA, refusal(() -> Schema.fromOpenapi("{}")).kind());
  }

  @Test
  void aSchemaIsReadFromOpenapi() {
    String document =
        yaml(
            """
            swagger: "2.0"
            definitions:
              Bag:
                type: object
                properties:
                  tags: {type: array, items: {type: string}, x-kubernetes-patch-strategy: merge}
            """);
    try (Schema schema = Schema.fromOpenapi(List.of(document), "1.33", Map.of())) {
      Options bag = Options.builder().schema(schema).kind("Bag").build();
      assertJson("{tags:[b,a]}", Kubepatch.patch(yaml("tags: [a]"), yaml("tags: [b]"), bag));
      assertEquals(Optional.of("1.33"), schema.version());
    }
  }

  @Test
  void closingASchemaWaitsForItsCalls() throws Exception {
    Schema schema = Schema.builtin().withCrds(WIDGET_CRD);
    Options options = by("ci").toBuilder().schema(schema).build();
    var started = new CountDownLatch(8);
    Runnable callUntilClosed =
        () -> {
          started.countDown();
          while (true) {
            assertContains("\"size\":7", Kubepatch.serverCreate(WIDGET, options));
          }
        };
    var tasks =
        Stream.generate(
                () ->
                    new FutureTask<>(
                        () -> assertThrows(IllegalStateException.class, callUntilClosed::run)))
            .limit(8)
            .toList();
    tasks.forEach(task -> new Thread(task).start());
    started.await();
    schema.close();
    for (var task : tasks) {
      assertEquals("the schema is closed", task.get().getMessage());
    }
  }

  @Test
  void theDeepestInputFitsASmallStack() throws Exception {
    String deep = "{\"a\":".repeat(120) + "1" + "}".repeat(120);
    String crd =
        WIDGET_CRD.replace(
            "{\"type\":\"string\"}", "{\"x-kubernetes-preserve-unknown-fields\":true}");
    String widget = Kubepatch.patch(WIDGET, "{\"colour\":" + deep + "}", MERGE);
    Options options = by("ci").toBuilder().schema(Schema.builtin().withCrds(crd)).build();
    var task =
        new FutureTask<>(
            () -> {
              String live = Kubepatch.serverSideApply(null, widget, options);
              return Kubepatch.preview(live, widget.replace(":1}", ":2}"), options);
            });
    new Thread(null, task, "small", 160 << 10).start();
    assertEquals(121, task.get().changes().get(0).segments().size());
  }

  @Test
  void anUnsupportedPlatformIsNamed() {
    var error = assertThrows(UnsatisfiedLinkError.class, () -> Library.register("AIX", "ppc64"));
    assertContains("on AIX (ppc64). Build the jar on this platform", error);
  }
}
