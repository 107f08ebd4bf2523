//! The OpenAPI documents, as far as kubectl and Helm read them.

use http::header::ACCEPT;
use http::{HeaderMap, Response};
use kubepatch::internal::server::{Definitions, Resource, minor_version};
use serde_json::{Map, Value, json};

use crate::registry::Registry;
use crate::response::{self, Body};
use crate::status::{Result, Status};

/// kubectl asks for version 2 to check a `kind: List` itself. It passes over the kinds that it finds
/// missing, and still asks the server for strict field validation. So the document is empty.
pub(crate) fn v2(headers: &HeaderMap) -> Result<Response<Body>> {
    const CONTENT_TYPE: &str = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";
    // The field `swagger`, with "2.0".
    const DOCUMENT: &[u8] = b"\x0a\x032.0";
    let accepted = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !accepted.contains("+protobuf") {
        return Err(Status::not_supported("OpenAPI v2"));
    }
    Ok(response::new(200, CONTENT_TYPE, Body::Full(DOCUMENT.into())))
}

/// As in `apis/apps/v1`.
fn prefix(resource: &Resource) -> String {
    let root = if resource.group().is_empty() { "api" } else { "apis" };
    format!("{root}/{}", resource.api_version)
}

pub(crate) fn index(registry: &Registry) -> Value {
    let entry = |prefix| {
        let url = json!({"serverRelativeURL": format!("/openapi/v3/{prefix}")});
        (prefix, url)
    };
    let prefixes = registry.served().map(|served| prefix(&served.resource));
    json!({"paths": Map::from_iter(prefixes.map(entry))})
}

/// The document of the group and version at `wanted`, as in `apis/apps/v1`.
pub(crate) fn document(registry: &Registry, wanted: &str) -> Option<Value> {
    let (mut paths, mut definitions) = (Map::new(), Definitions::default());
    for served in registry.served().filter(|served| prefix(&served.resource) == wanted) {
        let resource = &served.resource;
        let scope = if resource.namespaced { "/namespaces/{namespace}" } else { "" };
        let path = format!("/{wanted}{scope}/{}/{{name}}", resource.plural);
        paths.insert(path, operations(resource, &definitions.add(&served.schema, resource)));
    }
    if paths.is_empty() {
        return None;
    }
    let version = format!("v1.{}", minor_version(&registry.schema));
    let mut document =
        json!({"openapi": "3.0.0", "info": {"title": "Kubernetes", "version": version}});
    document["paths"] = paths.into();
    document["components"]["schemas"] = definitions.into_json();
    Some(document)
}

/// From the PATCH, kubectl learns that the server checks fields, and which patch types it takes.
fn operations(resource: &Resource, reference: &Value) -> Value {
    let parameter = |name, place| json!({"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}});
    let names = ["name"].into_iter().chain(resource.namespaced.then_some("namespace"));
    let options = ["dryRun", "fieldManager", "fieldValidation", "force"];
    let patch_types = ["apply-patch+yaml", "json-patch+json", "merge-patch+json"].into_iter();
    let patch_types = patch_types.chain((!resource.custom).then_some("strategic-merge-patch+json"));
    let content = Map::from_iter(patch_types.map(|it| (format!("application/{it}"), json!({}))));
    let kind =
        json!({"group": resource.group(), "version": resource.version(), "kind": resource.kind});
    let responses = json!({"200": {"description": "OK", "content": {"application/json": {"schema": reference}}}});
    json!({
        "parameters": Vec::from_iter(names.map(|name| parameter(name, "path"))),
        "get": {"responses": responses, "x-kubernetes-group-version-kind": kind},
        "patch": {
            "parameters": options.map(|name| parameter(name, "query")),
            "requestBody": {"content": content, "required": true},
            "responses": responses,
            "x-kubernetes-group-version-kind": kind,
        },
    })
}
