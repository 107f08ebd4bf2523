//! What kubectl and client-go do around a server's writes.

mod client_side;
mod create;
mod fragment;
mod ownership;
mod prune;
mod server_side;

pub use client_side::ClientSidePlan;
pub(crate) use client_side::{CLIENT_SIDE_MANAGER, ClientSideOptions, last_applied};
pub(crate) use create::validate;
pub(crate) use fragment::validate_fragment;
pub use ownership::Owner;
pub(crate) use ownership::{extract, migrate, owners};
pub(crate) use prune::was_applied;
pub(crate) use server_side::{SERVER_SIDE_MANAGER, apply_server_side};
