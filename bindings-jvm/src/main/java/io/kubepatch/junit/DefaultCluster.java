package io.kubepatch.junit;

import io.kubepatch.Cluster;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Points fabric8's default configuration at the newest open cluster, so that a client which the
 * code under test makes for itself cannot reach the developer's own. System properties come before
 * the environment there.
 */
final class DefaultCluster {
  private static final Deque<Cluster> OPEN = new ArrayDeque<>();

  /** The properties from before the first open cluster. Null stands for one that was not set. */
  private static final Map<String, String> ORIGINAL = new HashMap<>();

  private DefaultCluster() {}

  static synchronized Cluster add(Cluster cluster) {
    OPEN.addLast(cluster);
    pointAt(cluster);
    return cluster;
  }

  static synchronized void remove(Cluster cluster) {
    OPEN.remove(cluster);
    if (!OPEN.isEmpty()) {
      pointAt(OPEN.getLast());
      return;
    }
    ORIGINAL.forEach(
        (name, value) -> {
          if (value == null) {
            System.clearProperty(name);
          } else {
            System.setProperty(name, value);
          }
        });
    ORIGINAL.clear();
  }

  private static void pointAt(Cluster cluster) {
    set("kubeconfig", cluster.kubeconfig().toString());
    set("kubernetes.master", cluster.url());
    set("kubernetes.auth.tryKubeConfig", "true");
  }

  private static void set(String name, String value) {
    String previous = System.setProperty(name, value);
    if (!ORIGINAL.containsKey(name)) {
      ORIGINAL.put(name, previous);
    }
  }
}
