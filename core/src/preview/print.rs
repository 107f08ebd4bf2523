//! A report as text. A line's start tells what it is, so that a caller can colour it.

use std::fmt;

use super::json::copy;
use super::line_diff::{DiffLine, LineDiff};
use super::{Change, Report, Warning};
use crate::document::Arena;
use crate::path::{Path, Quoted};

impl<O> fmt::Display for Report<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.changes.split_first() {
            None => f.write_str("no change")?,
            Some((first, rest)) => {
                first.fmt(f)?;
                rest.iter().try_for_each(|change| write!(f, "\n{change}"))?;
            }
        }
        for conflict in &self.conflicts {
            let manager = Quoted(conflict.manager.as_deref().unwrap_or_default());
            write!(f, "\nconflict: {} is owned by {manager}", conflict.path)?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "warning[{}]: {}: {}", self.code, self.path, self.message)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)?;
        let diff = match &self.orders {
            Some([before, after]) => {
                f.write_str(" (order)")?;
                LineDiff::of_lines(item_names(before), item_names(after))
            }
            None => {
                let arena = Arena::new();
                let tree = |side: &Option<_>| side.as_ref().map(|value| copy(&arena, value));
                LineDiff::of_values(tree(&self.before), tree(&self.after))
            }
        };
        diff.lines().into_iter().try_for_each(|line| match line {
            DiffLine::Removed(text) => write!(f, "\n- {text}"),
            DiffLine::Added(text) => write!(f, "\n+ {text}"),
            DiffLine::Unchanged(text) => write!(f, "\n  {text}"),
            DiffLine::Gap => f.write_str("\n  ..."),
        })
    }
}

fn item_names(order: &Path) -> Vec<String> {
    order.segments().iter().map(ToString::to_string).collect()
}
