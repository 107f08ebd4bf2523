// Writing a value for the engine costs more than most calls do there. So the parts that cannot
// matter to a call stay behind, and a short text stands in for each.

/** Says which parts of one object or list are written. */
export interface Outline {
  /** For a bulky member: the text that stands in for it, its own outline, or nothing to write it whole. */
  of(key: string | number, member: unknown): string | Outline | undefined;
}

/** Every stand-in starts with this, and no document holds it. */
export const STAND_IN = `~${Math.random().toString(36).slice(2).padEnd(10, "0")}`;

/** No name or version is this long, so the engine still sees all that identifies something. */
const LONG_STRING = 256;

export const isBulky = (value: unknown): boolean =>
  typeof value === "object"
    ? value !== null
    : typeof value === "string" && value.length > LONG_STRING;

// A walk gives up past these, and leaves it to the encoder to refuse a cycle or an endless value.
export const MAX_LEVELS = 100;
export const MAX_STEPS = 1 << 20;
