//! `Preview`: its changes, its warnings, and its silence where nothing is wrong.

mod changes;
mod deploys;
mod in_turn;
mod kubectl;
mod large;
mod pods;
mod quiet;
mod quotas;
mod recorded;
#[path = "../support/shared.rs"]
mod shared;
mod support;
mod warnings;
