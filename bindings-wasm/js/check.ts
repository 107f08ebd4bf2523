import { Call } from "./call.js";
import { withKind } from "./client-kinds.js";
import { decode, jsonOf } from "./decode.js";
import { JsonText, ObjectList } from "./encode.js";
import type { Place } from "./errors.js";
import { refusal } from "./refusals.js";
import { runnerOf } from "./snapshot.js";
import type { Change, JsonObject, SnapshotOptions } from "./types.js";
import { isBytes, isObject } from "./values.js";
import { yamlText } from "./yaml-text.js";

/** A YAML or JSON file. Namesakes in different folders pair by `file`, so give it as in `prod/web.yaml`. */
export interface ManifestFile {
  readonly file: string;
  readonly text: string;
}

/** An object, a `List`, YAML or JSON text, a file, or an array of any of these. */
export type Manifests =
  object | string | ManifestFile | readonly (object | string | ManifestFile | null)[];

/** The options of `check`. */
export interface CheckOptions extends SnapshotOptions {
  /** The previous revision of the manifests, which is applied to an empty cluster first. */
  base?: Manifests | null | undefined;
  /** The objects as the cluster has them, with their `managedFields`. */
  live?: Manifests | null | undefined;
  /** The default is `"client-side"`. Both others are `kubectl apply --server-side`. */
  via?: "client-side" | "server-side" | "kubectl-server-side" | undefined;
  /** Who writes, if not kubectl's own manager. */
  fieldManager?: string | undefined;
  /** Lets a server-side apply take the fields that other managers own. */
  force?: boolean | undefined;
  /** Such as `"status"`. */
  subresource?: string | undefined;
  /** As kubectl's `--namespace`. */
  namespace?: string | undefined;
  /** Removes a live object that no manifest names, if kubectl or the field manager applied it. */
  prune?: boolean | undefined;
  /** Predicts `helm upgrade --install` of this release, whose current manifest is the `base`. */
  helm?: string | undefined;
  /** The cluster has no objects but those that the check is given. */
  complete?: boolean | undefined;
  /** What else makes the report not `ok`: `"warning"`, `"change"` or `"unchecked"`. */
  failOn?: readonly string[] | undefined;
  /** The codes of the warnings to leave out. */
  ignore?: readonly string[] | undefined;
  /** Leaves the values of Secrets unmasked. */
  showSecrets?: boolean | undefined;
}

/** What a deploy does to an object. A check fails for the first three. */
export type Verdict =
  | "refused"
  | "needs-replace"
  | "pods-refused"
  | "removed"
  | "changed"
  | "created"
  | "unchecked"
  | "unchanged";

/** What is wrong at one place of a manifest. */
export interface Finding extends Place {
  readonly severity: "error" | "warning" | "notice";
  /** A server's reason, `"conflict"`, or a warning's code. */
  readonly code: string;
  /** What is wrong. */
  readonly message: string;
  /** What to do about it, if anything can be done. */
  readonly cure?: string;
  /** Absent unless the object comes from a named file. */
  readonly file?: string;
  /** From one. Absent unless the object comes from text. */
  readonly line?: number;
}

/** What becomes of one manifest, or of one object that the deploy removes. */
export interface Outcome {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly file?: string;
  readonly line?: number;
  readonly verdict: Verdict;
  /** Whether the deploy creates, changes or removes it, or would if it were not refused. */
  readonly changed: boolean;
  /** A Secret's values are masked unless `showSecrets` is set. */
  readonly changes: readonly Change[];
  /** The errors first, and then by line. */
  readonly findings: readonly Finding[];
  /** What would be stored, if that can be predicted. A masked Secret's is left out. */
  readonly object?: JsonObject;
}

/** A report as plain data. Its `outcomes` are as in `kubepatch check -o json`. */
export type CheckReportData = Pick<CheckReport, "ok" | "summary" | "notes" | "outcomes">;

type Answer = CheckReportData & { rendered: Record<string, string> };

/** What a deploy would do. It prints as the command's text. */
export class CheckReport {
  /** No verdict is a failure, and nothing of `failOn` is met. */
  readonly ok: boolean;
  /** One line with the number of objects that have each verdict. */
  readonly summary: string;
  /** What is to be said of the input as a whole. */
  readonly notes: readonly string[];
  /** One for each manifest, in order, and then one for each object that is removed. */
  readonly outcomes: readonly Outcome[];
  readonly #json: string;
  readonly #rendered: Map<string, string>;

  /** @internal `json` is the engine's answer. */
  constructor(json: string) {
    const answer = decode(json) as Answer;
    this.ok = answer.ok;
    this.summary = answer.summary;
    this.notes = answer.notes;
    this.outcomes = answer.outcomes;
    this.#json = json;
    this.#rendered = new Map(Object.entries(answer.rendered));
  }

  /** A new copy of the report as plain data. */
  toDict(): CheckReportData {
    const { ok, summary, notes, outcomes } = decode(this.#json) as Answer;
    return { ok, summary, notes, outcomes };
  }

  /** What the command prints for `-o FORMAT`, such as `"text"`, `"markdown"` or `"github"`. */
  render(format = "text"): string {
    const text = this.#rendered.get(format);
    if (text !== undefined) return text;
    if (format === "json") return `${jsonOf(this.toDict().outcomes)}\n`;
    if (format === "yaml") {
      return JSON.parse(new Call().add("the outcomes", this.toDict().outcomes).run("dumpYaml"));
    }
    const known = ["json", "yaml", ...this.#rendered.keys()].join(", ");
    throw refusal(`unknown format ${JSON.stringify(format)}; use one of ${known}`);
  }

  /** The command's text. */
  toString(): string {
    return this.render().trimEnd();
  }
}

/** One side as a list, in which text is a string. */
function side(name: string, given: unknown): ObjectList | null {
  if (given === undefined || given === null) return null;
  const loaded = (file: Uint8Array) => new Call().add(name, yamlText(file)).run("loadYaml");
  const parts: unknown[] = Array.isArray(given) ? given : [given];
  return new ObjectList(
    parts.map((part) => (isBytes(part) ? new JsonText(loaded(part)) : withKind(part))),
  );
}

/** Whether `kubectl apply` of a whole deploy would succeed, and what it would change. */
export function check(manifests: Manifests, options?: CheckOptions): CheckReport {
  const { base, live, ...rest } = options ?? {};
  const call = new Call(isObject(options) ? rest : options);
  for (const [name, given] of Object.entries({ manifests, base, live })) {
    call.add(name, side(name, given));
  }
  return new CheckReport(call.run("check", runnerOf(options)));
}
