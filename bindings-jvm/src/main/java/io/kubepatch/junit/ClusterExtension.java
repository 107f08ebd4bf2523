package io.kubepatch.junit;

import io.kubepatch.Cluster;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a {@link Cluster} to each test and lifecycle method that has such a parameter.
 *
 * <p>A test and its {@code @BeforeEach} methods get a new cluster, which is closed after the test.
 * Once a {@code @BeforeAll} method or a constructor has asked for one, the whole class shares that.
 * While it is open, it is the default of fabric8's clients, in place of the developer's own.
 */
public final class ClusterExtension
    implements ParameterResolver, AfterEachCallback, AfterAllCallback {
  private static final Namespace NAMESPACE = Namespace.create(ClusterExtension.class);

  private final Supplier<Cluster> start;

  /** For {@code @ExtendWith(ClusterExtension.class)}: clusters of Kubernetes 1.37. */
  public ClusterExtension() {
    this(Cluster::start);
  }

  /** For {@code @RegisterExtension}: clusters of another version, or seeded ones. */
  public ClusterExtension(Supplier<Cluster> start) {
    this.start = start;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Cluster.class;
  }

  @Override
  public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    // The store of a test also sees that of its class.
    return context
        .getStore(NAMESPACE)
        .getOrComputeIfAbsent(this, key -> DefaultCluster.add(start.get()), Cluster.class);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    closeOwnCluster(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    closeOwnCluster(context);
  }

  private void closeOwnCluster(ExtensionContext context) {
    Cluster cluster = context.getStore(NAMESPACE).remove(this, Cluster.class);
    if (cluster != null) {
      DefaultCluster.remove(cluster);
      cluster.close();
    }
  }
}
