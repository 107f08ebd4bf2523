//! The one JSON form of reports and of what they list.

use std::fmt::Write;

use serde_json::Value;

use super::{Change, TreeReport, Warning};
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Conflict, FieldError};
use crate::path::{Path, Segment};

pub(crate) fn report<'a>(arena: &'a Arena, report: &TreeReport<'a>) -> Map<'a> {
    let warnings = report.warnings.iter().map(|Warning { code, path, message, .. }| {
        at(arena, path, [("code", code.as_str()), ("message", arena.str(message))])
    });
    arena.map([
        ("changed", Node::Bool(report.changed)),
        ("needsWrite", report.needs_write.into()),
        ("needsReplace", report.needs_replace.into()),
        ("changes", changes(arena, &report.changes)),
        ("conflicts", conflicts(arena, &report.conflicts)),
        ("errors", field_errors(arena, &report.errors)),
        ("warnings", arena.list(warnings).into()),
    ])
}

impl<'a> TreeReport<'a> {
    /// The object's identity, whether there is a `live` one, and the members of [`to_dict`](Self::to_dict).
    #[doc(hidden)]
    pub fn entry(&self, arena: &'a Arena, live: Option<Node<'_>>) -> Map<'a> {
        let object = self.object;
        let metadata = object.get("metadata").unwrap_or(Node::Null);
        let identity =
            [(object, "apiVersion"), (object, "kind"), (metadata, "namespace"), (metadata, "name")];
        let identity = identity
            .into_iter()
            .filter_map(|(holder, key)| Some(Member { key, value: holder.get(key)? }));
        arena.map(identity.chain([("exists", live.is_some()).into()]).chain(report(arena, self)))
    }
}

pub(crate) fn changes<'a>(arena: &'a Arena, changes: &[Change<Node<'a>>]) -> Node<'a> {
    let entries = changes.iter().map(|Change { path, before, after, .. }| {
        let sides = [("before", before), ("after", after)].into_iter();
        at(arena, path, sides.filter_map(|(key, side)| Some((key, (*side)?))))
    });
    arena.list(entries).into()
}

pub(crate) fn conflicts<'a>(arena: &'a Arena, conflicts: &[Conflict]) -> Node<'a> {
    let entries = conflicts.iter().map(|Conflict { manager, path, .. }| {
        at(arena, path, [("manager", text(arena, manager.as_deref()))])
    });
    arena.list(entries).into()
}

pub(crate) fn field_errors<'a>(arena: &'a Arena, errors: &[FieldError]) -> Node<'a> {
    let entries = errors.iter().map(|FieldError { reason, field, message, path, cure, .. }| {
        let members = [
            ("reason", reason.as_str()),
            ("field", arena.str(field)),
            ("message", arena.str(message)),
        ];
        let cure = cure.as_ref().map(|cure| ("cure", arena.str(cure)));
        at(arena, path, members.into_iter().chain(cure))
    });
    arena.list(entries).into()
}

/// An object of `path` as text, its `segments`, and other members.
pub(crate) fn at<'a>(
    arena: &'a Arena,
    path: &Path,
    others: impl IntoIterator<Item = impl Into<Member<'a>>>,
) -> Map<'a> {
    let mut text = arena.string(128);
    let _ = write!(text, "{path}");
    let place = [("path", Node::Str(text.leak())), ("segments", segments(arena, path).into())];
    arena.map(place.into_iter().map(Member::from).chain(others.into_iter().map(Into::into)))
}

/// As in [`Path::to_json`].
pub(crate) fn segments<'a>(arena: &'a Arena, path: &Path) -> List<'a> {
    arena.list(path.segments().iter().map(|it| segment(arena, it)))
}

fn segment<'a>(arena: &'a Arena, segment: &Segment) -> Node<'a> {
    match segment {
        Segment::Field(name) => arena.str(name).into(),
        Segment::Key(fields) if fields.len() == 1 => {
            arena.map([(arena.str(&fields[0].0), copy(arena, &fields[0].1))]).into()
        }
        _ => copy(arena, &segment.to_json()),
    }
}

pub(crate) fn text<'a>(arena: &'a Arena, text: Option<&str>) -> Node<'a> {
    text.map_or(Node::Null, |text| arena.str(text).into())
}

/// The tree of a value that was written from one, with strings of its own.
pub(crate) fn copy<'a>(arena: &'a Arena, value: &Value) -> Node<'a> {
    match value {
        Value::Null => Node::Null,
        Value::Bool(value) => Node::Bool(*value),
        Value::Number(number) => number
            .as_i64()
            .map(Node::Int)
            .or(number.as_f64().map(Node::Float))
            .unwrap_or(Node::Null),
        Value::String(text) => arena.str(text).into(),
        Value::Array(items) => arena.list(items.iter().map(|item| copy(arena, item))).into(),
        Value::Object(members) => arena
            .map(members.iter().map(|(key, value)| (arena.str(key), copy(arena, value))))
            .into(),
    }
}
