//! `Preview`: its changes, its warnings, and its silence where nothing is wrong.

mod changes;
mod in_turn;
mod kubectl;
mod large;
mod quiet;
mod recorded;
mod support;
mod warnings;
