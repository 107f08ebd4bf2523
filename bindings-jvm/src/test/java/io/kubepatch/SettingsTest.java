package io.kubepatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.kubepatch.junit.ClusterExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ClusterExtension.class)
class SettingsTest {
  @Test
  void theClientTriesAgain(Cluster cluster) {
    cluster.seed("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}");
    cluster.fail(Failure.of(503).verb("delete").times(1));

    Config config = Config.fromKubeconfig(cluster.kubeconfig().toFile());
    try (var client = new KubernetesClientBuilder().withConfig(config).build()) {
      client.configMaps().withName("settings").delete();
    }
    assertEquals(List.of(503, 200), cluster.requests().stream().map(SeenRequest::code).toList());
  }
}
