//! Files in: their documents, their objects, and the schema that goes with them.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kubepatch::internal::{Arena, Map, Node, yaml};
use kubepatch::limits::MAX_TEXT_BYTES;
use kubepatch::{Schema, load_yaml_nodes};

use crate::output::printable;

pub struct Files<'a> {
    arena: &'a Arena,
    has_read_stdin: Cell<bool>,
}

/// The objects of one file, with those of a `List` in its place.
pub struct Objects<'a> {
    /// The file's name, for messages.
    pub source: String,
    pub items: Vec<Map<'a>>,
}

impl<'a> Files<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, has_read_stdin: Cell::new(false) }
    }

    pub fn documents(&self, path: &Path) -> Result<Vec<Node<'a>>> {
        let read = || {
            let bytes = self.bytes(path)?;
            let text = self.arena.str(yaml::decode_text(self.arena, &bytes)?);
            anyhow::Ok(load_yaml_nodes(self.arena, text)?)
        };
        read().with_context(|| source_name(path))
    }

    /// The objects of a file that may be empty, as the answer of a cluster that has none is.
    pub fn objects_if_any(&self, path: &Path) -> Result<Objects<'a>> {
        let mut objects = Objects { source: source_name(path), items: Vec::new() };
        for (document, number) in self.documents(path)?.into_iter().zip(1..) {
            flatten(self.arena, document, &mut objects.items)
                .with_context(|| format!("{}: document {number}", objects.source))?;
        }
        Ok(objects)
    }

    pub fn objects(&self, path: &Path) -> Result<Objects<'a>> {
        let objects = self.objects_if_any(path)?;
        ensure!(!objects.items.is_empty(), "{} holds no objects", objects.source);
        Ok(objects)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        let reader: Box<dyn Read> = if path == Path::new("-") {
            ensure!(!self.has_read_stdin.replace(true), "only one file can be `-`");
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut bytes = Vec::new();
        reader.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let limit = MAX_TEXT_BYTES >> 20;
        ensure!(
            bytes.len() <= MAX_TEXT_BYTES,
            "the file is past the limit of {limit} MiB; split it"
        );
        Ok(bytes)
    }
}

pub fn source_name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        printable(&path.to_string_lossy())
    }
}

/// Adds the object, or each object of an array or a `List`.
pub fn flatten<'a>(arena: &'a Arena, document: Node<'a>, objects: &mut Vec<Map<'a>>) -> Result<()> {
    let object = match document {
        Node::Map(object) => object,
        Node::List(items) => {
            return items.iter().try_for_each(|item| flatten(arena, *item, objects));
        }
        other => bail!("expected a Kubernetes object, found {}", other.type_name()),
    };
    // A custom resource may be called `AllowList`, but it has a name.
    let item_kind = object.get_str("kind").and_then(|kind| kind.strip_suffix("List"));
    let Some(item_kind) = item_kind.filter(|_| object.get_at(&["metadata", "name"]).is_none())
    else {
        objects.push(object);
        return Ok(());
    };
    let items = match object.get("items") {
        None | Some(Node::Null) => return Ok(()),
        Some(items) => items.as_list().context("the `items` of a List must be a list")?,
    };
    for item in items {
        // A server leaves the type out of the items of a `PodList`.
        let item = match (item, object.get("apiVersion")) {
            (Node::Map(item), Some(version))
                if !item_kind.is_empty() && item.get("kind").is_none() =>
            {
                item.with(arena, "apiVersion", version).with(arena, "kind", item_kind).into()
            }
            _ => item,
        };
        flatten(arena, item, objects)?;
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct SchemaFiles {
    /// Learn custom resources from the CustomResourceDefinitions in this file; may be repeated
    #[arg(long, global = true, value_name = "FILE", display_order = 101)]
    crd: Vec<PathBuf>,
    /// Use a cluster's own OpenAPI document, v2 or v3, in place of the built-in schema; may be repeated
    #[arg(long, global = true, value_name = "FILE", display_order = 102)]
    openapi: Vec<PathBuf>,
}

impl SchemaFiles {
    /// The schema of the options, which also knows the definitions among `inputs`.
    pub fn load<'a>(&self, files: &Files<'a>, inputs: &[&Objects<'a>]) -> Result<Schema> {
        let mut schema = Schema::builtin();
        if !self.openapi.is_empty() {
            let documents: Result<Vec<_>> =
                self.openapi.iter().map(|path| files.documents(path)).collect();
            schema = Schema::from_openapi_nodes(files.arena.list(documents?.concat()).into())
                .context("--openapi")?;
        }
        // A definition that is only being edited need not be whole, so these may fail.
        for objects in inputs {
            schema = with_definitions(&schema, files.arena, objects).unwrap_or(schema);
        }
        for path in &self.crd {
            let objects = files.objects(path)?;
            schema = with_definitions(&schema, files.arena, &objects).context(objects.source)?;
        }
        Ok(schema)
    }
}

fn with_definitions<'a>(
    schema: &Schema,
    arena: &'a Arena,
    objects: &Objects<'a>,
) -> Result<Schema> {
    let is_definition =
        |object: &Map<'_>| object.get_str("kind") == Some("CustomResourceDefinition");
    let definitions = arena.list(objects.items.iter().copied().filter(is_definition));
    ensure!(!definitions.is_empty(), "there is no CustomResourceDefinition in it");
    Ok(schema.with_crds_nodes(definitions.into())?)
}
