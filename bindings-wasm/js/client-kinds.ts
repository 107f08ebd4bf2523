// An item of a list call has no `apiVersion` and `kind`. The name of its class says both:
// `V1Deployment`, or `EventsV1Event` where two groups have the kind.

import { type ModelClass, modelClassOf, parseModelName } from "./client-names.js";
import { apiVersionsOf } from "./engine.js";
import type { Members } from "./values.js";

/** `object`, or a copy with the `apiVersion` and `kind` that a model of a built-in kind lacks. */
export function withKind(object: unknown): unknown {
  const model = modelClassOf(object);
  if (!model) return object;
  const { apiVersion, kind, ...rest } = object as Members;
  const implied = apiVersion && kind ? undefined : kindOf(model);
  if (!implied) return object;
  const identity = { apiVersion: apiVersion || implied.apiVersion, kind: kind || implied.kind };
  return Object.setPrototypeOf({ ...identity, ...rest }, model.prototype);
}

function kindOf(model: ModelClass): { apiVersion: string; kind: string } | undefined {
  const name = parseModelName(model);
  if (!name) return undefined;
  const [apiVersion, ...others] = apiVersionsOf(name.kind).filter((candidate) => {
    const [version, group = "core"] = candidate.split("/").reverse();
    return version === name.version && group.startsWith(name.group);
  });
  return apiVersion && others.length === 0 ? { apiVersion, kind: name.kind } : undefined;
}
