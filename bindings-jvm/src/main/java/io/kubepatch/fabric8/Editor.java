package io.kubepatch.fabric8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.kubepatch.Kubepatch;
import io.kubepatch.Options;
import io.kubepatch.PatchType;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Sends only what an edit changed, so other writers' changes survive. The patch is strategic for a
 * built-in kind, and a merge patch for any other. An edit that changes nothing sends nothing.
 */
public final class Editor {
  private final KubernetesClient client;
  private final Fabric8Models models;
  private final Options options;

  /** Edits with no lock. */
  public Editor(KubernetesClient client) {
    this(client, Options.NONE);
  }

  /**
   * Edits with options.
   *
   * @param options {@code fieldManager}, {@code schema}, {@code type}, and {@code lock}, with which
   *     the client throws a 409 if the object has changed since it was read
   */
  public Editor(KubernetesClient client, Options options) {
    this.client = client;
    this.models = new Fabric8Models(client.getKubernetesSerialization());
    this.options = Objects.requireNonNull(options, "options");
  }

  /**
   * Patches an object.
   *
   * @param read the object as it was read, which is not changed
   * @param change edits a copy of it
   * @return what the server stored, or {@code read} if there was no change
   */
  public <T extends HasMetadata> T edit(T read, Consumer<? super T> change) {
    return send(read, change, null);
  }

  /**
   * Like {@link #edit}, through the status subresource, so a server ignores changes to the spec.
   */
  public <T extends HasMetadata> T editStatus(T read, Consumer<? super T> change) {
    return send(read, change, "status");
  }

  private <T extends HasMetadata> T send(T read, Consumer<? super T> change, String subresource) {
    // Both sides take the same trip through JSON, so that it makes no difference of its own.
    T edited = models.copy(read);
    String original = models.toJson(edited);
    change.accept(edited);
    String modified = models.toJson(edited);

    PatchType type = options.type().orElseGet(() -> Kubepatch.patchType(original, options));
    Options typed = options.toBuilder().type(type).build();
    String unlocked = Kubepatch.diff(original, modified, typed.toBuilder().lock(false).build());
    if (unlocked.equals("{}") || unlocked.equals("[]")) {
      return read;
    }

    PatchContext context = PatchContext.of(clientType(type));
    options.fieldManager().ifPresent(context::setFieldManager);
    String patch = Kubepatch.diff(original, modified, typed);
    var resource = client.resource(read);
    return subresource == null
        ? resource.patch(context, patch)
        : resource.subresource(subresource).patch(context, patch);
  }

  private static io.fabric8.kubernetes.client.dsl.base.PatchType clientType(PatchType type) {
    String wanted = Kubepatch.contentType(type);
    for (var candidate : io.fabric8.kubernetes.client.dsl.base.PatchType.values()) {
      if (candidate.getContentType().equals(wanted)) {
        return candidate;
      }
    }
    throw new IllegalArgumentException("fabric8 cannot send " + wanted);
  }
}
