//! The server, through `Cluster::handle`.
#![allow(clippy::unwrap_used)]

mod access;
mod actions;
mod admission;
mod client;
mod definitions;
mod deletion;
mod formats;
mod reads;
mod recorded;
mod routes;
mod services;
mod testing;
mod watches;
mod workloads;
mod writes;
