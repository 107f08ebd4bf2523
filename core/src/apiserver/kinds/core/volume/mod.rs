//! PersistentVolumes and their claims.

mod claim;
mod persistent;
mod prepare;
mod sources;

pub(crate) use self::claim::claim_spec;
pub(crate) use self::persistent::inline_volume_spec;
use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("PersistentVolume")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[UpdateRevalidatesMetadata])
            .prepare(prepare::volume)
            .validate(persistent::validate)
            .warn(persistent::warn),
        Strategy::of("PersistentVolumeClaim")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .prepare(prepare::claim)
            .validate(claim::validate)
            .warn(claim::warn)
            .validate_status(claim::validate_status)
            .with(&[UpdateRevalidatesMetadata]),
    ],
    defaults: include_str!("defaults.txt"),
    ..Group::EMPTY
};
