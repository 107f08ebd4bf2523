package io.kubepatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the code of docs/java.md as one method. It must print what follows each arrow. */
class DocsTest {
  private static final String BLOCK = "(?s)```java\n(.*?)```";
  private static final String PAGE_CLASS =
      """
      %s
      public class Page {
        public static void run(io.fabric8.kubernetes.client.KubernetesClient client) {
      %s
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void theExamplesThatNeedNoCluster() throws Exception {
    run(null);
  }

  @Test
  @Tag("cluster")
  void allExamples() throws Exception {
    try (KubernetesClient client = WithCluster.connect()) {
      run(client);
    }
  }

  /** The page shows a test class, whose source is compiled and run with the others. */
  @Test
  void theExampleOfTheTestingPage() throws Exception {
    Path source = Path.of("bindings-jvm/src/test/java/io/kubepatch/SettingsTest.java");
    String page = Files.readString(Support.ROOT.resolve("docs/testing.md"));
    String test = Files.readString(Support.ROOT.resolve(source));
    assertEquals(List.of(test.substring(test.indexOf("@ExtendWith"))), find(BLOCK, page));
  }

  private static List<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(it -> it.group(1)).toList();
  }

  private void run(KubernetesClient client) throws Exception {
    var blocks = find(BLOCK, Files.readString(Support.ROOT.resolve("docs/java.md")));
    String code =
        String.join(
            "", blocks.stream().filter(it -> client != null || !it.contains("(client")).toList());
    String imports = "(?m)^(import .*)$";
    Path source = folder.resolve("Page.java");
    Files.writeString(
        source,
        PAGE_CLASS.formatted(String.join("\n", find(imports, code)), code.replaceAll(imports, "")));
    String[] arguments = {"-proc:none", "-encoding", "UTF-8", source.toString()};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));

    var printed = new ByteArrayOutputStream();
    PrintStream standard = System.out;
    try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      System.setOut(new PrintStream(printed, true, UTF_8));
      loader.loadClass("Page").getMethod("run", KubernetesClient.class).invoke(null, client);
    } finally {
      System.setOut(standard);
    }
    List<String> expected = find("// → (.*)", code);
    assertFalse(expected.isEmpty());
    assertEquals(expected, printed.toString(UTF_8).lines().toList());
  }
}
