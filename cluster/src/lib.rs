//! An in-memory Kubernetes API for tests.
//!
//! A [`Cluster`] stores objects and answers requests as kube-apiserver does. It calls webhooks,
//! collects garbage, and empties deleted namespaces and CustomResourceDefinitions. No container runs.
//!
//! ```
//! let cluster = kubepatch_cluster::Cluster::new();
//! cluster.seed("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")?;
//!
//! let get = http::Request::get("/api/v1/namespaces/default/configmaps/settings");
//! assert_eq!(cluster.handle(get.body(Default::default())?).status(), 200);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod access;
mod body;
mod bootstrap;
mod builder;
#[doc(hidden)]
pub mod call;
#[cfg(feature = "certificates")]
mod certificates;
mod cluster;
mod controllers;
mod discovery;
mod exchange;
#[cfg(feature = "listener")]
mod listener;
mod openapi;
mod protobuf;
mod query;
mod registry;
mod response;
mod route;
mod runtime_config;
mod selector;
#[cfg(feature = "tower")]
mod service;
mod state;
mod status;
mod store;
mod table;
mod testing;
#[cfg(feature = "webhooks")]
mod tls;
mod uuid;
mod verbs;
mod view;
mod watch;
mod webhooks;

pub use body::MAX_BODY_BYTES;
pub use builder::{ClusterBuilder, Controllers};
pub use cluster::Cluster;
#[cfg(feature = "listener")]
pub use listener::Server;
pub use response::Body;
#[cfg(feature = "tower")]
pub use service::ResponseBody;
pub use status::Status;
pub use testing::{Failure, SeenRequest};
pub use watch::Watch;

/// For the threads that run the engine: several times what the most deeply nested object needs.
/// Only what is used takes memory.
#[cfg(feature = "webhooks")]
const STACK_BYTES: usize = 8 << 20;
