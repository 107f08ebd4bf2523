//! Who sends a request, and whether they may.

pub(crate) mod default_roles;
mod escalation;
mod impersonation;
mod owner_references;
mod rbac;
mod rules;
mod tokens;

use bytes::Bytes;
use http::Request;
use kubepatch::internal::server::User;
use serde_json::Value;

use self::rbac::Permissions;
pub(crate) use self::rbac::{CLUSTER_ROLES, summary};
pub(crate) use self::rules::{Question, texts};
#[cfg(feature = "listener")]
pub(crate) use self::tokens::TOKEN_PREFIX;
pub(crate) use self::tokens::{ISSUER, Token, Tokens};
use crate::exchange::Exchange;
use crate::query::Query;
use crate::route::{Route, Verb};
use crate::selector;
use crate::state::State;
use crate::status::{Result, Status};

/// Its members may do everything.
const MASTERS: &str = "system:masters";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";
const ANONYMOUS: &str = "system:anonymous";
const SERVICE_ACCOUNT_PREFIX: &str = "system:serviceaccount:";

/// A user who has proved their name.
pub(crate) fn authenticated(name: &str, groups: &[&str]) -> User {
    let groups = groups.iter().map(|&group| group.to_owned()).collect();
    among_authenticated(User { name: name.to_owned(), groups, ..User::default() })
}

pub(crate) fn among_authenticated(mut user: User) -> User {
    if !user.groups.iter().any(|group| group == AUTHENTICATED) {
        user.groups.push(AUTHENTICATED.to_owned());
    }
    user
}

/// With the groups that it has for being one.
pub(crate) fn service_account(namespace: &str, name: &str) -> User {
    let groups =
        vec!["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")];
    User { name: service_account_name(namespace, name), groups, ..User::default() }
}

fn service_account_name(namespace: &str, name: &str) -> String {
    format!("{SERVICE_ACCOUNT_PREFIX}{namespace}:{name}")
}

/// The namespace and the name, if this user is a ServiceAccount.
fn split_service_account(user: &str) -> Option<(&str, &str)> {
    let (namespace, name) = user.strip_prefix(SERVICE_ACCOUNT_PREFIX)?.split_once(':')?;
    (!namespace.is_empty() && !name.is_empty() && !name.contains(':')).then_some((namespace, name))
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
    Ok(User {
        name: ANONYMOUS.to_owned(),
        groups: vec![UNAUTHENTICATED.to_owned()],
        ..User::default()
    })
}

fn is_public(path: &str) -> bool {
    matches!(path, "/healthz" | "/livez" | "/readyz")
}

impl State {
    pub(crate) fn permissions<'a>(&'a self, user: &'a User) -> Permissions<'a> {
        Permissions { store: &self.store, user, mode: self.authorization }
    }

    /// A token of this user, who need not exist anywhere. A ServiceAccount gets its usual groups.
    pub(crate) fn token_for(&mut self, name: &str, groups: &[&str]) -> Result<String> {
        if name.is_empty() {
            return Err(Status::bad_request("a user needs a name"));
        }
        let mut user = match split_service_account(name) {
            Some((namespace, name)) => service_account(namespace, name),
            None => User { name: name.to_owned(), ..User::default() },
        };
        user.groups.extend(groups.iter().map(|&group| group.to_owned()));
        Ok(self.tokens.issue_for(among_authenticated(user)))
    }

    /// `request` has the `user`, and maybe `groups`.
    pub(crate) fn token_from_json(&mut self, request: &[u8]) -> Result<String> {
        let request: Value = serde_json::from_slice(request).unwrap_or_default();
        let groups = match &request["groups"] {
            Value::Null => Some(Vec::new()),
            listed => listed.as_array().and_then(|it| it.iter().map(Value::as_str).collect()),
        };
        match (request["user"].as_str(), groups) {
            (Some(user), Some(groups)) => self.token_for(user, &groups),
            _ => Err(Status::bad_request(
                "the user must be a string, and the groups a list of strings",
            )),
        }
    }

    /// The user of a bearer token that this cluster has given out.
    pub(crate) fn user_of(&self, token: &str) -> Result<User> {
        match self.tokens.find(token, &self.store, (self.clock)()) {
            Ok(token) if token.is_for(ISSUER) => Ok(token.user.clone()),
            _ => Err(Status::unauthorized()),
        }
    }

    /// Lets a request in, or not. From here on, its user is the one that it impersonates.
    pub(crate) fn authorize(
        &self,
        exchange: &mut Exchange,
        request: &Request<Bytes>,
        route: &Route<'_>,
        query: &Query,
    ) -> Result<()> {
        let sender = self.permissions(&exchange.user);
        if let Some(user) = sender.impersonated(request.headers())? {
            exchange.user = user;
        }
        let path = request.uri().path();
        if self.permissions(&exchange.user).are_unlimited() || is_public(path) {
            return Ok(());
        }
        let method = request.method().as_str().to_ascii_lowercase();
        let selected_name = selector::required_name(query);
        let question = match *route {
            Route { resource: "", .. } => {
                Question { verb: &method, path: Some(path), ..Question::default() }
            }
            Route { verb, group, resource, subresource, namespace, name, .. } => Question {
                verb: route.verb_name(),
                path: None,
                group,
                resource,
                subresource,
                // So a RoleBinding can let somebody read the Namespace that it is in.
                namespace: if resource == "namespaces" && namespace.is_empty() {
                    name
                } else {
                    namespace
                },
                // So a rule with `resourceNames` can let somebody watch those objects.
                name: match (verb, &selected_name) {
                    (Some(Verb::List | Verb::Watch), Some(selected)) if name.is_empty() => selected,
                    _ => name,
                },
            },
        };
        self.permissions(&exchange.user).require(&question)
    }
}
