//! How a client wants to see objects: at which version, and whole, as metadata or in a table.

use std::sync::Arc;

use http::HeaderMap;
use http::header::ACCEPT;
use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, json, value};
use serde_json::{Value, json};

use crate::query::Query;
use crate::registry::{Served, Target};
use crate::status::{Result, Status};
use crate::store::{Stored, untyped};
use crate::table::Table;

pub(crate) const META_VERSION: &str = "meta.k8s.io/v1";
pub(crate) const PARTIAL: &str = "PartialObjectMetadata";
const PARTIAL_LIST: &str = "PartialObjectMetadataList";
const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) served: Arc<Served>,
    is_scale: bool,
    is_metadata_only: bool,
    table: Option<Arc<Table>>,
}

impl View {
    /// The answer is always JSON, which Go's clients also read when they ask for protobuf.
    pub(crate) fn negotiate(
        target: Target<'_>,
        verb: &str,
        headers: &HeaderMap,
        query: &Query,
        clock: fn() -> i64,
    ) -> Result<Self> {
        let lines = headers.get_all(ACCEPT).iter().filter_map(|line| line.to_str().ok());
        let ranges: Vec<_> =
            lines.flat_map(|line| line.split(',')).filter(|it| !it.is_empty()).collect();
        // The kind that a range asks for. Empty for the object's own.
        let wanted_kind = |range: &&str| {
            let mut parts = range.split(';').map(str::trim);
            let known =
                ["application/json", "application/vnd.kubernetes.protobuf", "application/*", "*/*"];
            parts.next().filter(|media_type| known.contains(media_type))?;
            match parts.find_map(|parameter| parameter.strip_prefix("as=")) {
                Some("Table") => range.split(';').any(|it| it.trim() == "v=v1").then_some("Table"),
                Some(kind) => [PARTIAL, PARTIAL_LIST].into_iter().find(|&it| it == kind),
                None => Some(""),
            }
        };
        let Some(kind) = ranges.iter().find_map(wanted_kind).or(ranges.is_empty().then_some(""))
        else {
            return Err(Status::new(
                406,
                "only the following media types are accepted: application/json",
            ));
        };
        if let ("list", PARTIAL) | ("get", PARTIAL_LIST) = (verb, kind) {
            let is = if verb == "list" { "is" } else { "is not" };
            let message = format!("you requested {kind}, but the requested object {is} a list");
            return Err(Status::new(406, message));
        }
        let is_scale = target.subresource == "scale";
        let table = (kind == "Table")
            .then(|| Table::new(target, query, clock).map(Arc::new))
            .transpose()?;
        Ok(Self {
            served: target.served.clone(),
            is_scale,
            is_metadata_only: kind.starts_with(PARTIAL),
            table,
        })
    }

    pub(crate) fn object(&self, stored: &Stored) -> Result<String> {
        if let Some(table) = &self.table {
            let object = self.value(stored)?;
            let metadata = json!({"resourceVersion": object["metadata"]["resourceVersion"]});
            return Ok(table.write(metadata, vec![object]));
        }
        if self.is_as_stored(stored) {
            return Ok(stored.text.clone());
        }
        let arena = &Arena::for_text(stored.text.len());
        Ok(json::write(self.read(arena, stored)?.into()))
    }

    pub(crate) fn list(&self, mut metadata: Value, items: &[Arc<Stored>]) -> Result<String> {
        if let Some(table) = &self.table {
            let objects = items.iter().map(|stored| self.value(stored));
            return Ok(table.write(metadata, objects.collect::<Result<_>>()?));
        }
        let (api_version, kind) = match self.is_metadata_only {
            true => (META_VERSION, PARTIAL_LIST),
            false => (&*self.served.resource.api_version, &*self.served.list_kind),
        };
        if self.served.resource.custom && !self.is_metadata_only && metadata["continue"].is_null() {
            metadata["continue"] = "".into();
        }
        let (api_version, kind) = (json!(api_version), json!(kind));
        let mut out =
            format!(r#"{{"kind":{kind},"apiVersion":{api_version},"metadata":{metadata},"items":"#);
        if items.is_empty() {
            return Ok(out + if self.is_metadata_only { "null}" } else { "[]}" });
        }
        for (index, stored) in items.iter().enumerate() {
            out.push(if index == 0 { '[' } else { ',' });
            self.write_item(&mut out, stored)?;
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

    fn value(&self, stored: &Stored) -> Result<Value> {
        Ok(value::write(self.read(&Arena::for_text(stored.text.len()), stored)?.into()))
    }

    fn write_item(&self, out: &mut String, stored: &Stored) -> Result<()> {
        if self.is_as_stored(stored) {
            stored.write_untyped(out);
            return Ok(());
        }
        let arena = &Arena::for_text(stored.text.len());
        let item = self.read(arena, stored)?;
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

    fn read<'a>(&'a self, arena: &'a Arena, stored: &'a Stored) -> Result<Map<'a>> {
        let target = Target {
            served: &self.served,
            namespace: stored.id.namespace(),
            name: stored.id.name(),
            subresource: if self.is_scale { "scale" } else { "" },
        };
        let object = target.url(arena).read(stored.object(arena))?;
        if !self.is_metadata_only {
            return Ok(object);
        }
        let mut metadata = object.part(&["metadata"]);
        // A real server makes this annotation only when it converts a whole DaemonSet.
        if &*self.served.collection == "daemonsets.apps" {
            let others = metadata.part(&["annotations"]).without(arena, TEMPLATE_GENERATION);
            metadata =
                metadata.set(arena, "annotations", (!others.is_empty()).then_some(others.into()));
        }
        let typed = arena.map([("kind", PARTIAL), ("apiVersion", META_VERSION)]);
        Ok(typed.with(arena, "metadata", metadata))
    }
}
