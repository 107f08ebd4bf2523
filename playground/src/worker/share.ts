// The editors' texts as a link may hold them: with no value of any Secret.

import { type JsonValue, loadYaml, PatchError } from "kubepatch";
import type { Shareable } from "../answer.js";
import type { Input, Texts } from "../question.js";
import { toYaml } from "./lines.js";
import { attempt, isObject } from "./read.js";
import { isSecretKind, mapFields, Redactor } from "./secrets.js";

/** Signs of a Secret that parsing would miss: in a comment, or under a key that is given twice. */
const SIGNS_OF_SECRET = /\bkind\W{1,8}secrets?(list)?\b|stringdata|#[ \t]{0,16}data:/i;
const ANCHOR = /(^|[\s[{,])&\S/;
/** A shorter value, such as "true", may equal another field by chance. */
const DISTINCTIVE_LENGTH = 6;

export function shareable(texts: Texts): Shareable {
  const parsed = new Map<Input, JsonValue[]>();
  const unreadable: Input[] = [];
  for (const [input, text] of Object.entries(texts) as [Input, string][]) {
    const documents = attempt(() => loadYaml<JsonValue>(text));
    if (documents instanceof PatchError || repeatsKind(text)) unreadable.push(input);
    else parsed.set(input, documents);
  }

  // A patch or a fragment has no kind, so the other editor tells whether it is a Secret's.
  const mayHoldSecret =
    unreadable.length > 0 || kindsOf([...parsed.values()].flat()).some(isSecretKind);
  const targetOf = (input: Input): JsonValue => {
    if (mayHoldSecret) return "Secret";
    return input === "patch" ? (kindsOf(parsed.get("object") ?? [])[0] ?? "Secret") : "Fragment";
  };
  const placeholders = new Placeholders();
  const redactor = new Redactor((value, encoding) => placeholders.replace(value, encoding));
  const redacted = [...parsed].map(([input, documents]) => ({
    input,
    documents: documents.map((document) => redactor.document(document, targetOf(input))),
  }));

  const anyText = (pattern: RegExp) => Object.values(texts).some((text) => pattern.test(text));
  if (placeholders.isEmpty && unreadable.length === 0 && !anyText(SIGNS_OF_SECRET)) {
    return { texts, unreadable, isRewritten: false };
  }
  // An alias puts a value in two places, however short it is.
  const shortestCopy = anyText(ANCHOR) ? 1 : DISTINCTIVE_LENGTH;
  const rewritten = redacted.map(({ input, documents }) => [
    input,
    documents.map((it) => toYaml(placeholders.replaceCopies(it, shortestCopy))).join("---\n"),
  ]);
  return { texts: Object.fromEntries(rewritten), unreadable, isRewritten: true };
}

/** Without a `---` between them, a Secret's `data` becomes that of the next object. */
function repeatsKind(text: string): boolean {
  return text.split(/^---/m).some((document) => (document.match(/^kind:/gm)?.length ?? 0) > 1);
}

function kindsOf(documents: readonly JsonValue[]): JsonValue[] {
  return documents
    .filter(isObject)
    .flatMap(({ kind, items }) =>
      [...(Array.isArray(items) ? kindsOf(items) : []), kind ?? []].flat(),
    );
}

/** Equal values get equal placeholders, so the link gives a diff of the same shape. */
class Placeholders {
  private readonly byValue = new Map<string, string>();
  private count = 0;

  get isEmpty(): boolean {
    return this.count === 0;
  }

  replace(value: string, encoding: "base64" | "text"): string {
    const plain = encoding === "base64" ? decoded(value) : value;
    const placeholder = this.byValue.get(plain) ?? `hidden-${++this.count}`;
    this.byValue.set(plain, placeholder).set(value, placeholder);
    return encoding === "base64" ? btoa(placeholder) : placeholder;
  }

  /** Replaces each field that repeats a secret value. */
  replaceCopies(value: JsonValue, shortest: number): JsonValue {
    if (Array.isArray(value)) return value.map((item) => this.replaceCopies(item, shortest));
    if (isObject(value)) return mapFields(value, (field) => this.replaceCopies(field, shortest));
    if (value === null || String(value).length < shortest) return value;
    return this.byValue.get(String(value)) ?? value;
  }
}

function decoded(base64: string): string {
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return base64;
  }
}
