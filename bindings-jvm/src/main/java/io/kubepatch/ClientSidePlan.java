package io.kubepatch;

import java.util.Optional;

/**
 * What {@code kubectl apply} sends.
 *
 * @param patchType the type of the patch
 * @param patch its JSON, or none if the object does not exist yet
 * @param manifest the JSON to create the object from, with the last-applied annotation
 * @param masked the object is a Secret, so the plan prints without its documents
 */
public record ClientSidePlan(
    PatchType patchType, Optional<String> patch, String manifest, boolean masked) {
  static ClientSidePlan from(Json json) {
    return new ClientSidePlan(
        PatchType.from(json.get("patchType")),
        json.get("patch").unlessNull(),
        json.get("manifest").toString(),
        json.find("masked").isPresent());
  }

  @Override
  public String toString() {
    String documents = masked ? "..." : "patch=" + patch + ", manifest=" + manifest;
    return "ClientSidePlan[patchType=" + patchType + ", " + documents + "]";
  }
}
