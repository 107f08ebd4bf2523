package io.kubepatch;

import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The options of a call. They never change, and a call ignores those of the others, so one instance
 * can serve many calls and threads.
 */
public final class Options {
  /** Every default. */
  public static final Options NONE = builder().build();

  /** Each option's name and JSON. */
  private final Map<String, String> values;

  private final Schema schema;
  private final Snapshot snapshot;

  /** The base and the live objects of a check, by those names. They may hold Secrets. */
  private final Map<String, Manifests> sides;

  private final byte[] json;

  private Options(Builder builder) {
    values = new LinkedHashMap<>(builder.values);
    schema = builder.schema;
    snapshot = builder.snapshot;
    sides = Map.copyOf(builder.sides);
    json = NativeCall.utf8(Json.object(values));
  }

  /** {@return a builder with every default} */
  public static Builder builder() {
    return new Builder(Map.of(), null, null);
  }

  /** {@return a builder that starts from these options} */
  public Builder toBuilder() {
    var builder = new Builder(values, schema, snapshot);
    builder.sides.putAll(sides);
    return builder;
  }

  /** {@return the field manager, if one was set} */
  public Optional<String> fieldManager() {
    return text("fieldManager").map(Json::string);
  }

  /** {@return the patch type, if one was set} */
  public Optional<PatchType> type() {
    return text("type").map(PatchType::from);
  }

  Optional<Json> text(String name) {
    return Optional.ofNullable(values.get(name)).map(Json::new);
  }

  /** The JSON of the base or of the live objects. */
  String side(String name) {
    return sides.containsKey(name) ? sides.get(name).json() : "null";
  }

  /** Runs an operation with these options. */
  Json run(String operation, List<byte[]> documents) {
    try (var call = new NativeCall(operation, documents, json)) {
      return new Json(schema == null ? run(call, 0) : schema.use(kinds -> run(call, kinds)));
    }
  }

  private String run(NativeCall call, long kinds) {
    return snapshot == null ? call.run(kinds, 0) : snapshot.use(it -> call.run(kinds, it));
  }

  @Override
  public String toString() {
    return "Options" + values;
  }

  /** Builds {@link Options}. No argument may be null. */
  public static final class Builder {
    private final Map<String, String> values;
    private final Map<String, Manifests> sides = new LinkedHashMap<>();
    private Schema schema;
    private Snapshot snapshot;

    private Builder(Map<String, String> values, Schema schema, Snapshot snapshot) {
      this.values = new LinkedHashMap<>(values);
      this.schema = schema;
      this.snapshot = snapshot;
    }

    /** The kinds and the version that calls know. The default is {@link Schema#builtin()}. */
    public Builder schema(Schema schema) {
      this.schema = Objects.requireNonNull(schema, "schema");
      return this;
    }

    /** The cluster's other objects, which admission reads. With none, each of them is unknown. */
    public Builder snapshot(Snapshot snapshot) {
      this.snapshot = Objects.requireNonNull(snapshot, "snapshot");
      return this;
    }

    /** The format of the patch. The default is {@link PatchType#STRATEGIC}. */
    public Builder type(PatchType type) {
      return text("type", Spelling.of(type));
    }

    /** The definition of a part of an object, such as "PodSpec". */
    public Builder kind(String kind) {
      return text("kind", kind);
    }

    /** What an overlay does with a list without keys. The default is to refuse a loss. */
    public Builder unkeyedLists(UnkeyedLists unkeyedLists) {
      return text("unkeyedLists", Spelling.of(unkeyedLists));
    }

    /**
     * Puts the {@code resourceVersion} in a patch, so that a server refuses a stale write. By
     * default, only a patch that replaces a list to keep its duplicate keys is locked.
     */
    public Builder lock(boolean lock) {
      return set("lock", lock);
    }

    /** Gives Kubernetes' own patch, even where that loses list items. */
    public Builder faithful(boolean faithful) {
      return set("faithful", faithful);
    }

    /** With false, {@code diff3} refuses to overwrite another writer's change. */
    public Builder overwrite(boolean overwrite) {
      return set("overwrite", overwrite);
    }

    /** The writer's name in {@code managedFields}. */
    public Builder fieldManager(String fieldManager) {
      return text("fieldManager", fieldManager);
    }

    /** Lets an apply take fields that other managers own. */
    public Builder force(boolean force) {
      return set("force", force);
    }

    /** The subresource that is written, such as "status" or "scale". */
    public Builder subresource(String subresource) {
      return text("subresource", subresource);
    }

    /** The time for {@code managedFields}. The default is the clock. */
    public Builder now(Instant now) {
      return text("now", now.toString());
    }

    /** With false, a sketch is stored that a server's validation or admission would refuse. */
    public Builder validate(boolean validate) {
      return set("validate", validate);
    }

    /** How a preview's body would be sent. The default is {@link Via#SERVER_SIDE}. */
    public Builder via(Via via) {
      return text("via", Spelling.of(via));
    }

    /** Leaves a Secret's values unmasked in a preview. */
    public Builder showSecrets(boolean showSecrets) {
      return set("showSecrets", showSecrets);
    }

    /** The managers whose updates {@code migrate} hands over. */
    public Builder fromManagers(String... fromManagers) {
      return texts("fromManagers", fromManagers);
    }

    /** The applier to which {@code migrate} hands the fields. */
    public Builder toManager(String toManager) {
      return text("toManager", toManager);
    }

    /** For a check: the previous revision, which is applied to an empty cluster first. */
    public Builder base(Manifests base) {
      sides.put("base", Objects.requireNonNull(base, "base"));
      return this;
    }

    /** For a check: the objects as the cluster has them, with their {@code managedFields}. */
    public Builder live(Manifests live) {
      sides.put("live", Objects.requireNonNull(live, "live"));
      return this;
    }

    /** For a check: as kubectl's {@code --namespace}. */
    public Builder namespace(String namespace) {
      return text("namespace", namespace);
    }

    /** Lets a check remove a live object that was applied, and that no manifest names. */
    public Builder prune(boolean prune) {
      return set("prune", prune);
    }

    /** Has a check predict {@code helm upgrade --install} of this release. */
    public Builder helm(String release) {
      return text("helm", release);
    }

    /** Says that the cluster has no objects but those that a check is given. */
    public Builder complete(boolean complete) {
      return set("complete", complete);
    }

    /** What else a check fails for: "warning", "change" or "unchecked". */
    public Builder failOn(String... failOn) {
      return texts("failOn", failOn);
    }

    /** The codes of the warnings that a check leaves out. */
    public Builder ignore(String... codes) {
      return texts("ignore", codes);
    }

    /** {@return the options so far} */
    public Options build() {
      return new Options(this);
    }

    private Builder text(String name, String value) {
      return set(name, Json.quote(Objects.requireNonNull(value, name)));
    }

    private Builder texts(String name, String... values) {
      List<String> quoted = Arrays.stream(values).map(Json::quote).toList();
      return set(name, "[" + String.join(",", quoted) + "]");
    }

    private Builder set(String name, Object json) {
      values.put(name, json.toString());
      return this;
    }
  }
}
