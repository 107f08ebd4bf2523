//! What is particular to each kind: its strategy, defaults, gated fields, validation and warnings.
//!
//! Each API group has a file or a folder, which gives one [`Group`].

mod admissionregistration;
mod apiextensions;
mod apiregistration;
mod apiserverinternal;
mod apps;
mod autoscaling;
mod batch;
mod certificates;
mod coordination;
mod core;
mod custom;
mod discovery;
mod events;
mod flowcontrol;
mod lifecycle;
mod networking;
mod node;
pub(super) mod offspring;
mod policy;
mod rbac;
mod resource;
mod scheduling;
mod storage;
mod storagemigration;
pub(super) mod strategy;
mod warnings;

pub use self::apiextensions::CLEANUP_FINALIZER;
pub(super) use self::core::pod::peaks;
pub(super) use self::core::service::pools::Pools;
pub use self::core::service::pools::{Address, ServiceRange};
use self::strategy::{Group, Strategy, StrategyIn};
use crate::document::same_name;
use crate::release::Release;
use crate::schema::Kind;

/// The commonest come first, as [`strategy_of`] searches in order.
pub(super) const GROUPS: &[&Group] = &[
    &apps::GROUP,
    &core::config::GROUP,
    &core::pod::GROUP,
    &core::service::GROUP,
    &core::volume::GROUP,
    &core::namespace::GROUP,
    &core::node::GROUP,
    &core::event::GROUP,
    &core::replication_controller::GROUP,
    &admissionregistration::GROUP,
    &apiextensions::GROUP,
    &apiregistration::GROUP,
    &apiserverinternal::GROUP,
    &autoscaling::GROUP,
    &batch::GROUP,
    &certificates::GROUP,
    &coordination::GROUP,
    &discovery::GROUP,
    &events::GROUP,
    &flowcontrol::GROUP,
    &lifecycle::GROUP,
    &networking::GROUP,
    &node::GROUP,
    &policy::GROUP,
    &rbac::GROUP,
    &resource::GROUP,
    &scheduling::GROUP,
    &storage::GROUP,
    &storagemigration::GROUP,
];

/// One strategy serves every version of a kind.
pub(super) fn strategy_of<'r>(kind: &Kind, release: &'r Release) -> StrategyIn<'r> {
    StrategyIn { strategy: in_all_releases(kind), release }
}

fn in_all_releases(kind: &Kind) -> &'static Strategy {
    const COMMON: Strategy = Strategy::of("");
    if kind.custom {
        return &custom::STRATEGY;
    }
    let name = kind.group();
    let mut strategies = GROUPS
        .iter()
        .filter(|group| same_name(group.name, name))
        .flat_map(|group| group.strategies);
    strategies.find(|strategy| strategy.kind == kind.name).unwrap_or(&COMMON)
}
