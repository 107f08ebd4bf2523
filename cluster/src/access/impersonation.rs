//! The `Impersonate-` headers, with which one user acts as another.

use http::HeaderMap;
use kubepatch::internal::server::User;

use super::rbac::Permissions;
use super::rules::Question;
use super::{ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, service_account, split_service_account};
use crate::status::{Result, Status};

const AUTHENTICATION: &str = "authentication.k8s.io";

impl Permissions<'_> {
    /// The user that the headers name, if any. The real one must be allowed each part of it.
    pub(crate) fn impersonated(self, headers: &HeaderMap) -> Result<Option<User>> {
        if !headers.keys().any(|name| name.as_str().starts_with("impersonate-")) {
            return Ok(None);
        }
        let mut user = requested(headers);
        if user.name.is_empty() {
            let message =
                "Internal Server Error: a group, a uid or an extra is impersonated, and no user";
            return if user == User::default() { Ok(None) } else { Err(Status::new(500, message)) };
        }
        let of = |resource, name| Question {
            verb: "impersonate",
            resource,
            name,
            ..Question::default()
        };
        let account = split_service_account(&user.name);
        self.require(&match account {
            Some((namespace, name)) => Question { namespace, ..of("serviceaccounts", name) },
            None => of("users", &user.name),
        })?;
        for group in &user.groups {
            self.require(&of("groups", group))?;
        }
        for (subresource, values) in &user.extra {
            for value in values {
                self.require(&Question {
                    group: AUTHENTICATION,
                    subresource,
                    ..of("userextras", value)
                })?;
            }
        }
        if !user.uid.is_empty() {
            self.require(&Question { group: AUTHENTICATION, ..of("uids", &user.uid) })?;
        }

        if let Some((namespace, name)) = account.filter(|_| user.groups.is_empty()) {
            user.groups = service_account(namespace, name).groups;
        }
        let implied = if user.name == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED };
        if !user.groups.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
            user.groups.push(implied.to_owned());
        }
        Ok(Some(user))
    }
}

fn requested(headers: &HeaderMap) -> User {
    let mut user = User::default();
    for (name, value) in headers {
        let Some(part) = name.as_str().strip_prefix("impersonate-") else { continue };
        let value = String::from_utf8_lossy(value.as_bytes()).into_owned();
        match part {
            "user" if user.name.is_empty() => user.name = value,
            "uid" if user.uid.is_empty() => user.uid = value,
            "group" => user.groups.push(value),
            _ => {
                let Some(key) = part.strip_prefix("extra-") else { continue };
                let key = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
                user.extra.entry(key.into_owned()).or_default().push(value);
            }
        }
    }
    user
}
