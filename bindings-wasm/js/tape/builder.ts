// Makes the values of an answer from its tape. Most of its keys and strings are the request's own,
// so this takes a third of the time of `JSON.parse`.

import { decode } from "../decode.js";
import { defineMember, type Members } from "../values.js";
import { keys } from "./keys.js";
import {
  INTEGER,
  KEY,
  KNOWN_STRING,
  LIST,
  LITERAL,
  LITERALS,
  MAP,
  STRING,
  TAG_BITS,
  TAG_MASK,
} from "./words.js";

const NO_WORDS: Int32Array = new Int32Array();

export class Builder {
  private words = NO_WORDS;
  private nextWord = 0;
  private text = "";
  private nextUnit = 0;

  /** `known` are the strings of the request. */
  constructor(private readonly known: readonly string[]) {}

  /** The engine calls this, once. `words` lie in its memory, and last only that long. */
  build(words: Int32Array, text = ""): unknown {
    this.words = words;
    this.text = text;
    return this.value();
  }

  private value(): unknown {
    const word = this.words[this.nextWord++] as number;
    const number = word >> TAG_BITS;
    switch (word & TAG_MASK) {
      case KNOWN_STRING:
        return this.known[number];
      case MAP:
        return this.map(number);
      case LIST:
        return this.list(number);
      case STRING:
        return this.take(number);
      case INTEGER:
        return number;
      case LITERAL:
        return LITERALS[number];
      default:
        return decode(this.take(number));
    }
  }

  private key(): string {
    const word = this.words[this.nextWord] as number;
    if ((word & TAG_MASK) !== KEY) return this.value() as string;
    this.nextWord++;
    return keys[word >> TAG_BITS] as string;
  }

  private take(units: number): string {
    this.nextUnit += units;
    return this.text.slice(this.nextUnit - units, this.nextUnit);
  }

  private list(count: number): unknown[] {
    const items = [];
    for (let index = 0; index < count; index++) items.push(this.value());
    return items;
  }

  private map(count: number): Members {
    const members: Members = {};
    for (let index = 0; index < count; index++) {
      const key = this.key();
      const value = this.value();
      if (key === "__proto__") defineMember(members, key, value);
      else members[key] = value;
    }
    return members;
  }
}
