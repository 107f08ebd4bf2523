// The things that Pulumi's SDK knows and has no public call for. The SDK is an optional peer, so
// each has an answer for when it is absent or has changed.

import { PatchError } from "kubepatch";

function fromSdk<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** In an inline program of the Automation API, the SDK writes the secrets of a transform as plain text. */
export function keepsSecrets(): boolean {
  return fromSdk(() => require("@pulumi/pulumi/runtime/state").getStore().supportsSecrets) === true;
}

interface Monitor {
  signalAndWaitForShutdown?: (request: unknown, done: (error?: unknown) => void) => unknown;
}

type Check = () => void;

const dueAtExit = new Set<Check>();
const dueAtSignal = new WeakMap<Monitor, Set<Check>>();
let isWatchingExit = false;

/** Runs `check` once the program has registered its resources. If it throws, the program fails. */
export function atProgramEnd(check: Check): void {
  const isInline = fromSdk(() => require("@pulumi/pulumi/runtime/state").getLocalStore());
  // The host of an inline program outlives it, and is not to blame for it.
  if (!isInline) atExit(check);
  atSignal(check);
}

function atExit(check: Check): void {
  dueAtExit.add(check);
  if (isWatchingExit) return;
  isWatchingExit = true;
  globalThis.process?.on?.("beforeExit", () => {
    try {
      runChecks(dueAtExit);
    } catch (error) {
      // A program that has failed may not have come to its resources, so its own error says more.
      if (!fromSdk(() => require("@pulumi/pulumi").log.hasErrors())) throw error;
      process.exitCode ||= 1;
    }
  });
}

/** An inline program ends without an exit, by telling the engine that it is done. */
export function atSignal(check: Check): void {
  const monitor: Monitor | undefined = fromSdk(() =>
    require("@pulumi/pulumi").runtime.getMonitor(),
  );
  if (!monitor) return;
  const due = dueAtSignal.get(monitor) ?? new Set();
  if (!dueAtSignal.has(monitor)) {
    const signal = monitor.signalAndWaitForShutdown?.bind(monitor);
    monitor.signalAndWaitForShutdown = (request, done) => {
      try {
        runChecks(due);
      } catch (error) {
        return done(error);
      }
      return signal ? signal(request, done) : done();
    };
  }
  dueAtSignal.set(monitor, due.add(check));
}

/** Runs all, and throws one error for those that fail. */
function runChecks(due: Set<Check>): void {
  const errors: Error[] = [];
  for (const check of [...due]) {
    due.delete(check);
    dueAtExit.delete(check);
    try {
      check();
    } catch (error) {
      errors.push(error as Error);
    }
  }
  if (errors.length > 0)
    throw new PatchError("invalid-value", errors.map(({ message }) => message).join("\n"));
}
