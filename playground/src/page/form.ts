// The controls and the editors, which together hold the question.

import type { Finding, Location } from "../answer.js";
import {
  canBeForced,
  INPUTS_OF_JOB,
  type Input,
  type Job,
  PATCH_TYPES,
  type Question,
  VIAS,
} from "../question.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";

export class Form {
  private readonly release = byId("release", HTMLSelectElement);
  private readonly patchType = byId("patch-type", HTMLSelectElement);
  private readonly via = byId("via", HTMLSelectElement);
  private readonly fieldManager = byId("field-manager", HTMLInputElement);
  private readonly force = byId("force", HTMLInputElement);
  private readonly serverSide = byId("server-side", HTMLInputElement);
  private readonly editors = new Map<Input, Editor>();
  private shownJob: Job | undefined;

  constructor(private readonly onChange: () => void) {
    this.release.append(...RELEASES.map((release) => new Option(release)));
    for (const control of document.querySelectorAll("#release, .toolbar")) {
      control.addEventListener("input", () => {
        this.showJob();
        onChange();
      });
    }
  }

  get job(): Job {
    const view = chosen("view");
    return (view === "patch" ? chosen("direction") : view) as Job;
  }

  read(): Question {
    const { job } = this;
    const texts = INPUTS_OF_JOB[job].map((input) => [input, this.editor(input).text]);
    const question = { job, texts: Object.fromEntries(texts), release: this.release.value };
    switch (job) {
      case "diff":
        return question;
      case "patch":
        return { ...question, patchType: PATCH_TYPES[this.patchType.selectedIndex] };
      case "preview": {
        const via = VIAS[this.via.selectedIndex];
        const fieldManager = this.fieldManager.value.trim();
        return { ...question, via, fieldManager, force: this.force.checked };
      }
      case "check":
        return { ...question, serverSide: this.serverSide.checked };
    }
  }

  /** Shows a question. The other jobs keep their inputs. */
  write(question: Omit<Question, "release"> & Partial<Question>): void {
    const { job } = question;
    const isPatchView = job === "diff" || job === "patch";
    choose("view", isPatchView ? "patch" : job);
    if (isPatchView) choose("direction", job);
    if (question.release) this.release.value = question.release;
    if (job === "patch") this.patchType.value = question.patchType ?? "strategic";
    if (job === "check") this.serverSide.checked = question.serverSide ?? false;
    if (job === "preview") {
      this.via.value = question.via ?? "server-side";
      this.fieldManager.value = question.fieldManager ?? "";
      this.force.checked = question.force ?? false;
    }
    for (const input of INPUTS_OF_JOB[job]) this.editor(input).text = question.texts[input] ?? "";
    this.showJob();
    this.onChange();
  }

  mark(findings: readonly Finding[]): void {
    for (const input of INPUTS_OF_JOB[this.job]) {
      this.editor(input).mark(findings.filter(({ location }) => location?.input === input));
    }
  }

  goTo({ input, line }: Location): void {
    this.editor(input).goTo(line);
  }

  private showJob(): void {
    const { job } = this;
    this.force.disabled = !canBeForced(VIAS[this.via.selectedIndex]);
    if (job === this.shownJob) return;
    this.shownJob = job;
    for (const control of document.querySelectorAll<HTMLElement>("[data-jobs]")) {
      control.hidden = !control.dataset.jobs?.split(" ").includes(job);
    }
    document.body.dataset.job = job;
    const panels = INPUTS_OF_JOB[job].map((input) => this.editor(input).panel);
    byId("editors", HTMLElement).replaceChildren(...panels);
  }

  private editor(input: Input): Editor {
    const editor = this.editors.get(input) ?? new Editor(input, this.onChange);
    this.editors.set(input, editor);
    return editor;
  }
}

function radios(name: string): HTMLInputElement[] {
  return [...document.querySelectorAll<HTMLInputElement>(`input[name="${name}"]`)];
}

function chosen(name: string): string | undefined {
  return radios(name).find(({ checked }) => checked)?.value;
}

function choose(name: string, value: string): void {
  for (const radio of radios(name)) radio.checked = radio.value === value;
}
