// Writes the tape of a request, into buffers that calls share.
//
// Strings are only joined, and turned into UTF-8 all at once. That takes half the time of
// `JSON.stringify`, and leaves the engine nothing to parse.

import { numberOfKey } from "./keys.js";
import { INTEGER, JSON_TEXT, KEY, LITERAL, STRING, TAG_BITS } from "./words.js";

/** The documents and options of a call. */
export interface Tape {
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
}

const encoder = new TextEncoder();

const USUAL_BYTES = 1 << 16;
const KEPT_BYTES = 1 << 22;
/** In place of a document's count of UTF-16 units. */
const IS_JSON = -1;

// A getter or toJSON() may call back in, so the buffers are lent to one writer at a time.
let spareBytes: Uint8Array | undefined;
let spareWords: Int32Array | undefined;

export class TapeWriter {
  /** Every string, by which an answer refers to them. */
  readonly strings: string[] = [];
  private bytes = spareBytes ?? new Uint8Array(USUAL_BYTES);
  private byteCount = 0;
  private words = spareWords ?? new Int32Array(USUAL_BYTES / Int32Array.BYTES_PER_ELEMENT);
  private wordCount = 0;
  /** The text that is not yet in `bytes`. */
  private pending = "";
  private checkedStrings = 0;
  /** Where the document that is being written starts. */
  private firstByte = 0;
  private firstWord = 0;
  private firstString = 0;
  private unitCount = 0;

  constructor() {
    spareBytes = undefined;
    spareWords = undefined;
  }

  /** What was written, in buffers that now pass to the next writer. */
  release(): Tape {
    if (this.bytes.byteLength <= KEPT_BYTES) spareBytes = this.bytes;
    if (this.words.byteLength <= KEPT_BYTES) spareWords = this.words;
    return {
      bytes: this.bytes.subarray(0, this.byteCount),
      words: this.words.subarray(0, this.wordCount),
    };
  }

  /** A whole document that is JSON text. */
  jsonDocument(json: string | Uint8Array): void {
    const start = this.byteCount;
    if (typeof json === "string") {
      this.encode(json);
    } else {
      this.reserveBytes(json.length);
      this.bytes.set(json, start);
      this.byteCount += json.length;
    }
    this.word(this.byteCount - start);
    this.word(IS_JSON);
  }

  /** Starts a document of one value. */
  openDocument(): void {
    this.firstByte = this.byteCount;
    this.firstWord = this.open();
    this.firstString = this.strings.length;
    this.unitCount = 0;
  }

  closeDocument(): void {
    this.words[this.firstWord] = this.byteCount - this.firstByte;
    this.words[this.firstWord + 1] = this.unitCount;
  }

  /** Takes back all of the open document. */
  discardDocument(): void {
    this.byteCount = this.firstByte;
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
    this.strings.push(text);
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

  /** Turns the strings so far into UTF-8. It gives false if one of them has a lone surrogate. */
  flush(): boolean {
    const { pending, byteCount, checkedStrings } = this;
    this.encode(pending);
    this.unitCount += pending.length;
    this.pending = "";
    this.checkedStrings = this.strings.length;
    const isAscii = this.byteCount - byteCount === pending.length;
    return isAscii || this.strings.slice(checkedStrings).every((text) => text.isWellFormed());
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

  private encode(text: string): void {
    for (let rest = text; rest.length > 0; ) {
      // Enough for ASCII, and for one character of any other text.
      this.reserveBytes(rest.length + 3);
      const { read, written } = encoder.encodeInto(rest, this.bytes.subarray(this.byteCount));
      this.byteCount += written;
      rest = rest.slice(read);
    }
  }

  private reserveBytes(room: number): void {
    if (this.byteCount + room <= this.bytes.length) return;
    // Large steps leave little garbage, and pages that stay untouched cost nothing.
    const grown = new Uint8Array(this.byteCount + room + Math.min(7 * this.bytes.length, 64 << 20));
    grown.set(this.bytes.subarray(0, this.byteCount));
    this.bytes = grown;
  }
}
