use serde_json::{Value, json};

use super::*;

fn member<'s>(schema: &'s Schema, ty: TypeId, path: &str) -> &'s Field {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let field = match &schema.ty(ty).shape {
        Shape::List(list) => return member(schema, list.item, path),
        Shape::Object(object) => object.field(name).unwrap_or_else(|| panic!("no field {name}")),
        other => panic!("{other:?} has no field {name}"),
    };
    if rest.is_empty() { field } else { member(schema, field.ty, rest) }
}

/// `path` is a definition's short name, then field names.
fn field<'s>(schema: &'s Schema, path: &str) -> &'s Field {
    let (name, rest) = path.split_once('.').unwrap();
    member(schema, schema.definition(name).unwrap(), rest)
}

fn object<'s>(schema: &'s Schema, path: &str) -> &'s ObjectType {
    let Shape::Object(object) = &schema.ty(field(schema, path).ty).shape else { panic!("{path}") };
    object
}

fn list_keys(schema: &Schema, path: &str) -> Option<String> {
    match &schema.ty(field(schema, path).ty).shape {
        Shape::List(ListType { kind: ListKind::Map(keys), .. }) => Some(keys.join(",")),
        _ => None,
    }
}

fn crd(root: Value) -> Value {
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": root}}],
    }})
}

fn widget(spec: Value) -> Schema {
    Schema::builtin()
        .with_crds(&crd(json!({"type": "object", "properties": {"spec": spec}})))
        .unwrap()
}

#[test]
fn the_table_has_patch_metadata_list_types_and_go_facts() {
    let schema = &Schema::builtin();
    let ports = field(schema, "Deployment.spec.template.spec.containers.ports");
    assert_eq!(
        (ports.strategy, ports.merge_keys.join(",")),
        (Strategy::Merge, "containerPort".into())
    );
    assert_eq!(list_keys(schema, "Container.ports").unwrap(), "containerPort,protocol");
    assert_eq!(field(schema, "ContainerPort.protocol").default.as_deref(), Some("\"TCP\""));
    assert!(field(schema, "PodSpec.volumes").retain_keys);
    assert_eq!(field(schema, "PodDisruptionBudgetSpec.selector").strategy, Strategy::Replace);
    assert!(field(schema, "DeploymentSpec.replicas").pointer);
    assert!(!field(schema, "DeploymentSpec.paused").pointer);
    assert!(field(schema, "DeploymentSpec.paused").omit_empty);
    assert!(field(schema, "ObjectMeta.creationTimestamp").omit_zero);
    assert!(object(schema, "PodSpec.nodeSelector").atomic);
    assert!(object(schema, "EndpointAddress.targetRef").atomic);
    assert!(!object(schema, "PersistentVolumeSpec.claimRef").atomic);
    // In 1.35 only.
    assert!(field(schema, "PodSpec.workloadRef").pointer);
}

#[test]
fn every_field_of_the_table_can_be_found() {
    let schema = Schema::builtin();
    let mut count = 0;
    for (_, ty) in schema.types() {
        let Shape::Object(object) = &ty.shape else { continue };
        for field in &object.fields {
            assert!(object.field(&field.name).is_some(), "{}.{}", ty.name, field.name);
            count += 1;
        }
    }
    assert!(count > 3000);
}

#[test]
fn a_type_is_inert_when_no_strategy_lies_below() {
    let schema = Schema::builtin();
    let inert = |name| schema.ty(schema.definition(name).unwrap()).inert;
    assert!(inert("Affinity") && inert("Probe"));
    assert!(!inert("Container") && !inert("DeploymentList") && !inert("PodDisruptionBudgetSpec"));
}

#[test]
fn the_table_marks_exactly_the_types_that_reach_a_strategy() {
    let schema = Schema::builtin();
    let mut reaches = vec![false; schema.type_count()];
    loop {
        let next = schema.types().map(|(_, ty)| match &ty.shape {
            Shape::List(list) => reaches[list.item.0 as usize],
            Shape::Object(object) => {
                let mut below = object.fields.iter().map(|field| field.ty).chain(object.values);
                object.fields.iter().any(|field| field.strategy != Strategy::Default)
                    || below.any(|id| reaches[id.0 as usize])
            }
            _ => false,
        });
        let next: Vec<_> = next.collect();
        if std::mem::replace(&mut reaches, next) == reaches {
            break;
        }
    }
    for (id, ty) in schema.types() {
        assert_eq!(ty.inert, !reaches[id.0 as usize], "{ty:?}");
    }
}

#[test]
fn every_definition_is_found_by_its_name() {
    let table = Table::shared();
    for id in table.definitions() {
        assert_eq!(table.named(&table.get(id).unwrap().name), id);
    }
}

#[test]
fn kinds_know_their_resource_and_subresources() {
    let schema = Schema::builtin();
    let facts = |api_version, name| {
        let kind = schema.find_kind(api_version, name).unwrap();
        (&*kind.plural, kind.namespaced, kind.status, kind.scale.is_some())
    };
    assert_eq!(facts("apps/v1", "Deployment"), ("deployments", true, true, true));
    assert_eq!(facts("v1", "Endpoints"), ("endpoints", true, false, false));
    assert_eq!(facts("v1", "Node"), ("nodes", false, true, false));
    assert_eq!(facts("autoscaling/v1", "Scale"), ("", false, false, false));
    let versions = schema.versions("autoscaling", "HorizontalPodAutoscaler");
    assert_eq!(versions.map(Kind::version).collect::<Vec<_>>(), ["v1", "v2"]);
}

#[test]
fn a_crd_merges_by_its_list_types() {
    let schema = &widget(json!({"type": "object", "properties": {
        "ports": {"type": "array", "items": {"type": "object"}, "x-kubernetes-list-type": "map",
                  "x-kubernetes-list-map-keys": ["protocol", "port"]},
        "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        "pairs": {"type": "array", "items": {"type": "object"}, "x-kubernetes-list-type": "set"},
        "pod": {"type": "object", "x-kubernetes-embedded-resource": true,
                "properties": {"metadata": {"type": "object"}}},
        "size": {"type": "integer", "default": 3, "nullable": true},
    }}));
    assert_eq!(field(schema, "Widget.spec.ports").merge_keys.join(","), "protocol,port");
    assert_eq!(list_keys(schema, "Widget.spec.ports").unwrap(), "port,protocol");
    assert_eq!(field(schema, "Widget.spec.tags").strategy, Strategy::Merge);
    assert_eq!(field(schema, "Widget.spec.pairs").strategy, Strategy::Default);
    assert_eq!(field(schema, "Widget.metadata").ty, schema.object_meta());
    assert_eq!(field(schema, "Widget.spec.pod.metadata").ty, schema.object_meta());
    let size = field(schema, "Widget.spec.size");
    assert_eq!((size.default.as_deref(), size.nullable), (Some("3"), true));
    assert!(Schema::builtin().find_kind("example.com/v1", "Widget").is_none());
}

#[test]
fn apply_accepts_unknown_members_in_more_places_than_storage_keeps_them() {
    let declared = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let schema = &widget(json!({"type": "object", "properties": {
        "closed": declared,
        "bare": {"type": "object"},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true,
                 "properties": {"inner": declared}},
    }}));
    let facts = |path| (object(schema, path).values.is_some(), object(schema, path).prunes);
    assert_eq!(facts("Widget.spec.closed"), (false, false));
    assert_eq!(facts("Widget.spec.bare"), (true, true));
    assert_eq!(facts("Widget.spec.free"), (true, false));
    assert_eq!(facts("Widget.spec.free.inner"), (true, true));
}

#[test]
fn loading_a_crd_again_replaces_it_in_place() {
    let first = widget(json!({"type": "object", "properties": {"old": {"type": "string"}}}));
    let mut next =
        crd(json!({"properties": {"spec": {"properties": {"new": {"type": "string"}}}}}));
    next["spec"]["versions"][0]["name"] = json!("v2");
    let second = &first.with_crds(&json!([next, next])).unwrap();
    assert_eq!(second.types().len(), first.types().len());
    assert!(second.find_kind("example.com/v1", "Widget").is_none());
    assert!(object(second, "Widget.spec").field("new").is_some());
    assert!(object(&first, "Widget.spec").field("old").is_some());
}

#[test]
fn openapi_v2_borrows_key_defaults_and_go_facts_from_the_table() {
    let schema = &Schema::from_openapi(&json!({"definitions": {
        "io.k8s.api.core.v1.ContainerPort": {"properties": {
            "protocol": {"type": "string"},
            "future": {"$ref": "#/definitions/io.k8s.apimachinery.pkg.api.resource.Quantity"},
        }},
        "io.k8s.apimachinery.pkg.api.resource.Quantity": {"type": "string"},
    }}))
    .unwrap();
    let protocol = field(schema, "ContainerPort.protocol");
    let future = field(schema, "ContainerPort.future");
    assert_eq!((protocol.default.as_deref(), protocol.pointer), (Some("\"TCP\""), false));
    assert!(future.pointer);
    assert!(matches!(schema.ty(future.ty).shape, Shape::Scalar(Scalar::Quantity)));
    assert!(schema.find_kind("v1", "Pod").is_none());
}

#[test]
fn references_may_recur_chain_and_override_the_map_type() {
    let to = |name| json!({"$ref": format!("#/components/schemas/{name}")});
    let schema = &Schema::from_openapi(&json!([
        {"components": {"schemas": {"Alias": to("Other"), "Other": to("Tree")}}},
        {"components": {"schemas": {"Tree": {"properties": {
            "whole": {"allOf": [to("Alias")], "x-kubernetes-map-type": "atomic"},
            "left": to("Alias"),
            "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-patch-strategy": "merge"},
        }}}}},
    ]))
    .unwrap();
    assert!(object(schema, "Tree.left.left.whole").atomic);
    assert!(!object(schema, "Tree.whole.left").atomic);
    assert!(!schema.ty(field(schema, "Tree.whole").ty).inert);
}
