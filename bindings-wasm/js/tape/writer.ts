// Writes the tape of a request.
//
// Strings are only joined, and later turned into UTF-8 all at once. That takes half the time of
// `JSON.stringify`, and leaves the engine nothing to parse.

import { numberOfKey } from "./keys.js";
import { INTEGER, JSON_TEXT, KEY, LITERAL, STRING, TAG_BITS } from "./words.js";

/** The documents and options of a call. */
export interface Tape {
  /** The strings of the documents that are data, joined into one piece or a few. */
  readonly pieces: readonly string[];
  /** The documents that are JSON. */
  readonly texts: readonly (string | Uint8Array)[];
  /** For each of those, the place of the word that is to count its bytes. */
  readonly countPlaces: readonly number[];
  readonly words: Int32Array;
  readonly wordCount: number;
}

const USUAL_WORDS = 1 << 14;
const KEPT_WORDS = 1 << 20;
const MAX_PENDING_UNITS = 1 << 20;
/** The first word of a document. */
const DATA = 0;
const JSON_BYTES = 1;
const JSON_STRING = 2;
const SURROGATE = /[\ud800-\udfff]/;

/** How far a tape had come. */
export interface Mark {
  readonly wordCount: number;
  readonly stringCount: number;
  readonly pieceCount: number;
  readonly pending: string;
}

// A getter or toJSON() may call back in, so the buffer is lent to one writer at a time.
let spareWords: Int32Array | undefined;

export class TapeWriter implements Tape {
  /** Every string, by which an answer refers to them. */
  readonly strings: string[] = [];
  readonly pieces: string[] = [];
  readonly texts: (string | Uint8Array)[] = [];
  readonly countPlaces: number[] = [];
  words = spareWords ?? new Int32Array(USUAL_WORDS);
  /** The length of `words`. Asking the array takes a fifth of the time of writing a map. */
  private room = this.words.length;
  /** The inbox fills in the first three. */
  wordCount = 3;
  /** The text that is not yet in `pieces`. */
  private pending = "";
  private hasSurrogates = false;

  constructor() {
    spareWords = undefined;
  }

  /** Passes the buffer of words on to the next writer. */
  release(): void {
    if (this.words.length <= KEPT_WORDS) spareWords = this.words;
  }

  /** A whole document that is JSON text. */
  jsonDocument(json: string | Uint8Array): void {
    this.word(typeof json === "string" ? JSON_STRING : JSON_BYTES);
    this.texts.push(json);
    this.countPlaces.push(this.wordCount);
    this.word(0);
  }

  /** Starts a document of one value. */
  dataDocument(): void {
    this.word(DATA);
  }

  mark(): Mark {
    const { wordCount, strings, pieces, pending } = this;
    return { wordCount, stringCount: strings.length, pieceCount: pieces.length, pending };
  }

  /** Takes back the values that were written since `mark`. */
  rewind(mark: Mark): void {
    this.wordCount = mark.wordCount;
    this.strings.length = mark.stringCount;
    this.pieces.length = mark.pieceCount;
    this.pending = mark.pending;
  }

  /** Starts a list or a map, and gives the place that `close` needs. */
  open(): number {
    const place = this.wordCount;
    if (place + 2 > this.room) this.growWords();
    this.wordCount = place + 2;
    return place;
  }

  close(place: number, tag: number, count: number, jsonLength: number): void {
    this.words[place] = (count << TAG_BITS) | tag;
    this.words[place + 1] = jsonLength;
  }

  /** Writes `key` if it has a number, and says whether it did. */
  numberedKey(key: string): boolean {
    const number = numberOfKey(key);
    if (number !== undefined) this.word((number << TAG_BITS) | KEY);
    return number !== undefined;
  }

  string(text: string): void {
    this.word((text.length << TAG_BITS) | STRING);
    this.pending += text;
    // V8 does not always inline `push`.
    this.strings[this.strings.length] = text;
  }

  json(text: string): void {
    this.word((text.length << TAG_BITS) | JSON_TEXT);
    this.pending += text;
  }

  /** Writes `value` if it is an integer that fits a word, and says whether it did. */
  smallInteger(value: number): boolean {
    const fits = (value << TAG_BITS) >> TAG_BITS === value;
    if (fits) this.word((value << TAG_BITS) | INTEGER);
    return fits;
  }

  literal(value: boolean | null): void {
    this.word(((value === null ? 0 : 1 + Number(value)) << TAG_BITS) | LITERAL);
  }

  /** Joined strings take far more memory than their text. */
  flushIfLong(): void {
    if (this.pending.length > MAX_PENDING_UNITS) this.flush();
  }

  /** Makes one piece of the strings so far. */
  flush(): void {
    if (this.pending === "") return;
    // The search also joins the piece for good, and ends at once in text that is all Latin-1.
    if (SURROGATE.test(this.pending)) this.hasSurrogates = true;
    this.pieces.push(this.pending);
    this.pending = "";
  }

  /** Whether a string in `pieces` has a lone surrogate. */
  get hasLoneSurrogate(): boolean {
    return this.hasSurrogates && !this.strings.every((text) => text.isWellFormed());
  }

  private word(word: number): void {
    if (this.wordCount === this.room) this.growWords();
    this.words[this.wordCount++] = word;
  }

  private growWords(): void {
    const grown = new Int32Array(4 * this.wordCount);
    grown.set(this.words);
    this.words = grown;
    this.room = grown.length;
  }
}
