//! Aggregated discovery: every group, version and resource in one answer, which saves clients a request for each.

use http::header::VARY;
use http::{HeaderMap, HeaderValue, Response};
use serde_json::{Value, json};

use super::{group_names, resources, versions};
use crate::registry::Registry;
use crate::response::{self, Body, MediaRange};

/// Clients tell the two forms of discovery apart by this.
const CONTENT_TYPE: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

pub(super) fn is_wanted(headers: &HeaderMap) -> bool {
    let is_aggregated = |range: &MediaRange<'_>| {
        range.parameter("as") == Some("APIGroupDiscoveryList") && range.parameter("v") == Some("v2")
    };
    let mut ranges = MediaRange::accepted(headers).into_iter().filter(|range| range.takes_json());
    let chosen = ranges.find(|range| is_aggregated(range) || range.parameter("as").is_none());
    chosen.is_some_and(|range| is_aggregated(&range))
}

/// `root` is `api`, for the core group, or `apis`.
pub(super) fn answer(registry: &Registry, root: &str) -> Response<Body> {
    let names = if root == "api" { vec![""] } else { group_names(registry) };
    let list = json!({
        "kind": "APIGroupDiscoveryList",
        "apiVersion": "apidiscovery.k8s.io/v2",
        "metadata": {},
        "items": Value::from_iter(names.into_iter().map(|name| group(registry, name))),
    });
    let mut response = response::new(200, CONTENT_TYPE, Body::Full(list.to_string().into()));
    response.headers_mut().insert(VARY, HeaderValue::from_static("Accept"));
    response
}

fn group(registry: &Registry, name: &str) -> Value {
    let version = |version: &str| {
        let api_version = if name.is_empty() { version } else { &format!("{name}/{version}") };
        let list = resources(registry, api_version).unwrap_or_default();
        let entries = list["resources"].as_array().map_or(&[][..], Vec::as_slice);
        json!({"version": version, "resources": nested(entries), "freshness": "Current"})
    };
    let metadata = if name.is_empty() { json!({}) } else { json!({"name": name}) };
    let versions = Value::from_iter(versions(registry, name).into_iter().map(version));
    json!({"metadata": metadata, "versions": versions})
}

/// The entries of an `APIResourceList`, with each subresource inside the resource before it.
fn nested(entries: &[Value]) -> Vec<Value> {
    let mut resources: Vec<Value> = Vec::new();
    for entry in entries {
        let text = |key: &str| entry[key].as_str().unwrap_or_default();
        let kind =
            json!({"group": text("group"), "version": text("version"), "kind": text("kind")});
        let mut nested = json!({"responseKind": kind, "verbs": entry["verbs"]});
        if let Some((_, subresource)) = text("name").split_once('/')
            && let Some(parent) = resources.last_mut()
        {
            nested["subresource"] = subresource.into();
            match &mut parent["subresources"] {
                Value::Array(subresources) => subresources.push(nested),
                absent => *absent = json!([nested]),
            }
            continue;
        }
        nested["resource"] = text("name").into();
        nested["singularResource"] = text("singularName").into();
        nested["scope"] = if entry["namespaced"] == true { "Namespaced" } else { "Cluster" }.into();
        for key in ["shortNames", "categories"] {
            if let Some(names) = entry.get(key) {
                nested[key] = names.clone();
            }
        }
        resources.push(nested);
    }
    resources
}
