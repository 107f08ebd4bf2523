// Gives results back in a form that @kubernetes/client-node sends whole.

import {
  type Attribute,
  addHiddenAlias,
  childShape,
  type ModelClass,
  type Shape,
  shapeOfModel,
  shapeOfObject,
} from "./client-names.js";
import { defineMember, isObject, isPlain, type Members } from "./values.js";

/** The client's models and field names that one call's documents hold. */
export class ClientUsage {
  /** By class name, which is how a model's attributes name their types. */
  readonly models = new Map<string, ModelClass>();
  /** The client's names that stood in the first document. */
  readonly names = new Set<string>();
}

/** `result` as an instance of `model`, or else as plain data. It may change `result`. */
export function forClient(
  result: unknown,
  model?: ModelClass,
  shape?: Shape,
  usage?: ClientUsage,
): unknown {
  if (model && usage && isPlain(result)) return toModel(result, model, usage);
  return addClientNames(
    result,
    shapeOfObject(result) ?? shape,
    (name) => usage?.names.has(name) ?? false,
  );
}

const attributeCache = new WeakMap<ModelClass, ReadonlyMap<string, Attribute>>();

function attributesOf(model: ModelClass): ReadonlyMap<string, Attribute> {
  const attributes =
    attributeCache.get(model) ??
    new Map(model.getAttributeTypeMap().map((attribute) => [attribute.baseName, attribute]));
  attributeCache.set(model, attributes);
  return attributes;
}

function toModel(object: Members, model: ModelClass, usage: ClientUsage): object {
  const [attributes, shape] = [attributesOf(model), shapeOfModel(model)];
  const instance = new model();
  for (const [key, member] of Object.entries(object)) {
    const attribute = attributes.get(key);
    const value = attribute
      ? toType(member, attribute.type, childShape(shape, key), usage)
      : member;
    defineMember(instance, attribute?.name ?? key, value);
  }
  return instance;
}

/** Times that a `Date` holds without loss. */
const WHOLE_MILLISECONDS = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?(Z|[+-]\d\d:\d\d)$/;

function toType(
  value: unknown,
  type: string,
  shape: Shape | undefined,
  usage: ClientUsage,
): unknown {
  if (type === "Date" && typeof value === "string" && WHOLE_MILLISECONDS.test(value)) {
    return Number.isNaN(Date.parse(value)) ? value : new Date(value);
  }
  if (!isObject(value)) return value;
  if (Array.isArray(value)) {
    const itemType = /^Array<(.*)>$/.exec(type)?.[1];
    return itemType ? value.map((item) => toType(item, itemType, shape, usage)) : value;
  }
  const valueType = /^{ \[key: string]: (.*); }$/.exec(type)?.[1];
  if (valueType) {
    for (const key of Object.keys(value)) {
      value[key] = toType(value[key], valueType, childShape(shape, key), usage);
    }
    return value;
  }
  const model = usage.models.get(type);
  return model ? toModel(value, model, usage) : addClientNames(value, shape, () => true);
}

/** Renames `from` to `_from` where `shown` says so, and elsewhere adds `_from` as a hidden alias. */
function addClientNames(
  value: unknown,
  shape: Shape | undefined,
  shown: (name: string) => boolean,
): unknown {
  if (!shape || !isObject(value)) return value;
  if (Array.isArray(value)) return value.map((item) => addClientNames(item, shape, shown));
  const clientNames = new Map([...shape.renames].map(([name, field]) => [field, name]));
  const members = Object.entries(value).map(([key, member]) => {
    const name = clientNames.get(key);
    return [
      name && shown(name) ? name : key,
      addClientNames(member, childShape(shape, key), shown),
    ];
  });
  const object: Members = Object.fromEntries(members);
  for (const [field, name] of clientNames) {
    const needsAlias = Object.hasOwn(object, field) && !Object.hasOwn(object, name);
    if (needsAlias) addHiddenAlias(object, name, field);
  }
  return object;
}
