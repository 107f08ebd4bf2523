import { type OverlayOptions, PatchError, type PatchOptions, type PatchType } from "kubepatch";

/** What the overlays of Pulumi and cdk8s take. */
export interface MergeOptions<T extends PatchType = PatchType>
  extends PatchOptions<T>,
    OverlayOptions {
  /**
   * With `false`, the merge is a server's, which replaces lists that have no keys and takes what is
   * misspelt. So is that of any `type` but `"strategic"`.
   */
  safe?: boolean | undefined;
}

/** Whether the rules of `overlay` hold, and the options for the engine. */
export function splitOptions(given: MergeOptions | undefined): {
  safe: boolean;
  options: Omit<MergeOptions, "safe">;
} {
  const { safe: asked, ...options } = given ?? {};
  const isStrategic = (options.type ?? "strategic") === "strategic";
  const safe = asked ?? isStrategic;
  if (typeof safe !== "boolean") {
    throw new PatchError("invalid-value", "the option safe must be true or false");
  }
  if (safe && !isStrategic) {
    throw new PatchError("invalid-value", "a safe overlay is a strategic patch; leave out type");
  }
  return { safe, options };
}
