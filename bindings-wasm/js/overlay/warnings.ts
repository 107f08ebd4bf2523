// Logs the damage that an overlay without `safe` does.

import { type Document, PatchError, type PatchOptions, preview, type Report } from "kubepatch";
import { type Members, memberOf } from "../values.js";

/**
 * Logs what a preview of the patch finds, and is false if the documents cannot be previewed. Missing
 * fields count only if the documents are whole.
 */
export function logDamage(
  object: Members,
  changes: Document,
  options: PatchOptions,
  areWhole = true,
): boolean {
  const { type: via = "strategic", schema } = options;
  let report: Report<unknown>;
  let before: Report<unknown>;
  try {
    report = preview(object, changes, { via, schema });
    before = preview(object, {}, { via: "merge", schema });
  } catch (error) {
    if (error instanceof PatchError) return false;
    throw error;
  }
  // A misspelt container shows as a new one that lacks its image.
  const lacking = ({ errors }: Report<unknown>) =>
    errors.filter(({ reason }) => reason === "FieldValueRequired");
  const known = new Set(lacking(before).map(({ path }) => path));
  const findings = [
    ...report.warnings.filter(({ code }) => code !== "unchecked"),
    ...lacking(report).filter(({ path }) => areWhole && !known.has(path)),
  ];
  const name = JSON.stringify(`${object.kind} ${memberOf(object.metadata, "name")}`);
  for (const finding of findings) {
    const code = "code" in finding ? finding.code : finding.reason;
    const problem = `${code}: ${finding.path}: ${finding.message}`;
    console.warn(`kubepatch: overlay of ${name}: ${problem} (see the option safe)`);
  }
  return true;
}
