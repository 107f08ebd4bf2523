//! The OpenAPI documents, as far as kubectl and Helm read them.

use http::header::ACCEPT;
use http::{HeaderMap, Response};
use kubepatch::internal::server::{Definitions, Resource, minor_version};
use serde_json::{Map, Value, json};

use crate::registry::Registry;
use crate::response::{self, Body};

/// kubectl asks for version 2 to check a `kind: List` itself. It passes over the kinds that it finds
/// missing, and still asks the server for strict field validation. So the protobuf form is empty.
pub(crate) fn v2(registry: &Registry, headers: &HeaderMap) -> Response<Body> {
    const CONTENT_TYPE: &str = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";
    // The field `swagger`, with "2.0".
    const DOCUMENT: &[u8] = b"\x0a\x032.0";
    let accepted = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !accepted.contains("+protobuf") {
        return response::json(200, v2_json(registry).to_string());
    }
    response::new(200, CONTENT_TYPE, Body::Full(DOCUMENT.into()))
}

/// The types of every resource, and no paths.
fn v2_json(registry: &Registry) -> Value {
    let mut definitions = Definitions::default();
    for served in registry.served() {
        definitions.add(&served.schema, &served.resource);
    }
    let mut definitions = definitions.into_json();
    definitions.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(to_v2);
    let version = format!("v1.{}.0", minor_version(&registry.schema));
    let info = json!({"title": "Kubernetes", "version": version});
    json!({"swagger": "2.0", "info": info, "paths": {}, "definitions": definitions})
}

/// Version 2 has no `oneOf` and no `nullable`, and lets a reference have siblings.
fn to_v2(schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else { return };
    if let Some(all_of) = members.remove("allOf") {
        let target = all_of[0]["$ref"].as_str().unwrap_or_default();
        members.insert("$ref".into(), target.replace("components/schemas", "definitions").into());
    }
    if members.remove("oneOf").is_some() {
        members.insert("type".into(), "string".into());
    }
    members.remove("nullable");
    for (key, member) in members {
        match (key.as_str(), member) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(to_v2),
            ("items" | "additionalProperties", member) => to_v2(member),
            _ => {}
        }
    }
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
