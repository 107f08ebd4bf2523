//! Refusals, as Kubernetes' `Status` objects.

use std::fmt;

use http::Response;
use kubepatch::ErrorKind;
use kubepatch::internal::server::Resource;
use serde_json::{Value, json};

use crate::MAX_BODY_BYTES;
use crate::response::{self, Body};

pub(crate) type Result<T> = std::result::Result<T, Status>;

/// Why the server refuses a request: a Kubernetes `Status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Status(Value, Option<kubepatch::Error>);

/// What is wrong with one of a request's options.
pub(crate) struct Cause {
    reason: &'static str,
    field: &'static str,
    message: String,
}

impl Cause {
    pub(crate) fn forbidden(field: &'static str, detail: &str) -> Self {
        Self { reason: "FieldValueForbidden", field, message: format!("Forbidden: {detail}") }
    }

    pub(crate) fn invalid(field: &'static str, value: Value, detail: &str) -> Self {
        let message = format!("Invalid value: {value}: {detail}");
        Self { reason: "FieldValueInvalid", field, message }
    }

    pub(crate) fn unsupported(field: &'static str, value: Value, supported: &[&str]) -> Self {
        let supported = supported.join("\", \"");
        let message = format!("Unsupported value: {value}: supported values: \"{supported}\"");
        Self { reason: "FieldValueNotSupported", field, message }
    }
}

impl Status {
    /// The HTTP status code.
    pub fn code(&self) -> u16 {
        self.0["code"].as_u64().map_or(500, |code| code as u16)
    }

    /// What went wrong, in the server's words.
    pub fn message(&self) -> &str {
        self.0["message"].as_str().unwrap_or_default()
    }

    /// The object that a client receives.
    pub fn to_json(&self) -> Value {
        self.0.clone()
    }

    /// With the reason that usually goes with the code.
    pub(crate) fn new(code: u16, message: impl Into<String>) -> Self {
        let status = json!({
            "kind": "Status",
            "apiVersion": "v1",
            "metadata": {},
            "status": "Failure",
            "message": message.into(),
            "code": code,
        });
        let status = Self(status, None);
        let reason = match code {
            400 => "BadRequest",
            401 => "Unauthorized",
            403 => "Forbidden",
            404 => "NotFound",
            405 => "MethodNotAllowed",
            406 => "NotAcceptable",
            409 => "Conflict",
            410 => "Expired",
            413 => "RequestEntityTooLarge",
            415 => "UnsupportedMediaType",
            422 => "Invalid",
            429 => "TooManyRequests",
            500 => "InternalError",
            503 => "ServiceUnavailable",
            504 => "Timeout",
            _ => return status,
        };
        status.with("reason", reason)
    }

    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }

    pub(crate) fn with_detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0["details"][key] = value.into();
        self
    }

    pub(crate) fn with_cause(self, cause: Value) -> Self {
        self.with_detail("causes", [cause])
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, message)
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
            .with("details", json!({}))
    }

    pub(crate) fn method_not_allowed() -> Self {
        let message = "the server does not allow this method on the requested resource";
        Self::new(405, message).with("details", json!({}))
    }

    /// A custom resource's form of [`Status::method_not_allowed`].
    pub(crate) fn verb_not_supported(resource: &Resource, verb: &str) -> Self {
        let kind = format!("{}.{}", resource.plural, resource.group());
        Self::new(405, format!("{verb} is not supported on resources of kind \"{kind}\""))
            .with("details", details(resource, ""))
    }

    pub(crate) fn not_found(resource: &Resource, name: &str) -> Self {
        Self::about(404, resource, name, "not found")
    }

    pub(crate) fn already_exists(resource: &Resource, name: &str) -> Self {
        Self::about(409, resource, name, "already exists").with("reason", "AlreadyExists")
    }

    pub(crate) fn forbidden(resource: &Resource, name: &str, why: &str) -> Self {
        Self::about(403, resource, name, &format!("is forbidden: {why}"))
    }

    fn about(code: u16, resource: &Resource, name: &str, problem: &str) -> Self {
        let dot = if resource.group().is_empty() { "" } else { "." };
        let subject = format!("{}{dot}{}", resource.plural, resource.group());
        let message = match name {
            "" => format!("{subject} {problem}"),
            _ => format!("{subject} {} {problem}", json!(name)),
        };
        Self::new(code, message).with("details", details(resource, name))
    }

    /// Refuses options of this kind, such as `ListOptions`, if there is a cause.
    pub(crate) fn check_options(kind: &str, causes: Vec<Cause>) -> Result<()> {
        let lines: Vec<_> =
            causes.iter().map(|it| format!("{}: {}", it.field, it.message)).collect();
        let summary = match &lines[..] {
            [] => return Ok(()),
            [only] => only.clone(),
            _ => format!("[{}]", lines.join(", ")),
        };
        let listed =
            |it: &Cause| json!({"reason": it.reason, "message": it.message, "field": it.field});
        let causes: Value = causes.iter().map(listed).collect();
        let status = Self::new(422, format!("{kind}.meta.k8s.io \"\" is invalid: {summary}"));
        Err(status.with("details", json!({"group": "meta.k8s.io", "kind": kind, "causes": causes})))
    }

    pub(crate) fn into_response(self) -> Response<Body> {
        response::json(self.code(), self.0.to_string())
    }
}

/// Names an object in a `Status`.
pub(crate) fn details(resource: &Resource, name: &str) -> Value {
    let members = [("name", name), ("group", resource.group()), ("kind", &resource.plural)];
    members.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

#[doc(hidden)]
impl From<kubepatch::Error> for Status {
    fn from(error: kubepatch::Error) -> Self {
        let status = error.status().cloned();
        Self(status.unwrap_or_else(|| Self::bad_request(error.to_string()).0), Some(error))
    }
}

/// A refusal by the engine keeps its kind, path and causes.
#[doc(hidden)]
impl From<Status> for kubepatch::Error {
    fn from(status: Status) -> Self {
        let kind = if status.code() == 400 { ErrorKind::InvalidValue } else { ErrorKind::Rejected };
        status.1.unwrap_or_else(|| Self::new(kind, "")).answered_with(status.0)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Status {}
