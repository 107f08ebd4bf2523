package io.kubepatch;

import static io.kubepatch.Support.refusal;
import static io.kubepatch.Support.yaml;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependent;
import io.kubepatch.fabric8.Editor;
import io.kubepatch.operator.KubepatchMatcher;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The matcher in a running operator. The judge is whether a real apply makes a new version. */
class MatcherTest extends WithCluster {
  private static final String MANAGER = "shop";
  private static final BlockingQueue<Context<ConfigMap>> RECONCILED = new LinkedBlockingQueue<>();
  private static final AtomicInteger UPDATES = new AtomicInteger();

  private static Operator operator;
  private static ConfigMap primary;
  private static Context<ConfigMap> context;

  private final KubepatchMatcher<HasMetadata> matcher = new KubepatchMatcher<>();

  /** Public, as the SDK makes one by reflection. */
  @KubernetesDependent(matcher = KubepatchMatcher.class)
  public static class Web extends CRUDKubernetesDependentResource<Deployment, ConfigMap> {
    @Override
    protected Deployment desired(ConfigMap shop, Context<ConfigMap> context) {
      String spec = "{hostNetwork: false, containers: [{name: a, image: %s}]}";
      return (Deployment)
          named("dependent", deployment(spec.formatted(shop.getData().get("image"))));
    }

    @Override
    public Deployment update(
        Deployment actual, Deployment desired, ConfigMap shop, Context<ConfigMap> context) {
      UPDATES.incrementAndGet();
      return super.update(actual, desired, shop, context);
    }
  }

  @Workflow(dependents = @Dependent(type = Web.class))
  @ControllerConfiguration(name = MANAGER, generationAwareEventProcessing = false)
  static class Shop implements Reconciler<ConfigMap> {
    @Override
    public UpdateControl<ConfigMap> reconcile(ConfigMap shop, Context<ConfigMap> context) {
      RECONCILED.add(context);
      return UpdateControl.noUpdate();
    }
  }

  @BeforeAll
  static void start() throws InterruptedException {
    var shop = named("shop", "{apiVersion: v1, kind: ConfigMap, data: {image: a}}");
    shop.getMetadata().setLabels(Map.of("role", "shop"));
    primary = (ConfigMap) apply(shop, "ci");
    operator = new Operator(settings -> settings.withKubernetesClient(connect()));
    operator.register(new Shop(), settings -> settings.withLabelSelector("role=shop"));
    operator.start();
    context = reconciliationOf(primary);
  }

  @AfterAll
  static void stop() {
    operator.stop();
  }

  private static Context<ConfigMap> reconciliationOf(ConfigMap shop) throws InterruptedException {
    Context<ConfigMap> next;
    do {
      next = RECONCILED.poll(1, TimeUnit.MINUTES);
    } while (!next.getPrimaryResource().getData().equals(shop.getData()));
    return next;
  }

  private static String deployment(String podSpec) {
    return """
        {apiVersion: apps/v1, kind: Deployment,
         spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: %s}}}
        """
        .formatted(podSpec);
  }

  private static HasMetadata named(String name, String manifest) {
    String identity = yaml("metadata: {name: %s, namespace: default}".formatted(name));
    return models.fromJson(
        Kubepatch.patch(yaml(manifest), identity, Support.MERGE), HasMetadata.class);
  }

  private static String version(HasMetadata object) {
    return object.getMetadata().getResourceVersion();
  }

  @Test
  void anOperatorUpdatesOnlyForARealChange() throws InterruptedException {
    var editor = new Editor(client);
    reconciliationOf(editor.edit(primary, shop -> shop.getData().put("unused", "1")));
    assertEquals(0, UPDATES.get());
    reconciliationOf(editor.edit(primary, shop -> shop.getData().put("image", "b")));
    assertEquals(1, UPDATES.get());
  }

  /** An object that a server stores in another form, and an edit that is a real change. */
  private record Case(String name, String manifest, String from, String to) {}

  @TestFactory
  Stream<DynamicTest> theMatcherAgreesWithTheServer() {
    String container =
        deployment("{containers: [{name: a, image: a, %s}], volumes: [{name: v, emptyDir: {}}]}");
    return Stream.of(
            new Case(
                "host-network",
                deployment("{hostNetwork: false, containers: [{name: a, image: a}]}"),
                "false",
                "true"),
            new Case(
                "read-only",
                container.formatted("volumeMounts: [{name: v, mountPath: /v, readOnly: false}]"),
                "false",
                "true"),
            new Case(
                "delay",
                container.formatted(
                    "livenessProbe: {tcpSocket: {port: 1}, initialDelaySeconds: 0}"),
                ": 0",
                ": 5"),
            new Case(
                "field-ref",
                container.formatted(
                    "env: [{name: E, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
                ".name",
                ".uid"),
            new Case(
                "size-limit",
                container.formatted("args: [a]").replace("{}", "{sizeLimit: 1024Mi}"),
                "1024",
                "1025"),
            new Case(
                "ports",
                "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}",
                "80",
                "81"),
            new Case(
                "subjects",
                    """
                {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, subjects: [{kind: User, name: one}],
                 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}}
                """,
                "one", "two"),
            new Case(
                "string-data",
                "{apiVersion: v1, kind: Secret, stringData: {a: one}}",
                "one",
                "two"),
            new Case(
                "dropped-key",
                "{apiVersion: v1, kind: ConfigMap, data: {a: b, c: d}}",
                ", c: d",
                ""))
        .map(it -> dynamicTest(it.name(), () -> check(it)));
  }

  private void check(Case it) {
    HasMetadata desired = named(it.name(), it.manifest());
    HasMetadata actual = apply(desired, MANAGER);
    assertTrue(matcher.matches(actual, desired, context), it.name());
    assertEquals(version(actual), version(apply(desired, MANAGER)), it.name());

    HasMetadata changed = named(it.name(), it.manifest().replace(it.from(), it.to()));
    assertFalse(matcher.matches(actual, changed, context), it.name());
    assertNotEquals(version(actual), version(apply(changed, MANAGER)), it.name());
  }

  @Test
  void anotherWritersChangeCountsOnlyInTheOperatorsFields() {
    var desired = (ConfigMap) named("drift", "{apiVersion: v1, kind: ConfigMap, data: {a: b}}");
    ConfigMap actual =
        new Editor(client).edit(apply(desired, MANAGER), it -> it.getData().put("c", "d"));
    assertTrue(matcher.matches(actual, desired, context));
    actual = new Editor(client).edit(actual, it -> it.getData().put("a", "e"));
    assertFalse(matcher.matches(actual, desired, context));
  }

  @Test
  void anApplyThatAServerRefusesIsNoMatch() {
    HasMetadata desired = named("refused", "{apiVersion: v1, kind: ConfigMap}");
    HasMetadata actual = apply(desired, MANAGER);
    desired.getMetadata().setResourceVersion("1");
    assertFalse(matcher.matches(actual, desired, context));
  }

  @Test
  void aCustomResourceNeedsItsCrd() throws InterruptedException {
    installWidgets();
    HasMetadata desired =
        named("matched", "{apiVersion: example.test/v1, kind: Widget, colour: red}");
    HasMetadata actual = apply(desired, MANAGER);
    assertEquals(
        ErrorKind.UNKNOWN_KIND, refusal(() -> matcher.matches(actual, desired, context)).kind());
    Schema schema = Schema.builtin().withCrds(Support.WIDGET_CRD);
    assertTrue(new KubepatchMatcher<>(schema).matches(actual, desired, context));
  }
}
