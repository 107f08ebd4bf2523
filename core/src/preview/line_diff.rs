//! The lines that differ between two values, with a few unchanged ones around them.

use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::document::{Arena, Node, yaml};
use crate::path::Printable;
use crate::sort::Sort;

/// How many unchanged lines are shown on each side of a changed one.
const CONTEXT: usize = 3;

pub(super) enum DiffLine<'d> {
    Removed(&'d str),
    Added(&'d str),
    Unchanged(&'d str),
    /// Stands for unchanged lines that are left out.
    Gap,
}

pub(super) struct LineDiff {
    before: Vec<String>,
    after: Vec<String>,
    operations: Vec<DiffOp>,
}

impl LineDiff {
    /// The values as YAML. Their keys stay in order unless the two sides order them differently, as
    /// a manifest and the output of `kubectl get` do: that is no change, so both are then sorted.
    pub(super) fn of_values(before: Option<Node<'_>>, after: Option<Node<'_>>) -> Self {
        let diff = |sides: [Option<Node<'_>>; 2]| {
            let [before, after] = sides.map(|side| side.map_or(Vec::new(), yaml_lines));
            Self::of_lines(before, after)
        };
        let as_written = diff([before, after]);
        if !before.zip(after).is_some_and(|(a, b)| a.is_container() && b.is_container()) {
            return as_written;
        }
        let arena = Arena::new();
        let sorted = diff([before, after].map(|side| Some(with_sorted_keys(&arena, side?))));
        if sorted.changed_lines() < as_written.changed_lines() { sorted } else { as_written }
    }

    pub(super) fn of_lines(before: Vec<String>, after: Vec<String>) -> Self {
        // Most changes add, remove or replace a scalar, and need no search.
        if before.is_empty()
            || after.is_empty()
            || (before.len() + after.len() == 2 && before != after)
        {
            let (old_len, new_len) = (after.len(), before.len());
            let operations = vec![DiffOp::Replace { old_index: 0, old_len, new_index: 0, new_len }];
            return Self { before, after, operations };
        }
        // As in git, the search is bounded by the size of the input, so it needs no clock. It runs
        // from the new lines to the old, which shows two swapped lines with the removal first.
        let mut capture = Replace::new(Capture::new());
        let Ok(()) = myers::diff(&mut capture, &after, 0..after.len(), &before, 0..before.len());
        Self { before, after, operations: capture.into_inner().into_ops() }
    }

    fn changed_lines(&self) -> usize {
        let changes = self.operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
        changes.map(|change| change.old_range().len() + change.new_range().len()).sum()
    }

    pub(super) fn lines(&self) -> Vec<DiffLine<'_>> {
        let mut lines = Vec::new();
        for (at, operation) in self.operations.iter().enumerate() {
            let (old, new) =
                (&self.before[operation.new_range()], &self.after[operation.old_range()]);
            if operation.tag() != DiffTag::Equal {
                lines.extend(old.iter().map(|line| DiffLine::Removed(line)));
                lines.extend(new.iter().map(|line| DiffLine::Added(line)));
                continue;
            }
            let head = if at == 0 { 0 } else { CONTEXT.min(old.len()) };
            let tail = if at + 1 == self.operations.len() { 0 } else { CONTEXT };
            let tail = old.len().saturating_sub(tail).max(head);
            lines.extend(old[..head].iter().map(|line| DiffLine::Unchanged(line)));
            lines.extend((head < tail).then_some(DiffLine::Gap));
            lines.extend(old[tail..].iter().map(|line| DiffLine::Unchanged(line)));
        }
        lines
    }
}

fn yaml_lines(value: Node<'_>) -> Vec<String> {
    match value {
        Node::Str(text) if text.contains('\n') => {
            let header = if text.ends_with('\n') { "|" } else { "|-" };
            let lines = text.split_terminator('\n').map(|line| format!("  {}", Printable(line)));
            [header.to_owned()].into_iter().chain(lines).collect()
        }
        Node::Str(text) => vec![yaml::write_item(text)],
        _ => yaml::write(value).lines().map(str::to_owned).collect(),
    }
}

fn with_sorted_keys<'a>(arena: &'a Arena, node: Node<'a>) -> Node<'a> {
    match node {
        Node::List(list) => {
            arena.list(list.into_iter().map(|item| with_sorted_keys(arena, item))).into()
        }
        Node::Map(map) => {
            let mut members = map.to_vec();
            members.order_by_key(|member| member.key);
            members.iter_mut().for_each(|m| m.value = with_sorted_keys(arena, m.value));
            arena.map(members).into()
        }
        scalar => scalar,
    }
}
