//! PersistentVolumes and their claims.

mod prepare;

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("PersistentVolume").prepare(prepare::volume),
        Strategy::of("PersistentVolumeClaim").prepare(prepare::claim),
    ],
    defaults: include_str!("defaults.txt"),
    ..Group::EMPTY
};
