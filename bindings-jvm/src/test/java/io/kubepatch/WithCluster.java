package io.kubepatch;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.kubepatch.fabric8.Fabric8Models;
import java.io.File;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Tests against the throwaway server of {@code make conformance-java}, and never another. */
@Tag("cluster")
abstract class WithCluster {
  static KubernetesClient client;
  static Fabric8Models models;

  static KubernetesClient connect() {
    String path = Objects.requireNonNull(System.getenv("TEST_KUBECONFIG"), "TEST_KUBECONFIG");
    return new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(new File(path))).build();
  }

  @BeforeAll
  static void open() {
    client = connect();
    models = new Fabric8Models(client.getKubernetesSerialization());
  }

  @AfterAll
  static void close() {
    client.close();
  }

  static <T extends HasMetadata> T apply(T manifest, String manager) {
    return client.resource(manifest).fieldManager(manager).forceConflicts().serverSideApply();
  }

  static void installWidgets() throws InterruptedException {
    apply(models.fromJson(Support.WIDGET_CRD, CustomResourceDefinition.class), "ci");
    // The client looks the kind up in discovery, which follows a moment later.
    for (int tries = 0; tries < 300 && client.getApiResources("example.test/v1") == null; tries++) {
      Thread.sleep(100);
    }
  }
}
