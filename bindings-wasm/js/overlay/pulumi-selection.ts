// Which resources a selector chooses, and which selectors choose none in a whole program.

import { PatchError } from "kubepatch";
import { isPlain, type Members, memberOf } from "../values.js";
import { whenKnown } from "./pulumi-outputs.js";
import { atProgramEnd, atSignal } from "./pulumi-runtime.js";
import { noMatch, readsLabel, type Selector, selectsLabels, selectsType } from "./selector.js";

/** The components whose children the provider makes, out of the reach of `transformations`. */
const REMOTE_COMPONENT = /^kubernetes:(helm\.sh\/v4|yaml\/v2|kustomize\/v2):/;
const RELEASE = "kubernetes:helm.sh/v3:Release";

export class Selection {
  /** Resources whose name or labels are Outputs. In a preview, those may never be known. */
  private undecided = 0;
  private readonly kinds = new Set<unknown>();
  private readonly names = new Set<unknown>();
  private readonly advice = new Set<string>();
  private hasChosen = false;

  constructor(private readonly selector: Selector) {
    if (!selector.optional) atProgramEnd(this.check);
  }

  /** Notes a component whose objects the callback will not see. */
  meets(type: string, option: "transforms" | "transformations"): void {
    // The overlay may have been made before the inline program that uses it.
    if (!this.selector.optional) atSignal(this.check);
    if (type === RELEASE) {
      this.advice.add(
        "no option reaches the objects of a helm/v3 Release, so use a helm/v4 Chart with `transforms`",
      );
    } else if (option === "transformations" && REMOTE_COMPONENT.test(type)) {
      this.advice.add(
        `\`transformations\` do not reach the objects of a ${type}, so pass the overlay in \`transforms\``,
      );
    }
  }

  /** Whether the resource is chosen, or an Output of that if it depends on one. */
  chooses(props: Members, pulumiName?: unknown): unknown {
    if (typeof props.kind === "string") this.kinds.add(props.kind);
    if (!selectsType(this.selector, props)) return false;
    const name = memberOf(props.metadata, "name");
    // A name that is an Output may be secret.
    this.names.add(typeof name === "string" ? name : (pulumiName ?? props.kind));
    this.undecided++;
    return whenKnown(selectsMetadata(this.selector, props.metadata, pulumiName), (chosen) => {
      this.undecided--;
      if (chosen) this.hasChosen = true;
      return chosen;
    });
  }

  private readonly check = (): void => {
    if (this.hasChosen || this.undecided > 0) return;
    const present = this.names.size > 0 ? this.names : this.kinds;
    const problem = noMatch("the program", this.selector, present, this.advice);
    throw new PatchError("invalid-value", problem);
  };
}

function selectsMetadata(selector: Selector, metadata: unknown, pulumiName: unknown): unknown {
  const whenField = (field: string, test: (value: unknown) => unknown): unknown =>
    whenKnown(metadata, (members) => whenKnown(memberOf(members, field), test));
  const matches = (field: "name" | "namespace", fallback?: unknown): unknown =>
    selector[field] === undefined ||
    whenField(field, (found) => (found ?? fallback) === selector[field]);
  const hasLabels = (): unknown =>
    selector.labels === undefined || whenField("labels", (labels) => selects(selector, labels));
  return whenKnown(
    matches("name", pulumiName),
    (named) => named && whenKnown(matches("namespace"), (placed) => placed && hasLabels()),
  );
}

/** Waits only for the labels that the selector reads. */
function selects(selector: Selector, labels: unknown): unknown {
  const read = Object.entries(isPlain(labels) ? labels : {}).filter(([key]) =>
    readsLabel(selector, key),
  );
  const from = (at: number, known: Members): unknown => {
    const [key, value] = read[at] ?? [];
    if (key === undefined) return selectsLabels(selector, known);
    return whenKnown(value, (text) => from(at + 1, { ...known, [key]: text }));
  };
  return from(0, {});
}
