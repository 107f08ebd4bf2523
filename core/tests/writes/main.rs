//! Server-side apply, updates, patches and ownership, through the public API.

mod admission;
mod bad_input;
mod cases;
mod custom_resources;
mod definitions;
mod edges;
mod expressions;
mod kind_rules;
mod kinds;
mod kubectl;
mod large;
mod ownership;
mod policies;
mod quirks;
mod refusals;
mod releases;
mod rules;
mod secrets;
mod server_warnings;
mod snapshots;
mod stories;
mod subresources;
mod support;
mod versions;
mod workloads;
