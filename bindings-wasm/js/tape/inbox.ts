// Puts the tape of a request into the engine's memory.

import * as glue from "#glue";
import type { Tape } from "./writer.js";

const encoder = new TextEncoder();

const USUAL_BYTES = 1 << 16;
const USUAL_WORDS = 1 << 13;
/** An inbox that has grown past this shrinks again for the next small request. */
const KEPT_BYTES = 1 << 22;
/** Up to this many words, a loop is quicker than making a view of them. */
const FEW_WORDS = 48;

/** The inbox of one instance. */
export class Inbox {
  private byteAddress = 0;
  private byteRoom = 0;
  private wordAddress = 0;
  private wordRoom = 0;
  /** Both views become empty when the memory grows. */
  private bytes: Uint8Array = new Uint8Array();
  private words: Int32Array = new Int32Array();
  private knownMemoryBytes = 0;

  constructor(private readonly memory: WebAssembly.Memory) {
    this.resize(USUAL_BYTES, USUAL_WORDS);
  }

  /** The size of the instance's memory. Asking the memory itself takes far longer. */
  get memoryBytes(): number {
    if (this.words.length === 0) this.renewViews();
    return this.knownMemoryBytes;
  }

  send({ pieces, texts, countPlaces, words, wordCount }: Tape): void {
    let unitCount = 0;
    for (const piece of pieces) unitCount += piece.length;
    let leastBytes = unitCount;
    for (const text of texts) leastBytes += text.length;
    this.fit(leastBytes, wordCount);

    if (wordCount > FEW_WORDS) this.words.set(words.subarray(0, wordCount));
    else for (let at = 0; at < wordCount; at++) this.words[at] = words[at] as number;

    let byteCount = 0;
    for (const piece of pieces) byteCount = this.put(piece, byteCount);
    this.words[0] = wordCount;
    this.words[1] = byteCount;
    this.words[2] = unitCount;
    for (let index = 0; index < texts.length; index++) {
      const end = this.put(texts[index] as string | Uint8Array, byteCount);
      this.words[countPlaces[index] as number] = end - byteCount;
      byteCount = end;
    }
  }

  private fit(byteCount: number, wordCount: number): void {
    const isTooSmall = byteCount > this.byteRoom || wordCount > this.wordRoom;
    if (isTooSmall || this.byteRoom + 4 * this.wordRoom > KEPT_BYTES) {
      this.resize(Math.max(byteCount, USUAL_BYTES), Math.max(wordCount, USUAL_WORDS));
    } else if (this.words.length === 0) {
      this.renewViews();
    }
  }

  /** Writes `text` from the offset `start` on, and gives the offset after it. */
  private put(text: string | Uint8Array, start: number): number {
    if (typeof text !== "string") {
      if (start + text.length > this.byteRoom) this.grow(start + text.length);
      this.bytes.set(text, start);
      return start + text.length;
    }
    for (let rest = text, at = start; ; ) {
      const { read, written } = encoder.encodeInto(rest, at ? this.bytes.subarray(at) : this.bytes);
      at += written;
      if (read === rest.length) return at;
      rest = rest.slice(read);
      // Enough for ASCII, and for one character of any other text.
      this.grow(at + rest.length + 3);
    }
  }

  private grow(leastBytes: number): void {
    this.resize(leastBytes + (leastBytes >> 2), this.wordRoom);
  }

  private resize(byteRoom: number, wordRoom: number): void {
    this.byteAddress = glue.resize_inbox_bytes(byteRoom);
    this.byteRoom = byteRoom;
    this.wordAddress = glue.resize_inbox_words(wordRoom);
    this.wordRoom = wordRoom;
    this.renewViews();
  }

  private renewViews(): void {
    const { buffer } = this.memory;
    this.bytes = new Uint8Array(buffer, this.byteAddress, this.byteRoom);
    this.words = new Int32Array(buffer, this.wordAddress, this.wordRoom);
    this.knownMemoryBytes = buffer.byteLength;
  }
}
