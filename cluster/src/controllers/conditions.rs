//! The conditions in an object's status.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map};

#[derive(Clone, Copy)]
pub(super) struct Condition<'a> {
    /// Its `type`.
    name: &'static str,
    status: &'static str,
    reason: &'static str,
    message: &'a str,
}

impl<'a> Condition<'a> {
    pub(super) const fn met(name: &'static str, reason: &'static str, message: &'a str) -> Self {
        Self { name, status: "True", reason, message }
    }

    pub(super) const fn unmet(name: &'static str, reason: &'static str, message: &'a str) -> Self {
        Self { name, status: "False", reason, message }
    }
}

pub(super) fn is_met(object: Map<'_>, name: &str) -> bool {
    let mut conditions = object.part(&["status"]).objects("conditions");
    conditions.any(|it| it.text("type") == name && it.text("status") == "True")
}

/// A condition keeps its place, and its time unless its status changes.
pub(super) fn with_conditions<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    conditions: &[Condition<'_>],
    now: &str,
) -> Map<'a> {
    let mut all: Vec<_> = object.part(&["status"]).objects("conditions").collect();
    for &Condition { name, status, reason, message } in conditions {
        let position = all.iter().position(|it| it.text("type") == name);
        let since = match position.map(|position| all[position]) {
            Some(old) if old.text("status") == status => old.text("lastTransitionTime"),
            _ => arena.str(now),
        };
        let condition = arena.map([
            ("type", name),
            ("status", status),
            ("lastTransitionTime", since),
            ("reason", reason),
            ("message", arena.str(message)),
        ]);
        match position {
            Some(position) => all[position] = condition,
            None => all.push(condition),
        }
    }
    object.with_at(arena, &["status", "conditions"], arena.list(all))
}
