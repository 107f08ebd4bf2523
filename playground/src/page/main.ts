// Ties the page together: each change of the form becomes a question, and its answer is drawn.

import type { Answer } from "../answer.js";
import { INPUTS_OF_JOB, type Input, type Job, type Question } from "../question.js";
import { button, byId } from "./dom.js";
import { Engine, engineLoaded } from "./engine.js";
import { EXAMPLES, type Example } from "./examples.js";
import { Form } from "./form.js";
import { LinkError, questionOf } from "./link.js";
import { render } from "./render.js";
import { share } from "./share.js";

const TYPING_PAUSE_MS = 120;
const SMALL_EDIT = 20;
const PURPOSES: Record<Job, string> = {
  diff: "Two versions of an object give the strategic, merge and JSON patch between them.",
  patch: "An object and a patch give the result, as Kubernetes computes it.",
  preview: "A live object and a manifest give the diff, the conflicts, and who owns each field.",
  check:
    "Manifests give a verdict for each object: would kubectl apply succeed, and what would it change?",
};

const engine = new Engine("answer");
const form = new Form(answerSoon);
const answerPanel = byId("answer", HTMLElement);
const linkProblem = byId("link-problem", HTMLElement);
const exampleButtons = new Map(
  EXAMPLES.map((it) => [it, button("", it.title, () => openExample(it))]),
);

/** Counts the changes of the form. An answer to any but the last is stale. */
let revision = 0;
let pause: number | undefined;
/** The revision that the address bar's link describes. */
let linkedRevision = 0;

function openExample({ question }: Example): void {
  form.write(question);
  answerPanel.scrollTo(0, 0);
}

function answerSoon(): void {
  revision += 1;
  answerPanel.ariaBusy = "true";
  clearTimeout(pause);
  pause = setTimeout(answerNow, TYPING_PAUSE_MS);
}

async function answerNow(): Promise<void> {
  const asked = revision;
  const question = form.read();
  tellStory(question);
  if (asked > linkedRevision) forgetLink();
  await engineLoaded;
  const answer = await engine.ask(question).catch(answerOfCrash);
  if (!answer || asked !== revision) return;
  render(answer, (location) => form.goTo(location));
  form.mark(answer.cards.flatMap(({ findings = [] }) => findings));
  answerPanel.ariaBusy = "false";
}

function answerOfCrash(error: Error): Answer {
  return { tone: "bad", headline: "The engine stopped", detail: error.message, cards: [] };
}

/** An example's story stays through a small edit, such as the one that it suggests. */
function tellStory({ job, texts }: Question): void {
  const isShown = ({ question }: Example) => {
    const inputs = INPUTS_OF_JOB[job];
    const growth = (it: Input) => (texts[it]?.length ?? 0) - (question.texts[it]?.length ?? 0);
    return (
      inputs.some((it) => texts[it] === question.texts[it]) &&
      inputs.every((it) => Math.abs(growth(it)) <= SMALL_EDIT)
    );
  };
  const shown = EXAMPLES.find(isShown);
  byId("story", HTMLElement).textContent = shown?.story ?? PURPOSES[job];
  for (const [example, its] of exampleButtons) its.ariaCurrent = String(example === shown);
}

/** After an edit, the address would mislead whoever copied it. */
function forgetLink(): void {
  linkProblem.hidden = true;
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

async function openLink(): Promise<void> {
  const fragment = location.hash;
  if (!fragment) return;
  linkProblem.hidden = true;
  linkedRevision = revision;
  try {
    const question = await questionOf(fragment);
    form.write(question);
    linkedRevision = revision;
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    linkProblem.textContent = `${error.message} Nothing below comes from it.`;
    linkProblem.hidden = false;
  }
}

byId("examples", HTMLElement).append(...exampleButtons.values());
byId("share", HTMLElement).addEventListener("click", () => share(form.read()));
// It scrolls, so the keyboard must be able to reach it.
answerPanel.tabIndex = 0;
addEventListener("hashchange", openLink);
for (const { question } of EXAMPLES.toReversed()) form.write(question);
openLink();
