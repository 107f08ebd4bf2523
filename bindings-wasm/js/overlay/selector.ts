import { PatchError } from "kubepatch";
import { isObject } from "../values.js";

/** Chooses the objects to overlay. A field that is left out matches any object. */
export interface Selector {
  /** Such as `"Deployment"`. */
  kind: string;
  /** The object's `metadata.name`. */
  name?: string | undefined;
  /** The object's `metadata.namespace`. */
  namespace?: string | undefined;
  /** Tells apart kinds of one name. */
  apiVersion?: string | undefined;
}

const FIELDS = ["kind", "name", "namespace", "apiVersion"];

/** A misspelt field would otherwise widen the selection. */
export function checkSelector(selector: Selector): void {
  const isValid = ([field, value]: [string, unknown]): boolean =>
    FIELDS.includes(field) && (value === undefined || typeof value === "string");
  if (isObject(selector) && selector.kind && Object.entries(selector).every(isValid)) return;
  const problem = "a selector has kind, and may have name, namespace and apiVersion, all strings";
  throw new PatchError("invalid-value", problem);
}

export const allows = (wanted: string | undefined, found: unknown): boolean =>
  wanted === undefined || wanted === found;

export function selectsType(selector: Selector, object: object): boolean {
  const { apiVersion, kind } = object as { apiVersion?: unknown; kind?: unknown };
  return kind === selector.kind && allows(selector.apiVersion, apiVersion);
}
