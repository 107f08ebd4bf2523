//! The conditions in an object's status.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, Node};

use super::client::retain;

#[derive(Clone, Copy)]
pub(super) struct Condition<'a> {
    /// Its `type`.
    name: &'static str,
    status: &'static str,
    reason: &'static str,
    message: &'a str,
    /// The key of a second time, which moves with any change.
    stamp: Option<&'static str>,
}

impl<'a> Condition<'a> {
    pub(super) const fn met(name: &'static str, reason: &'static str, message: &'a str) -> Self {
        Self { name, status: "True", reason, message, stamp: None }
    }

    pub(super) const fn unmet(name: &'static str, reason: &'static str, message: &'a str) -> Self {
        Self { status: "False", ..Self::met(name, reason, message) }
    }

    pub(super) const fn unknown(
        name: &'static str,
        reason: &'static str,
        message: &'a str,
    ) -> Self {
        Self { status: "Unknown", ..Self::met(name, reason, message) }
    }

    /// For the kinds whose conditions have a time such as `lastUpdateTime`.
    pub(super) fn stamped(self, key: &'static str) -> Self {
        Self { stamp: Some(key), ..self }
    }
}

pub(super) fn find<'a>(object: Map<'a>, name: &str) -> Option<Map<'a>> {
    object.part(&["status"]).objects("conditions").find(|it| it.text("type") == name)
}

pub(super) fn is_met(object: Map<'_>, name: &str) -> bool {
    find(object, name).is_some_and(|it| it.text("status") == "True")
}

/// A condition keeps its place, and its time unless its status changes.
pub(super) fn with_conditions<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    conditions: &[Condition<'_>],
    now: &str,
) -> Map<'a> {
    let now = arena.str(now);
    let mut all: Vec<_> = object.part(&["status"]).objects("conditions").collect();
    for &Condition { name, status, reason, message, stamp } in conditions {
        let position = all.iter().position(|it| it.text("type") == name);
        let old = position.map_or(Map::EMPTY, |position| all[position]);
        let keeps_status = old.text("status") == status;
        if keeps_status && old.text("reason") == reason && old.text("message") == message {
            continue;
        }
        let condition = arena.map([
            ("type", name),
            ("status", status),
            (
                "lastTransitionTime",
                old.get_str("lastTransitionTime").filter(|_| keeps_status).unwrap_or(now),
            ),
            ("reason", reason),
            ("message", arena.str(message)),
        ]);
        let condition = stamp.map_or(condition, |key| condition.with(arena, key, now));
        match position {
            Some(position) => all[position] = condition,
            None => all.push(condition),
        }
    }
    object.with_at(arena, &["status", "conditions"], arena.list(all))
}

pub(super) fn without_condition<'a>(arena: &'a Arena, object: Map<'a>, name: &str) -> Map<'a> {
    let is_other = |it: Node<'_>| it.get("type").and_then(Node::as_str) != Some(name);
    object.edit(arena, &["status"], |status| retain(arena, status, "conditions", is_other))
}
