//! The fields that say which object this is.

use super::pending::Placeholders;
use crate::document::{Arena, Decoded, Map};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Absence, Schema};
use crate::spelling::nearest;

const IDENTITY: [&[&str]; 5] = [
    &["apiVersion"],
    &["kind"],
    &["metadata", "name"],
    &["metadata", "generateName"],
    &["metadata", "namespace"],
];

/// Refuses a kind that no CRD could define, such as `Deploymnet` in `apps/v1`.
pub(super) fn check_kind(schema: &Schema, object: Map<'_>) -> Result<()> {
    match schema.absence(object.text("apiVersion"), object.text("kind")) {
        Some(Absence::Certain { key, problem, cure }) => {
            let error = Error::new(ErrorKind::UnknownKind, problem).within(key);
            Err(cure.into_iter().fold(error, Error::with_cure))
        }
        _ => Ok(()),
    }
}

/// Even a kind with no schema has `metadata`, so a near miss of it is a mistake.
pub(super) fn check_metadata_spelling(object: Map<'_>, patch: Map<'_>) -> Result<()> {
    let is_misspelt = |key: &&str| {
        *key != "metadata" && nearest(key, ["metadata"]).is_some() && object.get(key).is_none()
    };
    match patch.iter().map(|member| member.key).find(is_misspelt) {
        Some(key) => {
            let message = "an object has no such field; did you mean `metadata`?";
            Err(Error::new(ErrorKind::UnknownField, message).within(key))
        }
        None => Ok(()),
    }
}

/// `edited` with the identity that `object` lost to a directive, such as `$patch: replace`. A patch
/// changes one of these fields only by naming it.
pub(super) fn kept<'a>(
    arena: &'a Arena,
    placeholders: Option<Placeholders<'a>>,
    object: Map<'a>,
    patch: Map<'a>,
    mut edited: Map<'a>,
) -> Map<'a> {
    let before = object.get("metadata");
    let after = edited.get("metadata");
    if let Some(placeholders) = placeholders.filter(|_| before.is_some() && before != after)
        && let Some(awaited) =
            before.into_iter().chain(after).find(|&it| placeholders.is_pending(it))
    {
        edited = edited.with(arena, "metadata", placeholders.waiting_for(arena, awaited));
    }
    let mut identity = Map::EMPTY;
    let mut is_any_lost = false;
    for keys in IDENTITY {
        let kept = edited.get_at(keys);
        let lost = object.get_at(keys).filter(|_| kept.or(patch.get_at(keys)).is_none());
        is_any_lost |= lost.is_some();
        if let Some(value) = kept.or(lost) {
            identity = identity.with_at(arena, keys, value);
        }
    }
    if !is_any_lost {
        return edited;
    }
    let rest = edited.part(&["metadata"]);
    let identity = identity.edit(arena, &["metadata"], |names| names.filled_from(arena, rest));
    identity.filled_from(arena, edited)
}
