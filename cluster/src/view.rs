//! How a client wants to see objects: at which version, and whole, as metadata or in a table.

use std::sync::Arc;

use http::HeaderMap;
use kubepatch::internal::{Arena, Map, json, value};
use serde_json::{Value, json};

use crate::query::Query;
use crate::registry::{Served, Target};
use crate::response::{MediaRange, YAML};
use crate::route::Verb;
use crate::status::{Result, Status};
use crate::store::{Stored, untyped};
use crate::table::Table;
use crate::webhooks::Calls;

pub(crate) const META_VERSION: &str = "meta.k8s.io/v1";
pub(crate) const PARTIAL: &str = "PartialObjectMetadata";
const PARTIAL_LIST: &str = "PartialObjectMetadataList";

/// What a client can ask for in place of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Whole,
    Metadata,
    MetadataList,
    Table,
}

impl Shape {
    /// `None` if the server cannot answer so. No stream is YAML.
    fn of(range: MediaRange<'_>, verb: Verb) -> Option<Self> {
        if !(range.takes_json() || (range.media_type() == YAML && verb != Verb::Watch)) {
            return None;
        }
        match range.parameter("as") {
            None => Some(Self::Whole),
            Some(PARTIAL) => Some(Self::Metadata),
            Some(PARTIAL_LIST) => Some(Self::MetadataList),
            Some("Table") if range.parameter("v") == Some("v1") => Some(Self::Table),
            Some(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) served: Arc<Served>,
    is_scale: bool,
    is_metadata_only: bool,
    table: Option<Arc<Table>>,
}

impl View {
    pub(crate) fn negotiate(
        target: Target<'_>,
        verb: Verb,
        headers: &HeaderMap,
        query: &Query,
        clock: fn() -> i64,
    ) -> Result<Self> {
        let ranges = MediaRange::accepted(headers);
        let shape = match ranges.iter().find_map(|&range| Shape::of(range, verb)) {
            None if ranges.is_empty() => Ok(Shape::Whole),
            None => Err(
                "only the following media types are accepted: application/json, application/yaml"
                    .to_owned(),
            ),
            Some(Shape::Metadata) if verb == Verb::List => {
                Err(format!("you requested {PARTIAL}, but the requested object is a list"))
            }
            Some(Shape::MetadataList) if verb == Verb::Get => {
                Err(format!("you requested {PARTIAL_LIST}, but the requested object is not a list"))
            }
            Some(shape) => Ok(shape),
        };
        let shape = shape.map_err(|message| Status::new(406, message))?;
        let is_scale = target.subresource == "scale";
        let table = (shape == Shape::Table)
            .then(|| Table::new(target, query, clock).map(Arc::new))
            .transpose()?;
        Ok(Self {
            served: target.served.clone(),
            is_scale,
            is_metadata_only: matches!(shape, Shape::Metadata | Shape::MetadataList),
            table,
        })
    }

    pub(crate) fn object(&self, stored: &Stored, calls: Option<&Calls>) -> Result<String> {
        if let Some(table) = &self.table {
            let object = self.value(stored, calls)?;
            let metadata = json!({"resourceVersion": object["metadata"]["resourceVersion"]});
            return Ok(table.write(metadata, vec![object]));
        }
        if self.is_as_stored(stored) {
            return Ok(stored.text.clone());
        }
        let arena = &Arena::for_text(stored.text.len());
        Ok(json::write(self.read(arena, stored, calls)?.into()))
    }

    pub(crate) fn list(
        &self,
        mut metadata: Value,
        items: &[Arc<Stored>],
        calls: Option<&Calls>,
    ) -> Result<String> {
        if self.served.has_conversion_webhook() {
            // Every item asks for its conversion before the first that lacks one ends this step.
            for stored in
                items.iter().filter(|it| it.api_version != self.served.resource.api_version)
            {
                let _ = self.read(&Arena::for_text(stored.text.len()), stored, calls);
            }
        }
        if let Some(table) = &self.table {
            let objects = items.iter().map(|stored| self.value(stored, calls));
            return Ok(table.write(metadata, objects.collect::<Result<_>>()?));
        }
        let (api_version, kind) = match self.is_metadata_only {
            true => (META_VERSION, PARTIAL_LIST),
            false => (&*self.served.resource.api_version, &*self.served.list_kind),
        };
        if self.served.resource.custom && !self.is_metadata_only && metadata["continue"].is_null() {
            metadata["continue"] = "".into();
        }
        let api_version = json!(api_version);
        let kind = json!(kind);
        let mut out =
            format!(r#"{{"kind":{kind},"apiVersion":{api_version},"metadata":{metadata},"items":"#);
        if items.is_empty() {
            return Ok(out + if self.is_metadata_only { "null}" } else { "[]}" });
        }
        for (index, stored) in items.iter().enumerate() {
            out.push(if index == 0 { '[' } else { ',' });
            self.write_item(&mut out, stored, calls)?;
        }
        Ok(out + "]}")
    }

    /// An object that has nothing but this metadata.
    pub(crate) fn bookmark(&self, metadata: Value) -> String {
        if let Some(table) = &self.table {
            return table.write(metadata, Vec::new());
        }
        let (api_version, kind) = match self.is_metadata_only {
            true => (META_VERSION, PARTIAL),
            false => (&*self.served.resource.api_version, &*self.served.resource.kind),
        };
        json!({"kind": kind, "apiVersion": api_version, "metadata": metadata}).to_string()
    }

    fn value(&self, stored: &Stored, calls: Option<&Calls>) -> Result<Value> {
        Ok(value::write(self.read(&Arena::for_text(stored.text.len()), stored, calls)?.into()))
    }

    fn write_item(&self, out: &mut String, stored: &Stored, calls: Option<&Calls>) -> Result<()> {
        if self.is_as_stored(stored) {
            stored.write_untyped(out);
            return Ok(());
        }
        let arena = &Arena::for_text(stored.text.len());
        let item = self.read(arena, stored, calls)?;
        let is_typed = self.served.resource.custom || self.is_metadata_only;
        json::write_into(out, if is_typed { item } else { untyped(arena, item) }.into());
        Ok(())
    }

    /// A custom resource never is: its definition may have gained defaults since.
    fn is_as_stored(&self, stored: &Stored) -> bool {
        let resource = &self.served.resource;
        !(resource.custom || self.is_scale || self.is_metadata_only)
            && resource.api_version == stored.api_version
    }

    fn read<'a>(
        &'a self,
        arena: &'a Arena,
        stored: &'a Stored,
        calls: Option<&'a Calls>,
    ) -> Result<Map<'a>> {
        let target = Target {
            served: &self.served,
            namespace: stored.id.namespace(),
            name: stored.id.name(),
            subresource: if self.is_scale { "scale" } else { "" },
        };
        let object = target.url(arena, calls).read(stored.object(arena))?;
        if !self.is_metadata_only {
            return Ok(object);
        }
        let metadata = self.served.resource.metadata_alone(arena, object);
        let typed = arena.map([("kind", PARTIAL), ("apiVersion", META_VERSION)]);
        Ok(typed.with(arena, "metadata", metadata))
    }
}
