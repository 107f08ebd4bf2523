//! An overlay and the fields that say which object it is.

use kubepatch::{ErrorKind, Overlay, overlay};
use serde_json::{Value, json};

fn object(api_version: &str, kind: &str) -> Value {
    let metadata = json!({"name": "a", "namespace": "b", "labels": {"c": "d"}});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {"paused": true}})
}

#[test]
fn a_misspelt_built_in_kind_is_an_error() {
    let right = object("apps/v1", "Deployment");
    for (wrong, path) in [
        (object("app/v1", "Deployment"), ".apiVersion"),
        (object("apps/v1", "Deploymnet"), ".kind"),
    ] {
        for (object, patch) in
            [(&wrong, &json!({})), (&wrong, &json!({"$patch": "delete"})), (&right, &wrong)]
        {
            let error = overlay(object, patch).expect_err("no CRD could define it");
            assert_eq!(error.kind(), ErrorKind::UnknownKind);
            assert_eq!(error.path().to_string(), path);
        }
    }
}

#[test]
fn misspelt_metadata_is_an_error_in_any_kind_and_in_a_deletion() {
    for object in [object("apps/v1", "Deployment"), object("example.com/v1", "Widget")] {
        for mut patch in [json!({"metdata": {"name": "a"}}), json!({"metadata": {"nmae": "a"}})] {
            let error = overlay(&object, &patch).expect_err("it is misspelt");
            assert_eq!(error.kind(), ErrorKind::UnknownField);
            patch["$patch"] = "delete".into();
            assert_eq!(overlay(&object, &patch), Err(error));
        }
    }
}

#[test]
fn no_directive_takes_the_identity() {
    for object in [object("apps/v1", "Deployment"), object("example.com/v1", "Widget")] {
        let mut expected = object.clone();
        expected["metadata"] = json!({"name": "a", "namespace": "b"});
        for patch in [
            json!({"$patch": "replace", "spec": {"paused": true}}),
            json!({"$retainKeys": ["spec"]}),
            json!({"metadata": {"$patch": "replace"}}),
            json!({"metadata": null}),
        ] {
            assert_eq!(overlay(&object, &patch), Ok(Some(expected.clone())), "{patch}");
        }
        expected["metadata"] = json!({"name": "new"});
        let named = json!({"metadata": {"$patch": "replace", "name": "new", "namespace": null}});
        assert_eq!(overlay(&object, &named), Ok(Some(expected)));
    }
    let replacement = json!({"$patch": "replace", "name": "b"});
    let fragment = Overlay::new().kind("RoleRef").apply(&json!({"kind": "Role"}), &replacement);
    assert_eq!(fragment, Ok(Some(json!({"name": "b"}))));
}
