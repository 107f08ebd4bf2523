// JavaScript values to JSON. `JSON.stringify` will not do: it turns NaN into null, which deletes
// the field, a Map into {} and a Pulumi Output into a sentence, and it throws on a bigint.

import { ClientUsage } from "./client-models.js";
import {
  childShape,
  modelClassOf,
  type Shape,
  shapeOfModel,
  shapeOfObject,
} from "./client-names.js";
import type { Input } from "./engine.js";
import type { ErrorKind, PatchError } from "./errors.js";
import { JsonWriter } from "./json-writer.js";
import { isBulky, type Outline } from "./outlines/outline.js";
import { refusal } from "./refusals.js";
import { isBytes, isObject, isPlain, type Members, tagOf, timestamp } from "./values.js";

// The engine's limits, which here also stop a cycle, or a value that is repeated endlessly.
const MAX_DEPTH = 128;
const MAX_BYTES = 64 << 20;
/** Below this much output, it does not pay to look for repeats. */
const LARGE_BYTES = 1 << 20;

const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP, COMMA, COLON] = [91, 93, 123, 125, 44, 58];

/** A value that JSON cannot hold. Each level adds to its path as it is thrown, so success pays nothing. */
class BadValue {
  readonly parents: { container: object; step: string | number }[] = [];

  constructor(
    readonly problem: string,
    readonly kind: ErrorKind = "invalid-value",
  ) {}

  toError(document: string): PatchError {
    const parents = this.parents.reverse();
    const steps = parents.map(({ step }) => step);
    const containers = parents.map(({ container }) => container);
    const repeat = containers.findIndex((container, at) => containers.indexOf(container) < at);
    if (repeat < 0) return refusal(`${this.problem} (in ${document})`, steps, this.kind);
    const problem = `the value contains itself; remove the cycle (in ${document})`;
    return refusal(problem, steps.slice(0, repeat));
  }
}

function addParent(error: unknown, container: object, step: string | number): unknown {
  if (error instanceof BadValue) error.parents.push({ container, step });
  return error;
}

const tooLarge = (): BadValue =>
  new BadValue(`the JSON is past the limit of ${MAX_BYTES >> 20} MiB; split it`, "limit");

const loneSurrogate = (): BadValue =>
  new BadValue("a string holds a lone surrogate, which UTF-8 cannot encode; decode it correctly");

/** Writes the documents of one call, one after another. */
export class Encoder {
  private readonly out = new JsonWriter();
  private readonly ends: number[] = [];
  private readonly names: string[] = [];
  /** Set once a document shows a model of @kubernetes/client-node, or one of its names. */
  usage: ClientUsage | undefined;
  /** The length that `out` may reach in this document. */
  private maxLength = 0;
  /** Whether this is the first document that is not null. If it says `_from`, so does the result. */
  private inFirst = true;
  /** Where each large value was written, to copy it from if it comes again. */
  private written: Map<object, { start: number; end: number }> | undefined;

  /** Text passes as it is. `shape` serves when the document does not say its own kind. */
  document(name: string, value: unknown, shape?: Shape, outline?: Outline): void {
    this.maxLength = this.out.length + MAX_BYTES;
    try {
      if (typeof value === "string") {
        this.checkRoom(value.length);
        if (!value.isWellFormed()) throw loneSurrogate();
        this.out.text(value);
      } else if (isBytes(value)) {
        this.checkRoom(value.length);
        this.out.raw(value);
      } else if (value === undefined) {
        throw new BadValue("expected an object or JSON text, not undefined");
      } else {
        this.value(value, shapeOfObject(value) ?? shape, 0, outline);
      }
    } catch (error) {
      throw error instanceof BadValue ? error.toError(name) : error;
    }
    this.ends.push(this.out.length);
    this.names.push(name);
    this.inFirst &&= value === null;
  }

  documents(name: string, values: readonly unknown[], shape?: Shape): void {
    for (const [index, value] of values.entries()) {
      this.document(`${name} at index ${index}`, value, shape);
    }
  }

  /** What was written. Its bytes last until the next encoder is made. */
  finish(): Input {
    return { bytes: this.out.release(), ends: new Uint32Array(this.ends), names: this.names };
  }

  private checkRoom(room: number): void {
    if (this.out.length + room > this.maxLength) throw tooLarge();
  }

  private value(value: unknown, shape: Shape | undefined, depth: number, outline?: Outline): void {
    if (typeof value === "string") {
      this.checkRoom(value.length);
      this.string(value);
    } else if (typeof value !== "object" || value === null) {
      this.checkRoom(0);
      this.out.ascii(scalar(value));
    } else if (this.out.length < LARGE_BYTES || shape || outline) {
      this.object(value, shape, depth, outline);
    } else {
      this.maybeRepeated(value, depth);
    }
  }

  /** A member of a value that has an outline. */
  private outlined(
    outline: Outline,
    key: string | number,
    member: unknown,
    shape: Shape | undefined,
    depth: number,
  ): void {
    const found = isBulky(member) ? outline.of(key, member) : undefined;
    if (typeof found === "string") this.string(found);
    else this.value(member, shape, depth, found);
  }

  private string(text: string): void {
    if (this.out.plainString(text)) return;
    if (!text.isWellFormed()) throw loneSurrogate();
    this.out.text(JSON.stringify(text));
  }

  private object(value: object, shape: Shape | undefined, depth: number, outline?: Outline): void {
    if (Array.isArray(value)) this.list(value, shape, depth, outline);
    else if (isPlain(value) && typeof value.toJSON !== "function")
      this.map(value, shape, depth, outline);
    else this.instance(value as Members, shape, depth, outline);
  }

  /** Copies the bytes of a value that was written before, so that `[a, a]` nested 60 deep meets the size limit at once. */
  private maybeRepeated(value: object, depth: number): void {
    this.written ??= new Map();
    const span = this.written.get(value);
    const start = this.out.length;
    if (span) {
      this.checkRoom(span.end - span.start);
      this.out.repeat(span.start, span.end);
    } else {
      this.object(value, undefined, depth);
      if (this.out.length - start > 1000) this.written.set(value, { start, end: this.out.length });
    }
  }

  private checkDepth(depth: number): void {
    if (depth < MAX_DEPTH) return;
    throw new BadValue(`objects and lists nest past the limit of ${MAX_DEPTH} levels`, "limit");
  }

  private open(bracket: number, depth: number): void {
    this.checkDepth(depth);
    this.checkRoom(0);
    this.out.byte(bracket);
  }

  private list(
    list: readonly unknown[],
    shape: Shape | undefined,
    depth: number,
    outline?: Outline,
  ): void {
    this.open(OPEN_LIST, depth);
    let index = 0;
    try {
      for (; index < list.length; index++) {
        if (index > 0) this.out.byte(COMMA);
        if (outline) this.outlined(outline, index, list[index], shape, depth + 1);
        else this.value(list[index], shape, depth + 1);
      }
    } catch (error) {
      throw addParent(error, list, index);
    }
    this.out.byte(CLOSE_LIST);
  }

  private map(map: Members, shape: Shape | undefined, depth: number, outline?: Outline): void {
    this.open(OPEN_MAP, depth);
    const start = this.out.length;
    let field = "";
    try {
      for (const key in map) {
        // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 folds only this form into the loop.
        if (!Object.prototype.hasOwnProperty.call(map, key)) continue;
        const member = map[key];
        if (member === undefined) continue;
        field = key;
        if (shape) field = this.fieldName(map, key, shape);
        if (this.out.length > start) this.out.byte(COMMA);
        this.string(field);
        this.out.byte(COLON);
        const inner = shape && childShape(shape, field);
        if (outline) this.outlined(outline, key, member, inner, depth + 1);
        else this.value(member, inner, depth + 1);
      }
    } catch (error) {
      throw addParent(error, map, field);
    }
    this.out.byte(CLOSE_MAP);
  }

  private fieldName(map: Members, key: string, shape: Shape): string {
    const field = shape.renames.get(key);
    if (field === undefined) return key;
    if (map[field] !== undefined) throw new BadValue(`${field} is set too; keep one of them`);
    if (this.inFirst) this.clientUsage().names.add(key);
    return field;
  }

  private clientUsage(): ClientUsage {
    this.usage ??= new ClientUsage();
    return this.usage;
  }

  private instance(
    value: Members,
    shape: Shape | undefined,
    depth: number,
    outline?: Outline,
  ): void {
    const model = modelClassOf(value);
    if (model) {
      this.clientUsage().models.set(model.name, model);
      this.map(value, shapeOfModel(model), depth, outline);
      return;
    }
    const data = dataOf(value);
    if (data === value) {
      this.map(value, shape, depth);
    } else {
      // A toJSON() that gives another such object counts as nesting, so that it ends.
      const again = isObject(data) && typeof data.toJSON === "function";
      this.checkDepth(depth - 1);
      this.value(data, shape, again ? depth + 1 : depth);
    }
  }
}

function scalar(value: unknown): string {
  switch (typeof value) {
    case "number":
      if (!Number.isFinite(value)) {
        throw new BadValue(`JSON has no ${value}; give a finite number, or null to delete`);
      }
      // Past 2^53 the usual spelling ends in zeros, which would read as another integer.
      return Math.abs(value) > 2 ** 53 && Math.abs(value) <= 2 ** 63
        ? `${BigInt(value)}`
        : `${value}`;
    case "bigint":
      if (BigInt.asIntN(64, value) === value) return `${value}`;
      throw new BadValue("the integer does not fit 64 bits, so Kubernetes would round it");
    case "undefined":
      throw new BadValue("undefined has no place in a list; filter it out");
    case "function":
    case "symbol":
      throw new BadValue(`a ${typeof value} is not data; remove it or give its value`);
    default:
      return `${value}`;
  }
}

/** What an instance of a class stands for: its `toJSON()`, or itself for its own members. */
function dataOf(value: Members): unknown {
  if (value.__pulumiOutput === true || value.__pulumiUnknown === true) {
    throw new BadValue(
      "a Pulumi Output has no value yet; call this inside pulumi.output(…).apply(…), " +
        "or use overlay() of kubepatch/pulumi",
    );
  }
  if (typeof value.then === "function") throw new BadValue("a promise is not data; await it");
  if (ArrayBuffer.isView(value)) {
    throw new BadValue("bytes inside an object are not JSON; give them as base64 text");
  }
  const tag = tagOf(value);
  if (tag === "Date") {
    const text = timestamp(value as unknown as Date);
    if (text === undefined) throw new BadValue("the Date is invalid");
    return text;
  }
  if (typeof value.toJSON === "function") {
    const data = value.toJSON();
    if (data === undefined) throw new BadValue("toJSON() gave undefined; return data or null");
    return data;
  }
  if (tag === "Map") throw new BadValue("a Map is not JSON; use Object.fromEntries(map)");
  if (tag === "Set") throw new BadValue("a Set is not JSON; use [...set]");
  if (tag !== "Object" || Object.keys(value).length === 0) {
    const what = tag === "Object" ? "an instance with no public fields" : `an instance of ${tag}`;
    throw new BadValue(`${what} is not JSON; give plain data, or add a toJSON() method`);
  }
  return value;
}
