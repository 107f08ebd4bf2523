//! A resource's types as OpenAPI v3 publishes them, less descriptions and constraints.

use serde_json::{Map, Value, json};

use super::Resource;
use crate::schema::{Field, ListKind, Scalar, Schema, Shape, Strategy, TypeId};

/// The `components.schemas` of one document.
#[derive(Debug, Default)]
pub struct Definitions(Map<String, Value>);

impl Definitions {
    /// Adds a resource's kind and all that it refers to, and gives a reference to it.
    pub fn add(&mut self, schema: &Schema, resource: &Resource) -> Value {
        let Some(kind) = schema.find_kind(&resource.api_version, &resource.kind) else {
            return json!({});
        };
        let name = &*schema.ty(kind.ty).name;
        let mut definition = self.describe(schema, kind.ty);
        definition["x-kubernetes-group-version-kind"] =
            json!([{"group": kind.group(), "version": kind.version(), "kind": kind.name}]);
        self.0.insert(name.to_owned(), definition);
        reference(name)
    }

    /// By their names.
    pub fn into_json(self) -> Value {
        self.0.into()
    }

    fn refer(&mut self, schema: &Schema, id: TypeId) -> Value {
        let name = &*schema.ty(id).name;
        if name.is_empty() {
            return self.describe(schema, id);
        }
        if !self.0.contains_key(name) {
            // Taken first, as a type may hold itself.
            self.0.insert(name.to_owned(), Value::Null);
            let definition = self.describe(schema, schema.named(name).unwrap_or(id));
            self.0.insert(name.to_owned(), definition);
        }
        // A reference can have no siblings.
        json!({"allOf": [reference(name)]})
    }

    fn describe(&mut self, schema: &Schema, id: TypeId) -> Value {
        let mut out = json!({});
        match &schema.ty(id).shape {
            Shape::Any { .. } => out["x-kubernetes-preserve-unknown-fields"] = true.into(),
            Shape::Scalar(scalar) => return describe_scalar(*scalar),
            Shape::List(list) => {
                out["type"] = "array".into();
                out["items"] = self.refer(schema, list.item);
                out["x-kubernetes-list-type"] = match &list.kind {
                    ListKind::Atomic => "atomic".into(),
                    ListKind::Set => "set".into(),
                    ListKind::Map(keys) => {
                        out["x-kubernetes-list-map-keys"] = keys[..].into();
                        "map".into()
                    }
                };
            }
            Shape::Object(object) => {
                out["type"] = "object".into();
                for field in &object.fields {
                    out["properties"][&*field.name] = self.property(schema, field);
                }
                if let Some(values) = object.values.filter(|_| !object.prunes) {
                    out["additionalProperties"] = self.refer(schema, values);
                }
            }
        }
        if let Some(map_type) = map_type(schema, id).filter(|&it| it == "atomic") {
            out["x-kubernetes-map-type"] = map_type.into();
        }
        out
    }

    fn property(&mut self, schema: &Schema, field: &Field) -> Value {
        let mut out = self.refer(schema, field.ty);
        let strategy = match (field.strategy, field.retain_keys) {
            (Strategy::Default, false) => None,
            (Strategy::Default, true) => Some("retainKeys"),
            (Strategy::Merge, false) => Some("merge"),
            (Strategy::Merge, true) => Some("merge,retainKeys"),
            (Strategy::Replace, _) => Some("replace"),
        };
        let declared = schema.named(&schema.ty(field.ty).name).unwrap_or(field.ty);
        let overriding =
            map_type(schema, field.ty).filter(|&it| Some(it) != map_type(schema, declared));
        let members = [
            ("x-kubernetes-patch-strategy", strategy.map(Value::from)),
            ("x-kubernetes-patch-merge-key", field.merge_keys.first().map(|key| (**key).into())),
            ("x-kubernetes-map-type", overriding.map(Value::from)),
            ("default", field.default.as_ref().and_then(|text| serde_json::from_str(text).ok())),
            ("nullable", field.nullable.then_some(true.into())),
        ];
        for (key, value) in members {
            if let Some(value) = value {
                out[key] = value;
            }
        }
        out
    }
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn map_type(schema: &Schema, id: TypeId) -> Option<&'static str> {
    let atomic = match &schema.ty(id).shape {
        Shape::Any { atomic } => *atomic,
        Shape::Object(object) => object.atomic,
        Shape::Scalar(_) | Shape::List(_) => return None,
    };
    Some(if atomic { "atomic" } else { "granular" })
}

fn describe_scalar(scalar: Scalar) -> Value {
    let formatted = |ty, format| json!({"type": ty, "format": format});
    match scalar {
        Scalar::String | Scalar::Duration | Scalar::Formatted => json!({"type": "string"}),
        Scalar::Boolean => json!({"type": "boolean"}),
        Scalar::Number => json!({"type": "number"}),
        Scalar::Bytes => formatted("string", "byte"),
        Scalar::Time | Scalar::MicroTime => formatted("string", "date-time"),
        Scalar::Int32 => formatted("integer", "int32"),
        Scalar::Int64 => formatted("integer", "int64"),
        Scalar::IntOrString => {
            json!({"format": "int-or-string", "oneOf": [{"type": "integer"}, {"type": "string"}]})
        }
        Scalar::Quantity => json!({"oneOf": [{"type": "string"}, {"type": "number"}]}),
    }
}
