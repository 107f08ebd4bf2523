// Writes the tape of a request.
//
// Strings are only joined, and later turned into UTF-8 all at once. That takes half the time of
// `JSON.stringify`, and leaves the engine nothing to parse.

import { numberOfKey } from "./keys.js";
import { INTEGER, JSON_TEXT, KEY, LITERAL, STRING, TAG_BITS } from "./words.js";

/** The documents and options of a call. */
export interface Tape {
  /** The text of the documents, in one piece or more for each. */
  readonly texts: readonly (string | Uint8Array)[];
  /** For each piece, the place of the word that is to count its document's bytes. */
  readonly countPlaces: readonly number[];
  readonly words: Int32Array;
  readonly wordCount: number;
}

const USUAL_WORDS = 1 << 14;
const KEPT_WORDS = 1 << 20;
/** In place of a document's count of UTF-16 units. */
const JSON_BYTES = -1;
const JSON_STRING = -2;
const SURROGATE = /[\ud800-\udfff]/;

// A getter or toJSON() may call back in, so the buffer is lent to one writer at a time.
let spareWords: Int32Array | undefined;

export class TapeWriter implements Tape {
  /** Every string, by which an answer refers to them. */
  readonly strings: string[] = [];
  readonly texts: (string | Uint8Array)[] = [];
  readonly countPlaces: number[] = [];
  words = spareWords ?? new Int32Array(USUAL_WORDS);
  /** The inbox fills in the first two. */
  wordCount = 2;
  /** The text that is not yet in `texts`. */
  private pending = "";
  private checkedStrings = 0;
  /** Where the document that is being written starts. */
  private firstText = 0;
  private firstWord = 0;
  private firstString = 0;
  private unitCount = 0;

  constructor() {
    spareWords = undefined;
  }

  /** Passes the buffer of words on to the next writer. */
  release(): void {
    if (this.words.length <= KEPT_WORDS) spareWords = this.words;
  }

  /** A whole document that is JSON text. */
  jsonDocument(json: string | Uint8Array): void {
    this.texts.push(json);
    this.countPlaces.push(this.wordCount);
    this.word(0);
    this.word(typeof json === "string" ? JSON_STRING : JSON_BYTES);
  }

  /** A whole document that is null. */
  nullDocument(): void {
    this.word(0);
    this.word(0);
    this.literal(null);
  }

  /** Starts a document of one value. */
  openDocument(): void {
    this.firstText = this.texts.length;
    this.firstWord = this.open();
    this.firstString = this.strings.length;
    this.unitCount = 0;
  }

  closeDocument(): void {
    this.words[this.firstWord] = 0;
    this.words[this.firstWord + 1] = this.unitCount;
  }

  /** Takes back all of the open document. */
  discardDocument(): void {
    this.texts.length = this.firstText;
    this.countPlaces.length = this.firstText;
    this.wordCount = this.firstWord;
    this.strings.length = this.firstString;
    this.checkedStrings = this.firstString;
    this.pending = "";
  }

  /** Starts a list or a map, and gives the place that `close` needs. */
  open(): number {
    const place = this.wordCount;
    if (place + 2 > this.words.length) this.growWords();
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

  get pendingLength(): number {
    return this.pending.length;
  }

  /** Makes one piece of the strings so far. It gives false if one of them has a lone surrogate. */
  flush(): boolean {
    const { pending, checkedStrings } = this;
    if (pending === "") return true;
    this.texts.push(pending);
    this.countPlaces.push(this.firstWord);
    this.unitCount += pending.length;
    this.pending = "";
    this.checkedStrings = this.strings.length;
    // The search also joins the piece for good, and ends at once in text that is all Latin-1.
    if (!SURROGATE.test(pending)) return true;
    return this.strings.slice(checkedStrings).every((text) => text.isWellFormed());
  }

  private word(word: number): void {
    if (this.wordCount === this.words.length) this.growWords();
    this.words[this.wordCount++] = word;
  }

  private growWords(): void {
    const grown = new Int32Array(4 * this.wordCount);
    grown.set(this.words);
    this.words = grown;
  }
}
