import { Encoder } from "./encode.js";
import { derive, lasting, type SchemaStep, versionOf } from "./engine.js";
import { optionsForEngine } from "./options.js";
import { refusal } from "./refusals.js";
import type { Document, ReleaseOptions } from "./types.js";

/** @internal The steps that make a schema, which is how the engine knows it. */
export let stepsOf: (schema: unknown) => readonly SchemaStep[];

/** The kinds that a call knows. It never changes, and is freed when it is no longer used. */
export class Schema {
  static readonly #builtin = new Schema([]);
  readonly #steps: readonly SchemaStep[];

  private constructor(steps: readonly SchemaStep[]) {
    if (!Array.isArray(steps)) throw refusal("use Schema.builtin() or Schema.fromOpenapi()");
    this.#steps = steps;
  }

  /** The built-in kinds of a release. With no options it is the default, which predicts as 1.37 does. */
  static builtin(options?: ReleaseOptions): Schema {
    if (options === undefined) return Schema.#builtin;
    return Schema.#builtin.#derive("builtin", "", [], options);
  }

  /** A cluster's own schema, from one OpenAPI v2 or v3 document or several. */
  static fromOpenapi(documents: Document | readonly Document[], options?: ReleaseOptions): Schema {
    return Schema.#builtin.#derive("fromOpenapi", "the OpenAPI document", documents, options);
  }

  /** A new schema that also knows these CustomResourceDefinitions. */
  withCrds(crds: Document | readonly Document[]): Schema {
    return this.#derive("withCrds", "the CustomResourceDefinition", crds);
  }

  /** A new schema that also knows the kinds of a catalogue: JSON schemas by `GROUP/VERSION/KIND`. */
  withJsonSchemas(schemas: Document): Schema {
    return this.#derive("withJsonSchemas", "the JSON schemas", schemas);
  }

  /** The Kubernetes version that was chosen, such as `"1.36"`. */
  get version(): string | null {
    return versionOf(this.#steps);
  }

  #derive(
    operation: SchemaStep["operation"],
    name: string,
    documents: unknown,
    options?: ReleaseOptions,
  ): Schema {
    const encoder = new Encoder();
    if (Array.isArray(documents)) encoder.documents(name, documents);
    else encoder.document(name, documents);
    encoder.document("the options", optionsForEngine(options, '{ version: "1.36" }'));
    const step = { operation, input: lasting(encoder.finish()) };
    return new Schema(derive(this.#steps, step));
  }

  static {
    stepsOf = (schema: unknown): readonly SchemaStep[] => {
      const chosen = schema ?? Schema.#builtin;
      if (typeof chosen === "object" && #steps in chosen) return chosen.#steps;
      throw refusal("the option schema must be a Schema, such as Schema.builtin().withCrds(crds)");
    };
  }
}
