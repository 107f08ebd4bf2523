import * as glue from "#glue";
import { withKind } from "./client-kinds.js";
import { shapeOfObject } from "./client-names.js";
import { Encoder } from "./encode.js";
import { lasting, type Runner, run, runnerWith, unreadableIn } from "./engine.js";
import { optionsForEngine } from "./options.js";
import { refusal } from "./refusals.js";
import type { Document, SnapshotOptions } from "./types.js";

/** @internal Runs operations with the snapshot of these options, if they have one. */
export let runnerOf: (options: SnapshotOptions | undefined) => Runner;

const load = (): glue.Snapshot => glue.Snapshot.load();

/**
 * The other objects of a cluster, which admission reads. It never changes, and is freed when it is
 * no longer used.
 */
export class Snapshot {
  /** A message for each object that was left out, since it has no `apiVersion`, `kind` or name. */
  readonly unreadable: readonly string[];
  readonly #runner: Runner;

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
    const source = { objects: lasting(encoder.finish()), load };
    this.#runner = runnerWith(source);
    this.unreadable = Object.freeze(JSON.parse(unreadableIn(source)));
  }

  static {
    runnerOf = (options: SnapshotOptions | undefined): Runner => {
      const snapshot: unknown = options?.snapshot;
      if (snapshot === undefined || snapshot === null) return run;
      if (typeof snapshot !== "object" || !(#runner in snapshot)) {
        throw refusal("the option snapshot must be a Snapshot, such as new Snapshot(objects)");
      }
      return snapshot.#runner;
    };
  }
}
