package io.kubepatch;

import java.util.List;
import java.util.Optional;

/**
 * What becomes of one manifest, or of one object that a deploy removes. Each part of the identity
 * is empty where the manifest has none.
 *
 * @param apiVersion as the manifest has it
 * @param kind as the manifest has it
 * @param namespace the manifest's, or else the check's
 * @param name as the manifest has it
 * @param file none unless the object comes from a named file
 * @param line the object's first line, from one
 * @param verdict "refused", "needs-replace" or "pods-refused", for which a check fails, or
 *     "removed", "changed", "created", "unchecked" or "unchanged"
 * @param changed the deploy creates, changes or removes it, or would if it were not refused
 * @param changes the values that differ, with a Secret's masked unless {@code showSecrets} is set
 * @param findings the errors first, and then by line
 */
public record Outcome(
    String apiVersion,
    String kind,
    String namespace,
    String name,
    Optional<String> file,
    int line,
    String verdict,
    boolean changed,
    List<Change> changes,
    List<Finding> findings) {
  static Outcome from(Json json) {
    return new Outcome(
        orEmpty(json, "apiVersion"),
        orEmpty(json, "kind"),
        orEmpty(json, "namespace"),
        orEmpty(json, "name"),
        json.find("file").map(Json::string),
        Integer.parseInt(json.get("line").toString()),
        json.get("verdict").string(),
        json.get("changed").isTrue(),
        json.get("changes").list(Change::from),
        json.get("findings").list(Finding::from));
  }

  private static String orEmpty(Json json, String name) {
    return json.find(name).map(Json::string).orElse("");
  }
}
