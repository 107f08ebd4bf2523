//! Files in: their documents, their objects, and where each came from.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use kubepatch::Schema;
use kubepatch::internal::call::operations::LOAD_YAML;
use kubepatch::internal::{Arena, Map, Node, yaml};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::engine::{self, Engine};
use crate::output::printable;

/// Reading a file needs no schema, but every operation is given one.
static BUILTIN: LazyLock<Schema> = LazyLock::new(Schema::builtin);

pub struct Files<'a> {
    arena: &'a Arena,
    has_read_stdin: Cell<bool>,
}

/// The objects of one file, with those of a `List` in its place.
pub struct Objects<'a> {
    /// The file's name, for messages.
    pub source: String,
    pub items: Vec<Object<'a>>,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub map: Map<'a>,
    pub origin: Origin<'a>,
}

/// Where in a file something stands. Both numbers count from one.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: &'a str,
    pub document: usize,
    /// The position in a document that is a `List` or an array.
    pub item: Option<usize>,
    /// The file holds nothing else, so a message need not say where.
    pub is_alone: bool,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: document {}", self.file, self.document)?;
        self.item.map_or(Ok(()), |item| write!(f, ", item {item}"))
    }
}

impl<'a> Files<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, has_read_stdin: Cell::new(false) }
    }

    pub fn documents(&self, path: &Path) -> Result<Vec<(Node<'a>, Origin<'a>)>> {
        let read = || {
            let bytes = self.bytes(path)?;
            let text = self.arena.str(yaml::decode_text(self.arena, &bytes)?);
            let engine = Engine { arena: self.arena, schema: &BUILTIN };
            anyhow::Ok(engine::items(Some(engine.run(&LOAD_YAML, &[text.into()], &[])?)))
        };
        let file = self.arena.str(&source_name(path));
        let documents = read().with_context(|| file.to_owned())?;
        let is_alone = documents.len() == 1;
        let origins = (1..).map(|document| Origin { file, document, item: None, is_alone });
        Ok(documents.iter().copied().zip(origins).collect())
    }

    /// The objects of a file that may be empty, as the answer of a cluster that has none is.
    pub fn objects_if_any(&self, path: &Path) -> Result<Objects<'a>> {
        let mut objects = Objects { source: source_name(path), items: Vec::new() };
        for (document, origin) in self.documents(path)? {
            flatten(self.arena, document, origin, &mut objects.items)?;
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
pub fn flatten<'a>(
    arena: &'a Arena,
    document: Node<'a>,
    origin: Origin<'a>,
    objects: &mut Vec<Object<'a>>,
) -> Result<()> {
    // A custom resource may be called `AllowList`, but it has a name.
    let is_nameless = document.get("metadata").and_then(|metadata| metadata.get("name")).is_none();
    let item_kind = document.get("kind").and_then(|kind| kind.as_str()?.strip_suffix("List"));
    let item_kind = item_kind.filter(|_| is_nameless);
    let items = match (document, item_kind, document.get("items")) {
        (Node::List(items), ..) | (_, Some(_), Some(Node::List(items))) => items,
        (_, Some(_), None | Some(Node::Null)) => return Ok(()),
        (_, Some(_), _) => bail!("{origin}: the `items` of a List must be a list"),
        (Node::Map(map), ..) => {
            objects.push(Object { map, origin });
            return Ok(());
        }
        _ => bail!("{origin}: expected a Kubernetes object, found {}", document.type_name()),
    };
    for (item, number) in items.into_iter().zip(1..) {
        // A server leaves the type out of the items of a `PodList`.
        let item = match (item, document.get("apiVersion"), item_kind) {
            (Node::Map(item), Some(version), Some(kind))
                if !kind.is_empty() && item.get("kind").is_none() =>
            {
                item.with(arena, "apiVersion", version).with(arena, "kind", kind).into()
            }
            _ => item,
        };
        let is_alone = origin.is_alone && items.len() == 1;
        flatten(
            arena,
            item,
            Origin { item: origin.item.or(Some(number)), is_alone, ..origin },
            objects,
        )?;
    }
    Ok(())
}
