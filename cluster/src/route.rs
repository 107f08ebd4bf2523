//! What a request's method and path name.

use std::borrow::Cow;

use http::Method;

use crate::query::Query;

/// What a request does, in the words of RBAC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Create,
    Delete,
    DeleteCollection,
    Get,
    List,
    Patch,
    Update,
    Watch,
}

impl Verb {
    /// In the order of discovery.
    pub(crate) const ALL: [Self; 8] = [
        Self::Create,
        Self::Delete,
        Self::DeleteCollection,
        Self::Get,
        Self::List,
        Self::Patch,
        Self::Update,
        Self::Watch,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Delete => "delete",
            Self::DeleteCollection => "deletecollection",
            Self::Get => "get",
            Self::List => "list",
            Self::Patch => "patch",
            Self::Update => "update",
            Self::Watch => "watch",
        }
    }
}

/// Each part is empty where the path has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Route<'a> {
    /// `None` for a method that has none, such as `OPTIONS`.
    pub(crate) verb: Option<Verb>,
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
        let mut route = Self::default();
        let mut rest: &[&str] = &[];
        if let ["api", version, ref below @ ..] = *path {
            route.version = version;
            rest = below;
        } else if let ["apis", group, version, ref below @ ..] = *path
            && !group.is_empty()
        {
            route.group = group;
            route.version = version;
            rest = below;
        }
        // The older way to ask for a watch.
        let is_watch_path = matches!(rest, ["watch", _, ..]) && method == Method::GET;
        if is_watch_path {
            rest = &rest[1..];
        }
        match *rest {
            // These are subresources of the Namespace, and not resources in it.
            ["namespaces", _, "status" | "finalize"] if route.group.is_empty() => {}
            ["namespaces", namespace, _, ..] => {
                route.namespace = namespace;
                rest = &rest[2..];
            }
            _ => {}
        }
        let mut rest = rest.iter().copied();
        route.resource = rest.next().unwrap_or_default();
        route.name = rest.next().unwrap_or_default();
        route.subresource = rest.next().unwrap_or_default();
        route.has_rest = rest.next().is_some();

        let is_collection = route.name.is_empty() && !route.resource.is_empty();
        route.verb = match *method {
            Method::GET if is_watch_path => Some(Verb::Watch),
            Method::GET if is_collection && query.flag("watch") == Some(true) => Some(Verb::Watch),
            Method::GET if is_collection => Some(Verb::List),
            Method::GET => Some(Verb::Get),
            Method::POST => Some(Verb::Create),
            Method::PUT => Some(Verb::Update),
            Method::PATCH => Some(Verb::Patch),
            Method::DELETE if is_collection => Some(Verb::DeleteCollection),
            Method::DELETE => Some(Verb::Delete),
            _ => None,
        };
        route
    }

    /// Empty if it has no verb.
    pub(crate) fn verb_name(&self) -> &'static str {
        self.verb.map_or("", Verb::as_str)
    }
}
