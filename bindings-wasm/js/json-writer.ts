// JSON tokens as UTF-8, in one buffer that calls share. Checking a value and then calling
// `JSON.stringify` would be shorter, but makes a whole `diff` 9 to 18% slower.

const encoder = new TextEncoder();

const USUAL_BYTES = 1 << 16;
const KEPT_BYTES = 1 << 22;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** For a longer string, `JSON.stringify` and `encodeInto` are faster than our loop. */
const SHORT_STRING = 96;

// A getter or toJSON() may call back in, so the buffer is lent to one writer at a time.
let spare: Uint8Array | undefined;

export class JsonWriter {
  private bytes: Uint8Array = spare ?? new Uint8Array(USUAL_BYTES);
  length = 0;

  constructor() {
    spare = undefined;
  }

  /** What was written, in a buffer that now passes to the next writer. */
  release(): Uint8Array {
    if (this.bytes.length <= KEPT_BYTES) spare = this.bytes;
    return this.bytes.subarray(0, this.length);
  }

  private grow(room: number): void {
    // Large steps leave little garbage, and pages that stay untouched cost nothing.
    const grown = new Uint8Array(this.length + room + Math.min(7 * this.bytes.length, 64 << 20));
    grown.set(this.bytes.subarray(0, this.length));
    this.bytes = grown;
  }

  private reserve(room: number): void {
    if (this.length + room > this.bytes.length) this.grow(room);
  }

  byte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  repeat(start: number, end: number): void {
    this.raw(this.bytes.subarray(start, end));
  }

  /** A number or a literal. */
  ascii(token: string): void {
    this.reserve(token.length);
    for (let index = 0; index < token.length; index++) {
      this.bytes[this.length++] = token.charCodeAt(index);
    }
  }

  /** Text that is JSON already. */
  text(json: string): void {
    for (let rest = json; rest.length > 0; ) {
      // Enough for ASCII, and for one character of any other text.
      this.reserve(rest.length + 3);
      const { read, written } = encoder.encodeInto(rest, this.bytes.subarray(this.length));
      this.length += written;
      rest = rest.slice(read);
    }
  }

  /** Writes `text` in quotes, if it is short ASCII that needs no escape, and says whether it did. */
  plainString(text: string): boolean {
    const count = text.length;
    if (count > SHORT_STRING) return false;
    this.reserve(count + 2);
    const bytes = this.bytes;
    let at = this.length;
    bytes[at++] = QUOTE;
    for (let index = 0; index < count; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return false;
      bytes[at++] = code;
    }
    bytes[at++] = QUOTE;
    this.length = at;
    return true;
  }
}
