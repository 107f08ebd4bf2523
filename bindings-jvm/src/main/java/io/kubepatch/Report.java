package io.kubepatch;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * What a write would do. It prints as a readable diff. Unless the option {@code showSecrets} was
 * set, only {@link #object} holds a Secret's values.
 *
 * @param changed there are changes
 * @param needsWrite a server would store something, if only ownership or the last-applied
 *     annotation
 * @param needsReplace the write is refused, but deleting and creating the object would work
 * @param object the JSON that would be stored, as if the apply were forced and the object valid
 * @param changes the values that differ, without bookkeeping such as {@code managedFields}
 * @param conflicts the fields that an apply must be forced to take
 * @param errors why a server would refuse the write
 * @param warnings what the write's author may not expect
 * @param text the readable diff
 * @param json the report with the members of {@code kubepatch preview -o json}
 */
public record Report(
    boolean changed,
    boolean needsWrite,
    boolean needsReplace,
    String object,
    List<Change> changes,
    List<Conflict> conflicts,
    List<FieldError> errors,
    List<Warning> warnings,
    String text,
    String json) {

  static Report from(Json answer) {
    var data = new LinkedHashMap<>(answer.members());
    data.remove("text");
    if (data.remove("masked").isTrue()) {
      data.remove("object");
    }
    return new Report(
        answer.get("changed").isTrue(),
        answer.get("needsWrite").isTrue(),
        answer.get("needsReplace").isTrue(),
        answer.get("object").toString(),
        answer.get("changes").list(Change::from),
        answer.get("conflicts").list(Conflict::from),
        answer.get("errors").list(FieldError::from),
        answer.get("warnings").list(Warning::from),
        answer.get("text").string(),
        Json.object(data));
  }

  /**
   * {@return the report with the members of {@code kubepatch preview -o json}} Jackson writes this.
   */
  @JsonValue
  @JsonRawValue
  public String json() {
    return json;
  }

  @Override
  public String toString() {
    return text;
  }
}
