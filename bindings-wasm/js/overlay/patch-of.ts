// The type of a patch for a model. It has no code.

/** Keeps the compiler from inferring `T`, so that a patch is checked only if a model is named. */
export type Named<T> = [T][T extends unknown ? 0 : never];

/** A Pulumi Output or a promise. */
export type Pending = PromiseLike<unknown> | { apply(callback: never): unknown };

/**
 * A strategic patch or an overlay for `Model`: any of its fields, `null` to delete one, and
 * directives. A value of the type `Anywhere` may stand for any other.
 */
export type PatchOf<Model, Anywhere = never> =
  | Anywhere
  | (unknown extends Model
      ? unknown
      : Model extends Pending | string | number | boolean | bigint | null | undefined
        ? Model
        : Model extends Date
          ? Date | string
          : Model extends readonly (infer Item)[]
            ? readonly PatchOf<Item, Anywhere>[]
            : (Fields<Model, Anywhere> & Directives<Model, Anywhere>) | Unwrapped<Model>);

/** The official client spells `from` and `default` with an underscore. */
type Fields<Model, Anywhere> = {
  [Key in keyof Model as Key extends `_${infer Name}` ? Key | Name : Key]?:
    | PatchOf<Model[Key], Anywhere>
    | null
    | undefined;
};

type ListDirective = "$append" | "$setElementOrder" | "$deleteFromPrimitiveList";

type Directives<Model, Anywhere> = {
  $patch?: "delete" | "replace";
  $retainKeys?: readonly string[];
} & {
  [Key in keyof Model & string as [Extract<Model[Key], readonly unknown[]>] extends [never]
    ? never
    : `${ListDirective}/${Key}`]?: PatchOf<Model[Key], Anywhere>;
};

/** A `Quantity` or an `IntOrString` of cdk8s holds nothing but its value. */
type Unwrapped<Model> = Model extends { value: string | number }
  ? keyof Model extends "value"
    ? Model["value"]
    : never
  : never;
