// For browsers and bundlers, the module is part of the script, so nothing is fetched or awaited.

declare const WASM_BASE64: string;

export function wasmBytes(): Uint8Array<ArrayBuffer> {
  const binary = atob(WASM_BASE64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
