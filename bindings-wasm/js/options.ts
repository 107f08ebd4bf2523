import { refusal } from "./refusals.js";
import { defineMember, isObject, type Members, tagOf } from "./values.js";

/**
 * The options that are set, but for `schema` and `snapshot`, which do not travel as JSON. The engine
 * checks their names and types.
 */
export function optionsForEngine(options: unknown, example = '{ type: "merge" }'): Members {
  if (options === undefined || options === null) return {};
  if (!isObject(options) || tagOf(options) !== "Object") {
    throw refusal(`options go in one object, such as ${example}`);
  }
  const sent: Members = {};
  for (const name of Object.keys(options)) {
    const value = options[name];
    if (name === "schema" || name === "snapshot" || value === undefined || value === null) continue;
    if (name === "__proto__") defineMember(sent, name, value);
    else sent[name] = value;
  }
  return sent;
}
