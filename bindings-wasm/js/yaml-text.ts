import { refusal } from "./refusals.js";
import { isBytes } from "./values.js";

/** YAML as a string or as UTF-8. The runtime decodes UTF-16, which keeps the engine small. */
export function yamlText(text: unknown): string | Uint8Array {
  if (typeof text === "string") return text;
  if (!isBytes(text)) throw refusal("loadYaml takes text, as a string or a Uint8Array");
  // Neither byte occurs in UTF-8, so each can only begin a byte order mark.
  if (text[0] !== 0xff && text[0] !== 0xfe) return text;
  try {
    return new TextDecoder(text[0] === 0xff ? "utf-16le" : "utf-16be", { fatal: true }).decode(
      text,
    );
  } catch {
    throw refusal("the text is neither UTF-8 nor UTF-16; save the file as UTF-8", [], "syntax");
  }
}
