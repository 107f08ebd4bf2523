// One call of the engine: its options and documents in, and its results out in the caller's form.

import { withKind } from "./client-kinds.js";
import { forClient } from "./client-models.js";
import {
  type ModelClass,
  modelClassOf,
  parseModelName,
  type Shape,
  shapeOfKind,
  shapeOfObject,
} from "./client-names.js";
import { decode } from "./decode.js";
import { Encoder } from "./encode.js";
import { type Input, lasting, type Runner, run } from "./engine.js";
import { optionsForEngine } from "./options.js";
import { stepsOf } from "./schema.js";
import { isBytes, isObject, type Members } from "./values.js";

const utf8 = new TextEncoder();

let clock = { second: Number.NaN, text: "" };

/** A server keeps whole seconds, and spelling one takes as long as a small patch. */
function thisSecond(): string {
  const second = Math.floor(Date.now() / 1000);
  if (second !== clock.second) clock = { second, text: new Date(second * 1000).toISOString() };
  return clock.text;
}

export class Call {
  /** Most calls have none. */
  private options: Members | null;
  private readonly schema: unknown;
  private readonly encoder = new Encoder();
  /** The first document that is not null. Results take its form. */
  private first: unknown;
  private shape: Shape | undefined;
  private model: ModelClass | undefined;

  constructor(options?: unknown) {
    this.options = options === undefined ? null : optionsForEngine(options);
    this.schema = isObject(options) ? options.schema : undefined;
    this.shape = shapeOfKind(this.options?.kind);
  }

  /** WebAssembly has no clock. */
  withClock(): this {
    this.options ??= {};
    this.options.now ??= thisSecond();
    return this;
  }

  add(name: string, document: unknown): this {
    if (this.first === undefined && document !== null) {
      this.first = document;
      this.shape = shapeOfObject(document) ?? this.shape;
      this.model = modelClassOf(document);
      this.inferKind(document);
    }
    this.encoder.document(name, document, this.shape);
    return this;
  }

  /** Adds a whole object, which must say its `apiVersion` and `kind`. */
  addObject(name: string, object: unknown): this {
    return this.add(name, withKind(object));
  }

  addLive(live: unknown): this {
    return this.addObject("live", live ?? null);
  }

  /** The client's list calls give models with no `kind`, and the class says it. */
  private inferKind(document: unknown): void {
    const { model } = this;
    const isStrategic = (this.options?.type ?? "strategic") === "strategic";
    if (model && isStrategic && !((document as Members).apiVersion && (document as Members).kind)) {
      this.options ??= {};
      this.options.kind ??= parseModelName(model)?.kind;
    }
  }

  /** The engine's answer: one JSON text a line. */
  run(operation: string, runner: Runner = run): string {
    return runner(operation, stepsOf(this.schema), this.input()) as string;
  }

  /** Gives a `run` that can be called at any time, whatever becomes of the documents meanwhile. */
  repeatable(runner: Runner): (operation: string) => string {
    const steps = stepsOf(this.schema);
    const input = lasting(this.input());
    return (operation) => runner(operation, steps, input) as string;
  }

  /** Runs an operation whose answer is a patch. */
  runForPatch<T>(operation: string): T {
    return this.isText() ? this.patch(this.run(operation)) : (this.runForData(operation, run) as T);
  }

  /** Runs an operation whose answer is an object. */
  runForObject<T>(operation: string, runner: Runner = run): T {
    if (this.isText()) return this.object(this.run(operation, runner));
    return this.inClientForm(this.runForData(operation, runner));
  }

  /** A patch in the form of the first document. As data it is always plain. */
  patch<T>(json: string): T {
    return (this.text(json) ?? decode(json)) as T;
  }

  /** An object in the form of the first document. */
  object<T>(json: string): T {
    return (this.text(json) as T) ?? this.inClientForm(decode(json));
  }

  /** A part of an object, which is never a model. */
  manifest<T>(json: string): T {
    return (this.text(json) ?? forClient(decode(json))) as T;
  }

  private input(): Input {
    this.encoder.document("the options", this.options);
    return this.encoder.finish();
  }

  private runForData(operation: string, runner: Runner): unknown {
    return runner(operation, stepsOf(this.schema), this.input(), this.encoder.builder());
  }

  private inClientForm<T>(data: unknown): T {
    return forClient(data, this.model, this.shape, this.encoder.usage) as T;
  }

  private isText(): boolean {
    return typeof this.first === "string" || isBytes(this.first);
  }

  private text(json: string): string | Uint8Array | undefined {
    if (typeof this.first === "string") return json;
    if (!isBytes(this.first)) return undefined;
    const isBuffer = typeof Buffer === "function" && Buffer.isBuffer(this.first);
    return isBuffer ? Buffer.from(json) : utf8.encode(json);
  }
}
