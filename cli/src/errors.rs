//! The library's errors in the command's words, with the object and the place that they are about.

use std::fmt::Display;

use kubepatch::Hint;

use crate::input::Origin;
use crate::pairing::Identity;

pub fn describe(error: &kubepatch::Error) -> String {
    error.spelled(in_flags)
}

/// As [`describe`], without the path.
pub fn message(error: &kubepatch::Error) -> String {
    error.spelled_message(in_flags)
}

fn in_flags(hint: Hint) -> &'static str {
    match hint {
        Hint::LoadCrd => "load its CRD with --crd",
        Hint::NameKind => "name a fragment's type with --kind (such as PodSpec)",
        Hint::ChooseUnkeyedLists => "or give --unkeyed-lists append or replace",
        Hint::UseMergePatch => "use --type merge",
        Hint::UseJsonPatch => "for a list of operations, use --type json",
        Hint::Migrate => {
            "a server counts one name's Update and Apply as two managers, so force the apply once, \
             or hand the updated fields to the applier with `kubepatch migrate`"
        }
        other => other.words(),
    }
}

/// An error about one object, followed by each place that is in a file of several.
pub fn about(
    identity: Identity<'_>,
    origins: &[Origin<'_>],
    problem: impl Display,
) -> anyhow::Error {
    let places = origins.iter().filter(|origin| !origin.is_alone);
    let places: String = places.map(|origin| format!("\n  in {origin}")).collect();
    anyhow::anyhow!("{identity}: {problem}{places}")
}
