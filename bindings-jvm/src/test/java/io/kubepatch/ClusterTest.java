package io.kubepatch;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.kubepatch.junit.ClusterExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterTest {
  private static final List<Path> kubeconfigs = new ArrayList<>();

  private static KubernetesClient connect(Cluster cluster) {
    return connect(cluster.kubeconfig());
  }

  private static KubernetesClient connect(Path kubeconfig) {
    kubeconfigs.add(kubeconfig);
    Config config = Config.fromKubeconfig(kubeconfig.toFile());
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  private static ConfigMap map(String name, String mode) {
    var builder = new ConfigMapBuilder().withData(Map.of("mode", mode));
    return builder.withNewMetadata().withName(name).endMetadata().build();
  }

  private static String manifest(String name) {
    return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}".formatted(name);
  }

  @AfterAll
  static void everyClusterWasClosed() {
    assertEquals(List.of(), kubeconfigs.stream().filter(Files::exists).toList());
  }

  @Test
  void aClosedClusterRefusesCalls() {
    Cluster cluster = Cluster.start();
    assertTrue(cluster.url().startsWith("https://127.0.0.1:"));
    cluster.close();
    cluster.close();
    assertFalse(Files.exists(cluster.kubeconfig()));
    assertThrows(IllegalStateException.class, cluster::requests);
    assertThrows(KubepatchException.class, () -> Cluster.start("1.20"));
  }

  @Test
  void anotherUserMayDoOnlyWhatTheRolesGrant() {
    try (Cluster cluster = Cluster.start();
        var limited = connect(cluster.kubeconfigFor("dev"));
        var master = connect(cluster.kubeconfigFor("dev", "system:masters"))) {
      var refusal = assertThrows(KubernetesClientException.class, limited.configMaps()::list);
      assertEquals(403, refusal.getCode());
      assertEquals(List.of(), master.configMaps().list().getItems());
    }
  }

  @Nested
  @ExtendWith(ClusterExtension.class)
  class OneForEachTest {
    Cluster cluster;
    KubernetesClient client;

    @BeforeEach
    void open(Cluster cluster) {
      assertFalse(kubeconfigs.contains(cluster.kubeconfig()));
      this.cluster = cluster;
      client = connect(cluster);
    }

    @AfterEach
    void close() {
      client.close();
    }

    @Test
    void anInformerSeesEachChangeOnce(Cluster same) throws InterruptedException {
      assertSame(cluster, same);
      cluster.seed(manifest("seeded"));
      var events = new LinkedBlockingQueue<String>();
      try (var informer = client.configMaps().inform(new Recorder(events))) {
        client.resource(map("app", "fast")).fieldManager("ci").serverSideApply();
        client.resource(map("app", "fast")).fieldManager("ci").serverSideApply();
        var hotfix = client.resource(map("app", "safe")).fieldManager("hotfix");
        assertEquals(
            409, assertThrows(KubernetesClientException.class, hotfix::serverSideApply).getCode());
        hotfix.forceConflicts().serverSideApply();
        client.configMaps().withName("app").delete();
        for (String event : List.of("add seeded", "add app", "update {mode=safe}", "delete app")) {
          assertEquals(event, events.poll(60, SECONDS));
        }
        assertEquals(List.of("default/seeded"), informer.getStore().listKeys());
      }
    }

    @Test
    void chosenRequestsFail() {
      cluster.fail(Failure.of(403).verb("create").resource("configmaps").name("app").times(1));
      var app = client.resource(map("app", "fast"));
      assertEquals(403, assertThrows(KubernetesClientException.class, app::create).getCode());
      cluster.fail(Failure.of(403));
      cluster.clearFailures();
      app.create();
      List<SeenRequest> requests = cluster.requests();
      assertEquals(List.of(403, 201), requests.stream().map(SeenRequest::code).toList());
      assertTrue(requests.get(0).body().orElseThrow().contains("\"mode\":\"fast\""));
      cluster.clearRequests();
      assertEquals(List.of(), cluster.requests());
    }

    @Test
    void aRefusedSeedStoresNothing() {
      var error =
          assertThrows(KubepatchException.class, () -> cluster.seed(manifest("a"), manifest("B")));
      assertEquals("metadata.name", error.causes().get(0).field());
      assertNull(client.configMaps().withName("a").get());
      cluster.seed(Support.ROOT.resolve("cluster/clients/chart/crds/widget.yaml"));
      var definitions = client.apiextensions().v1().customResourceDefinitions();
      assertEquals(1, definitions.list().getItems().size());
    }
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class OneForTheClass {
    @RegisterExtension
    static final ClusterExtension OLDEST = new ClusterExtension(() -> Cluster.start("1.31"));

    Cluster shared;

    @BeforeAll
    void open(Cluster cluster) {
      shared = cluster;
    }

    @RepeatedTest(2)
    void itStaysOpen(Cluster cluster) {
      assertSame(shared, cluster);
      try (var client = connect(cluster)) {
        assertEquals("31", client.getKubernetesVersion().getMinor());
      }
    }
  }

  @Test
  void withNoControllersADeletedNamespaceStays() {
    try (var cluster = Cluster.start(null, Map.of(), "none");
        var client = connect(cluster)) {
      client.namespaces().withName("kube-node-lease").delete();
      var namespace = client.namespaces().withName("kube-node-lease").get();
      assertEquals("Terminating", namespace.getStatus().getPhase());
    }
  }

  private record Recorder(BlockingQueue<String> events) implements ResourceEventHandler<ConfigMap> {
    @Override
    public void onAdd(ConfigMap map) {
      events.add("add " + map.getMetadata().getName());
    }

    @Override
    public void onUpdate(ConfigMap old, ConfigMap map) {
      events.add("update " + map.getData());
    }

    @Override
    public void onDelete(ConfigMap map, boolean isFinalStateUnknown) {
      events.add("delete " + map.getMetadata().getName());
    }
  }
}
