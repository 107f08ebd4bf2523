// Patch, from two objects: the patch of each type between them.

import {
  diff,
  type JsonObject,
  PatchError,
  type PatchType,
  patch,
  patchType,
  type Schema,
} from "kubepatch";
import type { Answer, Card } from "../answer.js";
import type { Question } from "../question.js";
import { findingOfError } from "./findings.js";
import { differingLines, plainLines, toYaml } from "./lines.js";
import { attempt, Reader } from "./read.js";

interface Pair {
  readonly original: JsonObject;
  readonly modified: JsonObject;
  readonly schema: Schema;
}

export function answerDiff(question: Question): Answer {
  const reader = new Reader(question);
  const original = reader.object("original");
  const modified = reader.object("modified");
  const { schema } = reader;
  const pair = { original, modified, schema };
  if (areEqual(original, modified)) {
    const detail = "Edit either one to get a patch.";
    return { tone: "neutral", headline: "The two objects are the same", detail, cards: [] };
  }

  const strategic = patchCard("Strategic merge patch", "strategic", pair);
  const others = [
    patchCard("JSON merge patch", "merge", pair),
    patchCard("JSON patch", "json", pair),
  ];
  const wanted = attempt(() => patch(original, diff(original, modified, { schema }), { schema }));
  const lossy = wanted instanceof PatchError ? undefined : lossyPatchCard(pair, wanted);
  if (lossy) {
    const right: Card = {
      ...strategic,
      title: "kubepatch’s strategic patch",
      badge: { tone: "good", text: "right" },
      blocks: [
        { caption: "It makes the whole change:", lines: differingLines(original, modified) },
        { caption: "The patch:", lines: strategic.blocks?.[0]?.lines },
      ],
    };
    return {
      tone: "warning",
      headline: "Kubernetes’ own patch gets this change wrong",
      detail: "It does not give the modified object. kubepatch’s patch does, and keeps every item.",
      cards: [lossy, right, ...others],
    };
  }
  const takesStrategic = attempt(() => patchType(original, { schema })) !== "merge";
  return {
    tone: "good",
    headline: "The patches from the original to the modified object",
    detail: takesStrategic ? undefined : "A server takes no strategic patch for this kind.",
    cards: [{ ...strategic, isHalf: false }, ...others],
  };
}

export function areEqual(one: JsonObject, other: JsonObject): boolean {
  return diff(one, other, { type: "json", lock: false }).length === 0;
}

function patchCard(title: string, type: PatchType, { original, modified, schema }: Pair): Card {
  const computed = attempt(() => diff(original, modified, { type, schema }));
  if (computed instanceof PatchError) {
    return { title, isHalf: true, findings: [{ ...findingOfError(computed), tone: "neutral" }] };
  }
  const yaml = toYaml(computed);
  return { title, isHalf: true, yaml, blocks: [{ lines: plainLines(yaml) }] };
}

/** Kubernetes' own strategic patch, if it does not give what kubepatch's gives. */
function lossyPatchCard(
  { original, modified, schema }: Pair,
  wanted: JsonObject,
): Card | undefined {
  const card = {
    title: "Kubernetes’ strategic patch",
    badge: { tone: "bad", text: "wrong" },
    isHalf: true,
  } as const;
  const own = attempt(() => diff(original, modified, { schema, faithful: true }));
  if (own instanceof PatchError) return { ...card, findings: [findingOfError(own)] };
  const ownBlock = { caption: "The patch:", lines: plainLines(toYaml(own)) };
  const result = attempt(() => patch(original, own, { schema }));
  if (result instanceof PatchError) {
    return { ...card, findings: [findingOfError(result)], blocks: [ownBlock] };
  }
  if (areEqual(wanted, result)) return undefined;
  const caption = "Its result, against the modified object:";
  return { ...card, blocks: [{ caption, lines: differingLines(wanted, result) }, ownBlock] };
}
