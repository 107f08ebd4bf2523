//! Objects as a `Table`, which is what `kubectl get` prints.

mod age;
mod cells;
mod columns;
mod json_path;
mod pod;
mod row;

use kubepatch::internal::server::minor_version;
use serde_json::{Value, json};

use self::columns::{AGE, Column, NAME};
use self::row::Row;
use crate::query::Query;
use crate::registry::Target;
use crate::status::{Result, Status};
use crate::view::{META_VERSION, PARTIAL};

pub(crate) struct Table {
    columns: Vec<Column>,
    /// A definition's `additionalPrinterColumns`, which follow the others.
    declared: Vec<Value>,
    include_object: IncludeObject,
    clock: fn() -> i64,
}

enum IncludeObject {
    None,
    Metadata,
    Object,
}

impl Table {
    pub(crate) fn new(target: Target<'_>, query: &Query, clock: fn() -> i64) -> Result<Self> {
        let served = target.served;
        let resource = &served.resource;
        let include_object = match query.text("includeObject") {
            "None" => IncludeObject::None,
            "" | "Metadata" => IncludeObject::Metadata,
            "Object" => IncludeObject::Object,
            other => {
                let message =
                    format!("includeObject must be Metadata, Object or None, not {other:?}");
                return Err(Status::bad_request(message));
            }
        };
        let builtin =
            |kind| columns::of(kind, &resource.api_version, minor_version(&served.schema));
        let mut declared = Vec::new();
        let columns = if target.subresource == "scale" {
            builtin("Scale")
        } else if !resource.custom {
            builtin(&resource.kind)
        } else if served.printer_columns.is_empty() {
            vec![NAME, AGE]
        } else {
            declared.clone_from(&served.printer_columns);
            vec![NAME]
        };
        Ok(Self { columns, declared, include_object, clock })
    }

    pub(crate) fn write(&self, metadata: Value, objects: Vec<Value>) -> String {
        let definitions = self.columns.iter().map(|column| column.definition());
        let definitions = definitions.chain(self.declared.iter().map(declared_definition));
        let now = (self.clock)();
        let mut table = json!({"kind": "Table", "apiVersion": META_VERSION, "metadata": metadata});
        table["columnDefinitions"] = definitions.collect();
        table["rows"] = objects.into_iter().map(|object| self.row(object, now)).collect();
        table.to_string()
    }

    fn row(&self, object: Value, now: i64) -> Value {
        let row = Row { object: &object, now };
        let cells = self.columns.iter().map(|column| column.cell(row));
        let cells = cells.chain(self.declared.iter().map(|column| declared_cell(column, row)));
        let mut out = json!({"cells": Value::from_iter(cells)});
        out["object"] = match self.include_object {
            IncludeObject::None => Value::Null,
            IncludeObject::Metadata => {
                json!({"kind": PARTIAL, "apiVersion": META_VERSION, "metadata": object["metadata"]})
            }
            IncludeObject::Object => object,
        };
        out
    }
}

fn declared_definition(column: &Value) -> Value {
    let mut definition = json!({"priority": column["priority"].as_i64().unwrap_or_default()});
    for key in ["name", "type", "format", "description"] {
        definition[key] = column[key].as_str().unwrap_or_default().into();
    }
    definition
}

/// Null where the value is absent, or not of the column's type.
fn declared_cell(column: &Value, row: Row<'_>) -> Value {
    let path = column["jsonPath"].as_str().unwrap_or_default();
    let ty = column["type"].as_str().unwrap_or_default();
    match (ty, row.get(path)) {
        ("string", Some(value)) => json_path::text(value).into(),
        ("date", Some(Value::String(_))) => row.since(&[path]).unwrap_or("<invalid>".into()).into(),
        ("integer", Some(Value::Number(number))) => {
            number.as_i64().or(number.as_f64().map(|float| float as i64)).into()
        }
        ("number", Some(value @ Value::Number(_))) | ("boolean", Some(value @ Value::Bool(_))) => {
            value.clone()
        }
        _ => Value::Null,
    }
}
