//! A report as lines of text, each with its kind, so that a front end can colour it.

use std::fmt;

use super::line_diff::{DiffLine, LineDiff};
use super::{Change, Report, TreeReport, Warning, conflicts};
use crate::document::{Arena, Node};
use crate::error::Conflict;
use crate::path::{Path, Printable};

/// What a line is, and its text. The kinds are `path`, `removed`, `added`, `conflict`, `error`,
/// `warning` and `plain`.
pub(crate) type Line = (&'static str, String);

impl<O> fmt::Display for Report<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(lines(&self.as_trees(&Arena::new()))))
    }
}

/// The object is left out, as it may be a Secret.
impl<O, V: fmt::Debug> fmt::Debug for Report<O, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("changed", &self.changed)
            .field("needs_write", &self.needs_write)
            .field("needs_replace", &self.needs_replace)
            .field("changes", &self.changes)
            .field("conflicts", &self.conflicts)
            .field("errors", &self.errors)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(change_lines(&self.as_trees(&Arena::new()))))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "warning[{}]: {}: {}", self.code, self.path, Printable(&self.message))
    }
}

impl TreeReport<'_> {
    /// The text, with the kind of each line, for a front end that has colours.
    #[doc(hidden)]
    pub fn lines(&self) -> Vec<Line> {
        lines(self)
    }
}

pub(crate) fn joined(lines: Vec<Line>) -> String {
    Vec::from_iter(lines.into_iter().map(|(_, text)| text)).join("\n")
}

pub(crate) fn lines(report: &TreeReport<'_>) -> Vec<Line> {
    let mut lines: Vec<_> = report.changes.iter().flat_map(change_lines).collect();
    if lines.is_empty() {
        lines.push(("plain", "no change".into()));
    }
    let writer = report.field_manager.as_deref();
    lines.extend(report.conflicts.iter().map(|found| ("conflict", conflict_line(found, writer))));
    let errors = report.errors.iter().map(|error| format!("error[{}]: {error}", error.reason));
    lines.extend(errors.map(|text| ("error", text)));
    if report.needs_replace {
        let cure = "note: to make this change, delete the object and create it again";
        lines.push(("plain", cure.into()));
    }
    lines.extend(report.warnings.iter().map(|warning| ("warning", warning.to_string())));
    lines
}

pub(crate) fn change_lines(change: &Change<Node<'_>>) -> Vec<Line> {
    let names = |order: &Path| order.segments().iter().map(ToString::to_string).collect();
    let (heading, diff) = match &change.orders {
        Some([before, after]) => {
            (format!("{} (order)", change.path), LineDiff::of_lines(names(before), names(after)))
        }
        None => (change.path.to_string(), LineDiff::of_values(change.before, change.after)),
    };
    let lines = diff.lines().into_iter().map(|line| match line {
        DiffLine::Removed(text) => ("removed", ["- ", text].concat()),
        DiffLine::Added(text) => ("added", ["+ ", text].concat()),
        DiffLine::Unchanged(text) => ("plain", ["  ", text].concat()),
        DiffLine::Gap => ("plain", "  ...".into()),
    });
    [("path", heading)].into_iter().chain(lines).collect()
}

fn conflict_line(conflict: &Conflict, writer: Option<&str>) -> String {
    let conflicts::Explanation { problem, cure } = conflicts::explain(conflict, writer);
    let cure = cure.map(|cure| format!("; {cure}")).unwrap_or_default();
    format!("conflict: {} is {problem}{cure}", conflict.path)
}
