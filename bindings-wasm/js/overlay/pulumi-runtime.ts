// The two things that Pulumi's SDK knows and has no public call for. The SDK is an optional peer, so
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

const checks = new Set<() => void>();
const watched = new WeakMap<Monitor, Set<() => void>>();
let isWatchingExit = false;

/** Runs `check` once the program has registered its resources. If it throws, the program fails. */
export function atProgramEnd(check: () => void): void {
  checks.add(check);
  if (!isWatchingExit) globalThis.process?.on?.("beforeExit", () => runChecks(checks));
  isWatchingExit = true;

  // An inline program ends without an exit, by telling the engine that it is done.
  const monitor: Monitor | undefined = fromSdk(() =>
    require("@pulumi/pulumi").runtime.getMonitor(),
  );
  if (!monitor) return;
  const ofThisRun = watched.get(monitor) ?? new Set();
  if (!watched.has(monitor)) {
    const signal = monitor.signalAndWaitForShutdown?.bind(monitor);
    monitor.signalAndWaitForShutdown = (request, done) => {
      try {
        runChecks(ofThisRun);
      } catch (error) {
        return done(error);
      }
      return signal ? signal(request, done) : done();
    };
  }
  watched.set(monitor, ofThisRun.add(check));
}

/** Runs all, each only once, and throws one error for those that fail. */
function runChecks(due: Set<() => void>): void {
  const errors: Error[] = [];
  for (const check of [...due]) {
    try {
      if (checks.delete(check)) check();
    } catch (error) {
      errors.push(error as Error);
    }
  }
  if (errors.length > 0)
    throw new PatchError("invalid-value", errors.map(({ message }) => message).join("\n"));
}
