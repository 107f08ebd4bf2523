package io.kubepatch;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A call's refusal. No message holds a value of a Secret. */
public final class KubepatchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The cures that name an option or a call. The engine's words fit the others. */
  private static final Map<String, String> HINTS =
      Map.of(
          "load-crd", "load its CRD with Schema.withCrds",
          "name-kind", "name a fragment's type, as in Options.builder().kind(\"PodSpec\")",
          "choose-unkeyed-lists", "or set unkeyedLists to UnkeyedLists.APPEND or REPLACE",
          "use-merge-patch", "use the type PatchType.MERGE",
          "use-json-patch", "for a list of operations, use the type PatchType.JSON");

  private final ErrorKind kind;

  /** The engine's error, which as text is serializable. */
  private final String json;

  KubepatchException(ErrorKind kind, String message) {
    this(kind, message, "{\"path\":\"\",\"segments\":[],\"conflicts\":[],\"causes\":[]}");
  }

  private KubepatchException(ErrorKind kind, String message, String json) {
    super(message);
    this.kind = kind;
    this.json = json;
  }

  static KubepatchException from(Json error) {
    var kind = Spelling.find(ErrorKind.values(), error.get("kind")).orElse(ErrorKind.INTERNAL);
    String place =
        error
            .find("document")
            .map(position -> " (in the document at index " + position + ")")
            .orElse("");
    return new KubepatchException(kind, message(error) + place, error.toString());
  }

  private static String message(Json error) {
    List<String> cures = error.get("hints").list(hint -> HINTS.get(hint.string()));
    if (cures.isEmpty() || cures.contains(null)) {
      return error.get("message").string();
    }
    return error.get("problem").string() + "; " + String.join(", or ", cures);
  }

  /** {@return what went wrong} */
  public ErrorKind kind() {
    return kind;
  }

  /** {@return the place, such as {@code .spec.replicas}, or "" if the whole input is at fault} */
  public String path() {
    return new Json(json).path();
  }

  /**
   * {@return the steps of the path, as keys may hold dots} A step is a field's name as a {@code
   * String}, a position as an {@code Integer}, or the keys of a list item as a {@code Map}.
   */
  public List<Object> segments() {
    return new Json(json).segments();
  }

  /** {@return the server's answer, for a write that it would refuse} */
  public Optional<Status> status() {
    return new Json(json).find("status").map(Status::from);
  }

  /** {@return the line, from one, at which JSON or YAML text cannot be read} */
  public Optional<Integer> line() {
    return new Json(json).find("line").map(line -> Integer.valueOf(line.toString()));
  }

  /** {@return each fault of a 422, and none for any other error} */
  public List<FieldError> causes() {
    return new Json(json).get("causes").list(FieldError::from);
  }

  /** {@return each contested field of a {@link ErrorKind#CONFLICT}} */
  public List<Conflict> conflicts() {
    return new Json(json).get("conflicts").list(Conflict::from);
  }
}
