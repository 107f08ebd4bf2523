// Overlays Pulumi inputs. Outputs pass through the engine as tokens. Where the merge depends on one,
// the engine names it in that field's place, so the rest stays known and not secret.

import { _internal, type OverlayOptions } from "kubepatch";
import { type Members, memberOf } from "../values.js";
import { Tokens, whenKnown } from "./pulumi-outputs.js";
import { rewrite } from "./rewrite.js";
import type { Attempt } from "./selector.js";

/** `props` with `changes` laid over it. */
export function overlayInputs(
  props: Members,
  changes: Members,
  options: OverlayOptions,
  attempt: Attempt,
): Members {
  const overlaidAt = (path: readonly string[], sides: Members): unknown => {
    const tokens = new Tokens();
    const hidden = tokens.hide(sides) as { props: Members; changes: Members };
    const result = attempt(() =>
      _internal.overlayInputs(hidden.props, hidden.changes, tokens.prefix, options),
    );
    const deferred = rewrite(path.reduce(memberOf, result), (part, below) => {
      const awaited = memberOf(part, tokens.prefix);
      if (awaited === undefined) return part;
      const field = whenKnown(tokens.restore(awaited), (value) => {
        const known = rewrite(hidden, (each) => (each === awaited ? value : each));
        return overlaidAt([...path, ...below], tokens.restore(known) as Members);
      });
      return tokens.hide(field);
    });
    return tokens.restore(deferred);
  };
  return overlaidAt([], { props, changes }) as Members;
}
