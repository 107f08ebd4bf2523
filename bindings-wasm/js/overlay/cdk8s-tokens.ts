// Resolves the tokens in a patch as cdk8s resolves those in an object. cdk8s's own `resolve` will
// not do: it turns a `Quantity` into `{ value }`, for a generated class to unwrap.

import { type ApiObject, App, Lazy, ResolutionContext } from "cdk8s";
import { isInstance, isObject } from "../values.js";
import { rewrite } from "./rewrite.js";

/** `changes` with each token as its value. `key` is its place, which resolvers are told. */
export function resolveTokens(changes: unknown, object: ApiObject, key: string[] = []): unknown {
  return rewrite(changes, (part, path) => {
    if (part === null || part === undefined) return part;
    const value = resolveOnce(part, object, [...key, ...path]);
    return Object.is(value, part) ? part : resolveTokens(value, object, [...key, ...path]);
  });
}

function resolveOnce(part: unknown, object: ApiObject, key: string[]): unknown {
  // Early releases of cdk8s 2 have `Lazy`, and no resolvers.
  for (const resolver of App.of?.(object).resolvers ?? []) {
    if (resolver.constructor.name === "NumberStringUnionResolver") continue;
    const context = new ResolutionContext(object, key, part);
    resolver.resolve(context);
    if (context.replaced) return context.replacedValue;
  }
  if (part instanceof Lazy) return part.produce();
  // A generated `Quantity` or `IntOrString` holds nothing but its value.
  const isUnion = isInstance(part) && Object.keys(part).join() === "value";
  return isUnion && !isObject(part.value) ? part.value : part;
}
