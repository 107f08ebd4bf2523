//! The feature gates that decide which fields a server stores. `features.txt` lists them.

use std::sync::OnceLock;

use super::stored::TypeName;
use crate::release::{Gate, Release, When};
use crate::schema::{Schema, Type};

/// A field that goes while its gate is off.
pub(super) struct GatedField {
    /// Finding a [`Gate`] by its name takes a search, which most writes do not need.
    gate: &'static str,
    when: Option<When>,
    pub(super) owner: &'static str,
    pub(super) key: &'static str,
    /// Removing the key is all there is to do.
    pub(super) goes_alone: bool,
}

impl GatedField {
    pub(super) fn all() -> &'static [Self] {
        static ALL: OnceLock<Vec<GatedField>> = OnceLock::new();
        ALL.get_or_init(|| {
            let lines = include_str!("features.txt").lines().filter(|it| !it.starts_with('#'));
            lines.filter_map(|line| line.split_once(' ')).flat_map(Self::of_line).collect()
        })
    }

    fn of_line((gate, rest): (&'static str, &'static str)) -> impl Iterator<Item = Self> {
        let condition = rest.strip_prefix('(').and_then(|rest| rest.split_once(") "));
        let when = condition.map(|(text, _)| When::parse(text).expect("a condition"));
        condition.map_or(rest, |(_, fields)| fields).split(' ').map(move |field| {
            let (owner, key) = field.trim_start_matches('~').rsplit_once('.').expect("a field");
            Self { gate, when, owner, key, goes_alone: !field.starts_with('~') }
        })
    }

    pub(super) fn gate(&self) -> Gate {
        Gate::named(self.gate).expect("a known gate")
    }

    /// The fields of a type that `release` drops.
    pub(super) fn dropped(owner: &TypeName<'_>, release: &Release) -> Vec<&'static Self> {
        Self::all().iter().filter(|field| field.is_dropped(owner, release)).collect()
    }

    fn is_dropped(&self, owner: &TypeName<'_>, release: &Release) -> bool {
        owner.is(self.owner)
            && release.meets(self.when.as_slice())
            && release.has_disabled(self.gate())
    }
}

/// The gate for which the schema's release drops this field, if it does.
pub(crate) fn gate_that_drops(schema: &Schema, owner: &Type, key: &str) -> Option<Gate> {
    let mut named = GatedField::all().iter().filter(|field| field.key == key);
    let dropped = named.find(|it| it.is_dropped(&TypeName::of(&owner.name), schema.release()));
    dropped.map(GatedField::gate)
}

/// A set of the feature gates that `features.txt` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gates(u128);

impl Gates {
    pub(super) const NONE: Self = Self(0);

    /// Its bit counts the runs of one gate's fields that come before its own first.
    pub(super) fn of(gate: Gate) -> Self {
        let name = gate.name();
        let mut runs = GatedField::all().chunk_by(|a, b| a.gate == b.gate);
        Self(1 << runs.position(|run| run[0].gate == name).expect("a gate of features.txt"))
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
