//! Files in: their documents, their objects, and where each came from.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kubepatch::internal::{Arena, Map, Node, yaml};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::folders;
use crate::output::{self, printable};

pub const STANDARD_INPUT: &str = "standard input";

pub type Document<'a> = (Node<'a>, Origin<'a>);

pub struct Files<'a> {
    arena: &'a Arena,
    has_read_stdin: Cell<bool>,
}

/// The objects of a file or a directory, with those of a `List` in its place.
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
    lines: &'a yaml::Lines<'a>,
    pub document: usize,
    /// The position in a document that is a `List` or an array.
    pub item: Option<usize>,
    /// The file holds nothing else, so a message need not say where.
    pub is_alone: bool,
}

impl Origin<'_> {
    /// The line of the deepest part of a path that `document` has. With no `segments`, it is the first.
    pub fn line(&self, document: Node<'_>, segments: &[Node<'_>]) -> usize {
        self.lines.find(document, segments)
    }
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

    /// The documents of a file, or of those files below a directory that hold objects.
    pub fn documents(&self, path: &Path) -> Result<Vec<Document<'a>>> {
        self.documents_of_type(path, "Kubernetes object", folders::holds_objects)
    }

    /// In a directory, a file is skipped with a note unless one of its documents `is_wanted`.
    pub fn documents_of_type(
        &self,
        path: &Path,
        wanted: &str,
        is_wanted: fn(Node<'_>) -> bool,
    ) -> Result<Vec<Document<'a>>> {
        if path == Path::new("-") || !path.is_dir() {
            return self.documents_of_file(path, false);
        }
        let mut all = Vec::new();
        for file in folders::files_in(path)? {
            let documents = self.documents_of_file(&file, true)?;
            if documents.iter().any(|&(document, _)| is_wanted(document)) {
                all.extend(documents);
            } else {
                output::note(format!("{} is skipped: it holds no {wanted}", source_name(&file)));
            }
        }
        Ok(all)
    }

    fn documents_of_file(&self, path: &Path, is_in_folder: bool) -> Result<Vec<Document<'a>>> {
        let read = || {
            let bytes = self.bytes(path)?;
            let text = self.arena.str(yaml::decode_text(self.arena, &bytes)?);
            anyhow::Ok(yaml::load_with_lines(self.arena, text)?)
        };
        let file = self.arena.str(&source_name(path));
        let (documents, lines) = read().with_context(|| file.to_owned())?;
        let (lines, is_alone) = (self.arena.alloc(lines), documents.len() == 1 && !is_in_folder);
        let origins = (1..).map(|document| Origin { file, lines, document, item: None, is_alone });
        Ok(documents.into_iter().zip(origins).collect())
    }

    /// The objects of several files and directories, in order. There may be none.
    pub fn objects_of_all(&self, paths: &[PathBuf]) -> Result<Objects<'a>> {
        let source = Vec::from_iter(paths.iter().map(|path| source_name(path))).join(", ");
        let mut items = Vec::new();
        for path in paths {
            items.extend(self.objects_if_any(path)?.items);
        }
        Ok(Objects { source, items })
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
    if path == Path::new("-") { STANDARD_INPUT.into() } else { printable(&path.to_string_lossy()) }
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
