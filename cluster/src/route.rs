//! What a request's method and path name.

use std::borrow::Cow;

use http::Method;

use crate::query::Query;

/// The verbs of Kubernetes' authorisation.
pub(crate) const VERBS: [&str; 8] =
    ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];

/// Each part is empty where the path has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Route<'a> {
    /// One of [`VERBS`], or empty for a method that has none.
    pub(crate) verb: &'static str,
    pub(crate) group: &'a str,
    pub(crate) version: &'a str,
    pub(crate) resource: &'a str,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
    pub(crate) subresource: &'a str,
    /// The path goes on after the subresource.
    pub(crate) has_rest: bool,
}

pub(crate) fn segments(path: &str) -> Vec<Cow<'_, str>> {
    let segments = path.trim_matches('/').split('/');
    segments.map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy()).collect()
}

impl<'a> Route<'a> {
    pub(crate) fn of(method: &Method, path: &[&'a str], query: &Query) -> Self {
        let (group, version, rest) = match *path {
            ["api", version, ref rest @ ..] => ("", version, rest),
            ["apis", group, version, ref rest @ ..] if !group.is_empty() => (group, version, rest),
            _ => ("", "", &[][..]),
        };
        // The older way to ask for a watch.
        let (is_watch_path, rest) = match rest {
            ["watch", rest @ ..] if !rest.is_empty() && method == Method::GET => (true, rest),
            _ => (false, rest),
        };
        let (namespace, rest) = match *rest {
            ["namespaces", _, "status" | "finalize"] if group.is_empty() => ("", rest),
            ["namespaces", namespace, ref rest @ ..] if !rest.is_empty() => (namespace, rest),
            _ => ("", rest),
        };
        let [resource, name, subresource] = [0, 1, 2].map(|at| rest.get(at).copied().unwrap_or(""));
        let is_collection = name.is_empty() && !resource.is_empty();
        let verb = match *method {
            Method::GET if is_watch_path => "watch",
            Method::GET if is_collection && query.flag("watch") == Some(true) => "watch",
            Method::GET if is_collection => "list",
            Method::GET => "get",
            Method::POST => "create",
            Method::PUT => "update",
            Method::PATCH => "patch",
            Method::DELETE if is_collection => "deletecollection",
            Method::DELETE => "delete",
            _ => "",
        };
        Self {
            verb,
            group,
            version,
            resource,
            namespace,
            name,
            subresource,
            has_rest: rest.len() > 3,
        }
    }
}
