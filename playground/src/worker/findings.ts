// The package's errors and warnings, as the page lists them.

import type { FieldError, PatchError, Place, Warning } from "kubepatch";
import type { Finding } from "../answer.js";
import type { Input } from "../question.js";
import { Locator } from "./locate.js";

export type PlacedFinding = Finding & Pick<Place, "segments">;

export function findingOfError({ kind, message, segments }: PatchError): PlacedFinding {
  const cure =
    kind === "unknown-kind"
      ? "Here, give a whole object. For a custom resource, also paste its definition, after a line of ---."
      : undefined;
  return { tone: "bad", label: kind, message, cure, segments };
}

export function findingOfFieldError(error: FieldError): PlacedFinding {
  const { reason, path, message, cure, segments } = error;
  return { tone: "bad", label: reason, path, message, cure, segments };
}

export function findingOfWarning({ code, path, message, segments }: Warning): PlacedFinding {
  return { tone: "warning", label: code, path, message, segments };
}

/** The findings, each with its line in an editor's text. */
export function located(findings: readonly PlacedFinding[], input: Input, text = ""): Finding[] {
  if (findings.length === 0) return [];
  const locator = new Locator(text);
  return findings.map(({ segments, ...finding }) => {
    const span = locator.find(segments);
    return { ...finding, location: span && { input, line: span.first } };
  });
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
