//! A cluster for the bindings of other languages: JSON texts in and out, and the engine's errors.

use kubepatch::internal::call::framing::Failure;
use kubepatch::internal::call::schemas;
use kubepatch::internal::{Arena, Node, json};
use kubepatch::{Error, ErrorKind};
use serde_json::Value;

pub use crate::access::{administrator, anonymous};
pub use crate::builder::Host;
#[cfg(feature = "certificates")]
pub use crate::certificates::{HostKey, Issued, issue_certificates};
#[cfg(feature = "listener")]
pub use crate::listener::{Certificates, TestServer};
use crate::testing::read_manifests;
pub use crate::webhooks::{MAX_REPLY_BYTES, OnReply, Reply, WebhookCall, WebhookClient};
use crate::{Cluster, ClusterBuilder, Status};

/// Reads a JSON object with `controllers`, and the options of a built-in schema.
pub fn options(text: &[u8]) -> Result<ClusterBuilder, Error> {
    let arena = &Arena::new();
    let options = json::parse_bytes_like(arena, text, Node::Null)?;
    let others = options.as_map().map_or(options, |it| it.without(arena, "controllers").into());
    let builder = Cluster::builder().release(&schemas::release(others)?);
    Ok(match options.get("controllers") {
        None | Some(Node::Null) => builder,
        Some(Node::Str(name)) => builder.controllers(name.parse()?),
        Some(other) => {
            let message = format!("controllers must be a string, not {}", other.type_name());
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
    })
}

/// Runs one of the methods that tests use, by its JavaScript name, and answers with JSON.
pub fn run(cluster: &Cluster, operation: &str, texts: &[&[u8]]) -> Result<String, Failure> {
    match (operation, texts) {
        ("seed", _) => seed(cluster, texts)?,
        ("requests", []) => return Ok(cluster.state().requests_json()),
        ("clearRequests", []) => cluster.clear_requests(),
        ("fail", [failure]) => {
            crate::Failure::from_json(failure).and_then(|it| cluster.fail(it)).map_err(refused)?;
        }
        ("clearFailures", []) => cluster.clear_failures(),
        ("routeService", [route]) => {
            cluster.change(|state| state.route_service_from_json(route)).map_err(refused)?;
        }
        // For a host that has a listener of its own, and so writes the kubeconfig.
        ("tokenFor", [user]) => {
            let token = cluster.state().token_from_json(user).map_err(refused)?;
            return Ok(Value::from(token).to_string());
        }
        _ => {
            let message = "a cluster's operations are seed(manifests), requests(), \
                clearRequests(), fail(failure), clearFailures(), routeService(route) and \
                kubeconfigFor(user)";
            return Err(Error::new(ErrorKind::InvalidValue, message).into());
        }
    }
    Ok(Value::Null.to_string())
}

fn seed(cluster: &Cluster, texts: &[&[u8]]) -> Result<(), Failure> {
    let arena = &Arena::new();
    let mut documents = Vec::new();
    for (position, text) in texts.iter().enumerate() {
        let unreadable = |error| Failure { error, document: Some(position) };
        documents.extend(read_manifests(arena, text).map_err(unreadable)?);
    }
    cluster.change(|state| state.seed_documents(arena, documents)).map_err(refused)
}

fn refused(status: Status) -> Failure {
    Error::from(status).into()
}
