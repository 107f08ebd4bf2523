//! Kubernetes' `Status`: the body of every refusal, and of most deletions.

use serde_json::Value;

use crate::document::{Arena, Map, Node, json, value};

/// A text that is empty, and a number that is zero, is left out of the JSON.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// The HTTP status code. It is a success below 400.
    pub code: u16,
    /// For people.
    pub message: String,
    /// For programs, as in `NotFound`.
    pub reason: String,
    /// Some answers have it even when it is empty.
    pub details: Option<StatusDetails>,
}

/// The object that a [`Status`] is about, and what is wrong with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusDetails {
    /// The object's name.
    pub name: String,
    /// Empty for the core group.
    pub group: String,
    /// The kind in a 422, and otherwise mostly the plural.
    pub kind: String,
    /// That of a deleted object.
    pub uid: String,
    /// Each thing that is wrong.
    pub causes: Vec<StatusCause>,
    /// When to try again.
    pub retry_after_seconds: i64,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusCause {
    /// As in `FieldValueInvalid`.
    pub reason: String,
    /// Without the field.
    pub message: String,
    /// As in `spec.ports[0].name`.
    pub field: String,
}

impl Status {
    /// A refusal, with the reason that usually goes with the code.
    pub fn failure(code: u16, message: impl Into<String>) -> Self {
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
            _ => "",
        };
        Self { code, message: message.into(), reason: reason.to_owned(), details: None }
    }

    /// Reads the JSON form. A member of another type counts as absent.
    pub fn from_value(status: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let cause = |cause: &Value| StatusCause {
            reason: text(&cause["reason"]),
            message: text(&cause["message"]),
            field: text(&cause["field"]),
        };
        let details = &status["details"];
        Self {
            code: status["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(0),
            message: text(&status["message"]),
            reason: text(&status["reason"]),
            details: details.is_object().then(|| StatusDetails {
                name: text(&details["name"]),
                group: text(&details["group"]),
                kind: text(&details["kind"]),
                uid: text(&details["uid"]),
                causes: details["causes"].as_array().into_iter().flatten().map(cause).collect(),
                retry_after_seconds: details["retryAfterSeconds"].as_i64().unwrap_or(0),
            }),
        }
    }

    /// The JSON form.
    pub fn to_value(&self) -> Value {
        value::write(self.to_map(&Arena::new()).into())
    }

    /// JSON text, with its keys in a server's order. Some clients' tests compare the text.
    pub fn to_text(&self) -> String {
        json::write(self.to_map(&Arena::new()).into())
    }

    fn to_map<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        let details = self.details.as_ref().map(|details| details.to_map(arena));
        let members = [
            ("kind", "Status".into()),
            ("apiVersion", "v1".into()),
            ("metadata", Map::EMPTY.into()),
            ("status", if self.code < 400 { "Success" } else { "Failure" }.into()),
            ("message", Node::Str(&self.message)),
            ("reason", Node::Str(&self.reason)),
            ("details", details.map_or(Node::Null, Node::Map)),
            ("code", Node::Int(self.code.into())),
        ];
        without_empty(arena, members)
    }
}

impl StatusDetails {
    fn to_map<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        let causes = arena.list(self.causes.iter().map(|cause| cause.to_map(arena)));
        let members = [
            ("name", Node::Str(&self.name)),
            ("group", Node::Str(&self.group)),
            ("kind", Node::Str(&self.kind)),
            ("uid", Node::Str(&self.uid)),
            ("causes", if causes.is_empty() { Node::Null } else { causes.into() }),
            ("retryAfterSeconds", Node::Int(self.retry_after_seconds)),
        ];
        without_empty(arena, members)
    }
}

impl StatusCause {
    fn to_map<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        let members = [
            ("reason", Node::Str(&self.reason)),
            ("message", Node::Str(&self.message)),
            ("field", Node::Str(&self.field)),
        ];
        without_empty(arena, members)
    }
}

fn without_empty<'a, const N: usize>(
    arena: &'a Arena,
    members: [(&'a str, Node<'a>); N],
) -> Map<'a> {
    let is_empty = |value: &Node<'_>| matches!(value, Node::Null | Node::Str("") | Node::Int(0));
    arena.map(members.into_iter().filter(|(_, value)| !is_empty(value)))
}
