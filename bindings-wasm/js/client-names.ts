// The fields that @kubernetes/client-node renames, such as `_from` for `from`.
//
// A model says its own renames, but TypeScript lets an object literal stand for a model, and a
// patch can add a part that no input had a model for. So the way from each kind to its renamed
// fields is listed here too. A test holds the list against the client's.

import { isInstance, isObject, type Members } from "./values.js";

export interface Attribute {
  readonly name: string;
  readonly baseName: string;
  readonly type: string;
}

export interface ModelClass {
  new (): object;
  readonly name: string;
  readonly prototype: object;
  getAttributeTypeMap(): readonly Attribute[];
}

/** What is renamed in one type of object, and in the types below it. A list has its items' shape. */
export interface Shape {
  /** Kubernetes' name for each of the client's. */
  readonly renames: ReadonlyMap<string, string>;
  /** By Kubernetes' name. `*` stands for every key of a map. */
  readonly children: Map<string, Shape>;
}

function shape(children: Record<string, Shape>, renames: Record<string, string> = {}): Shape {
  return { renames: new Map(Object.entries(renames)), children: new Map(Object.entries(children)) };
}

const mapOf = (values: Shape): Shape => shape({ "*": values });

const extensions = [
  "embedded-resource",
  "int-or-string",
  "list-map-keys",
  "list-type",
  "map-type",
  "preserve-unknown-fields",
  "validations",
].map((name) => `x-kubernetes-${name}`);

// The client types `items` and `additionalProperties` as `any`, and renames nothing below them.
const JSONSchemaProps = shape(
  {},
  {
    ref: "$ref",
    schema: "$schema",
    _default: "default",
    _enum: "enum",
    ...Object.fromEntries(extensions.map((name) => [name.replaceAll("-", "_"), name])),
  },
);
for (const field of ["allOf", "anyOf", "oneOf", "not"]) {
  JSONSchemaProps.children.set(field, JSONSchemaProps);
}
for (const field of ["definitions", "patternProperties", "properties"]) {
  JSONSchemaProps.children.set(field, mapOf(JSONSchemaProps));
}
const CustomResourceValidation = shape({ openAPIV3Schema: JSONSchemaProps });
const CustomResourceDefinitionVersion = shape({ schema: CustomResourceValidation });
const CustomResourceDefinitionSpec = shape({ versions: CustomResourceDefinitionVersion });
const CustomResourceDefinition = shape({ spec: CustomResourceDefinitionSpec });

const LimitRangeItem = shape({}, { _default: "default" });
const LimitRangeSpec = shape({ limits: LimitRangeItem });
const LimitRange = shape({ spec: LimitRangeSpec });

const NetworkPolicyIngressRule = shape({}, { _from: "from" });
const NetworkPolicySpec = shape({ ingress: NetworkPolicyIngressRule });
const NetworkPolicy = shape({ spec: NetworkPolicySpec });

const DeviceAttribute = shape({}, { _int: "int" });
const CapacityRequestPolicy = shape({}, { _default: "default" });
const DeviceCapacity = shape({ requestPolicy: CapacityRequestPolicy });
const deviceFields = { attributes: mapOf(DeviceAttribute), capacity: mapOf(DeviceCapacity) };
const BasicDevice = shape(deviceFields);
const Device = shape({ ...deviceFields, basic: BasicDevice });
const ResourceSliceSpec = shape({ devices: Device });
const ResourceSlice = shape({ spec: ResourceSliceSpec });

const shapes: ReadonlyMap<unknown, Shape> = new Map(
  Object.entries({
    BasicDevice,
    CapacityRequestPolicy,
    CustomResourceDefinition,
    CustomResourceDefinitionSpec,
    CustomResourceDefinitionVersion,
    CustomResourceValidation,
    Device,
    DeviceAttribute,
    DeviceCapacity,
    JSONSchemaProps,
    LimitRange,
    LimitRangeItem,
    LimitRangeSpec,
    NetworkPolicy,
    NetworkPolicyIngressRule,
    NetworkPolicySpec,
    ResourceSlice,
    ResourceSliceSpec,
  }),
);

// Custom resources reuse these kinds' names: Calico has a NetworkPolicy.
const builtInVersion = /^(v1$|(apiextensions|networking|resource)\.k8s\.io\/)/;

/** The shape of a definition, by its short or full name. */
export function shapeOfKind(kind: unknown): Shape | undefined {
  return typeof kind !== "string" ? undefined : shapes.get(kind.slice(kind.lastIndexOf(".") + 1));
}

/** The shape of a model, or of an object that has `apiVersion` and `kind`. */
export function shapeOfObject(value: unknown): Shape | undefined {
  if (!isObject(value)) return undefined;
  const model = modelClassOf(value);
  if (model) return shapeOfModel(model);
  const found = shapes.get(value.kind);
  const { apiVersion } = value;
  return found && typeof apiVersion === "string" && builtInVersion.test(apiVersion)
    ? found
    : undefined;
}

export function childShape(parent: Shape | undefined, key: string): Shape | undefined {
  return parent?.children.get(key) ?? parent?.children.get("*");
}

export function modelClassOf(value: unknown): ModelClass | undefined {
  if (!isInstance(value)) return undefined;
  const model = Object.getPrototypeOf(value).constructor;
  return typeof model?.getAttributeTypeMap === "function" ? model : undefined;
}

/** `events`, `v1` and `Event` for the class `EventsV1Event`. Most names have no group. */
export function parseModelName(
  model: ModelClass,
): { group: string; version: string; kind: string } | undefined {
  const [, group = "", version = "", kind] =
    /^([A-Za-z]*?)(V\d+(?:(?:alpha|beta)\d+)?)([A-Z]\w*)$/.exec(model.name) ?? [];
  return kind ? { group: group.toLowerCase(), version: version.toLowerCase(), kind } : undefined;
}

const modelShapes = new WeakMap<ModelClass, Shape>();

export function shapeOfModel(model: ModelClass): Shape {
  let found = modelShapes.get(model);
  if (!found) {
    const renamed = model.getAttributeTypeMap().filter(({ name, baseName }) => name !== baseName);
    found = {
      renames: new Map(renamed.map(({ name, baseName }) => [name, baseName])),
      children: shapes.get(parseModelName(model)?.kind)?.children ?? new Map(),
    };
    modelShapes.set(model, found);
  }
  return found;
}

/** Lets the client's serializer find a field that is spelled as Kubernetes spells it. */
export function addHiddenAlias(object: Members, alias: string, field: string): void {
  Object.defineProperty(object, alias, {
    configurable: true,
    get: () => object[field],
    set: (value: unknown) => {
      object[field] = value;
    },
  });
}
