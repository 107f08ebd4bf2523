// The page's end of the worker.

import type { Request, Results } from "../answer.js";
import type { Question } from "../question.js";

/** How long a question waits for a stale one, before a new worker is quicker. */
const PATIENCE_MS = 1000;

interface Pending<Result> {
  readonly question: Question;
  readonly resolve: (result: Result | undefined) => void;
  readonly reject: (error: Error) => void;
}

let workerUrl: string | undefined;

/** Runs one task in a worker of its own. Only the latest question gets a result. */
export class Engine<Task extends keyof Results> {
  private worker: Worker | undefined;
  private running: Pending<Results[Task]> | undefined;
  private waiting: Pending<Results[Task]> | undefined;
  private impatience: number | undefined;

  constructor(private readonly task: Task) {}

  /** Gives `undefined` if another question is asked first. */
  ask(question: Question): Promise<Results[Task] | undefined> {
    return new Promise((resolve, reject) => {
      this.running?.resolve(undefined);
      this.waiting?.resolve(undefined);
      this.waiting = { question, resolve, reject };
      if (!this.running) this.runNext();
      else this.impatience ??= setTimeout(() => this.restart(), PATIENCE_MS);
    });
  }

  private runNext(): void {
    clearTimeout(this.impatience);
    this.impatience = undefined;
    this.running = this.waiting;
    this.waiting = undefined;
    if (!this.running) return;
    this.worker ??= this.start();
    this.worker.postMessage({ task: this.task, question: this.running.question } satisfies Request);
  }

  private restart(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.runNext();
  }

  private start(): Worker {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    const worker = new Worker(workerUrl);
    worker.onmessage = ({ data }: MessageEvent<Results[Task]>) => {
      if (worker !== this.worker) return;
      this.running?.resolve(data);
      this.runNext();
    };
    worker.onerror = ({ message }) => {
      if (worker !== this.worker) return;
      this.running?.reject(new Error(message));
      this.restart();
    };
    return worker;
  }
}

/** worker.js is large, so it loads after the page's own script has drawn the editors. */
export const engineLoaded = new Promise((resolve) => {
  document.addEventListener("DOMContentLoaded", resolve);
});
