// Finds the values of Secrets, also in documents that are half written. In doubt, a value is secret.

import type { JsonObject, JsonValue } from "kubepatch";
import { isObject } from "./read.js";

/** Gives what stands in for a secret value. */
export type Replace = (value: string, encoding: "base64" | "text") => string;

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** What a Secret shows. Any other field may be a misspelt or misplaced `data`. */
const PUBLIC_FIELDS = new Set(["apiVersion", "kind", "type", "immutable", "$patch", "$retainKeys"]);
/** Annotations are not among these, since deploy tools keep tokens and copies of the data there. */
const PUBLIC_METADATA = new Set([
  ...["name", "generateName", "namespace", "labels", "finalizers", "ownerReferences"],
  ...["uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"],
  "managedFields",
]);
const PUBLIC_IN_OPERATION = new Set(["op", "path", "from"]);

/** The object with `***` for each secret value, as the engine prints them. */
export function masked(object: JsonObject): JsonValue {
  return new Redactor(() => "***").document(object, "Fragment");
}

export function isSecretKind(kind: JsonValue | undefined): boolean {
  return typeof kind === "string" && /^\s*secrets?(list)?\s*$/i.test(kind);
}

export class Redactor {
  constructor(private readonly replace: Replace) {}

  /** `target` is the kind that a patch or a fragment is taken for. */
  document(document: JsonValue, target: JsonValue): JsonValue {
    if (Array.isArray(document)) return document.map((item) => this.document(item, target));
    const isForSecret = isSecretKind(target);
    if (!isObject(document)) return isForSecret ? this.all(document, "text") : document;

    if (document.kind === undefined && "op" in document) {
      const touchesData = /^(\/(string)?data(\/|$)|$)/i.test(String(document.path));
      const isSecret = isForSecret || (touchesData && target !== "ConfigMap");
      return isSecret ? this.operation(document) : this.search(document);
    }
    const kind = document.kind ?? target;
    // `data` marks a Secret whose kind is misspelt or missing.
    const isSecret = isSecretKind(kind) || hasData(document, kind);
    return isSecret ? this.secret(document) : this.search(document);
  }

  /** Looks for Secrets inside a value that is not one. */
  private search(value: JsonValue): JsonValue {
    if (Array.isArray(value)) return value.map((item) => this.search(item));
    if (typeof value === "string") return quotesSecret(value) ? this.all(value, "text") : value;
    if (!isObject(value)) return value;
    const isSecret =
      "stringData" in value ||
      // A reference has a kind too, but none of these.
      (isSecretKind(value.kind) && ["data", "metadata", "items"].some((key) => key in value));
    if (isSecret) return this.secret(value);
    // The items of a typed list, such as a ConfigMapList, have no kind of their own.
    const itemKind =
      typeof value.kind === "string" ? /^(\w*)List$/.exec(value.kind)?.[1] : undefined;
    return mapFields(value, (field, key) =>
      itemKind !== undefined && key === "items"
        ? this.document(field, itemKind || "Secret")
        : this.search(field),
    );
  }

  private secret(secret: JsonObject): JsonValue {
    return mapFields(secret, (field, key) => {
      if (PUBLIC_FIELDS.has(key) && !isObject(field)) return field;
      if (key === "items") return this.document(field, "Secret");
      if (key === "metadata" && isObject(field)) return this.metadata(field);
      return this.all(field, key === "data" ? "base64" : "text");
    });
  }

  private metadata(metadata: JsonObject): JsonValue {
    return mapFields(metadata, (field, key) => {
      if (PUBLIC_METADATA.has(key)) return this.search(field);
      if (key !== "annotations" || !isObject(field)) return this.all(field, "text");
      return mapFields(field, (annotation, name) =>
        name === LAST_APPLIED ? this.lastApplied(annotation) : this.all(annotation, "text"),
      );
    });
  }

  /** This annotation stays JSON, since a client-side apply reads it. */
  private lastApplied(annotation: JsonValue): JsonValue {
    try {
      const manifest: JsonValue = JSON.parse(String(annotation));
      if (isObject(manifest)) return `${JSON.stringify(this.secret(manifest))}\n`;
    } catch {
      // What is not JSON is hidden whole.
    }
    return this.all(annotation, "text");
  }

  private operation(operation: JsonObject): JsonValue {
    const encoding = String(operation.path).startsWith("/data") ? "base64" : "text";
    return mapFields(operation, (field, key) =>
      PUBLIC_IN_OPERATION.has(key) && typeof field === "string" ? field : this.all(field, encoding),
    );
  }

  /** Replaces every value. A null stays, since in a patch it deletes. */
  private all(value: JsonValue, encoding: "base64" | "text"): JsonValue {
    if (value === null || value === "") return value;
    if (Array.isArray(value)) return value.map((item) => this.all(item, encoding));
    if (!isObject(value)) return this.replace(String(value), encoding);
    const entries = Object.entries(value).map(([key, field]) => [
      // A slip such as `{password:hunter2}` makes the value a part of the key.
      /^[\w./$-]+$/.test(key) ? key : this.replace(key, "text"),
      key === "$patch" && typeof field === "string" ? field : this.all(field, encoding),
    ]);
    return Object.fromEntries(entries);
  }
}

function hasData(object: JsonObject, kind: JsonValue): boolean {
  return "data" in object && kind !== "ConfigMap";
}

/** Whether a string holds the manifest of a Secret. */
function quotesSecret(text: string): boolean {
  return /\bkind\W{1,8}secret\b/i.test(text) && /\b(string)?data\\?["']?\s?:/i.test(text);
}

export function mapFields(
  object: JsonObject,
  change: (field: JsonValue, key: string) => JsonValue,
): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, it]) => [key, change(it, key)]));
}
