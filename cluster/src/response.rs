//! HTTP responses.

use std::collections::HashSet;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, WARNING};
use http::{HeaderValue, Response, StatusCode};
use kubepatch::internal::Printable;

use crate::Watch;

/// Clients refuse a response with very many headers.
const MAX_WARNINGS: usize = 32;
const MAX_WARNING_CHARACTERS: usize = 256;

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
    new(code, "application/json", Body::Full(text.into()))
}

pub(crate) fn text(code: u16, text: &'static str) -> Response<Body> {
    new(code, "text/plain; charset=utf-8", Body::Full(text.into()))
}

pub(crate) fn warn(response: &mut Response<Body>, mut warnings: Vec<String>) {
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    if warnings.len() > MAX_WARNINGS {
        let left_out = warnings.len() - MAX_WARNINGS;
        warnings.truncate(MAX_WARNINGS);
        warnings.push(format!("{left_out} more warnings are left out"));
    }
    for warning in warnings {
        let text: String = warning.chars().take(MAX_WARNING_CHARACTERS).collect();
        let text = Printable(&text).to_string().replace('\\', "\\\\").replace('"', "\\\"");
        if let Ok(value) = HeaderValue::from_bytes(format!("299 - \"{text}\"").as_bytes()) {
            response.headers_mut().append(WARNING, value);
        }
    }
}
