//! Bad input gets the server's code, and the path.

use kubepatch::ErrorKind::*;
use kubepatch::{PatchType, Result, Write};
use serde_json::{Value, json};

use crate::support::*;

fn live() -> Value {
    let container = json!({"name": "a", "image": "a:1"});
    let pod = object("v1", "Pod", json!({"spec": {"containers": [container]}}));
    let stored = Write::by("ci").now(NOW).apply(None, &pod).expect("a valid Pod");
    merged(&stored, &json!({"metadata": {"uid": "u", "resourceVersion": "5"}}))
}

#[test]
fn bad_manifests() {
    let containers = |list: Value| json!({"spec": {"containers": list}});
    let table = [
        (json!({"kind": "Service"}), 400, Rejected, ".kind"),
        (json!({"apiVersion": null}), 400, Rejected, ".apiVersion"),
        (json!({"metadata": {"name": "b"}}), 400, Rejected, ".metadata.name"),
        (json!({"metadata": {"namespace": "b"}}), 400, Rejected, ".metadata.namespace"),
        (json!({"metadata": {"managedFields": []}}), 400, Rejected, ".metadata.managedFields"),
        (json!({"metadata": {"uid": "v"}}), 422, Rejected, ".metadata.uid"),
        (json!({"metadata": {"resourceVersion": "4"}}), 409, Stale, ".metadata.resourceVersion"),
        (
            json!({"metadata": {"resourceVersion": "x"}}),
            500,
            InvalidValue,
            ".metadata.resourceVersion",
        ),
        (json!({"metadata": 1}), 500, InvalidValue, ".metadata"),
        (
            containers(json!([{"name": "a", "Image": "b"}])),
            500,
            UnknownField,
            r#".spec.containers[name="a"].Image"#,
        ),
        (
            containers(json!([{"name": "a", "args": [1]}])),
            500,
            InvalidValue,
            r#".spec.containers[name="a"].args[0]"#,
        ),
        (containers(json!([{"name": "a"}, {"name": "a"}])), 500, InvalidValue, ".spec.containers"),
        (containers(json!([null])), 500, InvalidValue, ".spec.containers[0]"),
    ];
    for (members, code, kind, path) in table {
        assert_refused(
            Write::by("b").apply(Some(&live()), &object("v1", "Pod", members)),
            code,
            kind,
            path,
        );
    }
}

#[test]
fn a_bad_object_is_400_in_a_put_and_422_in_a_patch() {
    let table = [
        (json!({"kind": "Service"}), Rejected, ".kind"),
        (json!({"spec": {"hostname": 1}}), InvalidValue, ".spec.hostname"),
        (json!({"metadata": {"managedFields": "x"}}), InvalidValue, ".metadata.managedFields"),
        (
            json!({"metadata": {"managedFields": [{"time": "x"}]}}),
            InvalidValue,
            ".metadata.managedFields[0].time",
        ),
    ];
    for (patch, kind, path) in table {
        assert_refused(
            Write::by("b").update(Some(&live()), &merged(&live(), &patch)),
            400,
            kind,
            path,
        );
        assert_refused(
            Write::by("b").patch(Some(&live()), &patch, PatchType::Merge),
            422,
            kind,
            path,
        );
    }
}

#[test]
fn bad_patches() {
    let patch = |patch: Value, patch_type| {
        Write::by("b").validate(false).patch(Some(&live()), &patch, patch_type)
    };
    assert_refused(patch(json!([]), PatchType::Merge), 400, InvalidValue, "");
    assert_refused(patch(json!(1), PatchType::Strategic), 400, InvalidValue, "");
    assert_refused(patch(json!({}), PatchType::Json), 400, InvalidPatch, "");
    assert_refused(patch(json!([{"op": 1}]), PatchType::Json), 400, InvalidPatch, "[0]");
    assert_refused(
        patch(json!([{"op": "remove", "path": "/a"}]), PatchType::Json),
        422,
        InvalidPatch,
        ".a",
    );
    assert_refused(patch(vec![json!({}); 10_001].into(), PatchType::Json), 413, Limit, "");

    let strategic = |spec: Value| patch(json!({"spec": spec}), PatchType::Strategic);
    assert_refused(strategic(json!({"$retainKeys": 1})), 400, InvalidPatch, ".spec.$retainKeys");
    assert_refused(
        strategic(json!({"$setElementOrder": []})),
        400,
        InvalidPatch,
        ".spec.$setElementOrder",
    );
    let order = "$setElementOrder/containers";
    assert_refused(strategic(json!({order: 1})), 500, InvalidPatch, &format!(".spec.{order}"));

    let schema = widgets(json!({"type": "string"}));
    let (write, live) = (Write::by("b").validate(false).schema(&schema), widget(json!("a")));
    assert_refused(write.patch(Some(&live), &json!({}), PatchType::Strategic), 415, Rejected, "");
    assert_refused(
        write.patch(Some(&live), &json!({"spec": 1}), PatchType::Merge),
        422,
        InvalidValue,
        ".spec",
    );
}

#[test]
fn bad_requests() {
    let pod = object("v1", "Pod", json!({}));
    let apply = |write: Write| write.apply(Some(&live()), &pod);
    for manager in ["", "a\nb", &"a".repeat(129)] {
        assert_refused(apply(Write::by(manager)), 422, Rejected, "");
    }
    assert_refused(apply(Write::by("b").now("yesterday")), 400, InvalidValue, "");
    assert_refused(apply(Write::by("b").subresource("scale")), 404, Rejected, "");
    assert_refused(Write::by("b").apply(None, &widget(json!({}))), 404, UnknownKind, "");
    assert_refused(Write::by("b").apply(None, &json!([])), 400, InvalidValue, "");
    assert_refused(Write::by("b").apply(Some(&json!(1)), &pod), 400, InvalidValue, "");
    assert_refused(
        Write::by("b").apply(None, &json!({"apiVersion": "v1", "kind": "Pod"})),
        400,
        Rejected,
        ".metadata.name",
    );
    assert_refused(Write::by("b").apply(None, "{").map(Value::from), 400, Syntax, "");
}

#[test]
fn damaged_managed_fields() -> Result<()> {
    let good = entry("ci", "Apply", "v1", json!({"f:data": {"f:a": {}}}));
    let table = [
        (json!({"operation": "Patch"}), ".operation"),
        (json!({"apiVersion": null}), ".apiVersion"),
        (json!({"fieldsType": "FieldsV2"}), ".fieldsType"),
        (json!({"fieldsV1": {"f:data": []}}), ".fieldsV1.f:data"),
        (json!({"fieldsV1": {"k:{": {}}}), ".fieldsV1.k:{"),
    ];
    let manifest = config_map(json!({"a": "1"}));
    let sound = with_entries(manifest.clone(), json!([good]));
    for (damage, path) in table {
        let path = format!(".metadata.managedFields[0]{path}");
        let damaged = with_entries(manifest.clone(), json!([merged(&good, &damage)]));
        assert_refused(Write::by("b").apply(Some(&damaged), &manifest), 500, InvalidValue, &path);
        assert_eq!(kubepatch::owners(&damaged).expect_err("damaged").path().to_string(), path);
        // In the body of an update, the server ignores them.
        assert_eq!(Write::by("b").update(Some(&sound), &damaged)?, sound);
    }
    Ok(())
}

#[test]
fn a_live_object_from_a_newer_server_keeps_its_owners() -> Result<()> {
    let newer = entry("newer", "Apply", "v1", json!({"f:future": {"f:a": {}}}));
    let live = with_entries(object("v1", "ConfigMap", json!({"future": {"a": 1}})), json!([newer]));
    let stored = Write::by("ci").apply(Some(&live), &config_map(json!({"a": "1"})))?;
    assert_eq!(stored["metadata"]["managedFields"][0], newer);
    Ok(())
}
