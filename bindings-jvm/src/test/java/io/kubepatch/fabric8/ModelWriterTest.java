package io.kubepatch.fabric8;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ModelWriterTest {
  @Test
  void aLiveDeploymentIsNotLeftToFabric8() throws IOException {
    var fabric8 = new KubernetesSerialization();
    String text = Files.readString(Path.of("../benches/workloads/deployment/live.json"));
    HasMetadata live = fabric8.unmarshal(text);
    assertEquals(Optional.of(fabric8.asJson(live)), ModelWriter.write(live));
  }

  @Test
  void aUsersSubclassIs() {
    assertEquals(Optional.empty(), ModelWriter.write(new ConfigMap() {}));
  }
}
