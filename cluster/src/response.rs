//! HTTP responses.

use std::collections::HashSet;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, WARNING};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use kubepatch::internal::{Arena, Node, Printable, json, yaml};

use crate::Watch;

pub(crate) const JSON: &str = "application/json";
pub(crate) const YAML: &str = "application/yaml";

/// Clients refuse a response with very many headers.
const MAX_WARNINGS: usize = 32;
/// As on a server, each warning is cut only when they are longer than this together.
const MAX_TOTAL_CHARACTERS: usize = 4096;
const CUT_WARNING_CHARACTERS: usize = 256;

/// The body of a response.
#[derive(Debug)]
#[non_exhaustive]
pub enum Body {
    /// All of it.
    Full(Bytes),
    /// Events, as they happen.
    Watch(Watch),
}

pub(crate) fn new(code: u16, content_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    *response.status_mut() =
        StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(crate) fn json(code: u16, mut text: String) -> Response<Body> {
    text.push('\n');
    new(code, JSON, Body::Full(text.into()))
}

pub(crate) fn text(code: u16, text: impl Into<Bytes>) -> Response<Body> {
    new(code, "text/plain; charset=utf-8", Body::Full(text.into()))
}

/// One choice of an `Accept` header, as in `application/json;as=Table;v=v1`.
#[derive(Clone, Copy)]
pub(crate) struct MediaRange<'a>(&'a str);

impl<'a> MediaRange<'a> {
    /// The client's first choice comes first.
    pub(crate) fn accepted(headers: &'a HeaderMap) -> Vec<Self> {
        let lines = headers.get_all(ACCEPT).iter().filter_map(|line| line.to_str().ok());
        let ranges = lines.flat_map(|line| line.split(',')).filter(|range| !range.is_empty());
        let mut ranges: Vec<_> = ranges.map(Self).collect();
        ranges.sort_by(|a, b| b.quality().total_cmp(&a.quality()));
        ranges
    }

    pub(crate) fn media_type(self) -> &'a str {
        self.0.split(';').next().unwrap_or_default().trim()
    }

    pub(crate) fn parameter(self, name: &str) -> Option<&'a str> {
        let mut parameters = self.0.split(';').filter_map(|part| part.trim().split_once('='));
        parameters.find(|&(key, _)| key == name).map(|(_, value)| value)
    }

    /// Go's clients also read JSON when they ask for protobuf.
    pub(crate) fn takes_json(self) -> bool {
        let protobuf = "application/vnd.kubernetes.protobuf";
        [JSON, protobuf, "application/*", "*/*"].contains(&self.media_type())
    }

    fn quality(self) -> f32 {
        self.parameter("q").and_then(|quality| quality.parse().ok()).unwrap_or(1.0)
    }
}

/// Turns a JSON answer into YAML, if the client prefers that.
pub(crate) fn encode_as_accepted(response: &mut Response<Body>, request: &HeaderMap) {
    let mut ranges = MediaRange::accepted(request).into_iter();
    let chosen = ranges.find(|range| range.takes_json() || range.media_type() == YAML);
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|value| value == JSON);
    if !is_json || chosen.is_none_or(MediaRange::takes_json) {
        return;
    }
    let Body::Full(bytes) = response.body() else { return };
    let arena = &Arena::for_text(bytes.len());
    let Ok(text) = json::parse_bytes_like(arena, bytes, Node::Null).map(yaml::write) else {
        return;
    };
    *response.body_mut() = Body::Full(text.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(YAML));
}

pub(crate) fn warn(response: &mut Response<Body>, mut warnings: Vec<String>) {
    let mut seen = HashSet::new();
    warnings.retain(|warning| !warning.is_empty() && seen.insert(warning.clone()));
    if warnings.len() > MAX_WARNINGS {
        let left_out = warnings.len() - MAX_WARNINGS;
        warnings.truncate(MAX_WARNINGS);
        warnings.push(format!("{left_out} more warnings are left out"));
    }
    let total: usize = warnings.iter().map(|warning| warning.chars().count()).sum();
    let longest = if total > MAX_TOTAL_CHARACTERS { CUT_WARNING_CHARACTERS } else { total };
    for warning in warnings {
        let text: String = warning.chars().take(longest).collect();
        let text = Printable(&text).to_string().replace('\\', "\\\\").replace('"', "\\\"");
        if let Ok(value) = HeaderValue::from_bytes(format!("299 - \"{text}\"").as_bytes()) {
            response.headers_mut().append(WARNING, value);
        }
    }
}
