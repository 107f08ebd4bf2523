//! The objects whose deletion takes stored data with it.

use super::{Warning, WarningCode};
use crate::document::{Decoded, Identity, Map};
use crate::path::Path;
use crate::validation::data_held_by;

/// What goes when `object` is deleted, if any data does.
pub(crate) fn deleted_with(object: Map<'_>) -> Option<&'static str> {
    let identity = Identity::of(object);
    let retention = object.part(&["spec", "persistentVolumeClaimRetentionPolicy"]);
    match (identity.group(), identity.kind) {
        ("apps", "StatefulSet") if retention.text("whenDeleted") == "Delete" => {
            Some("its claims, and with them their data")
        }
        (group, kind) => data_held_by(group, kind),
    }
}

/// The price of deleting `live` and creating it again.
pub(super) fn of_replacing(live: Map<'_>) -> Option<Warning> {
    let problem = format!("replacing this {} deletes {}", live.text("kind"), deleted_with(live)?);
    let warning = Warning::new(WarningCode::DataLoss, Path::default(), problem);
    Some(warning.with_cure("undo the change, or save the data first"))
}
