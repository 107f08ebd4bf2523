package io.kubepatch.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.SSABasedGenericKubernetesResourceMatcher;
import io.kubepatch.ErrorKind;
import io.kubepatch.KubepatchException;
import io.kubepatch.Options;
import io.kubepatch.Report;
import io.kubepatch.Schema;
import io.kubepatch.fabric8.Fabric8Models;

/**
 * Tells the operator SDK to apply a dependent resource only when a server would store something.
 * Name it in {@code @KubernetesDependent(matcher = KubepatchMatcher.class)}.
 *
 * <p>It cannot see what a mutating webhook would change. For custom resources, or a chosen version
 * of Kubernetes, name a subclass whose constructor passes a {@link Schema}.
 *
 * @param <R> the dependent resource
 */
public class KubepatchMatcher<R extends HasMetadata>
    extends SSABasedGenericKubernetesResourceMatcher<R> {
  private final Options options;

  /** Matches the built-in kinds. */
  public KubepatchMatcher() {
    options = Options.NONE;
  }

  /** Matches the kinds of a schema, which must stay open. */
  public KubepatchMatcher(Schema schema) {
    options = Options.builder().schema(schema).build();
  }

  /**
   * {@return whether the SDK's forced apply of {@code desired} would leave {@code actual} as it is}
   * An apply that a server would refuse is no match, so the operator gets the server's own error.
   *
   * @throws KubepatchException if the schema lacks the kind
   */
  @Override
  public boolean matches(R actual, R desired, Context<?> context) {
    var models = new Fabric8Models(context.getClient().getKubernetesSerialization());
    String manager = context.getControllerConfiguration().fieldManager();
    Options apply = options.toBuilder().fieldManager(manager).force(true).build();
    try {
      Report report = models.preview(actual, desired, apply);
      return !report.needsWrite() && report.errors().isEmpty();
    } catch (KubepatchException error) {
      if (error.kind() == ErrorKind.UNKNOWN_KIND || error.status().isEmpty()) {
        throw error;
      }
      return false;
    }
  }
}
