//! The objects of a text, and where each came from.
#![allow(missing_docs)]

use std::fmt;

use crate::document::{Arena, Identity, Map, Node, flatten, yaml};
use crate::error::Result;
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
    /// The text has the comments with which `helm template` names its templates.
    pub(super) is_from_helm: bool,
}

impl<'a> Source<'a> {
    /// The name of a source that is no file.
    pub const STANDARD_INPUT: &'static str = "standard input";

    /// The documents of a YAML or JSON text.
    pub fn documents(self, arena: &'a Arena, text: &'a str) -> Result<Vec<(Node<'a>, Origin<'a>)>> {
        let (documents, lines) = yaml::load_with_lines(arena, text)?;
        let origin = Origin {
            lines: Some(lines.indexed(arena)),
            is_alone: documents.len() == 1,
            is_from_helm: text.starts_with("# Source: ") || text.contains("\n# Source: "),
            ..self.origin()
        };
        let origins = (1..).map(|document| Origin { document, ..origin });
        Ok(documents.into_iter().zip(origins).collect())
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
            is_from_helm: false,
        }
    }
}

impl<'a> Origin<'a> {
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
