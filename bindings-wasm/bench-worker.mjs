// The benchmarks' worker for the package: see benches/src/worker.rs. Its forms are `text` and `objects`.

import { createInterface } from "node:readline";
import { diff, diff3, PatchError, patch, preview, serverSideApply } from "kubepatch";

const fieldManager = "ci";

const OPERATIONS = {
  diff: (original, modified) => diff(original, modified),
  diff3: (original, modified, current) => diff3(original, modified, current),
  patch: (live, change) => patch(live, change),
  server_side_apply: (live, manifest) =>
    serverSideApply(live, manifest, { fieldManager, validate: false }),
  validating_apply(live, manifest) {
    try {
      return serverSideApply(live, manifest, { fieldManager, validate: true });
    } catch (error) {
      if (error instanceof PatchError) return null;
      throw error;
    }
  },
  needs_write: (live, manifest) => preview(live, manifest, { fieldManager }).needsWrite,
};

let operation;
let calls;

function load(request) {
  operation = OPERATIONS[request.op];
  const read = request.form === "objects" ? (text) => JSON.parse(text) : (text) => text;
  calls = request.calls.map((texts) => texts.map(read));
  const write = (result) => (typeof result === "string" ? result : JSON.stringify(result));
  return { outputs: calls.map((documents) => write(operation(...documents))) };
}

/** The CPU time of the whole process, with the collector's threads. */
function time({ repeat }) {
  const start = process.cpuUsage();
  for (let round = 0; round < repeat; round++) {
    for (const documents of calls) operation(documents[0], documents[1], documents[2]);
  }
  const { user, system } = process.cpuUsage(start);
  return { seconds: (user + system) / 1e6 };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(request.calls ? load(request) : time(request)));
}
