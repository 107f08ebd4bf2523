//! What becomes of one object.

use std::fmt;

use serde_json::Value;

use super::{Code, Finding, Object, Unreadable, finding, format};
use crate::document::{Arena, Identity, Map, Node, json, value};
use crate::path::Path;
use crate::preview::Change;

/// What a deploy does to an object, in the order of a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// A server would refuse it, or it conflicts with another manager.
    Refused,
    /// It is refused, but deleting the object and creating it again would work.
    NeedsReplace,
    /// A server accepts the workload, and would refuse its Pods or claims.
    PodsRefused,
    /// It is only in the base, or pruning would delete it.
    Removed,
    /// The apply succeeds and changes it.
    Changed,
    /// The apply succeeds and creates it.
    Created,
    /// It has no schema, only a webhook can convert the live object to its version, or a value that
    /// would be refused is filled in later.
    Unchecked,
    /// The apply succeeds, and changes only bookkeeping if anything.
    Unchanged,
}

impl Verdict {
    pub(super) const ALL: [Self; 8] = [
        Self::Refused,
        Self::NeedsReplace,
        Self::PodsRefused,
        Self::Removed,
        Self::Changed,
        Self::Created,
        Self::Unchecked,
        Self::Unchanged,
    ];

    /// The name that every language and the command's JSON use, such as `needs-replace`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::NeedsReplace => "needs-replace",
            Self::PodsRefused => "pods-refused",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Created => "created",
            Self::Unchecked => "unchecked",
            Self::Unchanged => "unchanged",
        }
    }

    /// Whether a check fails for it.
    pub fn fails(self) -> bool {
        matches!(self, Self::Refused | Self::NeedsReplace | Self::PodsRefused)
    }

    /// Whether the manifest reaches the cluster, as far as is known.
    pub(super) fn is_applied(self) -> bool {
        !matches!(self, Self::Refused | Self::NeedsReplace | Self::Removed)
    }

    /// For a sentence.
    pub(super) fn words(self) -> &'static str {
        if self == Self::NeedsReplace { "in need of replacing" } else { self.as_str() }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// What becomes of one manifest, or of one object that the deploy removes.
///
/// It holds no value of a Secret, unless the check was told to show them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// As the manifest has it. Each part of the identity is empty where the manifest has none.
    pub api_version: String,
    /// As the manifest has it.
    pub kind: String,
    /// The manifest's, or else the check's.
    pub namespace: String,
    /// As the manifest has it.
    pub name: String,
    /// `None` unless the object comes from a named file.
    pub file: Option<String>,
    /// The object's first line, from one. `None` unless it comes from text.
    pub line: Option<usize>,
    /// What the deploy does to it.
    pub verdict: Verdict,
    /// Whether the deploy creates, changes or removes it, or would if it were not refused.
    pub changed: bool,
    /// The errors first, and then by line.
    pub findings: Vec<Finding>,
    /// Its verdict, or what else the check is to fail on, makes the report not `ok`.
    pub(super) fails_the_check: bool,
    pub(super) exists: bool,
    pub(super) needs_write: bool,
    /// Values are JSON text, which outlives an arena and keeps the order of keys.
    pub(super) changes: Vec<Change<String>>,
    /// What would be stored, as JSON text. `None` for a masked Secret, or if it cannot be predicted.
    pub(super) object: Option<String>,
}

impl Outcome {
    /// With no findings and no changes yet.
    pub(super) fn new(object: Object<'_>, verdict: Verdict) -> Self {
        let Identity { api_version, kind, namespace, name } = object.identity();
        let is_removed = verdict == Verdict::Removed;
        Self {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            file: object.file(),
            line: object.line(&Path::default()),
            verdict,
            changed: is_removed,
            findings: Vec::new(),
            fails_the_check: false,
            exists: is_removed,
            needs_write: is_removed,
            changes: Vec::new(),
            object: None,
        }
    }

    /// Each difference from the earlier object.
    pub fn changes(&self) -> Vec<Change> {
        let arena = &Arena::new();
        self.change_trees(arena).iter().map(|change| change.map(|&it| value::write(it))).collect()
    }

    /// Its entry in the command's JSON.
    pub fn to_dict(&self) -> Value {
        value::write(self.entry(&Arena::new()))
    }

    /// [`to_dict`](Self::to_dict) as a tree.
    #[doc(hidden)]
    pub fn entry<'a>(&'a self, arena: &'a Arena) -> Node<'a> {
        format::entry(arena, self)
    }

    /// `object` is the one that this outcome is about.
    pub(super) fn add(&mut self, object: Object<'_>, finding: Finding) {
        let line = object.line(&finding.path);
        let template = object.origin.template.map(str::to_owned);
        self.findings.push(Finding { file: object.file(), line, template, ..finding });
    }

    /// That of a file whose objects are not known. kubectl would refuse it.
    pub(super) fn of_unreadable(file: &Unreadable<'_>) -> Self {
        let nothing = Object { map: Map::EMPTY, origin: file.source.origin() };
        let mut outcome = Self::new(nothing, Verdict::Refused);
        let finding = Finding::new(Code::Unreadable, Path::default(), &file.problem);
        outcome.add(nothing, finding.with_cure("mend the file, or exclude it"));
        outcome.line = file.line;
        outcome.findings[0].line = file.line;
        outcome
    }

    pub(super) fn is_unreadable(&self) -> bool {
        self.findings.iter().any(|finding| finding.code == Code::Unreadable)
    }

    /// Its verdict fails, and not every error is waived.
    pub(super) fn fails(&self) -> bool {
        let mut errors = self.findings.iter().filter(|finding| finding.code.is_error()).peekable();
        self.verdict.fails() && (errors.peek().is_none() || errors.any(|it| it.waiver.is_none()))
    }

    /// Who it is, printably.
    pub(super) fn title(&self) -> String {
        if self.is_unreadable() { "file".to_owned() } else { self.identity().to_string() }
    }

    /// Its verdict, for a sentence.
    pub(super) fn words(&self) -> String {
        match self.verdict {
            _ if self.is_unreadable() => "unreadable".to_owned(),
            verdict if verdict.fails() && !self.fails() => format!("{}, waived", verdict.words()),
            verdict => verdict.words().to_owned(),
        }
    }

    pub(super) fn identity(&self) -> Identity<'_> {
        let Self { api_version, kind, namespace, name, .. } = self;
        Identity { api_version, kind, namespace, name }
    }

    pub(super) fn place(&self) -> Option<String> {
        finding::place(self.file.as_deref(), self.line)
    }

    pub(super) fn change_trees<'a>(&'a self, arena: &'a Arena) -> Vec<Change<Node<'a>>> {
        self.changes.iter().map(|change| change.map(|text| read_back(arena, text))).collect()
    }
}

/// The tree of a text that was written from one.
pub(super) fn read_back<'a>(arena: &'a Arena, text: &'a str) -> Node<'a> {
    json::parse(arena, text).unwrap_or(Node::Null)
}
