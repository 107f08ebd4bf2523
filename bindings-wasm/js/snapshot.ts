import * as glue from "#glue";
import { withKind } from "./client-kinds.js";
import { shapeOfObject } from "./client-names.js";
import { Encoder } from "./encode.js";
import { type Input, lasting, type Runner, run, withSnapshot } from "./engine.js";
import { optionsForEngine } from "./options.js";
import { refusal } from "./refusals.js";
import type { Document, SnapshotOptions } from "./types.js";

/** @internal Runs operations with the snapshot of these options, if they have one. */
export let runnerOf: (options: SnapshotOptions | undefined) => Runner;

const load = ({ bytes, words }: Input): glue.Snapshot => glue.Snapshot.load(bytes, words);

/**
 * The other objects of a cluster, which admission reads. It never changes, and is freed when it is
 * no longer used.
 */
export class Snapshot {
  /** A message for each object that was left out, since it has no `apiVersion`, `kind` or name. */
  readonly unreadable: readonly string[];
  readonly #input: Input;

  /**
   * @param objects One object, several, or a `List`.
   * @param options With `complete`, the cluster has no other objects, so a write that needs a
   * missing one is refused.
   */
  constructor(
    objects: Document | readonly Document[],
    options?: { complete?: boolean | undefined },
  ) {
    const encoder = new Encoder();
    const documents: readonly unknown[] = Array.isArray(objects) ? objects : [objects];
    for (const [index, object] of documents.entries()) {
      encoder.document(`the object at index ${index}`, withKind(object), shapeOfObject(object));
    }
    encoder.document("the options", optionsForEngine(options, "{ complete: true }"));
    const input = lasting(encoder.finish());
    this.#input = input;
    const unreadable = withSnapshot(input, load, [], input.names, (it) => it.unreadable());
    this.unreadable = Object.freeze(JSON.parse(unreadable));
  }

  static {
    runnerOf = (options: SnapshotOptions | undefined): Runner => {
      const snapshot: unknown = options?.snapshot;
      if (snapshot === undefined || snapshot === null) return run;
      if (typeof snapshot !== "object" || !(#input in snapshot)) {
        throw refusal("the option snapshot must be a Snapshot, such as new Snapshot(objects)");
      }
      return (operation, steps, { bytes, words, names }, builder) =>
        withSnapshot(snapshot.#input, load, steps, names, (loaded, schema) =>
          loaded.run(schema, operation, bytes, words, builder),
        );
    };
  }
}
