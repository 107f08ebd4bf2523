// The types from CommonJS, with no Node or DOM types and every declaration file checked.

import kubepatch = require("kubepatch");
import pulumi = require("kubepatch/pulumi");

export const patched: { a: number } = kubepatch.patch(
  { a: 1 },
  {},
  { schema: kubepatch.Schema.builtin() },
);
export const web: pulumi.Overlay = pulumi.overlay({ kind: "Deployment" }, {});
