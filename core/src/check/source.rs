//! The objects of a text, and where each came from.
#![allow(missing_docs)]

use std::fmt;

use super::Override;
use crate::document::{Arena, Identity, Map, Node, flatten, yaml};
use crate::error::{Error, Result};
use crate::path::Path;
use crate::preview::json;

/// A file, or whatever stands in for one.
#[derive(Clone, Copy, Default)]
pub struct Source<'a> {
    /// Printable. It is empty for what has no name.
    pub file: &'a str,
    /// The file's folder, from the top of its side of the deploy. Namesakes pair by it.
    pub folder: &'a str,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub map: Map<'a>,
    pub origin: Origin<'a>,
}

/// Where something stands. Both numbers count from one.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: &'a str,
    pub folder: &'a str,
    /// `None` for what was given as data, and not as text.
    lines: Option<&'a yaml::Lines<'a>>,
    pub document: usize,
    /// The position in a document that is a `List` or an array.
    pub item: Option<usize>,
    /// The file holds nothing else, so a message need not say where.
    pub is_alone: bool,
    /// What the comment names that `helm template` puts above each document.
    pub template: Option<&'a str>,
    /// What the file's kustomizations set. `None` if it is in none.
    pub overrides: Option<&'a [Override]>,
}

/// A file that is meant to hold manifests, and cannot be read.
pub struct Unreadable<'a> {
    pub source: Source<'a>,
    pub problem: String,
    pub line: Option<usize>,
}

impl<'a> Unreadable<'a> {
    pub fn new(source: Source<'a>, error: &Error) -> Self {
        Self { source, problem: error.to_string(), line: error.line() }
    }
}

impl<'a> Source<'a> {
    /// The name of a source that is no file.
    pub const STANDARD_INPUT: &'static str = "standard input";

    /// The documents of a YAML or JSON text.
    pub fn documents(self, arena: &'a Arena, text: &'a str) -> Result<Vec<(Node<'a>, Origin<'a>)>> {
        let (documents, lines) = yaml::load_with_lines(arena, text)?;
        Ok(self.with_origins(arena, documents, lines))
    }

    /// The documents of a text that has been read.
    pub fn with_origins(
        self,
        arena: &'a Arena,
        documents: Vec<Node<'a>>,
        lines: yaml::Lines<'a>,
    ) -> Vec<(Node<'a>, Origin<'a>)> {
        let lines = lines.indexed(arena);
        let origin = Origin { lines: Some(lines), is_alone: documents.len() == 1, ..self.origin() };
        let with_origin = |(node, document)| {
            let template = lines.comments_above(node).find_map(|it| it.strip_prefix("# Source: "));
            (node, Origin { document, template, ..origin })
        };
        documents.into_iter().zip(1..).map(with_origin).collect()
    }

    /// The origin of a document that is given as data.
    pub(crate) fn origin(self) -> Origin<'a> {
        let Self { file, folder } = self;
        Origin {
            file,
            folder,
            lines: None,
            document: 1,
            item: None,
            is_alone: false,
            template: None,
            overrides: None,
        }
    }
}

impl<'a> Origin<'a> {
    /// For what a program has made of `file`, so that the text's lines are not the file's.
    pub fn made_from(self, file: &'a str) -> Self {
        Self { file, lines: None, ..self }
    }

    /// The line of the deepest part of a path that `document` has. With no `segments`, it is the first.
    pub fn line(&self, document: Node<'_>, segments: &[Node<'_>]) -> usize {
        self.lines.map_or(1, |lines| lines.find(document, segments))
    }

    /// Adds the object that stands here, or each object of an array or a `List`.
    pub fn add_objects(
        self,
        arena: &'a Arena,
        document: Node<'a>,
        objects: &mut Vec<Object<'a>>,
    ) -> Result<()> {
        let first = objects.len();
        let mut add = |map, item| objects.push(Object { map, origin: Origin { item, ..self } });
        flatten(arena, document, &mut add).map_err(|error| error.in_context(self))?;
        let added = &mut objects[first..];
        if added.len() > 1 {
            added.iter_mut().for_each(|object| object.origin.is_alone = false);
        }
        Ok(())
    }
}

impl<'a> Object<'a> {
    pub(super) fn identity(self) -> Identity<'a> {
        Identity::of(self.map)
    }

    pub(super) fn file(self) -> Option<String> {
        Some(self.origin.file).filter(|file| !file.is_empty()).map(str::to_owned)
    }

    /// The line of the deepest part of `path` that the object has.
    pub(super) fn line(self, path: &Path) -> Option<usize> {
        let arena = &Arena::new();
        Some(self.origin.lines?.find(self.map.into(), json::segments(arena, path).items()))
    }

    /// Where it starts, for a message about another object.
    pub(super) fn place(self) -> String {
        match (self.origin.file, self.line(&Path::default())) {
            ("", Some(line)) => format!("line {line}"),
            (file, Some(line)) => format!("{file}:{line}"),
            (_, None) => self.origin.to_string(),
        }
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.file.is_empty() { "" } else { ": " };
        write!(f, "{}{colon}document {}", self.file, self.document)?;
        self.item.map_or(Ok(()), |item| write!(f, ", item {item}"))
    }
}
