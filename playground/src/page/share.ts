// The dialog that gives a link.

import type { Shareable } from "../answer.js";
import { type Question, TITLES } from "../question.js";
import { byId, copyButton } from "./dom.js";
import { Engine, engineLoaded } from "./engine.js";
import { fragmentOf, LinkError } from "./link.js";

const engine = new Engine("share");
const dialog = byId("share-dialog", HTMLDialogElement);
const note = byId("share-note", HTMLElement);
const link = byId("share-link", HTMLInputElement);
const copy = copyButton("", "Copy link", () => link.value);

byId("share-actions", HTMLElement).prepend(copy);
byId("share-close", HTMLElement).addEventListener("click", () => dialog.close());

export async function share(question: Question): Promise<void> {
  show("Making the link…");
  dialog.showModal();
  try {
    await engineLoaded;
    const shareable = await engine.ask(question);
    if (!shareable) return;
    const fragment = await fragmentOf({ ...question, texts: shareable.texts });
    show(describe(shareable), new URL(fragment, location.href).href);
    link.focus();
    link.select();
  } catch (error) {
    show(error instanceof LinkError ? error.message : `No link could be made. ${error}`);
  }
}

function show(text: string, url = ""): void {
  note.textContent = text;
  link.value = url;
  link.hidden = copy.hidden = url === "";
}

function describe({ unreadable, isRewritten }: Shareable): string {
  const sentences = [
    "The inputs are in the link itself, so whoever has it can read them.",
    isRewritten
      ? "Any Secret’s values are replaced with placeholders, and comments are left out."
      : "No Secret was found in them.",
    ...unreadable.map(
      (input) => `“${TITLES[input]}” is left out: its YAML is broken, so it could hide a Secret.`,
    ),
  ];
  return sentences.join("\n");
}
