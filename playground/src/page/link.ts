// A question as the fragment of a link: `#v1.`, and then its JSON, deflated, in base64url.

import { INPUTS_OF_JOB, type Job, PATCH_TYPES, type Question, VIAS } from "../question.js";

const PREFIX = "#v1.";
/** Every browser opens a link of this length. */
const MAX_FRAGMENT = 64_000;
const MAX_JSON_BYTES = 4_000_000;

/** Its message is for the user. */
export class LinkError extends Error {}

export async function fragmentOf(question: Question): Promise<string> {
  const tooLarge = new LinkError("These inputs are too large for a link. Try fewer objects.");
  const json = new Blob([JSON.stringify(question)]);
  if (json.size > MAX_JSON_BYTES) throw tooLarge;
  const deflated = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const fragment = PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (fragment.length > MAX_FRAGMENT) throw tooLarge;
  return fragment;
}

export async function questionOf(fragment: string): Promise<Question> {
  const tooLarge = new LinkError("This link is too large to open.");
  if (fragment.length > MAX_FRAGMENT) throw tooLarge;
  if (!fragment.startsWith(PREFIX))
    throw new LinkError("This link is not one of the playground’s.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_JSON_BYTES) throw tooLarge;
      output.enqueue(chunk);
    },
  });
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return checked(await new Response(json.pipeThrough(limit)).json());
  } catch (error) {
    if (error instanceof LinkError) throw error;
    if (size > MAX_JSON_BYTES) throw tooLarge;
    throw new LinkError("This link is damaged. Part of it may have been lost when it was copied.");
  }
}

/** Anybody can write a link, so its JSON is only trusted after this. */
function checked(question: Question): Question {
  const { job, texts, release, patchType, via, fieldManager, force, serverSide } = question;
  const isAbsentOr = (value: unknown, type: string) => value === undefined || typeof value === type;
  const isValid =
    (Object.keys(INPUTS_OF_JOB) as Job[]).includes(job) &&
    INPUTS_OF_JOB[job].every((input) => isAbsentOr(texts[input], "string")) &&
    [undefined, ...PATCH_TYPES].includes(patchType) &&
    [undefined, ...VIAS].includes(via) &&
    isAbsentOr(fieldManager, "string") &&
    isAbsentOr(force, "boolean") &&
    isAbsentOr(serverSide, "boolean");
  if (!isValid) throw new TypeError("not a question");
  if (!RELEASES.includes(release)) {
    throw new LinkError("This link is for a Kubernetes release that the playground does not know.");
  }
  return question;
}
