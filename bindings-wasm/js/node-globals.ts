// The build for Node takes these from Node itself, because Jest's jsdom hides the globals.

export { webcrypto as crypto } from "node:crypto";
export { TextDecoder, TextEncoder } from "node:util";
