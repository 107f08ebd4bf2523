//! The server's own refusals. The engine makes those of a write.

use std::fmt;

use http::Response;
use kubepatch::ErrorKind;
use kubepatch::internal::server::{self, Resource, StatusCause, StatusDetails};
use serde_json::{Value, json};

use crate::MAX_BODY_BYTES;
use crate::registry::qualified;
use crate::response::{self, Body};

pub(crate) type Result<T> = std::result::Result<T, Status>;

/// Why the server refuses a request: a Kubernetes `Status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    object: Box<server::Status>,
    /// The engine's refusal, whose kind, path and causes the bindings pass on.
    source: Option<kubepatch::Error>,
}

impl Status {
    /// The HTTP status code.
    pub fn code(&self) -> u16 {
        self.object.code
    }

    /// What went wrong, in the server's words.
    pub fn message(&self) -> &str {
        &self.object.message
    }

    /// The object that a client receives.
    pub fn to_json(&self) -> Value {
        self.object.to_value()
    }

    pub(crate) fn reason(&self) -> &str {
        &self.object.reason
    }

    pub(crate) fn to_text(&self) -> String {
        self.object.to_text()
    }

    /// With the reason that usually goes with the code.
    pub(crate) fn new(code: u16, message: impl Into<String>) -> Self {
        Self { object: server::Status::failure(code, message).into(), source: None }
    }

    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.object.message = message;
        self
    }

    pub(crate) fn with_reason(mut self, reason: &str) -> Self {
        self.object.reason = reason.to_owned();
        self
    }

    pub(crate) fn with_details(mut self, details: StatusDetails) -> Self {
        self.object.details = Some(details);
        self
    }

    pub(crate) fn with_cause(mut self, cause: StatusCause) -> Self {
        self.object.details.get_or_insert_default().causes.push(cause);
        self
    }

    pub(crate) fn with_retry_after(mut self, seconds: i64) -> Self {
        self.object.details.get_or_insert_default().retry_after_seconds = seconds;
        self
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, message)
    }

    pub(crate) fn unauthorized() -> Self {
        Self::new(401, "Unauthorized")
    }

    pub(crate) fn body_too_large() -> Self {
        Self::new(413, format!("Request entity too large: limit is {MAX_BODY_BYTES}"))
    }

    /// A real server would do it.
    pub(crate) fn not_supported(what: impl fmt::Display) -> Self {
        Self::new(501, format!("kubepatch's in-memory server does not support {what}"))
    }

    pub(crate) fn no_such_resource() -> Self {
        Self::new(404, "the server could not find the requested resource")
            .with_details(StatusDetails::default())
    }

    pub(crate) fn method_not_allowed() -> Self {
        Self::new(405, "the server does not allow this method on the requested resource")
            .with_details(StatusDetails::default())
    }

    /// A custom resource's form of [`Status::method_not_allowed`].
    pub(crate) fn verb_not_supported(resource: &Resource, verb: &str) -> Self {
        let kind = qualified(&resource.plural, resource.group());
        Self::new(405, format!("{verb} is not supported on resources of kind \"{kind}\""))
            .with_details(details(resource, ""))
    }

    pub(crate) fn not_found(resource: &Resource, name: &str) -> Self {
        Self::about(404, details(resource, name), "not found")
    }

    pub(crate) fn already_exists(resource: &Resource, name: &str) -> Self {
        Self::about(409, details(resource, name), "already exists").with_reason("AlreadyExists")
    }

    pub(crate) fn forbidden(object: StatusDetails, why: &str) -> Self {
        Self::about(403, object, &format!("is forbidden: {why}"))
    }

    fn about(code: u16, object: StatusDetails, problem: &str) -> Self {
        let resource = qualified(&object.kind, &object.group);
        let message = match object.name.as_str() {
            "" => format!("{resource} {problem}"),
            name => format!("{resource} {} {problem}", json!(name)),
        };
        Self::new(code, message).with_details(object)
    }

    /// Refuses options of this kind, such as `ListOptions`, if there is a cause.
    pub(crate) fn check_options(kind: &str, causes: Vec<StatusCause>) -> Result<()> {
        Self::check_causes("meta.k8s.io", kind, "", causes)
    }

    /// Refuses an object of a named group as invalid, if there is a cause.
    pub(crate) fn check_causes(
        group: &str,
        kind: &str,
        name: &str,
        causes: Vec<StatusCause>,
    ) -> Result<()> {
        let lines: Vec<_> =
            causes.iter().map(|cause| format!("{}: {}", cause.field, cause.message)).collect();
        let summary = match &lines[..] {
            [] => return Ok(()),
            [only] => only.clone(),
            _ => format!("[{}]", lines.join(", ")),
        };
        let details = StatusDetails {
            name: name.to_owned(),
            group: group.to_owned(),
            kind: kind.to_owned(),
            causes,
            ..StatusDetails::default()
        };
        let message = format!("{kind}.{group} {} is invalid: {summary}", json!(name));
        Err(Self::new(422, message).with_details(details))
    }

    #[doc(hidden)]
    pub fn into_response(self) -> Response<Body> {
        response::json(self.code(), self.to_text())
    }
}

/// The answer to a request that leaves no object to answer with.
pub(crate) fn success(details: Option<StatusDetails>) -> Response<Body> {
    response::json(200, server::Status { details, ..Default::default() }.to_text())
}

/// Names an object in a `Status`.
pub(crate) fn details(resource: &Resource, name: &str) -> StatusDetails {
    StatusDetails {
        name: name.to_owned(),
        group: resource.group().to_owned(),
        kind: resource.plural.clone(),
        ..StatusDetails::default()
    }
}

/// What can be wrong with one of a request's options.
pub(crate) mod cause {
    use super::{StatusCause, Value};

    pub(crate) fn forbidden(field: &str, detail: &str) -> StatusCause {
        new("FieldValueForbidden", field, format!("Forbidden: {detail}"))
    }

    pub(crate) fn invalid(field: &str, value: Value, detail: &str) -> StatusCause {
        new("FieldValueInvalid", field, format!("Invalid value: {value}: {detail}"))
    }

    pub(crate) fn unsupported(field: &str, value: Value, supported: &[&str]) -> StatusCause {
        let supported = supported.join("\", \"");
        let message = format!("Unsupported value: {value}: supported values: \"{supported}\"");
        new("FieldValueNotSupported", field, message)
    }

    fn new(reason: &str, field: &str, message: String) -> StatusCause {
        StatusCause { reason: reason.to_owned(), field: field.to_owned(), message }
    }
}

#[doc(hidden)]
impl From<kubepatch::Error> for Status {
    fn from(error: kubepatch::Error) -> Self {
        let object = match error.status() {
            Some(status) => server::Status::from_value(status),
            None => server::Status::failure(400, error.to_string()),
        };
        Self { object: object.into(), source: Some(error) }
    }
}

/// A refusal by the engine keeps its kind, path and causes.
#[doc(hidden)]
impl From<Status> for kubepatch::Error {
    fn from(status: Status) -> Self {
        let kind = if status.code() == 400 { ErrorKind::InvalidValue } else { ErrorKind::Rejected };
        let error = status.source.unwrap_or_else(|| Self::new(kind, ""));
        error.answered_with(status.object.to_value())
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Status {}
