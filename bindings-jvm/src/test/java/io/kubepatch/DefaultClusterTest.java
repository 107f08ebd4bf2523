package io.kubepatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.kubepatch.junit.ClusterExtension;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;

/** A second cluster stands for the developer's own, which is the default outside the tests. */
@ExtendWith(ClusterExtension.class)
class DefaultClusterTest {
  private static final String SETTINGS =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";

  private static Cluster own;

  @BeforeAll
  static void startTheDevelopersCluster() {
    own = Cluster.start();
    own.seed(SETTINGS);
    System.setProperty("kubeconfig", own.kubeconfig().toString());
  }

  @RepeatedTest(2)
  void aClientWithNoConfigurationGetsTheTestsCluster(Cluster cluster) {
    cluster.seed(SETTINGS);
    try (var client = new KubernetesClientBuilder().build()) {
      client.configMaps().withName("settings").delete();
    }
    assertEquals(List.of(200), cluster.requests().stream().map(SeenRequest::code).toList());
    assertEquals(List.of(), own.requests());
  }

  @AfterAll
  static void itIsTheDefaultAgain() {
    try (var cluster = own) {
      assertEquals(cluster.kubeconfig().toString(), System.clearProperty("kubeconfig"));
    }
  }
}
