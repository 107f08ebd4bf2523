import io.kubepatch.Kubepatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the patch between two manifests, after checking that it applies. */
public class Job {
  public static void main(String[] paths) throws IOException {
    String original = Kubepatch.loadYaml(Files.readAllBytes(Path.of(paths[0]))).get(0);
    String modified = Kubepatch.loadYaml(Files.readAllBytes(Path.of(paths[1]))).get(0);
    String patch = Kubepatch.diff(original, modified);
    if (!Kubepatch.diff(Kubepatch.patch(original, patch), modified).equals("{}")) {
      throw new AssertionError("the patch does not give the second manifest");
    }
    System.out.println(patch);
  }
}
