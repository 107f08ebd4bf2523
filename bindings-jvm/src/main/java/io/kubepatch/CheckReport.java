package io.kubepatch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a deploy would do. It prints as the command's text. */
public final class CheckReport {
  private final Json answer;
  private final Map<String, Json> rendered;
  private final List<Outcome> outcomes;

  CheckReport(Json answer) {
    this.answer = answer;
    rendered = answer.get("rendered").members();
    outcomes = answer.get("outcomes").list(Outcome::from);
  }

  /** {@return whether no verdict is a failure, and nothing of {@code failOn} is met} */
  public boolean ok() {
    return answer.get("ok").isTrue();
  }

  /** {@return one outcome for each manifest, in order, and then one for each removed object} */
  public List<Outcome> outcomes() {
    return outcomes;
  }

  /** {@return one line with the number of objects that have each verdict} */
  public String summary() {
    return answer.get("summary").string();
  }

  /** {@return what is to be said of the input as a whole} */
  public List<String> notes() {
    return answer.get("notes").list(Json::string);
  }

  /**
   * {@return the JSON of ok, summary, notes, and outcomes as in {@code kubepatch check -o json}}
   */
  public String json() {
    var data = new LinkedHashMap<>(answer.members());
    data.remove("rendered");
    return Json.object(data);
  }

  /**
   * {@return what the command prints in this format}
   *
   * @param format as for {@code -o}, such as "text", "markdown" or "github"
   * @throws IllegalArgumentException if there is no such format
   */
  public String render(String format) {
    if (rendered.containsKey(format)) {
      return rendered.get(format).string();
    }
    String entries = answer.get("outcomes").toString();
    return switch (format) {
      case "json" -> entries + "\n";
      case "yaml" -> Kubepatch.dumpYaml(List.of(entries));
      default ->
          throw new IllegalArgumentException(
              "unknown format; use one of json, yaml, " + String.join(", ", rendered.keySet()));
    };
  }

  @Override
  public String toString() {
    return render("text").stripTrailing();
  }
}
