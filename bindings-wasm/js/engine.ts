// The WebAssembly instance: it starts on first use, and is replaced when it traps or grows large.

import * as glue from "#glue";
import { wasmBytes } from "#wasm";
import { decode } from "./decode.js";
import {
  type Conflict,
  ConflictError,
  type ErrorKind,
  type FieldError,
  PatchError,
  type Status,
} from "./errors.js";
import type { Builder } from "./tape/builder.js";
import { Inbox } from "./tape/inbox.js";
import { keys } from "./tape/keys.js";
import type { Tape } from "./tape/writer.js";

export interface Input {
  readonly tape: Tape;
  /** Each document's name, for messages. */
  readonly names: readonly string[];
}

/** A copy that outlasts the next call. */
export function lasting({ tape, names }: Input): Input {
  const { pieces, countPlaces, wordCount } = tape;
  const texts = tape.texts.map((text) => (typeof text === "string" ? text : new Uint8Array(text)));
  const words = tape.words.slice(0, wordCount);
  return { tape: { pieces, texts, countPlaces, words, wordCount }, names };
}

/** One call that built a schema, kept so that it can be run again. */
export interface SchemaStep {
  readonly operation: "builtin" | "fromOpenapi" | "withCrds" | "withJsonSchemas";
  readonly input: Input;
}

interface Failure {
  kind: ErrorKind;
  message: string;
  path: string;
  segments: PatchError["segments"];
  conflicts: Conflict[];
  causes: FieldError[];
  status?: Status;
  /** The position of the document that could not be read. */
  document?: number;
}

interface Instance {
  readonly inbox: Inbox;
  readonly operations: Map<string, glue.Operation>;
  readonly builtin: glue.Schema;
  /** A schema's memory is freed when its entry here is collected. */
  readonly schemas: WeakMap<readonly SchemaStep[], glue.Schema>;
  /** The same for snapshots, by what they were loaded from. */
  readonly snapshots: WeakMap<Input, glue.Snapshot>;
  /** How many of the numbered keys it has been given. */
  keyCount: number;
}

let exports: glue.InitOutput | undefined;
let instance: Instance | undefined;

/** WebAssembly memory never shrinks, so an instance that has outgrown this is dropped. */
let maxMemory = 256 << 20;

function start(): Instance {
  if (exports) glue.__wbg_reset_state();
  // After a reset this gives the new instance's exports, and compiles nothing.
  exports = glue.initSync({ module: wasmBytes() });
  const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  glue.seed_hashes(seed);
  return {
    inbox: new Inbox(exports.memory),
    operations: new Map(),
    builtin: glue.Schema.builtin(),
    schemas: new WeakMap(),
    snapshots: new WeakMap(),
    keyCount: 0,
  };
}

/** The schema that `steps` make. A new instance has lost its schemas, and runs the steps again. */
function schemaIn(current: Instance, steps: readonly SchemaStep[]): glue.Schema {
  if (steps.length === 0) return current.builtin;
  let schema = current.schemas.get(steps);
  if (!schema) {
    schema = current.builtin;
    for (const { operation, input } of steps) {
      const base: glue.Schema = schema;
      current.inbox.send(input.tape);
      schema = base.derive(operation);
      if (base !== current.builtin) base.free();
    }
    current.schemas.set(steps, schema);
    allowFor(current);
  }
  return schema;
}

/** Schemas and snapshots that are still in use must not cause one replacement after another. */
function allowFor(current: Instance): void {
  maxMemory = Math.max(maxMemory, 2 * current.inbox.memoryBytes);
}

/** Runs `work` on the instance, and turns what it throws into a `PatchError`. */
function withInstance<T>(names: readonly string[], work: (current: Instance) => T): T {
  instance ??= start();
  const current = instance;
  try {
    while (current.keyCount < keys.length) glue.add_key(keys[current.keyCount++] as string);
    return work(current);
  } catch (thrown) {
    if (typeof thrown === "string") throw errorOf(decode(thrown) as Failure, names);
    // A trap leaves the instance's stack and heap in no known state.
    instance = undefined;
    const problem = "the engine ran out of memory or stack, or met a bug; try a smaller input";
    throw Object.assign(new PatchError("limit", problem), { cause: thrown });
  } finally {
    if (current.inbox.memoryBytes > maxMemory) instance = undefined;
  }
}

function errorOf(failure: Failure, names: readonly string[]): PatchError {
  const { kind, conflicts, document } = failure;
  const message = failure.message + (document === undefined ? "" : ` (in ${names[document]})`);
  return kind === "conflict"
    ? new ConflictError(message, conflicts, failure)
    : new PatchError(kind, message, failure);
}

/** Runs an operation. It answers with what `builder` makes, or else with one JSON text a line. */
export function run(
  operation: string,
  steps: readonly SchemaStep[],
  input: Input,
  builder?: Builder,
): unknown {
  return withInstance(input.names, (current) => {
    const schema = schemaIn(current, steps);
    return schema.run(prepared(current, operation, input), builder);
  });
}

/** Sends `input`, and gives the operation that is to take it. */
function prepared(current: Instance, name: string, input: Input): glue.Operation {
  let operation = current.operations.get(name);
  if (!operation) {
    operation = glue.Operation.named(name);
    current.operations.set(name, operation);
  }
  current.inbox.send(input.tape);
  return operation;
}

/** What runs an operation: `run`, or the same with a snapshot. */
export type Runner = typeof run;

/** A snapshot as the engine knows it. Only the full module can load one. */
export interface SnapshotSource {
  readonly objects: Input;
  readonly load: () => glue.Snapshot;
}

/** A new instance has lost its snapshots, and loads them again. */
function snapshotIn(current: Instance, { objects, load }: SnapshotSource): glue.Snapshot {
  let snapshot = current.snapshots.get(objects);
  if (!snapshot) {
    current.inbox.send(objects.tape);
    snapshot = load();
    current.snapshots.set(objects, snapshot);
    allowFor(current);
  }
  return snapshot;
}

/** Loads a snapshot, and gives the JSON of the messages for the objects that it leaves out. */
export function unreadableIn(source: SnapshotSource): string {
  return withInstance(source.objects.names, (current) => snapshotIn(current, source).unreadable());
}

export function runnerWith(source: SnapshotSource): Runner {
  return (operation, steps, input, builder) =>
    withInstance(input.names, (current) => {
      const [snapshot, schema] = [snapshotIn(current, source), schemaIn(current, steps)];
      return snapshot.run(schema, prepared(current, operation, input), builder);
    });
}

/** Each built-in apiVersion that has this kind. */
export function apiVersionsOf(kind: string): string[] {
  return withInstance([], ({ builtin }) => builtin.api_versions(kind)).split("\n");
}

/** The Kubernetes version of the schema that `steps` make. */
export function versionOf(steps: readonly SchemaStep[]): string | null {
  return withInstance([], (current) => schemaIn(current, steps).version()) ?? null;
}

/** Gives a server's answer to the error of a write whose request could not even be read. */
export function withStatus(error: unknown): unknown {
  if (!(error instanceof PatchError) || error.status) return error;
  const status = JSON.parse(
    withInstance([], () => glue.unreadable_status(error.message, error.kind === "limit")),
  );
  return Object.assign(error, { status });
}

/** Takes one more step from a schema, and gives the steps of the new one. */
export function derive(steps: readonly SchemaStep[], step: SchemaStep): readonly SchemaStep[] {
  const { operation, input } = step;
  const derived = [...steps, step];
  withInstance(input.names, (current) => {
    const base = schemaIn(current, steps);
    current.inbox.send(input.tape);
    current.schemas.set(derived, base.derive(operation));
  });
  return derived;
}
