import { _internal, PatchError } from "kubepatch";
import { isObject, isPlain, type Members, memberOf } from "../values.js";

/** Chooses the objects to overlay. It needs `kind` or `labels`. What is left out matches any object. */
export type Selector = SelectorFields & ({ kind: string } | { labels: Labels });

type Labels = string | Readonly<Record<string, string>>;

interface SelectorFields {
  /** Such as `"Deployment"`. */
  kind?: string | undefined;
  /** The object's `metadata.name`. */
  name?: string | undefined;
  /** The object's `metadata.namespace`. */
  namespace?: string | undefined;
  /** Tells apart kinds of one name. */
  apiVersion?: string | undefined;
  /** The labels that the object must have, or a selector as in kubectl: `"app=web,tier!=db"`. */
  labels?: Labels | undefined;
  /** It may choose nothing. By default that is an error. */
  optional?: boolean | undefined;
}

const FIELDS = ["kind", "name", "namespace", "apiVersion", "labels"];

const isText = (value: unknown): value is string => typeof value === "string";

const isEmpty = (value: unknown): boolean =>
  isText(value) ? value.trim() === "" : isObject(value) && Object.keys(value).length === 0;

/** A misspelt or empty field would otherwise widen the selection. */
export function checkSelector(selector: Selector): void {
  const isValid = ([field, value]: [string, unknown]): boolean =>
    field === "labels" && isPlain(value)
      ? Object.values(value).every(isText)
      : field === "optional"
        ? value === undefined || typeof value === "boolean"
        : FIELDS.includes(field) && (value === undefined || isText(value));
  const isGiven = isObject(selector) && (selector.kind || selector.labels);
  if (!isGiven || !Object.entries(selector).every(isValid)) {
    const problem =
      "a selector has kind or labels, and may have name, namespace and apiVersion, all strings; " +
      "labels may also be an object of strings, and optional is true or false";
    throw new PatchError("invalid-value", problem);
  }
  const empty = Object.entries(selector).find(([, value]) => isEmpty(value));
  if (empty) {
    const problem = `the selector's ${empty[0]} is empty; give it a value, or leave it out to match any`;
    throw new PatchError("invalid-value", problem);
  }
  // This has the engine parse the text.
  selectsLabels(selector, {});
}

export const allows = (wanted: string | undefined, found: unknown): boolean =>
  wanted === undefined || wanted === found;

export function selectsType(selector: Selector, object: object): boolean {
  const { apiVersion, kind } = object as { apiVersion?: unknown; kind?: unknown };
  return isText(kind) && allows(selector.kind, kind) && allows(selector.apiVersion, apiVersion);
}

export function selectsLabels({ labels: wanted = {} }: Selector, labels: Members): boolean {
  if (isText(wanted)) return _internal.selects(wanted, labels);
  return Object.entries(wanted).every(([key, value]) => memberOf(labels, key) === value);
}

/** Whether the label of this key may decide what the selector chooses. */
export function readsLabel({ labels = {} }: Selector, key: string): boolean {
  return isText(labels) ? labels.includes(key) : Object.hasOwn(labels, key);
}

/** Says that nothing matches, and what there is: the names of the wanted kind, or else the kinds. */
export function noMatch(
  where: string,
  selector: Selector,
  present: Iterable<unknown>,
  advice: Iterable<string> = [],
): string {
  const list = JSON.stringify([...new Set(present)]);
  const problem = `nothing in ${where} matches ${JSON.stringify(selector)}; it has ${list}`;
  return [problem, ...advice, "if it need not match, give the selector `optional: true`"].join(
    "; ",
  );
}

/** Runs an overlay's work on one object. */
export type Attempt = <T>(work: () => T) => T;

/** Ends each error with the object and the selector, since the stack shows neither. */
export function naming(kind: unknown, name: unknown, selector?: Selector): Attempt {
  return (work) => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      const object = isText(name) ? `${kind} ${JSON.stringify(name)}` : `a ${kind}`;
      const choice = selector ? `, chosen by ${JSON.stringify(selector)}` : "";
      throw new PatchError(
        error.kind,
        `${error.message} (in the overlay of ${object}${choice})`,
        error,
      );
    }
  };
}
