package io.kubepatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.junit.jupiter.api.function.Executable;

/** What the tests share. */
final class Support {
  static final Path ROOT = Path.of("..");
  static final Options MERGE = Options.builder().type(PatchType.MERGE).build();

  static final String DEPLOYMENT =
      yaml(
          """
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: default}
          spec:
            replicas: 2
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec:
                containers: [{name: app, image: "web:1"}, {name: proxy, image: "proxy:1"}]
          """);

  static final String WIDGET_CRD =
      yaml(
          """
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.test}
          spec:
            group: example.test
            scope: Namespaced
            names: {kind: Widget, plural: widgets}
            versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema:
                  type: object
                  properties: {size: {type: integer, default: 7}, colour: {type: string}}
          """);

  static final String WIDGET =
      yaml("{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, namespace: default}}");

  /** Gson's own trees compare numbers as doubles. */
  private static final Gson EXACT =
      new GsonBuilder()
          .setObjectToNumberStrategy(in -> new BigDecimal(in.nextString()).stripTrailingZeros())
          .create();

  private Support() {}

  static String yaml(String text) {
    return Kubepatch.loadYaml(text).get(0);
  }

  static Options by(String manager) {
    return Options.builder().fieldManager(manager).build();
  }

  static void assertJson(Object expected, Object actual) {
    assertEquals(
        EXACT.fromJson(expected.toString(), Object.class),
        EXACT.fromJson(actual.toString(), Object.class));
  }

  static KubepatchException refusal(Executable call) {
    return assertThrows(KubepatchException.class, call);
  }
}
