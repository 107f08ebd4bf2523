package io.kubepatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A webhook in the test's own process, which uses the API while it is called. */
class WebhookTest {
  private static final String PASSWORD = "for-a-test";

  private static final String CONFIGURATION =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: shop}
      webhooks:
      - name: settings.example.com
        clientConfig: {service: {namespace: shop, name: hooks}, caBundle: %s}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
        sideEffects: None
        admissionReviewVersions: [v1]
        timeoutSeconds: 30
      """;

  private static final String ANSWER =
      """
      {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response":
        {"uid": "%s", "allowed": %b, "status": {"code": 403, "message": "one is enough"}}}
      """;

  @Test
  void aRoutedWebhookReadsTheClusterAndRefuses(@TempDir Path folder) throws Exception {
    KeyStore keys = newKeys(folder.resolve("keys.p12"));
    HttpsServer server = serverWith(keys);
    try (Cluster cluster = Cluster.start();
        var client =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(cluster.kubeconfig().toFile()))
                .build()) {
      server.createContext("/", exchange -> allowOnlyTheFirst(exchange, client));
      server.start();
      cluster.seed(CONFIGURATION.formatted(caBundle(keys)));
      cluster.routeService("shop", "hooks", "https://127.0.0.1:" + server.getAddress().getPort());

      create(client, "a");
      var refusal = assertThrows(KubernetesClientException.class, () -> create(client, "b"));
      assertEquals(403, refusal.getCode());
      assertTrue(refusal.getStatus().getMessage().endsWith("denied the request: one is enough"));
      assertThrows(
          KubepatchException.class,
          () -> cluster.routeService("shop", "hooks", "http://127.0.0.1:1"));
    } finally {
      server.stop(0);
    }
  }

  private static void create(KubernetesClient client, String name) {
    var manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}".formatted(name);
    client.resource(manifest).create();
  }

  private static void allowOnlyTheFirst(HttpExchange exchange, KubernetesClient client)
      throws IOException {
    try (exchange) {
      var serialization = client.getKubernetesSerialization();
      var review = serialization.unmarshal(exchange.getRequestBody(), AdmissionReview.class);
      boolean isFirst = client.configMaps().list().getItems().isEmpty();
      byte[] answer = ANSWER.formatted(review.getRequest().getUid(), isFirst).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }

  private static KeyStore newKeys(Path file) throws Exception {
    var keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    var builder = new ProcessBuilder(keytool, "-genkeypair", "-keystore", file.toString());
    String rest = "-alias hooks -keyalg EC -dname CN=hooks -ext SAN=dns:hooks.shop.svc -storepass ";
    for (String word : (rest + PASSWORD).split(" ")) {
      builder.command().add(word);
    }
    assertEquals(0, builder.start().waitFor());
    return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
  }

  private static HttpsServer serverWith(KeyStore keys)
      throws GeneralSecurityException, IOException {
    var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(keys, PASSWORD.toCharArray());
    var tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);
    var server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return server;
  }

  private static String caBundle(KeyStore keys) throws GeneralSecurityException {
    String body = Base64.getMimeEncoder().encodeToString(keys.getCertificate("hooks").getEncoded());
    String pem = "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n";
    return Base64.getEncoder().encodeToString(pem.getBytes(UTF_8));
  }
}
