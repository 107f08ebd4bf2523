import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type Overlay, overlay } from "kubepatch/pulumi";

type Options = pulumi.ComponentResourceOptions;
/** Makes the Deployment `name`, which the test has also written to the folder `sources/name`. */
type Maker = (name: string, options: Options, transformations?: Overlay[]) => unknown;

const folder = (name: string): string => `${process.cwd()}/sources/${name}`;
const file = (name: string): string => `${folder(name)}/templates/objects.yaml`;
const secret = (value = process.env.SECRET ?? ""): pulumi.Output<string> => pulumi.secret(value);

let source: k8s.core.v1.ConfigMap | undefined;

/** A value that a first preview does not know. */
function unknown(): pulumi.Output<string> {
  source ??= new k8s.core.v1.ConfigMap("source", { metadata: { name: "source" } });
  return source.id;
}

function deployment(name: string, options: Options, wrap = <T>(it: T): pulumi.Input<T> => it) {
  const env = [{ name: "OWN", value: secret() }];
  const containers = [{ name: "app", image: "app:1", args: ["serve"], env }];
  const metadata = { labels: { app: name }, annotations: { own: unknown() } };
  const spec = {
    selector: { matchLabels: { app: name } },
    template: { metadata, spec: { containers } },
  };
  return new k8s.apps.v1.Deployment(name, { metadata: { name }, spec: wrap(spec) }, options);
}

const MAKERS: Record<string, Maker> = {
  resource: (name, options) => deployment(name, options),
  "secret-spec": (name, options) =>
    deployment(name, options, <T>(spec: T) => pulumi.secret(spec) as pulumi.Output<T>),
  parent: (name, options) =>
    deployment(name, { parent: new pulumi.ComponentResource("test:test:App", name, {}, options) }),
  stack: (name, { transforms = [], transformations = [] }) => {
    transforms.forEach(pulumi.runtime.registerResourceTransform);
    transformations.forEach(pulumi.runtime.registerStackTransformation);
    deployment(name, {});
  },
  "chart-v3": (name, options, transformations) =>
    new k8s.helm.v3.Chart(name, { path: folder(name), transformations }, options),
  group: (name, options, transformations) =>
    new k8s.yaml.ConfigGroup(name, { files: [file(name)], transformations }, options),
  file: (name, options, transformations) =>
    new k8s.yaml.ConfigFile(name, { file: file(name), transformations }, options),
  kustomize: (name, options, transformations) =>
    new k8s.kustomize.Directory(name, { directory: folder(name), transformations }, options),
  "chart-v4": (name, options) => new k8s.helm.v4.Chart(name, { chart: folder(name) }, options),
  "group-v2": (name, options) =>
    new k8s.yaml.v2.ConfigGroup(name, { files: [file(name)] }, options),
  "file-v2": (name, options) => new k8s.yaml.v2.ConfigFile(name, { file: file(name) }, options),
  "kustomize-v2": (name, options) =>
    new k8s.kustomize.v2.Directory(name, { directory: folder(name) }, options),
  release: (name, options) => new k8s.helm.v3.Release(name, { chart: folder(name) }, options),
};

/** A name such as `transforms-chart-v4` says where the overlay goes, and on what. */
function attach(name: string, callback: Overlay): void {
  const [place = "", ...maker] = name.split("-");
  const make = MAKERS[maker.join("-")];
  if (place === "argument") {
    const dropping = overlay({ kind: "ConfigMap", name }, { $patch: "delete" });
    make(name, {}, [callback, dropping]);
  } else {
    make(name, { [place]: [callback] });
  }
}

export function everyWay({ ways }: { ways: string[] }): void {
  const id = unknown();
  const metadata = { annotations: { added: id, known: "yes" } };
  const env = [
    { name: "SECRET", value: secret() },
    { name: "BOTH", value: pulumi.interpolate`${id}:${secret()}` },
    { name: "NESTED", value: pulumi.output("known").apply(() => secret()) },
  ];
  const container = { name: "app", image: "app:2", "$append/args": ["--verbose"], env };
  for (const name of ways) {
    const selector = { kind: "Deployment", name };
    const changes = { spec: { template: { metadata, spec: { containers: [container] } } } };
    attach(name, overlay<k8s.apps.v1.DeploymentArgs>(selector, changes));
  }

  for (const place of ["transforms", "transformations"]) {
    const lateName = id.apply(() => "app");
    // Merge keys that are unknown or secret, which the merge must wait for.
    for (const [key, name] of Object.entries({ unknown: lateName, secret: secret("app") })) {
      const spec = { containers: [{ ...container, name }] };
      const changes = { spec: { template: { metadata, spec } } };
      deployment(`${place}-${key}-key`, { [place]: [overlay({ kind: "Deployment" }, changes)] });
    }
    const changes = { stringData: { added: secret() } };
    new k8s.core.v1.Secret(
      place,
      { metadata: { name: place }, stringData: { own: process.env.SECRET ?? "" } },
      { [place]: [overlay({ kind: "Secret" }, changes)] },
    );
  }
  overlay({ kind: "Job", optional: true }, {});
}

export function unmatched({ ways }: { ways: string[] }): void {
  for (const name of ways) attach(name, overlay({ kind: "Deployment", name }, {}));
  attach("transforms-resource", overlay({ kind: "Deployment", name: "wbe" }, {}));
}

export function misspelt(): void {
  const callback = overlay({ kind: "Deployment" }, { spec: { replcas: 2 } });
  attach("transforms-chart-v4", callback);
  // A program that has failed is not also blamed for what it had no time to match.
  overlay({ kind: "Job" }, {});
}
