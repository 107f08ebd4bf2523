//! Reads `defaults.txt` and `gates.txt`, once for each process.

use std::sync::OnceLock;

use crate::document::{Arena, Map, Node, json};

/// A chain of keys below a struct.
pub(super) type Keys = Box<[&'static str]>;

/// One line of `defaults.txt`.
pub(super) struct Constant {
    pub(super) owner: &'static str,
    pub(super) keys: Keys,
    pub(super) value: Node<'static>,
    conditions: Box<[Condition]>,
}

enum Condition {
    Set(Keys),
    Unset(Keys),
    Is(Keys, &'static str),
}

impl Constant {
    pub(super) fn applies_to(&self, object: Map<'_>) -> bool {
        self.conditions.iter().all(|condition| match condition {
            Condition::Set(keys) => object.get_at(keys).is_some(),
            Condition::Unset(keys) => object.get_at(keys).is_none(),
            Condition::Is(keys, text) => object.get_at(keys).and_then(Node::as_str) == Some(text),
        })
    }
}

/// A set of the feature gates of `gates.txt`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gates(u64);

impl Gates {
    pub(super) const NONE: Self = Self(0);

    /// For gates that are written in code. The table's count from the other end.
    pub(super) const fn from_top(number: u32) -> Self {
        Self(1 << (63 - number))
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// One line of `gates.txt`.
pub(super) struct GatedField {
    pub(super) gate: Gates,
    pub(super) owner: &'static str,
    pub(super) field: &'static str,
}

/// The lines of a table, each with the number and the title of its `[section]`.
fn lines(text: &'static str) -> impl Iterator<Item = (u32, &'static str, &'static str)> {
    let mut section = (0, "");
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        let Some(title) = line.strip_prefix('[') else {
            return Some((section.0, section.1, line));
        };
        section = (section.0 + 1, title.trim_end_matches(']'));
        None
    })
}

fn keys(text: &'static str) -> Keys {
    text.split('.').collect()
}

fn condition(text: &'static str) -> Condition {
    match (text.strip_prefix("no "), text.split_once(" is ")) {
        (Some(path), _) => Condition::Unset(keys(path)),
        (_, Some((path, value))) => Condition::Is(keys(path), value),
        _ => Condition::Set(keys(text)),
    }
}

pub(super) fn constants() -> &'static [Constant] {
    static TABLE: OnceLock<Vec<Constant>> = OnceLock::new();
    TABLE.get_or_init(|| {
        let arena: &'static Arena = Box::leak(Box::default());
        let mut table = Vec::new();
        for (_, owners, line) in lines(include_str!("defaults.txt")) {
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
    })
}

pub(super) fn gated_fields() -> &'static [GatedField] {
    static TABLE: OnceLock<Vec<GatedField>> = OnceLock::new();
    let field = |(number, _, line): (u32, &str, &'static str)| {
        let (owner, field) = line.rsplit_once('.').expect("a gated field names its type");
        GatedField { gate: Gates(1 << number), owner, field }
    };
    TABLE.get_or_init(|| lines(include_str!("gates.txt")).map(field).collect())
}
