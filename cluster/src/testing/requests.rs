//! The requests that the server has seen.

use std::collections::VecDeque;

use bytes::Bytes;
use http::{Request, StatusCode};
use kubepatch::Schema;
use kubepatch::internal::{Arena, value};
use serde_json::{Value, json};

use crate::body;
use crate::route::Route;

const MAX_REQUESTS: usize = 10_000;
const MAX_BYTES: usize = 8 << 20;

/// A client's request, and the code of its answer. A part that it does not have is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenRequest {
    /// As in `PATCH`.
    pub method: String,
    /// As it was sent.
    pub path: String,
    /// As it was sent, without the `?`.
    pub query: String,
    /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    /// As in `apps`.
    pub api_group: String,
    /// The plural, as in `deployments`.
    pub resource: String,
    /// As in `status`.
    pub subresource: String,
    /// The namespace in the URL.
    pub namespace: String,
    /// The name in the URL, or in the body of a create.
    pub name: String,
    /// The object or the patch, whatever its format was. Null if there is none, or it is malformed.
    pub body: Value,
    /// The HTTP status code.
    pub code: u16,
}

impl SeenRequest {
    /// With the members' names in camel case.
    pub fn to_json(&self) -> Value {
        json!({
            "method": self.method,
            "path": self.path,
            "query": self.query,
            "verb": self.verb,
            "apiGroup": self.api_group,
            "resource": self.resource,
            "subresource": self.subresource,
            "namespace": self.namespace,
            "name": self.name,
            "body": self.body,
            "code": self.code,
        })
    }
}

/// Its body is decoded only when somebody asks.
struct Entry {
    request: SeenRequest,
    media_type: String,
    body: Box<[u8]>,
}

impl Entry {
    fn bytes(&self) -> usize {
        self.body.len() + self.request.path.len() + self.request.query.len()
    }
}

#[derive(Default)]
pub(crate) struct RequestLog {
    entries: VecDeque<Entry>,
    bytes: usize,
}

impl RequestLog {
    pub(crate) fn add(&mut self, request: &Request<Bytes>, route: &Route<'_>, code: StatusCode) {
        let entry = Entry {
            request: SeenRequest {
                method: request.method().to_string(),
                path: request.uri().path().to_owned(),
                query: request.uri().query().unwrap_or_default().to_owned(),
                verb: route.verb_name().to_owned(),
                api_group: route.group.to_owned(),
                resource: route.resource.to_owned(),
                subresource: route.subresource.to_owned(),
                namespace: route.namespace.to_owned(),
                name: route.name.to_owned(),
                body: Value::Null,
                code: code.as_u16(),
            },
            media_type: body::media_type(request.headers()).to_owned(),
            // A copy, since the original may keep a connection's whole buffer alive.
            body: request.body()[..].into(),
        };
        self.bytes += entry.bytes();
        self.entries.push_back(entry);
        while (self.entries.len() > MAX_REQUESTS || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.bytes();
        }
    }

    pub(crate) fn requests(&self, schema: &Schema) -> Vec<SeenRequest> {
        let complete = |entry: &Entry| {
            let mut request = entry.request.clone();
            request.body = decoded(schema, &entry.media_type, &entry.body);
            if request.verb == "create" && request.name.is_empty() {
                request.name = name_in(&request.body).to_owned();
            }
            request
        };
        self.entries.iter().map(complete).collect()
    }
}

pub(super) fn decoded(schema: &Schema, media_type: &str, bytes: &[u8]) -> Value {
    body::of_kind(&Arena::for_text(bytes.len()), schema, ["", ""], media_type, bytes)
        .map_or(Value::Null, value::write)
}

pub(super) fn name_in(body: &Value) -> &str {
    body["metadata"]["name"].as_str().unwrap_or_default()
}
