// The tags of a tape's words, which `../../src/tape` explains.

export const TAG_BITS = 3;
export const TAG_MASK = (1 << TAG_BITS) - 1;

export const STRING = 0;
export const JSON_TEXT = 1;
export const INTEGER = 2;
export const LITERAL = 3;
export const LIST = 4;
export const MAP = 5;
export const KNOWN_STRING = 6;
export const KEY = 7;

/** By their numbers. */
export const LITERALS = [null, false, true];
