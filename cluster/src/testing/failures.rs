//! Requests that a test wants refused.

use serde_json::{Map, Value};

use crate::registry::Registry;
use crate::route::{Route, Verb};
use crate::status::{Result, Status};

/// Which requests fail, and how. What is not set matches every request.
///
/// ```
/// use kubepatch_cluster::{Cluster, Failure};
///
/// Cluster::new().fail(Failure::new(409).verb("update").resource("deployments").times(1))?;
/// # Ok::<(), kubepatch_cluster::Status>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Failure {
    verb: Option<String>,
    api_group: Option<String>,
    resource: Option<String>,
    subresource: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    code: u16,
    message: Option<String>,
    times: Option<u32>,
}

macro_rules! text_setters {
    ($($(#[$doc:meta])* $field:ident,)*) => {$(
        $(#[$doc])*
        pub fn $field(mut self, $field: impl Into<String>) -> Self {
            self.$field = Some($field.into());
            self
        }
    )*};
}

impl Failure {
    /// Answers with a `Status` of this code, from 400 to 599.
    pub fn new(code: u16) -> Self {
        Self {
            verb: None,
            api_group: None,
            resource: None,
            subresource: None,
            namespace: None,
            name: None,
            code,
            message: None,
            times: None,
        }
    }

    text_setters! {
        /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
        verb,
        /// As in `apps`, or empty for the core group.
        api_group,
        /// The plural, as in `deployments`.
        resource,
        /// As in `status`, or empty for the object itself.
        subresource,
        /// The namespace in the URL.
        namespace,
        /// The name in the URL, or in the body of a create.
        name,
        /// The message of the `Status`.
        message,
    }

    /// Fails only this many requests.
    pub fn times(mut self, times: u32) -> Self {
        self.times = Some(times);
        self
    }

    pub(crate) fn from_json(body: &[u8]) -> Result<Self> {
        let members: Map<String, Value> = serde_json::from_slice(body)
            .map_err(|error| Status::bad_request(format!("a failure is a JSON object: {error}")))?;
        let mut given = members.iter().filter(|(_, value)| !value.is_null());
        given.try_fold(Self::new(500), |failure, (key, value)| {
            let refuse = || Status::bad_request(format!("a failure's {key} cannot be {value}"));
            let text = || value.as_str().ok_or_else(refuse);
            let number = || value.as_u64().ok_or_else(refuse);
            Ok(match &**key {
                "verb" => failure.verb(text()?),
                "apiGroup" => failure.api_group(text()?),
                "resource" => failure.resource(text()?),
                "subresource" => failure.subresource(text()?),
                "namespace" => failure.namespace(text()?),
                "name" => failure.name(text()?),
                "message" => failure.message(text()?),
                "code" => Self { code: number()?.try_into().map_err(|_| refuse())?, ..failure },
                "times" => failure.times(number()?.try_into().map_err(|_| refuse())?),
                _ => return Err(Status::bad_request(format!("a failure has no {key:?}"))),
            })
        })
    }

    fn matches(&self, route: &Route<'_>) -> bool {
        let wanted = [
            &self.verb,
            &self.api_group,
            &self.resource,
            &self.subresource,
            &self.namespace,
            &self.name,
        ];
        let actual = [
            route.verb_name(),
            route.group,
            route.resource,
            route.subresource,
            route.namespace,
            route.name,
        ];
        wanted
            .into_iter()
            .zip(actual)
            .all(|(wanted, actual)| wanted.as_ref().is_none_or(|it| it == actual))
    }
}

#[derive(Default)]
pub(crate) struct Failures(Vec<Failure>);

impl Failures {
    pub(crate) fn add(&mut self, failure: Failure, registry: &Registry) -> Result<()> {
        let resources = || registry.served().map(|served| &served.resource);
        // A name that is not served yet may be that of a later definition.
        let is_plural = |name: &str| {
            let is_singular = resources().any(|it| it.kind.eq_ignore_ascii_case(name));
            let could_be =
                !is_singular && !name.contains(['.', '/']) && name == name.to_lowercase();
            could_be || resources().any(|it| it.plural == name)
        };
        let verbs = Verb::ALL.map(Verb::as_str);
        let problem = match &failure {
            Failure { code: ..400 | 600.., .. } => "code must be from 400 to 599".to_owned(),
            Failure { times: Some(0), .. } => "times must be at least 1".to_owned(),
            Failure { verb: Some(verb), .. } if !verbs.contains(&verb.as_str()) => {
                format!("verb must be one of {}, not {verb:?}", verbs.join(", "))
            }
            Failure { resource: Some(name), .. } if !is_plural(name) => {
                format!("resource must be a plural such as \"deployments\", not {name:?}")
            }
            _ => {
                self.0.push(failure);
                return Ok(());
            }
        };
        Err(Status::bad_request(format!("a failure's {problem}")))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The refusal of this request, if it is to fail.
    pub(crate) fn take(&mut self, route: &Route<'_>) -> Option<Status> {
        let index = self.0.iter().position(|failure| failure.matches(route))?;
        let Failure { code, message, times, .. } = &mut self.0[index];
        let status =
            Status::new(*code, message.as_deref().unwrap_or("the test made this request fail"));
        *times = times.map(|times| times - 1);
        if *times == Some(0) {
            drop(self.0.remove(index));
        }
        Some(if status.code() == 409 && route.verb == Some(Verb::Create) {
            status.with_reason("AlreadyExists")
        } else {
            status
        })
    }
}
