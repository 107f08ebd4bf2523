//! A report as text. A line's start tells what it is, so that a caller can colour it.

use std::fmt;

use serde_json::Value;

use super::report::copy;
use super::{Change, Report, Warning};
use crate::document::hash::Numbering;
use crate::document::{Arena, Stacks, yaml};
use crate::path::{Path, Printable, Quoted};

/// How many unchanged lines are shown on each side of a changed one.
const CONTEXT: usize = 3;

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
        let [before, after] = match &self.orders {
            Some(orders) => {
                f.write_str(" (order)")?;
                orders.each_ref().map(item_names)
            }
            None => [&self.before, &self.after].map(|side| side.as_ref().map_or(Vec::new(), lines)),
        };
        let arena = Arena::new();
        let marked = mark_lines(&arena, &before, &after);
        let mut elided = false;
        for (index, (mark, line)) in marked.iter().enumerate() {
            let around = index.saturating_sub(CONTEXT)..marked.len().min(index + CONTEXT + 1);
            let shown = marked[around].iter().any(|&(mark, _)| mark != ' ');
            if shown {
                write!(f, "\n{mark} {line}")?;
            } else if !elided {
                f.write_str("\n  ...")?;
            }
            elided = !shown;
        }
        Ok(())
    }
}

fn item_names(order: &Path) -> Vec<String> {
    order.segments().iter().map(ToString::to_string).collect()
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if text.contains('\n') => {
            let header = if text.ends_with('\n') { "|" } else { "|-" };
            let lines = text.split_terminator('\n').map(|line| format!("  {}", Printable(line)));
            [header.to_owned()].into_iter().chain(lines).collect()
        }
        // Within a list, a string has quotes only where it needs them.
        Value::String(_) => {
            let item = lines(&Value::Array(vec![value.clone()])).concat();
            vec![item.strip_prefix("- ").unwrap_or(&item).to_owned()]
        }
        _ => yaml::write(copy(&Arena::new(), value)).lines().map(str::to_owned).collect(),
    }
}

/// A line diff in linear time. At a mismatch, it keeps whichever line comes again sooner.
fn mark_lines<'a>(
    arena: &'a Arena,
    before: &'a [String],
    after: &'a [String],
) -> Vec<(char, &'a str)> {
    let (mut old, mut new) = (Remaining::of(arena, before), Remaining::of(arena, after));
    let mut marked = Vec::with_capacity(before.len() + after.len());
    loop {
        let (mark, line) = match (old.first(), new.first()) {
            (None, None) => return marked,
            (Some(line), Some(other)) if line == other => (' ', line),
            (Some(line), Some(other)) if old.distance(other) <= new.distance(line) => ('-', line),
            (_, Some(line)) => ('+', line),
            (Some(line), None) => ('-', line),
        };
        marked.push((mark, line));
        old.next += usize::from(mark != '+');
        new.next += usize::from(mark != '-');
    }
}

/// The lines of one side that are not marked yet.
struct Remaining<'a> {
    lines: &'a [String],
    next: usize,
    distinct: Numbering<'a, &'a str>,
    /// Where each distinct line stands, with its first place on top.
    places: Stacks<'a>,
}

impl<'a> Remaining<'a> {
    fn of(arena: &'a Arena, lines: &'a [String]) -> Self {
        let mut distinct = Numbering::new(arena, lines.len());
        let mut places = Stacks::new(arena, lines.len(), lines.len());
        for (index, line) in lines.iter().enumerate().rev() {
            places.push(distinct.insert(line.as_str()), index);
        }
        Self { lines, next: 0, distinct, places }
    }

    fn first(&self) -> Option<&'a str> {
        self.lines.get(self.next).map(String::as_str)
    }

    /// How many lines come before the next one that equals `line`.
    fn distance(&mut self, line: &'a str) -> usize {
        let Some(number) = self.distinct.find(&line) else { return usize::MAX };
        while self.places.top(number).is_some_and(|place| place < self.next) {
            self.places.pop(number);
        }
        self.places.top(number).map_or(usize::MAX, |place| place - self.next)
    }
}
