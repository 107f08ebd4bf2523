//! PersistentVolumes and their claims.

mod claim;
mod prepare;

pub(crate) use self::claim::claim_spec;
use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("PersistentVolume").prepare(prepare::volume),
        Strategy::of("PersistentVolumeClaim").prepare(prepare::claim).validate(claim::validate),
    ],
    defaults: include_str!("defaults.txt"),
    ..Group::EMPTY
};
