package io.kubepatch;

import static io.kubepatch.Support.by;
import static io.kubepatch.Support.refusal;
import static io.kubepatch.Support.yaml;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.kubepatch.fabric8.Editor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The three stories of docs/server.md, with fabric8. */
class StoriesTest extends WithCluster {
  private static DaemonSet kubeProxy(String version, String command) {
    String manifest =
        """
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: kube-proxy, namespace: default}
        spec:
          selector: {matchLabels: {app: kube-proxy}}
          template:
            metadata: {labels: {app: kube-proxy}}
            spec: {containers: [{name: kube-proxy, image: "kube-proxy:%s", command: [%s]}]}
        """;
    return models.fromJson(yaml(manifest.formatted(version, command)), DaemonSet.class);
  }

  private static KubernetesClientException serversRefusal(Executable request) {
    return assertThrows(KubernetesClientException.class, request);
  }

  @Test
  void aThirdManagerConflictsWithKubeadmAndKubectl() {
    DaemonSet created = apply(kubeProxy("1", "proxy"), "kubeadm");
    var plan =
        Kubepatch.clientSideApply(models.toJson(created), models.toJson(kubeProxy("2", "proxy")));
    PatchContext kubectl = PatchContext.of(PatchType.STRATEGIC_MERGE);
    kubectl.setFieldManager("kubectl-client-side-apply");
    DaemonSet live = client.resource(created).patch(kubectl, plan.patch().orElseThrow());

    DaemonSet wanted = kubeProxy("3", "proxy, --v=2");
    var predicted = refusal(() -> models.serverSideApply(live, wanted, by("platform")));
    var actual =
        serversRefusal(() -> client.resource(wanted).fieldManager("platform").serverSideApply());
    assertEquals(actual.getStatus().getMessage(), predicted.status().orElseThrow().message());
    assertEquals(
        Set.of("kubeadm", "kubectl-client-side-apply"),
        predicted.conflicts().stream().map(it -> it.manager().get()).collect(Collectors.toSet()));

    DaemonSet forced =
        models.serverSideApply(live, wanted, by("platform").toBuilder().force(true).build());
    DaemonSet stored = apply(wanted, "platform");
    assertEquals(stored.getSpec(), forced.getSpec());
    assertEquals(Set.copyOf(models.owners(stored)), Set.copyOf(models.owners(forced)));
  }

  @Test
  void aReplaceWithAnOldVersionGets409() {
    String manifest =
        """
        {apiVersion: v1, kind: Pod, metadata: {name: httpd, namespace: default},
         spec: {containers: [{name: httpd, image: httpd}]}}
        """;
    Pod read = apply(models.fromJson(yaml(manifest), Pod.class), "creator");
    Pod live = new Editor(client).editStatus(read, pod -> pod.getStatus().setPhase("Running"));

    Pod edited = models.patch(read, yaml("metadata: {labels: {tier: front}}"));
    var predicted = refusal(() -> models.serverUpdate(live, edited, by("editor")));
    var actual = serversRefusal(() -> client.resource(edited).update());
    assertEquals(ErrorKind.STALE, predicted.kind());
    assertEquals(actual.getStatus().getMessage(), predicted.status().orElseThrow().message());

    var locking = new Editor(client, Options.builder().lock(true).build());
    assertEquals(409, serversRefusal(() -> locking.edit(read, StoriesTest::label)).getCode());
    assertSame(read, locking.edit(read, unchanged -> {}));
    Pod stored = locking.edit(live, StoriesTest::label);
    assertEquals(Map.of("tier", "front"), stored.getMetadata().getLabels());
    assertEquals("Running", stored.getStatus().getPhase());
  }

  private static void label(HasMetadata object) {
    object.getMetadata().setLabels(Map.of("tier", "front"));
  }

  @Test
  void theSmallestPatchKeepsAnotherWritersChange() {
    Deployment read = apply(models.fromJson(Support.DEPLOYMENT, Deployment.class), "ci");
    new Editor(client)
        .edit(
            read,
            it -> {
              it.getSpec().setReplicas(5);
              it.getSpec().getTemplate().getSpec().getContainers().get(0).setImage("web:2");
            });

    var editor = new Editor(client, by("editor"));
    Deployment stored =
        editor.edit(
            read,
            it -> {
              label(it);
              it.getSpec().getTemplate().getSpec().getContainers().remove(1);
            });
    var containers = stored.getSpec().getTemplate().getSpec().getContainers();
    assertEquals(List.of("web:2"), containers.stream().map(it -> it.getImage()).toList());
    assertEquals(5, stored.getSpec().getReplicas());
    assertEquals(2, read.getSpec().getTemplate().getSpec().getContainers().size());
    assertEquals(
        List.of(".metadata.labels", ".metadata.labels.tier"),
        models.owners(stored).stream()
            .filter(it -> it.manager().equals("editor"))
            .map(Owner::path)
            .toList());

    stored =
        editor.editStatus(
            read,
            it -> {
              it.setStatus(new DeploymentStatusBuilder().withObservedGeneration(1L).build());
              it.getSpec().setReplicas(9);
            });
    assertEquals(1, stored.getStatus().getObservedGeneration());
    assertEquals(5, stored.getSpec().getReplicas());
  }

  @Test
  void aCustomResourceIsEditedWithAMergePatch() throws InterruptedException {
    installWidgets();
    var widget = models.fromJson(Support.WIDGET, GenericKubernetesResource.class);
    widget.getMetadata().setName("edited");
    widget.setAdditionalProperty("colour", "red");
    var read = apply(widget, "ci");
    new Editor(client).edit(read, it -> it.setAdditionalProperty("size", 8));
    var stored = new Editor(client).edit(read, it -> it.getAdditionalProperties().remove("colour"));
    assertEquals(Map.of("size", 8), stored.getAdditionalProperties());
  }
}
