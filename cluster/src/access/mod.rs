//! Who sends a request, and whether they may.

use bytes::Bytes;
use http::Request;
use kubepatch::internal::server::{StatusDetails, User};
use serde_json::json;

use crate::route::Route;
use crate::status::{Result, Status};

/// Its members may do everything.
const MASTERS: &str = "system:masters";
const AUTHENTICATED: &str = "system:authenticated";

/// A user who has proved their name.
pub(crate) fn authenticated(name: &str, groups: &[&str]) -> User {
    let mut groups: Vec<String> = groups.iter().map(|&group| group.to_owned()).collect();
    if !groups.iter().any(|group| group == AUTHENTICATED) {
        groups.push(AUTHENTICATED.to_owned());
    }
    User { name: name.to_owned(), groups, ..User::default() }
}

/// The user of a cluster's own kubeconfig, and of requests that use no socket.
pub fn administrator() -> User {
    authenticated("admin", &[MASTERS])
}

/// The user of a request that has no credentials.
///
/// Every program on the machine can reach the port, so such a request gets no further than the
/// health checks, whatever the roles say.
pub fn anonymous(path: &str) -> Result<User> {
    if !is_public(path) {
        return Err(Status::unauthorized());
    }
    let groups = vec!["system:unauthenticated".to_owned()];
    Ok(User { name: "system:anonymous".to_owned(), groups, ..User::default() })
}

fn is_public(path: &str) -> bool {
    matches!(path, "/healthz" | "/livez" | "/readyz")
}

pub(crate) fn authorize(user: &User, request: &Request<Bytes>, route: &Route<'_>) -> Result<()> {
    if user.groups.iter().any(|group| group == MASTERS) || is_public(request.uri().path()) {
        return Ok(());
    }
    Err(forbidden(user, request, route))
}

/// In the server's words, which clients' tests match on.
fn forbidden(user: &User, request: &Request<Bytes>, route: &Route<'_>) -> Status {
    let who = json!(user.name);
    if route.resource.is_empty() {
        let verb = request.method().as_str().to_ascii_lowercase();
        let path = json!(request.uri().path());
        return Status::new(403, format!("forbidden: User {who} cannot {verb} path {path}"))
            .with_details(StatusDetails::default());
    }
    let resource = match route.subresource {
        "" => json!(route.resource),
        subresource => json!(format!("{}/{subresource}", route.resource)),
    };
    let scope = match route.namespace {
        "" => "at the cluster scope".to_owned(),
        namespace => format!("in the namespace {}", json!(namespace)),
    };
    let verb = route.verb_name();
    let group = json!(route.group);
    let object = StatusDetails {
        name: route.name.to_owned(),
        group: route.group.to_owned(),
        kind: route.resource.to_owned(),
        ..StatusDetails::default()
    };
    let why = format!("User {who} cannot {verb} resource {resource} in API group {group} {scope}");
    Status::forbidden(object, &why)
}
