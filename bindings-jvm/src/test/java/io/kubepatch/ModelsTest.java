package io.kubepatch;

import static io.kubepatch.Support.DEPLOYMENT;
import static io.kubepatch.Support.assertJson;
import static io.kubepatch.Support.by;
import static io.kubepatch.Support.yaml;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.JobSpec;
import io.kubepatch.fabric8.Fabric8Models;
import io.kubepatch.official.OfficialModels;
import io.kubernetes.client.openapi.models.CoreV1Event;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.kubernetes.client.openapi.models.V1PodSpec;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ModelsTest {
  private static final String POD_SPEC =
      yaml(
          "{containers: [{name: a}, {name: b}], hostIPC: true, volumes: [{name: v, emptyDir: {}}]}");

  private final Fabric8Models fabric8 = new Fabric8Models();
  private final OfficialModels official = new OfficialModels();

  private static <T> void checkPatches(Models models, Class<T> deployment, Class<?> podSpec) {
    T original = models.fromJson(DEPLOYMENT, deployment);
    String newer = DEPLOYMENT.replace("web:1", "web:2");
    T modified = models.fromJson(newer, deployment);
    assertJson(DEPLOYMENT, models.toJson(original));
    String patch = models.diff(original, modified);
    assertJson(Kubepatch.diff(DEPLOYMENT, newer), patch);
    assertEquals(modified, models.patch(original, patch));
    assertEquals(Optional.of(modified), models.overlay(original, patch));
    assertEquals(patch, models.diff3(original, modified, original));
    assertEquals("{}", models.diff3(original, modified, modified, Options.NONE));

    Object fragment = models.fromJson(POD_SPEC, podSpec);
    assertJson(
        "{containers: [{name: a}, {name: b, image: c}], volumes: [{name: v, emptyDir: {}}]}",
        models.toJson(
            models.patch(fragment, yaml("{hostIPC: null, containers: [{name: b, image: c}]}"))));
  }

  @Test
  void fabric8ModelsGoInAndOut() {
    checkPatches(fabric8, Deployment.class, PodSpec.class);
    assertEquals(3, fabric8.patch(new JobSpec(), "{\"completions\":3}").getCompletions());
  }

  @Test
  void fabric8ModelsKeepTheirOwners() {
    Deployment manifest = fabric8.fromJson(DEPLOYMENT, Deployment.class);
    Deployment live = fabric8.serverSideApply(null, manifest, by("ci"));
    assertFalse(fabric8.preview(live, manifest, by("ci")).needsWrite());
    assertEquals(manifest, fabric8.extract(live, by("ci")));
    assertEquals(List.of(), fabric8.validate(manifest, Options.NONE));

    Options scaler = by("scaler").toBuilder().type(PatchType.MERGE).build();
    Deployment scaled = fabric8.serverPatch(live, yaml("spec: {replicas: 5}"), scaler);
    assertTrue(fabric8.owners(scaled).stream().anyMatch(owner -> owner.manager().equals("scaler")));
    Deployment created = fabric8.serverCreate(manifest, by("ci"));
    assertEquals(
        1, fabric8.serverUpdate(created, manifest, by("ci")).getMetadata().getGeneration());
  }

  @Test
  void officialModelsGoInAndOut() {
    checkPatches(official, V1Deployment.class, V1PodSpec.class);
  }

  @Test
  void anOfficialModelsEmptyListIsNoChange() {
    V1PodSpec withNull = official.fromJson(POD_SPEC, V1PodSpec.class).tolerations(null);
    V1PodSpec withEmpty = official.fromJson(POD_SPEC, V1PodSpec.class).tolerations(List.of());
    assertEquals("{}", official.diff(withNull, withEmpty));
    assertJson("{volumes: null}", official.diff(withNull, withEmpty.volumes(List.of())));
  }

  @Test
  void anOfficialListItemIsKnownByItsClass() {
    V1Deployment item =
        official.fromJson(DEPLOYMENT, V1Deployment.class).apiVersion(null).kind(null);
    V1Deployment patched = official.patch(item, yaml("spec: {replicas: 5}"));
    assertEquals(5, patched.getSpec().getReplicas());
    assertNull(patched.getKind());
    assertJson("{count: 2}", official.diff(new CoreV1Event(), new CoreV1Event().count(2)));
  }

  @Test
  void aFieldThatAnOfficialModelLacksIsNeverDropped() {
    V1PodSpec spec = official.fromJson(POD_SPEC, V1PodSpec.class);
    assertThrows(IllegalArgumentException.class, () -> official.patch(spec, "{\"newer\":1}"));
  }
}
