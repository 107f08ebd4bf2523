import { PatchError, type PatchOptions } from "kubepatch";

/** What the overlays of Pulumi and cdk8s take besides the options of `patch`. */
export interface SafeOption {
  /**
   * Follows the rules of `overlay`, which keep what the patch does not name and refuse what is
   * misspelt. Without it the merge is a server's, and its damage is only logged.
   */
  safe?: boolean | undefined;
}

/** `safe`, and the options for the engine. */
export function splitOptions(
  given: (PatchOptions & SafeOption) | undefined,
): [boolean, PatchOptions] {
  const { safe, ...options } = given ?? {};
  if (typeof (safe ?? false) !== "boolean") {
    throw new PatchError("invalid-value", "the option safe must be true or false");
  }
  if (safe && (options.type ?? "strategic") !== "strategic") {
    throw new PatchError("invalid-value", "a safe overlay is a strategic patch; leave out type");
  }
  return [safe ?? false, options];
}
