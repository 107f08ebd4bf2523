// Patch, from an object and a patch: the result.

import { type JsonObject, overlay, PatchError, patch, preview, type WarningCode } from "kubepatch";
import type { Answer, Card } from "../answer.js";
import type { Question } from "../question.js";
import { areEqual } from "./diff.js";
import { findingOfError, findingOfWarning, located } from "./findings.js";
import { comparedLines, toYaml } from "./lines.js";
import { attempt, Reader } from "./read.js";

const LOST_ITEMS: readonly WarningCode[] = ["duplicate-merge-key", "list-replaced"];

export function answerPatch(question: Question): Answer {
  const reader = new Reader(question);
  const object = reader.object("object");
  const body = reader.patch("patch");
  const { schema } = reader;
  const type = question.patchType ?? "strategic";

  const result = attempt(() => patch(object, body, { type, schema }));
  if (result instanceof PatchError) {
    const findings = located([findingOfError(result)], "patch", question.texts.patch);
    const needsJson = Array.isArray(body) && type !== "json";
    const detail = needsJson ? "For a list of operations, choose the type JSON." : undefined;
    const cards = [{ title: "Why", findings }];
    return { tone: "bad", headline: "The patch does not apply", detail, cards };
  }

  // A fragment can be patched but not previewed, so it has no warnings.
  const report = attempt(() => preview(object, body, { via: type, schema }));
  const warnings = report instanceof PatchError ? [] : report.warnings;
  const findings = located(warnings.map(findingOfWarning), "patch", question.texts.patch);
  const warningCards = findings.length > 0 ? [{ title: "Warnings", findings }] : [];

  if (warnings.some(({ code }) => LOST_ITEMS.includes(code))) {
    const meant = attempt(() => overlay(object, body, { schema, unkeyedLists: "append" }));
    if (meant && !(meant instanceof PatchError) && !areEqual(meant, result)) {
      return {
        tone: "warning",
        headline: "In Kubernetes, this patch loses an item",
        detail: "kubepatch’s overlay keeps whatever the patch does not name.",
        cards: [
          { ...resultCard("Kubernetes’ result", object, result), isHalf: true },
          { ...resultCard("kubepatch’s overlay", object, meant), isHalf: true },
          ...warningCards,
        ],
      };
    }
  }
  return {
    tone: warnings.length > 0 ? "warning" : "good",
    headline: areEqual(object, result) ? "The patch changes nothing" : "The patch applies",
    cards: [...warningCards, resultCard("Result", object, result)],
  };
}

function resultCard(title: string, object: JsonObject, result: JsonObject): Card {
  return { title, yaml: toYaml(result), blocks: [{ lines: comparedLines(object, result) }] };
}
