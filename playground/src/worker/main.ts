// The worker, where the engine runs so that the page never waits for it.

import { PatchError } from "kubepatch";
import type { Answer, Request } from "../answer.js";
import type { Job, Question } from "../question.js";
import { answerCheck } from "./check.js";
import { answerDiff } from "./diff.js";
import { findingOfError } from "./findings.js";
import { answerPatch } from "./patch.js";
import { answerPreview } from "./preview.js";
import { InputProblem } from "./read.js";
import { shareable } from "./share.js";

const JOBS: Record<Job, (question: Question) => Answer> = {
  diff: answerDiff,
  patch: answerPatch,
  preview: answerPreview,
  check: answerCheck,
};

function answer(question: Question): Answer {
  try {
    return JOBS[question.job](question);
  } catch (error) {
    if (error instanceof InputProblem) return error.answer;
    if (!(error instanceof PatchError)) throw error;
    const cards = [{ title: "Why", findings: [findingOfError(error)] }];
    return { tone: "bad", headline: "These inputs cannot be used", cards };
  }
}

self.onmessage = ({ data: { task, question } }: MessageEvent<Request>) => {
  self.postMessage(task === "answer" ? answer(question) : shareable(question.texts));
};
