// Runs the same program inline, through the Automation API: `node inline.js preview|up`.

import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { program } from "./program";

async function main(): Promise<void> {
  const stack = await LocalWorkspace.selectStack(
    { projectName: "test", stackName: "test", program: async () => program() },
    { workDir: "." },
  );
  const isPreview = process.argv[2] === "preview";
  const result = await (isPreview ? stack.preview({ plan: process.env.PLAN }) : stack.up());
  console.log(result.stdout);
}

// A host that has caught a failure must be able to go on, and to end with a code of its own.
main().catch((error) => {
  console.log(error.message);
  process.exitCode = 3;
});
