//! A cluster for the bindings of other languages: JSON texts in and out, and the engine's errors.

use kubepatch::internal::call::framing::Failure;
use kubepatch::internal::call::schemas;
use kubepatch::internal::{Arena, Node, json};
use kubepatch::{Error, ErrorKind, Release};
use serde_json::Value;

#[cfg(feature = "listener")]
pub use crate::listener::TestServer;
use crate::testing::read_manifests;
use crate::{Cluster, Status};

/// The release that `{"version": ..., "featureGates": ...}` names.
pub fn release(options: &[u8]) -> Result<Release, Error> {
    schemas::release(json::parse_bytes_like(&Arena::new(), options, Node::Null)?)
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
        _ => {
            let message = "a cluster's operations are seed(manifests), requests(), \
                clearRequests(), fail(failure) and clearFailures()";
            return Err(Error::new(ErrorKind::InvalidValue, message).into());
        }
    }
    Ok(Value::Null.to_string())
}

fn seed(cluster: &Cluster, texts: &[&[u8]]) -> Result<(), Failure> {
    let (arena, mut documents) = (&Arena::new(), Vec::new());
    for (position, text) in texts.iter().enumerate() {
        let unreadable = |error| Failure { error, document: Some(position) };
        documents.extend(read_manifests(arena, text).map_err(unreadable)?);
    }
    cluster.state().seed_documents(arena, documents).map_err(refused)
}

fn refused(status: Status) -> Failure {
    Error::from(status).into()
}
