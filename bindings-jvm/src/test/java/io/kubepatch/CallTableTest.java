package io.kubepatch;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the typed API against the engine's table of operations. */
class CallTableTest {
  private static final List<Json> TABLE = Options.NONE.run("describe", List.of()).list(row -> row);

  private static final Set<String> OUTSIDE_THE_TABLE =
      Set.of("build", "schema", "snapshot", "base", "live");

  private static final Map<Class<?>, Object> SAMPLES =
      Map.ofEntries(
          Map.entry(boolean.class, true),
          Map.entry(String.class, "a"),
          Map.entry(String[].class, new String[] {"a", "b"}),
          Map.entry(Instant.class, Instant.EPOCH),
          Map.entry(PatchType.class, PatchType.MERGE),
          Map.entry(UnkeyedLists.class, UnkeyedLists.APPEND),
          Map.entry(Via.class, Via.UPDATE));

  private static Stream<Method> publicMethods(Class<?> type) {
    return Arrays.stream(type.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()));
  }

  private static List<String> names(Json rows) {
    return rows.list(row -> row.get("name").string());
  }

  @Test
  void eachOperationIsAMethodWithItsDocuments() {
    assertEquals(
        TABLE.stream().map(row -> row.get("name").string()).collect(toSet()),
        publicMethods(Kubepatch.class).map(Method::getName).collect(toSet()));
    for (Json row : TABLE) {
      String name = row.get("name").string();
      // The base and the live objects of a check are among its options.
      int documents = name.equals("check") ? 1 : row.get("documents").list(Json::string).size();
      int parameters = documents + (names(row.get("options")).isEmpty() ? 0 : 1);
      assertTrue(
          publicMethods(Kubepatch.class)
              .anyMatch(it -> it.getName().equals(name) && it.getParameterCount() == parameters),
          name);
    }
  }

  @Test
  void eachOptionIsABuilderMethodThatTheEngineAccepts() throws ReflectiveOperationException {
    Set<String> table =
        TABLE.stream().flatMap(row -> names(row.get("options")).stream()).collect(toSet());
    List<Method> setters =
        publicMethods(Options.Builder.class)
            .filter(method -> !OUTSIDE_THE_TABLE.contains(method.getName()))
            .toList();
    assertEquals(table, setters.stream().map(Method::getName).collect(toSet()));
    for (Method setter : setters) {
      var builder = Options.builder();
      setter.invoke(builder, new Object[] {SAMPLES.get(setter.getParameterTypes()[0])});
      assertTrue(builder.build().text(setter.getName()).isPresent(), setter.getName());
      // Every operation checks the names and types of all options.
      builder.build().run("describe", List.of());
    }
  }

  @Test
  void theEngineKnowsEachViaAndPatchType() {
    String live = Kubepatch.serverCreate(Support.DEPLOYMENT, Support.by("ci"));
    for (Via via : Via.values()) {
      String body = via == Via.JSON ? "[]" : Support.DEPLOYMENT;
      assertEquals(
          List.of(),
          Kubepatch.preview(live, body, Support.by("ci").toBuilder().via(via).build()).changes());
    }
    assertEquals(
        4, Arrays.stream(PatchType.values()).map(Kubepatch::contentType).distinct().count());
  }
}
