package io.kubepatch.fabric8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kubepatch.FieldError;
import io.kubepatch.Kubepatch;
import io.kubepatch.Models;
import io.kubepatch.Options;
import io.kubepatch.Owner;
import io.kubepatch.Report;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The operations on the models of fabric8 7 and 8. A {@code live} object may be null. */
public final class Fabric8Models extends Models {
  private final KubernetesSerialization serialization;
  private final boolean hasDefaultSettings;

  /** Converts with fabric8's default settings, which is the faster way. */
  public Fabric8Models() {
    serialization = new KubernetesSerialization();
    hasDefaultSettings = true;
  }

  /** Converts as a client does, given its {@code getKubernetesSerialization()}. */
  public Fabric8Models(KubernetesSerialization serialization) {
    this.serialization = Objects.requireNonNull(serialization, "serialization");
    hasDefaultSettings = false;
  }

  @Override
  public String toJson(Object model) {
    Objects.requireNonNull(model, "model");
    Optional<String> written = hasDefaultSettings ? ModelWriter.write(model) : Optional.empty();
    return written.orElseGet(() -> serialization.asJson(model));
  }

  @Override
  public <T> T fromJson(String json, Class<T> type) {
    return serialization.unmarshal(json, type);
  }

  @Override
  protected Optional<String> definitionOf(Object model) {
    Class<?> type = model.getClass();
    if (model instanceof HasMetadata || !type.getPackageName().startsWith(GeneratedClass.PACKAGE)) {
      return Optional.empty();
    }
    // Where a group has several versions, the package ends with one: batch.v1.JobSpec.
    String folder = type.getPackageName().substring(type.getPackageName().lastIndexOf('.') + 1);
    return Optional.of((folder.matches("v\\d.*") ? folder : "v1") + "." + type.getSimpleName());
  }

  /** {@link Kubepatch#serverSideApply} for models. */
  public <T extends HasMetadata> T serverSideApply(T live, T manifest, Options options) {
    return like(manifest, Kubepatch.serverSideApply(orNull(live), toJson(manifest), options));
  }

  /** {@link Kubepatch#serverCreate} for a model. */
  public <T extends HasMetadata> T serverCreate(T object, Options options) {
    return like(object, Kubepatch.serverCreate(toJson(object), options));
  }

  /** {@link Kubepatch#serverUpdate} for models. */
  public <T extends HasMetadata> T serverUpdate(T live, T object, Options options) {
    return like(object, Kubepatch.serverUpdate(orNull(live), toJson(object), options));
  }

  /** {@link Kubepatch#serverPatch} for a model. */
  public <T extends HasMetadata> T serverPatch(T live, String patch, Options options) {
    return like(live, Kubepatch.serverPatch(orNull(live), patch, options));
  }

  /** {@link Kubepatch#preview(String, String, Options)} for models. */
  public <T extends HasMetadata> Report preview(T live, T body, Options options) {
    return Kubepatch.preview(orNull(live), toJson(body), options);
  }

  /** {@link Kubepatch#validate(String, Options)} for a model. */
  public List<FieldError> validate(HasMetadata object, Options options) {
    return Kubepatch.validate(toJson(object), options);
  }

  /** {@link Kubepatch#owners} for a model. */
  public List<Owner> owners(HasMetadata object) {
    return Kubepatch.owners(toJson(object));
  }

  /** {@link Kubepatch#extract} for a model. */
  public <T extends HasMetadata> T extract(T object, Options options) {
    return like(object, Kubepatch.extract(toJson(object), options));
  }

  <T> T copy(T model) {
    return like(model, toJson(model));
  }

  private String orNull(HasMetadata live) {
    return live == null ? null : toJson(live);
  }
}
