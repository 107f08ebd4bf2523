//! Patches and the `resourceVersion`.

use kubepatch::{ClientSideApply, Diff, ErrorKind, PatchType};
use serde_json::{Value, json};

fn object(version: Option<&str>, value: &str) -> Value {
    let mut object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": value}});
    if let Some(version) = version {
        object["metadata"]["resourceVersion"] = version.into();
    }
    object
}

#[test]
fn a_lock_carries_the_version_that_was_read() {
    let locked = json!({"data": {"k": "2"}, "metadata": {"resourceVersion": "7"}});
    for patch_type in [PatchType::Strategic, PatchType::Merge] {
        let diff = Diff::new().patch_type(patch_type).lock(true);
        for modified in [None, Some("7"), Some("3")].map(|version| object(version, "2")) {
            assert_eq!(diff.two_way(&object(Some("7"), "1"), &modified).as_ref(), Ok(&locked));
            assert_eq!(
                diff.three_way(&object(Some("1"), "1"), &modified, &object(Some("7"), "1"))
                    .as_ref(),
                Ok(&locked)
            );
        }
    }
    let operations = Diff::new()
        .patch_type(PatchType::Json)
        .lock(true)
        .two_way(&object(Some("7"), "1"), &object(None, "2"));
    assert_eq!(
        operations,
        Ok(json!([
            {"op": "test", "path": "/metadata/resourceVersion", "value": "7"},
            {"op": "replace", "path": "/data/k", "value": "2"},
        ]))
    );
}

#[test]
fn a_lock_needs_a_version() {
    let error =
        Diff::new().lock(true).two_way(&object(None, "1"), &object(Some("7"), "2")).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::InvalidValue, ".metadata.resourceVersion".into())
    );
}

#[test]
fn only_a_faithful_patch_deletes_the_version() {
    let (read, edited) = (object(Some("7"), "1"), object(None, "1"));
    let mut bare = edited.clone();
    bare.as_object_mut().unwrap().remove("metadata");
    for patch_type in [PatchType::Strategic, PatchType::Merge] {
        let diff = Diff::new().patch_type(patch_type);
        assert_eq!(diff.two_way(&read, &edited), Ok(json!({})));
        assert_eq!(diff.three_way(&read, &edited, &read), Ok(json!({})));
        assert_eq!(diff.two_way(&read, &bare), Ok(json!({"metadata": {"name": null}})));
        assert_eq!(diff.three_way(&read, &bare, &read), Ok(json!({"metadata": {"name": null}})));
        assert_eq!(
            diff.faithful(true).two_way(&read, &edited),
            Ok(json!({"metadata": {"resourceVersion": null}}))
        );
    }
}

#[test]
fn a_null_version_is_not_another_writers_change() {
    let original = json!({"metadata": {"resourceVersion": null}});
    let careful = Diff::new().kind("Pod").overwrite(false);
    assert_eq!(careful.three_way(&original, &json!({}), &original), Ok(json!({"metadata": null})));
}

#[test]
fn keeping_the_version_does_not_hide_metadata_of_the_wrong_type() {
    let mut edited = object(None, "1");
    edited["metadata"] = false.into();
    assert_eq!(kubepatch::diff(&object(Some("7"), "1"), &edited), Ok(json!({"metadata": false})));
}

#[test]
fn a_patch_that_replaces_a_list_is_locked_by_default() {
    let service = |version: &str, protocols: &[&str]| {
        let ports = protocols.iter().map(|protocol| json!({"port": 53, "protocol": protocol}));
        let metadata = json!({"name": "dns", "resourceVersion": version});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": Vec::from_iter(ports)}})
    };
    let lock_of = |patch: kubepatch::Result<Value>| {
        patch.expect("there is a patch")["metadata"]["resourceVersion"].take()
    };
    let read = service("7", &["TCP"]);
    let wanted = service("7", &["TCP", "UDP"]);
    for (diff, expected) in [
        (Diff::new(), json!("7")),
        (Diff::new().lock(false), Value::Null),
        (Diff::new().faithful(true), Value::Null),
        (Diff::new().patch_type(PatchType::Merge), Value::Null),
    ] {
        assert_eq!(lock_of(diff.two_way(&read, &wanted)), expected);
        assert_eq!(lock_of(diff.three_way(&read, &wanted, &read)), expected);
    }
    let sent = |apply: ClientSideApply<'_>| {
        lock_of(apply.plan(Some(&read), &wanted).map(|plan| plan.patch.unwrap_or_default()))
    };
    assert_eq!(sent(ClientSideApply::new()), "7");
    assert_eq!(sent(ClientSideApply::new().lock(false)), Value::Null);

    assert_eq!(lock_of(kubepatch::diff(&read, &service("7", &["UDP"]))), Value::Null);
    let unversioned = kubepatch::diff(&service("", &["TCP"]), &service("", &["TCP", "UDP"]));
    assert_eq!(lock_of(unversioned), Value::Null);
}
