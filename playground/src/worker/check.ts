// Check: a verdict for each object of a deploy.

import { type Finding as CheckFinding, check, type Outcome, type Verdict } from "kubepatch";
import type { Answer, Card, Finding, Tone } from "../answer.js";
import type { Question } from "../question.js";
import { changeLines } from "./lines.js";
import { emptyInput, readDocuments, schemaOf } from "./read.js";

const VERDICTS: Record<Verdict, { tone: Tone; text: string }> = {
  refused: { tone: "bad", text: "refused" },
  "needs-replace": { tone: "bad", text: "needs replacing" },
  "pods-refused": { tone: "bad", text: "Pods refused" },
  removed: { tone: "warning", text: "removed" },
  changed: { tone: "good", text: "changed" },
  created: { tone: "good", text: "created" },
  unchecked: { tone: "neutral", text: "unchecked" },
  unchanged: { tone: "neutral", text: "unchanged" },
};
const SEVERITIES = { error: "bad", warning: "warning", notice: "neutral" } as const;

export function answerCheck(question: Question): Answer {
  const { manifests = "", base = "" } = question.texts;
  if (readDocuments(question, "manifests").length === 0) throw emptyInput("manifests");
  const hasBase = readDocuments(question, "base").length > 0;

  // Each file has its editor's name, which a finding then gives back.
  const report = check(
    { file: "manifests", text: manifests },
    {
      base: hasBase ? { file: "base", text: base } : undefined,
      via: question.serverSide ? "server-side" : "client-side",
      schema: schemaOf(question.release),
    },
  );
  const notes = report.notes.map((caption) => ({ caption }));
  const cards = [
    ...report.outcomes.toSorted((a, b) => urgency(b) - urgency(a)).map(cardOfOutcome),
    ...(notes.length > 0 ? [{ title: "Notes", blocks: notes }] : []),
  ];
  const detail = report.summary;
  if (!report.ok) return { tone: "bad", headline: "This deploy would fail", detail, cards };
  if (report.outcomes.some(hasWarning)) {
    return { tone: "warning", headline: "No failure found, but there are warnings", detail, cards };
  }
  return { tone: "good", headline: "No failure found", detail, cards };
}

function hasWarning({ findings }: Outcome): boolean {
  return findings.some(({ severity }) => severity === "warning");
}

function urgency(outcome: Outcome): number {
  if (VERDICTS[outcome.verdict].tone === "bad") return 3;
  if (hasWarning(outcome)) return 2;
  return outcome.changed ? 1 : 0;
}

function cardOfOutcome({ kind, namespace, name, verdict, findings, changes }: Outcome): Card {
  const qualifiedName = [namespace, name].filter(Boolean).join("/");
  return {
    title: `${kind ?? "Object"} ${qualifiedName}`,
    badge: VERDICTS[verdict],
    findings: findings.map(findingOf),
    blocks: changes.length > 0 ? [{ lines: changeLines(changes) }] : [],
  };
}

function findingOf({ severity, code, path, message, cure, file, line }: CheckFinding): Finding {
  const input = file === "base" ? "base" : "manifests";
  const location = line === undefined ? undefined : ({ input, line } as const);
  return { tone: SEVERITIES[severity], label: code, path, message, cure, location };
}
