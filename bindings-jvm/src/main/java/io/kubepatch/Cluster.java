package io.kubepatch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An in-memory Kubernetes API for tests, which listens on loopback until it is closed. Threads may
 * share it. {@link io.kubepatch.junit.ClusterExtension} gives each test one.
 *
 * <p>It stores objects, calls webhooks, collects garbage and empties deleted namespaces. No
 * container runs.
 */
public final class Cluster implements AutoCloseable {
  private final String url;
  private final Path kubeconfig;

  /** Zero once it is closed. No cleaner frees it, as clients may go on using a forgotten server. */
  private long handle;

  Cluster(long handle, Json address) {
    this.handle = handle;
    url = address.get("url").string();
    kubeconfig = Path.of(address.get("kubeconfig").string());
  }

  /** {@return a cluster of Kubernetes 1.37, which is ready for requests} */
  public static Cluster start() {
    return start(null);
  }

  /** {@return a cluster of a version, such as "1.36"} */
  public static Cluster start(String version) {
    return start(version, Map.of());
  }

  /** {@return a cluster of a version, which may be null, with some feature gates set} */
  public static Cluster start(String version, Map<String, Boolean> featureGates) {
    return start(version, featureGates, "basic");
  }

  /**
   * {@return a cluster with these controllers} With "none", nothing collects garbage or empties
   * namespaces, as under envtest. With "workloads", Deployments and the like also get their Pods
   * and status. The default is "basic".
   */
  public static Cluster start(
      String version, Map<String, Boolean> featureGates, String controllers) {
    return start(version, featureGates, controllers, List.of());
  }

  /** {@return a cluster without some admission plugins, such as "ServiceAccount"} */
  public static Cluster start(
      String version,
      Map<String, Boolean> featureGates,
      String controllers,
      List<String> disableAdmissionPlugins) {
    var options = new HashMap<>(Schema.release(version, featureGates, disableAdmissionPlugins));
    options.put("controllers", Json.quote(controllers));
    try (var call = new NativeCall("", List.of(), NativeCall.utf8(Json.object(options)))) {
      return call.startCluster();
    }
  }

  /** {@return the address, as in {@code https://127.0.0.1:40123}} */
  public String url() {
    return url;
  }

  /** {@return a kubeconfig with the server's address, certificate authority and token} */
  public Path kubeconfig() {
    return kubeconfig;
  }

  /**
   * Stores the objects of YAML or JSON texts, in place of any that have their names.
   *
   * @throws KubepatchException if one is refused, and then none is stored
   */
  public void seed(String... manifests) {
    call("seed", Arrays.stream(manifests).map(NativeCall::utf8).toList());
  }

  /** As {@link #seed(String...)}, for files. */
  public void seed(Path... files) {
    var texts = new ArrayList<byte[]>();
    try {
      for (Path file : files) {
        texts.add(Files.readAllBytes(file));
      }
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    call("seed", texts);
  }

  /** {@return the latest requests of clients, oldest first} */
  public List<SeenRequest> requests() {
    return new Json(call("requests", List.of())).list(SeenRequest::from);
  }

  /** Forgets the requests so far. */
  public void clearRequests() {
    call("clearRequests", List.of());
  }

  /** Makes the requests that match fail. Where several failures match, the first counts. */
  public void fail(Failure failure) {
    call("fail", List.of(NativeCall.utf8(failure.toString())));
  }

  /** Lets every request through again. */
  public void clearFailures() {
    call("clearFailures", List.of());
  }

  /**
   * Says where the webhooks that name this {@code service} are, as in {@code
   * https://127.0.0.1:9443}.
   *
   * @throws KubepatchException unless the URL is HTTPS on loopback
   */
  public void routeService(String namespace, String name, String url) {
    var route =
        Map.of(
            "namespace", Json.quote(namespace), "name", Json.quote(name), "url", Json.quote(url));
    call("routeService", List.of(NativeCall.utf8(Json.object(route))));
  }

  /**
   * {@return a kubeconfig for a user who may do only what the roles grant} A name like {@code
   * system:serviceaccount:shop:web} also gets the groups of a ServiceAccount.
   *
   * @throws KubepatchException if the name is empty
   */
  public Path kubeconfigFor(String user, String... groups) {
    String listed = String.join(",", Arrays.stream(groups).map(Json::quote).toList());
    String request = Json.object(Map.of("user", Json.quote(user), "groups", "[" + listed + "]"));
    return Path.of(new Json(call("kubeconfigFor", List.of(NativeCall.utf8(request)))).string());
  }

  /** Ends every connection, and removes the kubeconfig. */
  @Override
  public synchronized void close() {
    Library.kubepatch_cluster_free(handle);
    handle = 0;
  }

  private synchronized String call(String operation, List<byte[]> documents) {
    if (handle == 0) {
      throw new IllegalStateException("the cluster is closed");
    }
    try (var call = new NativeCall(operation, documents, new byte[0])) {
      return call.runOnCluster(handle);
    }
  }
}
