package io.kubepatch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Every operation, on JSON text.
 *
 * <p>The calls are thread-safe, and refuse bad input with a {@link KubepatchException}. Only a
 * {@code live} object may be null, which says that it does not exist yet. Every call with {@link
 * Options} takes a {@code schema}.
 */
public final class Kubepatch {
  private Kubepatch() {}

  /** {@return the patch that turns {@code original} into {@code modified}} */
  public static String diff(String original, String modified) {
    return diff(original, modified, Options.NONE);
  }

  /**
   * {@return the patch that turns {@code original} into {@code modified}}
   *
   * @param options {@code type}, {@code lock}, {@code faithful} and {@code kind}
   */
  public static String diff(String original, String modified, Options options) {
    return call("diff", options, original, modified).toString();
  }

  /**
   * {@return the patch that makes the change from {@code original} to {@code modified} in {@code
   * current}}
   */
  public static String diff3(String original, String modified, String current) {
    return diff3(original, modified, current, Options.NONE);
  }

  /**
   * {@return the patch that makes the change from {@code original} to {@code modified} in {@code
   * current}}
   *
   * @param options {@code type}, {@code overwrite}, {@code lock}, {@code faithful} and {@code kind}
   */
  public static String diff3(String original, String modified, String current, Options options) {
    return call("diff3", options, original, modified, current).toString();
  }

  /** {@return the object with the patch applied, as a server merges it} */
  public static String patch(String object, String patch) {
    return patch(object, patch, Options.NONE);
  }

  /**
   * {@return the object with the patch applied, as a server merges it}
   *
   * @param options {@code type} and {@code kind}
   */
  public static String patch(String object, String patch, Options options) {
    return call("patch", options, object, patch).toString();
  }

  /**
   * {@return the object with the patch applied as a person who edits a manifest means it, or none
   * if the patch deletes it}
   */
  public static Optional<String> overlay(String object, String patch) {
    return overlay(object, patch, Options.NONE);
  }

  /**
   * {@return the object with the patch applied as a person who edits a manifest means it, or none
   * if the patch deletes it}
   *
   * @param options {@code kind} and {@code unkeyedLists}
   */
  public static Optional<String> overlay(String object, String patch, Options options) {
    return call("overlay", options, object, patch).unlessNull();
  }

  /** {@return one strategic patch that does what these do in turn} */
  public static String combine(List<String> patches) {
    return combine(patches, Options.NONE);
  }

  /**
   * {@return one strategic patch that does what these do in turn}
   *
   * @param options {@code type} and {@code kind}
   */
  public static String combine(List<String> patches, Options options) {
    return call("combine", options, patches).toString();
  }

  /** {@return the type of patch that a server accepts for the object's kind, strategic or merge} */
  public static PatchType patchType(String object) {
    return patchType(object, Options.NONE);
  }

  /**
   * {@return the type of patch that a server accepts for the object's kind, strategic or merge}
   *
   * @param options only the {@code schema}
   */
  public static PatchType patchType(String object, Options options) {
    return PatchType.from(call("patchType", options, object));
  }

  /** {@return what {@code kubectl apply} would send} */
  public static ClientSidePlan clientSideApply(String live, String manifest) {
    return clientSideApply(live, manifest, Options.NONE);
  }

  /**
   * {@return what {@code kubectl apply} would send}
   *
   * @param options {@code faithful} and {@code lock}
   */
  public static ClientSidePlan clientSideApply(String live, String manifest, Options options) {
    return ClientSidePlan.from(call("clientSideApply", options, orAbsent(live), manifest));
  }

  /**
   * {@return the object that a server would store after a server-side apply}
   *
   * @param options {@code fieldManager}, which is required, {@code force}, {@code subresource},
   *     {@code now} and {@code validate}
   */
  public static String serverSideApply(String live, String manifest, Options options) {
    return call("serverSideApply", options, orAbsent(live), manifest).toString();
  }

  /**
   * {@return the object that a server would store after a POST}
   *
   * @param options {@code fieldManager}, which is required, {@code now} and {@code validate}
   */
  public static String serverCreate(String object, Options options) {
    return call("serverCreate", options, object).toString();
  }

  /**
   * {@return the object that a server would store after a PUT}
   *
   * @param options {@code fieldManager}, which is required, {@code subresource}, {@code now} and
   *     {@code validate}
   */
  public static String serverUpdate(String live, String object, Options options) {
    return call("serverUpdate", options, orAbsent(live), object).toString();
  }

  /**
   * {@return the object that a server would store after a PATCH}
   *
   * @param options {@code type} and {@code fieldManager}, which are required, {@code subresource},
   *     {@code now} and {@code validate}
   */
  public static String serverPatch(String live, String patch, Options options) {
    return call("serverPatch", options, orAbsent(live), patch).toString();
  }

  /** {@return each reason why {@code kubectl create} would be refused} */
  public static List<FieldError> validate(String object) {
    return validate(object, Options.NONE);
  }

  /**
   * {@return each reason why {@code kubectl create} would be refused}
   *
   * @param options {@code kind}, for a fragment, and the {@code snapshot}
   */
  public static List<FieldError> validate(String object, Options options) {
    return call("validate", options, object).list(FieldError::from);
  }

  /**
   * {@return what sending {@code body} would do}
   *
   * @param options {@code via}, {@code fieldManager}, which a server-side apply requires, {@code
   *     force}, {@code subresource}, {@code now} and {@code showSecrets}
   */
  public static Report preview(String live, String body, Options options) {
    return Report.from(call("preview", options, orAbsent(live), body));
  }

  /**
   * {@return one manager's fields of a live object, as a manifest that it can apply again}
   *
   * @param options {@code fieldManager}, which is required
   */
  public static String extract(String object, Options options) {
    return call("extract", options, object).toString();
  }

  /**
   * {@return the JSON patch that moves a live object from client-side to server-side ownership}
   *
   * @param options {@code fromManagers} and {@code toManager}, which are required
   */
  public static String migrate(String object, Options options) {
    return call("migrate", options, object).toString();
  }

  /** {@return each owned field of a live object, with its manager} */
  public static List<Owner> owners(String object) {
    return call("owners", Options.NONE, object).list(Owner::from);
  }

  /** {@return the HTTP Content-Type of a patch} */
  public static String contentType(PatchType type) {
    return call("contentType", Options.builder().type(type).build()).string();
  }

  /** {@return the JSON of each document in a YAML text, as kubectl reads it} */
  public static List<String> loadYaml(String text) {
    return loadYaml(NativeCall.utf8(text));
  }

  /** {@return the JSON of each document in a YAML file, which may be UTF-8 or UTF-16} */
  public static List<String> loadYaml(byte[] file) {
    return Options.NONE.run("loadYaml", List.of(file)).list(Json::toString);
  }

  /** {@return YAML that kubectl reads back as these JSON documents} */
  public static String dumpYaml(List<String> documents) {
    return call("dumpYaml", Options.NONE, documents).string();
  }

  /** {@return what {@code kubectl apply} of these YAML or JSON texts would do} */
  public static CheckReport check(List<String> manifests, Options options) {
    return check(Manifests.of(manifests), options);
  }

  /**
   * {@return whether {@code kubectl apply} of a deploy would succeed, and what it would change}
   *
   * @param options {@code base} or {@code live}, {@code snapshot}, {@code complete}, {@code via},
   *     {@code fieldManager}, {@code force}, {@code subresource}, {@code namespace}, {@code prune},
   *     {@code failOn}, {@code ignore}, {@code showSecrets} and {@code helm}. The default way is
   *     client-side.
   */
  public static CheckReport check(Manifests manifests, Options options) {
    return new CheckReport(
        call("check", options, manifests.json(), options.side("base"), options.side("live")));
  }

  private static String orAbsent(String live) {
    return live == null ? "null" : live;
  }

  private static Json call(String operation, Options options, String... documents) {
    return call(operation, options, Arrays.asList(documents));
  }

  private static Json call(String operation, Options options, List<String> documents) {
    var texts = new ArrayList<byte[]>(documents.size());
    for (String document : documents) {
      texts.add(NativeCall.utf8(Objects.requireNonNull(document, "a document is null")));
    }
    return options.run(operation, texts);
  }
}
