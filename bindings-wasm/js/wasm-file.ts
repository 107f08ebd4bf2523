// In Node, the module is a file beside the script.

import { readFileSync } from "node:fs";
import { join } from "node:path";

declare const WASM_FILE: string;

export function wasmBytes(): Uint8Array<ArrayBuffer> {
  return readFileSync(join(__dirname, WASM_FILE));
}
