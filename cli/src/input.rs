//! Files in: their documents, their objects, and where each came from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kubepatch::internal::check::Source;
pub use kubepatch::internal::check::{Object, Origin};
use kubepatch::internal::{Arena, Node};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::output::{self, printable};
use crate::{folders, text};

pub type Document<'a> = (Node<'a>, Origin<'a>);

pub struct Files<'a> {
    arena: &'a Arena,
    /// The most bytes of one file.
    limit: usize,
}

/// The objects of a file or a directory, with those of a `List` in its place.
pub struct Objects<'a> {
    /// The file's name, for messages.
    pub source: String,
    pub items: Vec<Object<'a>>,
}

impl<'a> Files<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, limit: MAX_TEXT_BYTES }
    }

    pub fn for_dumps(arena: &'a Arena) -> Self {
        Self { arena, limit: text::MAX_DUMP_BYTES }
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
        if text::is_standard_input(path) || !path.is_dir() {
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
        let source = Source {
            file: self.arena.str(&source_name(path)),
            folder: self.arena.str(&folders::folder_of(path)),
        };
        let read = || {
            let text = text::decode(text::bytes_of(path, self.limit)?.leak())?;
            anyhow::Ok(text::documents(source, text)?)
        };
        let mut documents = read().with_context(|| source.file.to_owned())?;
        documents.iter_mut().for_each(|(_, origin)| origin.is_alone &= !is_in_folder);
        Ok(documents)
    }

    /// The objects of several files and directories, in order. There may be none. The folder of each
    /// counts from the deepest one that holds all the paths.
    pub fn objects_of_all(&self, paths: &[PathBuf]) -> Result<Objects<'a>> {
        let source = Vec::from_iter(paths.iter().map(|path| source_name(path))).join(", ");
        let mut items = Vec::new();
        for path in paths {
            items.extend(self.objects_if_any(path)?.items);
        }
        let top = folders::top_of(paths);
        for Object { origin, .. } in &mut items {
            origin.folder = origin.folder.strip_prefix(&top).unwrap_or_default();
        }
        Ok(Objects { source, items })
    }

    /// The objects of a file that may be empty, as the answer of a cluster that has none is.
    pub fn objects_if_any(&self, path: &Path) -> Result<Objects<'a>> {
        let mut objects = Objects { source: source_name(path), items: Vec::new() };
        for (document, origin) in self.documents(path)? {
            origin.add_objects(self.arena, document, &mut objects.items)?;
        }
        Ok(objects)
    }

    pub fn objects(&self, path: &Path) -> Result<Objects<'a>> {
        let objects = self.objects_if_any(path)?;
        ensure!(!objects.items.is_empty(), "{} holds no objects", objects.source);
        Ok(objects)
    }
}

pub fn source_name(path: &Path) -> String {
    if text::is_standard_input(path) {
        Source::STANDARD_INPUT.into()
    } else {
        printable(&path.to_string_lossy())
    }
}
