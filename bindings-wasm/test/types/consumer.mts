// A strict consumer of the published types. It is compiled, not run.

import type { V1Deployment } from "@kubernetes/client-node";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { ApiObject, Chart } from "cdk8s";
import * as kubepatch from "kubepatch";
import * as cdk8s from "kubepatch/cdk8s";
import * as lite from "kubepatch/lite";
import { overlay, patchConflicts } from "kubepatch/pulumi";

/** Compiles only when the value has exactly the type `Expected`. */
declare function is<Expected>(): <Found>(
  value: Found,
  ...same: [Found, Expected, 0 extends 1 & Found ? 0 : 1] extends [Expected, Found, 1]
    ? []
    : [never]
) => void;

declare const model: V1Deployment;
declare const live: V1Deployment | null;
declare const warning: kubepatch.Warning;
declare const chart: Chart;
declare const args: k8s.apps.v1.DeploymentArgs;
const ci = { fieldManager: "ci" };

export function generic<T>(object: T): T {
  return kubepatch.patch(object, {});
}

is<V1Deployment>()(kubepatch.patch(model, { spec: { replicas: null } }));
is<V1Deployment>()(kubepatch.patch<V1Deployment>(model, "{}"));
is<string>()(kubepatch.patch("{}", {}));
is<kubepatch.JsonObject>()(kubepatch.diff(model, model));
is<kubepatch.JsonPatchOperation[]>()(kubepatch.diff(model, model, { type: "json" }));
is<string>()(kubepatch.diff3("{}", model, model));
is<Uint8Array<ArrayBuffer>>()(kubepatch.diff(new Uint8Array(), model));
is<V1Deployment>()(kubepatch.serverSideApply(live, model, ci));
is<string>()(kubepatch.serverSideApply(null, "{}", { ...ci, now: new Date() }));
is<V1Deployment>()(kubepatch.preview(live, model, ci).object);
is<kubepatch.JsonObject | null>()(kubepatch.clientSideApply(live, model).patch);
is<V1Deployment[]>()(kubepatch.loadYaml<V1Deployment>(""));
is<readonly kubepatch.Conflict[]>()(patchConflicts(model, {}));
is<readonly kubepatch.Conflict[]>()(patchConflicts(live, {}));
is<kubepatch.WarningCode>()(warning.code);
is<kubepatch.FieldError[]>()(kubepatch.validate(model));
is<V1Deployment>()(
  kubepatch.serverCreate(model, {
    ...ci,
    validate: false,
    snapshot: new kubepatch.Snapshot([model]),
  }),
);
is<boolean>()(kubepatch.preview(live, model, { via: "kubectl-server-side" }).toDict().needsWrite);
is<V1Deployment>()(lite.patch(model, {}));
is<ApiObject[]>()(cdk8s.overlayChart(chart, { kind: "Deployment" }, {}));

export function managers(error: unknown): (string | null)[] {
  return error instanceof kubepatch.ConflictError
    ? error.conflicts.map(({ manager }) => manager)
    : [];
}

const web = overlay({ kind: "Deployment", name: "web" }, {});
new k8s.apps.v1.Deployment("web", args, { transformations: [web], transforms: [web] });
new k8s.helm.v3.Chart("web", { path: "chart", transformations: [web] });

// @ts-expect-error: a server-side apply needs a manager.
kubepatch.serverSideApply(live, model, {});
// @ts-expect-error: there is no three-way JSON patch.
kubepatch.diff3(model, model, model, { type: "json" });
// @ts-expect-error: options are camelCase.
kubepatch.preview(live, model, { field_manager: "ci" });
// @ts-expect-error: there is no such code.
export const misspelt = warning.code === "list-replace";

// A patch is checked only against a model that is named.
is<V1Deployment | null>()(kubepatch.overlay(model, { anything: 1 }));
is<string | null>()(kubepatch.overlay("{}", {}));
is<V1Deployment | null>()(
  kubepatch.overlay<V1Deployment>(model, {
    metadata: { labels: { old: null, new: "a" }, "$append/finalizers": ["a"] },
    spec: { template: { spec: { containers: [{ name: "log", $patch: "delete" }] } } },
  }),
);
const deployments = { kind: "Deployment" };
overlay(deployments, { anything: 1 });
overlay<V1Deployment>(
  deployments,
  { spec: { replicas: pulumi.secret(2) } },
  { unkeyedLists: "append" },
);
overlay<k8s.apps.v1.DeploymentArgs>(deployments, {
  spec: { template: { spec: { containers: [{ name: "app", "$append/args": ["-v"] }] } } },
});
cdk8s.overlayChart<V1Deployment>(
  chart,
  { labels: "a" },
  { spec: { replicas: 2 } },
  { safe: false },
);
// @ts-expect-error: the field is misspelt.
kubepatch.overlay<V1Deployment>(model, { spec: { paused: true, replcas: 2 } });
// @ts-expect-error: the field is misspelt.
overlay<k8s.apps.v1.DeploymentArgs>(deployments, { spec: { paused: true, replcas: 2 } });
// @ts-expect-error: the field is misspelt.
cdk8s.overlay<V1Deployment>(chart, { spec: { paused: true, replcas: 2 } });
// @ts-expect-error: the field is a number.
overlay<V1Deployment>(deployments, { spec: { replicas: "2" } });
// @ts-expect-error: the field is no list.
overlay<V1Deployment>(deployments, { spec: { "$append/replicas": [2] } });

is<pulumi.Output<readonly kubepatch.Conflict[]>>()(
  patchConflicts(k8s.apps.v1.DaemonSet.get("a", "a"), {}),
);
is<pulumi.Output<readonly kubepatch.Conflict[]>>()(
  patchConflicts("{}", { spec: { items: [{ a: pulumi.output(1) }] } }),
);
