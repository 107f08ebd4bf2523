// From an editor's text to the package's arguments.

import { type JsonObject, type JsonValue, loadYaml, PatchError, Schema } from "kubepatch";
import type { Answer } from "../answer.js";
import { type Input, type Question, TITLES } from "../question.js";

/** An editor does not hold what its job needs. The answer says what to do. */
export class InputProblem extends Error {
  constructor(readonly answer: Answer) {
    super(answer.headline);
  }
}

export function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The result of a call, or the engine's refusal. */
export function attempt<T>(call: () => T): T | PatchError {
  try {
    return call();
  } catch (error) {
    if (error instanceof PatchError) return error;
    throw error;
  }
}

export function readDocuments(question: Question, input: Input): JsonValue[] {
  const documents = attempt(() => loadYaml<JsonValue>(question.texts[input] ?? ""));
  if (!(documents instanceof PatchError)) return documents;
  const { kind: label, message, line } = documents;
  const location = line === undefined ? undefined : { input, line };
  throw new InputProblem({
    tone: "bad",
    headline: `${TITLES[input]}: the YAML is broken${line ? ` on line ${line}` : ""}`,
    cards: [{ title: TITLES[input], findings: [{ tone: "bad", label, message, location }] }],
  });
}

export function emptyInput(input: Input): InputProblem {
  const headline = `${TITLES[input]}: nothing here yet`;
  const detail = "Paste YAML or JSON, or choose an example.";
  return new InputProblem({ tone: "neutral", headline, detail, cards: [] });
}

function unfitInput(input: Input, problem: string, detail: string): InputProblem {
  const headline = `${TITLES[input]}: ${problem}`;
  return new InputProblem({ tone: "warning", headline, detail, cards: [] });
}

/** Reads editors that hold one document each. CustomResourceDefinitions may stand beside it. */
export class Reader {
  schema: Schema;

  constructor(private readonly question: Question) {
    this.schema = schemaOf(question.release);
  }

  optionalObject(input: Input): JsonObject | undefined {
    const document = this.onlyDocument(input);
    if (document === undefined || isObject(document)) return document;
    throw unfitInput(input, "this is not an object", "An object starts like “apiVersion: v1”.");
  }

  object(input: Input): JsonObject {
    const object = this.optionalObject(input);
    if (object === undefined) throw emptyInput(input);
    return object;
  }

  patch(input: Input): JsonObject | JsonValue[] {
    const document = this.onlyDocument(input);
    if (document === undefined) throw emptyInput(input);
    if (isObject(document) || Array.isArray(document)) return document;
    throw unfitInput(input, "this is not a patch", "Give an object, or a list of operations.");
  }

  private onlyDocument(input: Input): JsonValue | undefined {
    const documents = readDocuments(this.question, input).flatMap(itemsOfList);
    if (documents.length <= 1) return documents[0];
    const others = documents.filter((document) => !isDefinition(document));
    if (others.length !== 1) {
      const detail = "This view takes one object at a time. Check takes a whole deploy.";
      throw unfitInput(input, `there are ${documents.length} documents`, detail);
    }
    this.schema = this.schema.withCrds(documents.filter(isDefinition));
    return others[0];
  }
}

function itemsOfList(document: JsonValue): JsonValue[] {
  const isList = isObject(document) && document.kind === "List";
  return isList && Array.isArray(document.items) ? document.items : [document];
}

function isDefinition(document: JsonValue): document is JsonObject {
  return isObject(document) && document.kind === "CustomResourceDefinition";
}

const schemas = new Map<string, Schema>();

export function schemaOf(release: string): Schema {
  const schema = schemas.get(release) ?? Schema.builtin({ version: release });
  schemas.set(release, schema);
  return schema;
}
