//! The paths that name no resource: discovery, the version and health.

mod aggregated;

use std::cmp::Reverse;
use std::sync::Arc;

use bytes::Bytes;
use http::{Method, Request, Response};
use kubepatch::internal::server::minor_version;
use serde_json::{Value, json};

use crate::openapi;
use crate::registry::{Registry, Served};
use crate::response::{self, Body};
use crate::route::Verb;
use crate::status::{Result, Status};
use crate::store::Store;

pub(crate) fn answer(
    registry: &Registry,
    store: &Store,
    request: &Request<Bytes>,
    path: &[&str],
) -> Result<Response<Body>> {
    let is_get = request.method() == Method::GET;
    let document = match *path {
        ["healthz" | "livez" | "readyz"] => return Ok(response::text(200, "ok")),
        ["metrics"] if is_get => return Ok(response::text(200, metrics(store))),
        ["openapi", "v2"] if is_get => return Ok(openapi::v2(registry, request.headers())),
        [root @ ("api" | "apis")] if is_get && aggregated::is_wanted(request.headers()) => {
            return Ok(aggregated::answer(registry, root));
        }
        ["openapi", "v3"] => Some(openapi::index(registry)),
        ["openapi", "v3", ref prefix @ ..] => openapi::document(registry, &prefix.join("/")),
        ["version"] => Some(version(registry)),
        ["api"] => Some(json!({
            "kind": "APIVersions",
            "versions": ["v1"],
            "serverAddressByClientCIDRs": [{"clientCIDR": "0.0.0.0/0", "serverAddress": "127.0.0.1"}],
        })),
        ["apis"] => Some(groups(registry)),
        ["apis", name] => group(registry, name).map(|mut group| {
            group["kind"] = "APIGroup".into();
            group["apiVersion"] = "v1".into();
            group
        }),
        ["api", version] => resources(registry, version),
        ["apis", group, version] => resources(registry, &format!("{group}/{version}")),
        ["logs" | "debug", ..] => {
            return Err(Status::not_supported(format_args!("/{}", path[0])));
        }
        _ => None,
    };
    match document {
        None => Err(Status::no_such_resource()),
        Some(_) if !is_get => Err(Status::method_not_allowed()),
        Some(document) => Ok(response::json(200, document.to_string())),
    }
}

/// The one metric of a server that means the same here.
fn metrics(store: &Store) -> String {
    const NAME: &str = "apiserver_storage_objects";
    let mut text = format!("# TYPE {NAME} gauge\n");
    for collection in store.collections() {
        let count = store.count(collection);
        text += &format!("{NAME}{{resource=\"{collection}\"}} {count}\n");
    }
    text
}

/// The official clients insist on every member.
fn version(registry: &Registry) -> Value {
    let minor = minor_version(&registry.schema);
    let mut version = json!({
        "major": "1",
        "minor": minor.to_string(),
        "gitVersion": format!("v1.{minor}.0"),
        "gitCommit": "",
        "gitTreeState": "clean",
        "buildDate": "1970-01-01T00:00:00Z",
        "goVersion": "",
        "compiler": "kubepatch",
        "platform": format!("{}/{}", std::env::consts::OS, std::env::consts::ARCH),
    });
    if minor >= 33 {
        for (name, minor) in [("emulation", minor), ("minCompatibility", minor - 1)] {
            version[format!("{name}Major")] = "1".into();
            version[format!("{name}Minor")] = minor.to_string().into();
        }
    }
    version
}

/// Without the core group.
fn group_names(registry: &Registry) -> Vec<&str> {
    let mut names = Vec::new();
    for name in registry.served().map(|served| served.resource.group()) {
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn groups(registry: &Registry) -> Value {
    let groups: Value =
        group_names(registry).into_iter().filter_map(|name| group(registry, name)).collect();
    json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups})
}

/// The preferred one comes first.
fn versions<'a>(registry: &'a Registry, name: &str) -> Vec<&'a str> {
    let resources = registry.served().map(|served| &served.resource);
    let mut resources = Vec::from_iter(resources.filter(|it| it.group() == name));
    resources.sort_by_key(|&it| (Reverse(it.version_priority()), it.version()));
    let mut versions = Vec::from_iter(resources.into_iter().map(|it| it.version()));
    versions.dedup();
    versions
}

fn group(registry: &Registry, name: &str) -> Option<Value> {
    let entry = |version| json!({"groupVersion": format!("{name}/{version}"), "version": version});
    let versions: Vec<_> = versions(registry, name).into_iter().map(entry).collect();
    Some(json!({"name": name, "preferredVersion": versions.first()?, "versions": versions}))
}

fn resources(registry: &Registry, api_version: &str) -> Option<Value> {
    let served = registry.served().filter(|served| served.resource.api_version == api_version);
    let resources: Vec<_> = served.flat_map(entries).collect();
    let mut list =
        json!({"kind": "APIResourceList", "groupVersion": api_version, "resources": resources});
    if api_version.contains('/') {
        list["apiVersion"] = "v1".into();
    }
    (!resources.is_empty()).then_some(list)
}

/// A resource, and then its subresources.
fn entries(served: &Arc<Served>) -> impl Iterator<Item = Value> {
    let resource = &served.resource;
    [""].into_iter().chain(served.subresources()).map(move |subresource| {
        let mut entry = json!({
            "name": format!("{}/{subresource}", resource.plural).trim_end_matches('/'),
            "singularName": if subresource.is_empty() { &served.singular } else { "" },
            "namespaced": resource.namespaced,
            "kind": resource.kind,
            "verbs": Vec::from_iter(served.verbs(subresource).map(Verb::as_str)),
        });
        for (key, names) in
            [("shortNames", &served.short_names), ("categories", &served.categories)]
        {
            if subresource.is_empty() && !names.is_empty() {
                entry[key] = json!(names);
            }
        }
        if let Some(action) = served.action(subresource).filter(|_| !subresource.is_empty()) {
            entry["kind"] = action.kind.into();
            if let Some((group, version)) = action.api_version.split_once('/') {
                entry["group"] = group.into();
                entry["version"] = version.into();
            }
        }
        if subresource == "scale" {
            entry["group"] = "autoscaling".into();
            entry["version"] = "v1".into();
            entry["kind"] = "Scale".into();
        }
        entry
    })
}
