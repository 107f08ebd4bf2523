// JavaScript values for the engine. `JSON.stringify` will not do: it turns NaN into null, which deletes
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
import { refusal } from "./refusals.js";
import { Builder } from "./tape/builder.js";
import { LIST, MAP } from "./tape/words.js";
import { TapeWriter } from "./tape/writer.js";
import { isBytes, isObject, isPlain, type Members, tagOf, timestamp } from "./values.js";

// The engine's limits, which here also stop a cycle, or a value that is repeated endlessly.
const MAX_DEPTH = 128;
const MAX_BYTES = 64 << 20;
/** Below this much JSON, it does not pay to look for repeats. */
const LARGE_BYTES = 1 << 20;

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

/** A value that is JSON already. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** Whole objects, each of which says its own kind, as one document. */
export class ObjectList {
  constructor(readonly objects: readonly unknown[]) {}
}

/** Writes the documents of one call, one after another. */
export class Encoder {
  private readonly out = new TapeWriter();
  private readonly names: string[] = [];
  /** The documents that are data. */
  private readonly written: { name: string; value: unknown; shape: Shape | undefined }[] = [];
  /** Set once a document shows a model of @kubernetes/client-node, or one of its names. */
  usage: ClientUsage | undefined;
  /** Whether this is the first document that is not null. If it says `_from`, so does the result. */
  private inFirst = true;
  /** About how long this document is so far as JSON. */
  private size = 0;
  /**
   * The first pass over a document only counts a large value that comes again, and leaves lone
   * surrogates to be found at the end of the call. If it meets either, a thorough pass follows.
   */
  private isThorough = false;
  private needsSecondPass = false;
  private largeSizes: Map<object, number> | undefined;

  /** Text passes as it is. `shape` serves when the document does not say its own kind. */
  document(name: string, value: unknown, shape?: Shape): void {
    try {
      if (typeof value === "string" || isBytes(value)) {
        if (value.length > MAX_BYTES) throw tooLarge();
        if (typeof value === "string" && !value.isWellFormed()) throw loneSurrogate();
        this.out.jsonDocument(value);
      } else if (value === null) {
        this.out.dataDocument();
        this.out.literal(null);
      } else if (value === undefined) {
        throw new BadValue("expected an object or JSON text, not undefined");
      } else {
        this.data(value, shapeOfObject(value) ?? shape);
        this.written.push({ name, value, shape });
      }
    } catch (error) {
      throw error instanceof BadValue ? error.toError(name) : error;
    }
    this.names.push(name);
    this.inFirst &&= value === null;
  }

  documents(name: string, values: readonly unknown[], shape?: Shape): void {
    for (const [index, value] of values.entries()) {
      this.document(`${name} at index ${index}`, value, shape);
    }
  }

  /** What was written. Its tape lasts until the next encoder is made. */
  finish(): Input {
    this.out.flush();
    if (this.out.hasLoneSurrogate) this.refuseSurrogate();
    this.out.release();
    return { tape: this.out, names: this.names };
  }

  /** What makes values of the answer to these documents. */
  builder(): Builder {
    return new Builder(this.out.strings);
  }

  private data(value: unknown, shape: Shape | undefined): void {
    this.out.dataDocument();
    const start = this.out.mark();
    this.pass(value, shape);
    if (this.needsSecondPass) {
      this.out.rewind(start);
      this.isThorough = true;
      this.pass(value, shape);
      this.isThorough = false;
    }
  }

  private pass(value: unknown, shape: Shape | undefined): void {
    this.size = 0;
    this.needsSecondPass = false;
    this.largeSizes = undefined;
    if (value instanceof ObjectList) this.objectList(value.objects);
    else this.value(value, shape, 0);
    this.count(0);
    this.out.flushIfLong();
  }

  /** Writes the data again, to learn the path of the string. */
  private refuseSurrogate(): never {
    const again = new Encoder();
    again.isThorough = true;
    for (const { name, value, shape } of this.written) again.document(name, value, shape);
    // A getter gave another string this time.
    throw loneSurrogate().toError(this.names.join(" or "));
  }

  private count(bytes: number): void {
    this.size += bytes;
    if (this.size > MAX_BYTES) throw tooLarge();
  }

  private value(value: unknown, shape: Shape | undefined, depth: number): void {
    if (typeof value === "string") this.string(value);
    else if (typeof value !== "object" || value === null) this.scalar(value);
    else if (this.size < LARGE_BYTES) this.object(value, shape, depth);
    else this.objectOfLargeDocument(value, shape, depth);
  }

  private string(text: string): void {
    this.count(text.length + 2);
    if (this.isThorough && !text.isWellFormed()) throw loneSurrogate();
    this.out.string(text);
  }

  private scalar(value: unknown): void {
    if (value === null || typeof value === "boolean") {
      this.count(4);
      this.out.literal(value);
    } else if (typeof value === "number" && this.out.smallInteger(value)) {
      this.count(1);
    } else {
      this.json(spelled(value));
    }
  }

  private json(text: string): void {
    this.count(text.length);
    this.out.json(text);
  }

  private object(value: object, shape: Shape | undefined, depth: number): void {
    if (Array.isArray(value)) this.list(value, shape, depth);
    else if (isPlain(value) && typeof value.toJSON !== "function") this.map(value, shape, depth);
    else this.instance(value as Members, shape, depth);
  }

  /** By counting repeats, `[a, a]` nested 60 deep meets the size limit at once. */
  private objectOfLargeDocument(value: object, shape: Shape | undefined, depth: number): void {
    this.count(0);
    this.out.flushIfLong();
    this.largeSizes ??= new Map();
    const known = this.isThorough ? undefined : this.largeSizes.get(value);
    if (known) {
      this.count(known);
      this.needsSecondPass = true;
      return;
    }
    const start = this.size;
    this.object(value, shape, depth);
    if (this.size - start > 1000) this.largeSizes.set(value, this.size - start);
  }

  private checkDepth(depth: number): void {
    if (depth < MAX_DEPTH) return;
    throw new BadValue(`objects and lists nest past the limit of ${MAX_DEPTH} levels`, "limit");
  }

  private open(depth: number): number {
    this.checkDepth(depth);
    this.size += 1;
    return this.out.open();
  }

  private objectList(objects: readonly unknown[]): void {
    const place = this.open(0);
    for (const object of objects) this.value(object, shapeOfObject(object), 1);
    this.out.close(place, LIST, objects.length, this.size);
  }

  private list(list: readonly unknown[], shape: Shape | undefined, depth: number): void {
    const start = this.size;
    const place = this.open(depth);
    let index = 0;
    try {
      for (; index < list.length; index++) {
        this.size += 1;
        this.value(list[index], shape, depth + 1);
      }
    } catch (error) {
      throw addParent(error, list, index);
    }
    this.out.close(place, LIST, index, this.size - start);
  }

  private map(map: Members, shape: Shape | undefined, depth: number): void {
    const start = this.size;
    const place = this.open(depth);
    let count = 0;
    let field = "";
    try {
      for (const key in map) {
        // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 folds only this form into the loop.
        if (!Object.prototype.hasOwnProperty.call(map, key)) continue;
        const member = map[key];
        if (member === undefined) continue;
        field = key;
        if (shape !== undefined) field = this.fieldName(map, key, shape);
        count++;
        if (this.out.numberedKey(field)) this.size += field.length + 4;
        else this.rareKey(field);
        if (typeof member === "string") this.string(member);
        else this.value(member, shape && childShape(shape, field), depth + 1);
      }
    } catch (error) {
      throw addParent(error, map, field);
    }
    this.out.close(place, MAP, count, this.size - start);
  }

  private rareKey(key: string): void {
    this.size += 2;
    this.string(key);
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

  private instance(value: Members, shape: Shape | undefined, depth: number): void {
    if (value instanceof JsonText) {
      this.json(value.text);
      return;
    }
    const model = modelClassOf(value);
    if (model) {
      this.clientUsage().models.set(model.name, model);
      this.map(value, shapeOfModel(model), depth);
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

/** The JSON of a number. */
function spelled(value: unknown): string {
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
    default:
      throw new BadValue(`a ${typeof value} is not data; remove it or give its value`);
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
