// Checks an options object. A misspelt `force` or `lock` must not pass for an absent one.

import { printable, refusal } from "./refusals.js";
import { isObject, type Members, tagOf, timestamp } from "./values.js";

interface Rule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

const isString = (value: unknown): boolean => typeof value === "string";
const flag: Rule = { expected: "true or false", accepts: (value) => typeof value === "boolean" };
const text: Rule = { expected: "a string", accepts: isString };

// Calls ignore each other's options, so that one object can serve several.
const rules = new Map<string, Rule>(
  Object.entries({
    faithful: flag,
    fieldManager: text,
    force: flag,
    fromManagers: {
      expected: "an array of strings",
      accepts: (value) => Array.isArray(value) && value.every(isString),
    },
    kind: text,
    lock: flag,
    now: {
      expected: "RFC 3339 text or a valid Date",
      accepts: (value) =>
        isString(value) || (tagOf(value) === "Date" && !!timestamp(value as Date)),
    },
    overwrite: flag,
    showSecrets: flag,
    subresource: text,
    toManager: text,
    type: text,
    via: text,
  } satisfies Record<string, Rule>),
);

/** The options that are set, but for `schema`, which does not travel as JSON. */
export function checkOptions(options: unknown): Members {
  const checked: Members = {};
  if (options === undefined || options === null) return checked;
  if (!isObject(options) || tagOf(options) !== "Object") {
    throw refusal('options go in one object, such as { type: "merge" }');
  }
  for (const [name, value] of Object.entries(options)) {
    if (name === "schema" || value === undefined || value === null) continue;
    const rule = rules.get(name);
    if (!rule) {
      const known = [...rules.keys(), "schema"].sort().join(", ");
      throw refusal(`there is no option "${printable(name)}"; the options are ${known}`);
    }
    if (!rule.accepts(value)) throw refusal(`the option ${name} must be ${rule.expected}`);
    checked[name] = value;
  }
  return checked;
}
