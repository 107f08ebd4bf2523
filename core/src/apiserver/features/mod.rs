//! The feature gates that decide which fields a server stores.

mod table;

use self::table::FEATURES;
use super::stored::TypeName;
use crate::release::{Gate, Release, When};
use crate::schema::{Schema, Type};

/// The fields of one gate. An object that already uses one of them may use them all.
pub(super) struct Feature {
    pub(super) gate: Gate,
    pub(super) fields: &'static [GatedField],
}

/// A field that goes while its gate is off.
#[derive(Clone, Copy)]
pub(super) struct GatedField {
    /// The struct that has it, written as a `Group` writes types.
    pub(super) owner: &'static str,
    pub(super) key: &'static str,
    /// Other releases keep the field, whatever the gate.
    when: &'static [When],
    pub(super) dropped_by: DroppedBy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DroppedBy {
    RemovingKey,
    /// It goes with more than itself, or only in some kinds. Its group's `gated_features` or its
    /// kind's `prepare` sees to that.
    ItsGroup,
    /// A server means to drop it, and fails to. It still counts as a use of the feature.
    Nothing,
}

impl GatedField {
    const fn when(self, when: &'static [When]) -> Self {
        Self { when, ..self }
    }

    /// Every gated field, with its gate.
    pub(super) fn all() -> impl Iterator<Item = (Gate, &'static Self)> {
        FEATURES.iter().flat_map(|feature| feature.fields.iter().map(|field| (feature.gate, field)))
    }

    /// The fields of a type that `release` drops, with their gates.
    pub(super) fn dropped(
        owner: &TypeName<'_>,
        release: &Release,
    ) -> impl Iterator<Item = (Gate, &'static Self)> {
        Self::all().filter(move |&(gate, field)| field.is_dropped(gate, owner, release))
    }

    fn is_dropped(&self, gate: Gate, owner: &TypeName<'_>, release: &Release) -> bool {
        owner.is(self.owner) && release.meets(self.when) && release.has_disabled(gate)
    }
}

/// The gate for which the schema's release drops this field, if it does.
pub(crate) fn gate_that_drops(schema: &Schema, owner: &Type, key: &str) -> Option<Gate> {
    let (gate, _) = GatedField::all().find(|&(gate, field)| {
        field.key == key
            && field.dropped_by != DroppedBy::Nothing
            && field.is_dropped(gate, &TypeName::of(&owner.name), schema.release())
    })?;
    Some(gate)
}

/// A set of the gates of [`FEATURES`], with one bit for each row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gates(u128);

const _: () = assert!(FEATURES.len() <= u128::BITS as usize);

impl Gates {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn of(gate: Gate) -> Self {
        let row = FEATURES.iter().position(|feature| feature.gate == gate);
        Self(1 << row.expect("a gate that drops fields"))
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
