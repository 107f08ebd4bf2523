// Preview: what a write would do to a live object.

import { type Conflict, type JsonObject, PatchError, preview, type Report } from "kubepatch";
import type { Answer, Card } from "../answer.js";
import { canBeForced, type Question } from "../question.js";
import {
  count,
  findingOfError,
  findingOfFieldError,
  findingOfWarning,
  located,
  type PlacedFinding,
} from "./findings.js";
import { changeLines } from "./lines.js";
import { ownershipCard } from "./ownership.js";
import { attempt, Reader } from "./read.js";

export function answerPreview(question: Question): Answer {
  const reader = new Reader(question);
  const live = reader.optionalObject("live");
  const manifest = reader.object("manifest");
  const { schema } = reader;
  const { via } = question;
  const fieldManager = question.fieldManager || undefined;
  const force = canBeForced(via) && question.force;

  const findingsCard = (title: string, findings: PlacedFinding[]): Card[] =>
    findings.length > 0
      ? [{ title, findings: located(findings, "manifest", question.texts.manifest) }]
      : [];
  const liveCard = (conflicts: readonly Conflict[] = []) =>
    live && ownershipCard("Who owns each field now", live, { live, conflicts, schema });

  if (via === "server-side" && !fieldManager) {
    const detail = "A server-side apply needs one, to record who owns each field.";
    return { tone: "neutral", headline: "Name a manager", detail, cards: [], aside: liveCard() };
  }
  const report = attempt(() => preview(live, manifest, { via, fieldManager, force, schema }));
  if (report instanceof PatchError) {
    const cards = findingsCard("Why", [findingOfError(report)]);
    return { tone: "bad", ...verdictOfError(report), cards, aside: liveCard() };
  }

  const { conflicts, errors, warnings, changes } = report;
  const isRefused = conflicts.length + errors.length > 0;
  const diffTitle = isRefused ? "What it would have changed" : "What changes";
  return {
    ...verdict(report, live),
    cards: [
      ...findingsCard("Conflicts", conflicts.map(findingOfConflict)),
      ...findingsCard("Errors", errors.map(findingOfFieldError)),
      ...(live && report.changed
        ? [{ title: diffTitle, blocks: [{ lines: changeLines(changes) }] }]
        : []),
      ...findingsCard("Warnings", warnings.map(findingOfWarning)),
    ],
    aside: isRefused
      ? liveCard(conflicts)
      : ownershipCard("Who owns each field afterwards", report.object, { live, schema }),
  };
}

function verdictOfError({ kind, status }: PatchError): Pick<Answer, "headline" | "detail"> {
  if (!status || kind === "unknown-kind") return { headline: "This write cannot be previewed" };
  const headline =
    kind === "stale" ? "Refused: the object has changed since it was read" : "Refused";
  return { headline, detail: `A server answers with the status ${status.code}.` };
}

function findingOfConflict({ manager, path, segments }: Conflict): PlacedFinding {
  return { tone: "bad", label: `Owned by ${manager}`, path, message: "", segments };
}

function verdict(report: Report, live: JsonObject | undefined): Omit<Answer, "cards"> {
  const { conflicts, errors, warnings, changes } = report;
  if (conflicts.length > 0) {
    const headline = `Refused: ${count(conflicts.length, "conflict")}`;
    const detail = "Leave those fields out, or switch on Force to take them from their owners.";
    return { tone: "bad", headline, detail };
  }
  if (errors.length > 0) {
    const detail = report.needsReplace
      ? "Deleting the object and creating it again would work."
      : undefined;
    return { tone: "bad", headline: `Refused: ${count(errors.length, "error")}`, detail };
  }
  const effect = live
    ? report.changed
      ? count(changes.length, "change")
      : "nothing changes"
    : "the object is created";
  if (warnings.length === 0) return { tone: "good", headline: `Accepted: ${effect}` };
  const headline = `Accepted: ${effect}, with ${count(warnings.length, "warning")}`;
  return { tone: "warning", headline };
}
