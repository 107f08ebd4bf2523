//! Reads the constant defaults of every API group, once for each process.

use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;

use crate::apiserver::kinds::GROUPS;
use crate::document::{Arena, Map, Node, json};
use crate::release::{Release, When};

/// A chain of keys below a struct.
pub(super) type Keys = Box<[&'static str]>;

/// One line of a group's defaults.
pub(super) struct Constant {
    pub(super) owner: &'static str,
    pub(super) keys: Keys,
    pub(super) value: Node<'static>,
    pub(super) conditions: Box<[Condition]>,
}

pub(super) enum Condition {
    Set(Keys),
    Unset(Keys),
    Is(Keys, &'static str),
    Release(When),
}

impl Constant {
    pub(super) fn is_in(&self, release: &Release) -> bool {
        let rules_out =
            |it: &Condition| matches!(*it, Condition::Release(when) if !release.meets(&[when]));
        !self.conditions.iter().any(rules_out)
    }

    /// For a line that [`Constant::is_in`] the release.
    pub(super) fn applies_to(&self, object: Map<'_>) -> bool {
        self.conditions.iter().all(|condition| match condition {
            Condition::Set(keys) => object.get_at(keys).is_some(),
            Condition::Unset(keys) => object.get_at(keys).is_none(),
            Condition::Is(keys, text) => object.get_at(keys).and_then(Node::as_str) == Some(text),
            Condition::Release(_) => true,
        })
    }
}

/// The lines of a table, each with the title of its `[section]`.
fn lines(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut section = "";
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        let Some(title) = line.strip_prefix('[') else { return Some((section, line)) };
        section = title.trim_end_matches(']');
        None
    })
}

fn keys(text: &'static str) -> Keys {
    text.split('.').collect()
}

/// What is none of the other forms names a field. A test holds that field against the schema.
fn condition(text: &'static str) -> Condition {
    if let Some(path) = text.strip_prefix("no ") {
        Condition::Unset(keys(path))
    } else if let Some((path, value)) = text.split_once(" is ") {
        Condition::Is(keys(path), value)
    } else if let Some(when) = When::parse(text) {
        Condition::Release(when)
    } else {
        Condition::Set(keys(text))
    }
}

/// Reads one group's defaults.
pub(super) fn parse(arena: &'static Arena, text: &'static str) -> Vec<Constant> {
    let mut table = Vec::new();
    for (owners, line) in lines(text) {
        let (assignment, conditions) = line.split_once(" if ").unwrap_or((line, ""));
        let (path, value) = assignment.split_once(" = ").expect("a default has a value");
        let value = json::parse(arena, value).expect("a default's value is JSON");
        let conditions = conditions.split(" and ").filter(|text| !text.is_empty());
        table.extend(owners.split(", ").map(|owner| Constant {
            owner,
            keys: keys(path),
            value,
            conditions: conditions.clone().map(condition).collect(),
        }));
    }
    table
}

pub(super) fn constants() -> &'static [Constant] {
    // The pointer keeps the arena reachable, or a C program's leak checker would report it.
    static TABLE: OnceLock<(Vec<Constant>, AtomicPtr<Arena>)> = OnceLock::new();
    let (table, _) = TABLE.get_or_init(|| {
        let arena: &'static Arena = Box::leak(Box::default());
        let table = GROUPS.iter().flat_map(|group| parse(arena, group.defaults)).collect();
        (table, AtomicPtr::new(std::ptr::from_ref(arena).cast_mut()))
    });
    table
}
