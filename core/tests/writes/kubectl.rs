//! What kubectl does around a server's writes.

use kubepatch::{
    ClientSideApply, ErrorKind, Hint, Operation, PatchType, Preview, Reason, Via, Write,
};
use serde_json::{Value, json};

fn deployment(replicas: Option<u32>, variables: &[&str]) -> Value {
    let env: Vec<_> = variables.iter().map(|name| json!({"name": name, "value": "1"})).collect();
    let mut manifest = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"},
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {"containers": [{"name": "app", "image": "app:1", "env": env}]},
        }},
    });
    replicas.into_iter().for_each(|count| manifest["spec"]["replicas"] = count.into());
    manifest
}

fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": data})
}

fn managers(object: &Value) -> Vec<&str> {
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.filter_map(|entry| entry["manager"].as_str()).collect()
}

#[test]
fn kubectl_server_side_removes_what_client_side_apply_left() -> kubepatch::Result<()> {
    let live =
        Preview::new().via(Via::ClientSide).create(&deployment(Some(5), &["KEEP", "OLD"]))?.object;
    let manifest = deployment(None, &["KEEP"]);
    assert!(!Preview::new().field_manager("kubectl").run(Some(&live), &manifest)?.changed);

    let kubectl = Preview::new().via(Via::KubectlServerSide);
    for (preview, owners) in [
        (kubectl, vec!["kubectl", "kubectl-last-applied"]),
        (kubectl.field_manager("ci"), vec!["ci"]),
    ] {
        let stored = preview.run(Some(&live), &manifest)?.object;
        assert_eq!(stored["spec"]["replicas"], 1);
        assert_eq!(
            stored["spec"]["template"]["spec"]["containers"][0]["env"],
            json!([{"name": "KEEP", "value": "1"}])
        );
        let mut found = managers(&stored);
        found.sort_unstable();
        assert_eq!(found, owners);
        assert!(!preview.run(Some(&stored), &manifest)?.needs_write);
    }
    Ok(())
}

#[test]
fn a_client_side_create_drops_nulls_but_records_them() -> kubepatch::Result<()> {
    let manifest = config_map(json!({"a": null, "b": "1"}));
    let body = kubepatch::client_side_apply(None, &manifest)?.manifest;
    assert_eq!(body["data"], json!({"b": "1"}));
    assert!(body["metadata"]["annotations"].to_string().contains(r#"\"a\":null"#));
    assert_eq!(
        Preview::new().via(Via::ClientSide).create(&manifest)?.object["data"],
        json!({"b": "1"})
    );
    Ok(())
}

#[test]
fn a_client_side_lock_needs_a_live_version() -> kubepatch::Result<()> {
    let (locking, manifest) = (ClientSideApply::new().lock(true), config_map(json!({"a": "2"})));
    assert_eq!(locking.plan(None, &manifest)?.patch, None);
    let mut live = config_map(json!({"a": "1"}));
    assert_eq!(
        locking.plan(Some(&live), &manifest)?,
        kubepatch::client_side_apply(Some(&live), &manifest)?
    );
    live["metadata"]["resourceVersion"] = "7".into();
    let patch = locking.plan(Some(&live), &manifest)?.patch.unwrap_or_default();
    assert_eq!(patch["metadata"]["resourceVersion"], "7");
    Ok(())
}

#[test]
fn an_item_of_a_list_takes_its_type_from_the_body() -> kubepatch::Result<()> {
    let manifest = config_map(json!({"a": "1"}));
    for via in [
        Via::ServerSide,
        Via::KubectlServerSide,
        Via::ClientSide,
        Via::Update,
        Via::Strategic,
        Via::Merge,
    ] {
        let preview = Preview::new().via(via).field_manager("ci");
        let first = if via == Via::ClientSide { via } else { Via::ServerSide };
        let live = preview.via(first).create(&manifest)?.object;
        let item = json!({"metadata": live["metadata"], "data": live["data"]});
        let report = preview.run(Some(&item), &manifest)?;
        assert!(!report.changed && !report.needs_write, "{via}: {report}");
        assert_eq!(report.object["kind"], "ConfigMap");
    }
    Ok(())
}

#[test]
fn a_conflict_with_ones_own_update_suggests_migrating() -> kubepatch::Result<()> {
    let live = Write::by("ci").create(&config_map(json!({"a": "1"})))?;
    let refusal = |manager| {
        Write::by(manager).apply(Some(&live), &config_map(json!({"a": "2"}))).unwrap_err()
    };
    let own = refusal("ci");
    assert_eq!(
        (own.hints(), own.conflicts()[0].operation),
        (&[Hint::Migrate][..], Some(Operation::Update))
    );
    assert!(own.spelled(|_| "mend it").ends_with(": .data.a; mend it"), "{own}");
    assert!(own.status().is_some_and(|status| !status.to_string().contains("migrate")));
    assert_eq!(refusal("alice").hints(), []);
    Ok(())
}

#[test]
fn validate_lists_what_kubectl_create_would_hear() -> kubepatch::Result<()> {
    let causes = |object: &Value| -> kubepatch::Result<Vec<_>> {
        Ok(kubepatch::validate(object)?
            .into_iter()
            .map(|error| (error.reason, error.field))
            .collect())
    };
    let mut object = deployment(Some(1), &["A"]);
    object["metadata"]["resourceVersion"] = "7".into();
    assert_eq!(causes(&object)?, []);

    object["spec"]["replcas"] = 2.into();
    object["metadata"]["name"] = "Web".into();
    assert_eq!(
        causes(&object)?,
        [(Reason::NotSupported, "spec.replcas".into()), (Reason::Invalid, "metadata.name".into())]
    );
    assert_eq!(
        kubepatch::validate(&object)?[0].cure.as_deref(),
        Some(r#"did you mean "replicas"?"#)
    );

    object["spec"]["replicas"] = "two".into();
    assert_eq!(causes(&object)?, [(Reason::TypeInvalid, "spec.replicas".into())]);
    object["kind"] = "Deploymnet".into();
    assert_eq!(causes(&object).unwrap_err().kind(), ErrorKind::UnknownKind);
    Ok(())
}

#[test]
fn a_create_generates_a_name_or_asks_for_one() -> kubepatch::Result<()> {
    let create = |metadata| {
        Write::by("ci")
            .create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}))
    };
    assert_eq!(create(json!({"generateName": "app-"}))?["metadata"]["name"], "app-xxxxx");
    assert_eq!(create(json!({"generateName": "app-", "name": "own"}))?["metadata"]["name"], "own");
    assert_eq!(
        create(json!({"generateName": "a".repeat(100)}))?["metadata"]["name"],
        "a".repeat(58) + "xxxxx"
    );
    let versioned = create(json!({"name": "own", "resourceVersion": "7"})).unwrap_err();
    assert_eq!(versioned.status().map(|status| &status["code"]), Some(&json!(500)));
    let refused = create(json!({})).unwrap_err();
    assert_eq!(
        (refused.causes()[0].reason, &*refused.causes()[0].field),
        (Reason::Required, "metadata.name")
    );
    Ok(())
}

#[test]
fn a_variable_named_like_a_directive_does_not_change_the_status_code() -> kubepatch::Result<()> {
    let live = Write::by("ci").apply(None, &deployment(None, &["$retainKeys"]))?;
    let code = |variable| {
        let patch = json!({"spec": {"template": {"spec": {"containers": [{"name": "app", "env": [variable]}]}}}});
        let refused = Write::by("ci").patch(Some(&live), &patch, PatchType::Strategic).unwrap_err();
        refused.status().map(|status| status["code"].clone())
    };
    assert_eq!(code(json!({"name": "$retainKeys", "$setElementOrder/value": 1})), Some(500.into()));
    assert_eq!(
        code(json!({"name": "$retainKeys", "$retainKeys": ["name"], "value": "2"})),
        Some(400.into())
    );
    Ok(())
}

#[test]
fn paths_that_repeat_a_long_key_meet_the_result_limit() -> kubepatch::Result<()> {
    let pod = |value: &str| {
        let env: Vec<_> =
            (0..1000).map(|n| json!({"name": format!("V{n}"), "value": value})).collect();
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "n".repeat(100_000), "env": env}]}})
    };
    let live = Write::by("ci").validate(false).apply(None, &pod("1"))?;
    assert_eq!(kubepatch::owners(&live).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(
        Write::by("alice").validate(false).apply(Some(&live), &pod("2")).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        kubepatch::Diff::new()
            .overwrite(false)
            .three_way(&pod("0"), &pod("1"), &pod("2"))
            .unwrap_err()
            .kind(),
        ErrorKind::Limit
    );

    let nested = |value: u32| json!({"k".repeat(100_000): (0..1000).map(|n| (n.to_string(), value.into())).collect::<serde_json::Map<_, _>>()});
    let diff = |patch_type| kubepatch::Diff::new().patch_type(patch_type);
    assert_eq!(
        diff(PatchType::Json).two_way(&nested(1), &nested(2)).unwrap_err().kind(),
        ErrorKind::Limit
    );
    let conflicting =
        diff(PatchType::Merge).overwrite(false).three_way(&nested(0), &nested(1), &nested(2));
    assert_eq!(conflicting.unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_patch_that_leaves_a_wrong_type_is_blamed_on_the_patch() -> kubepatch::Result<()> {
    let live = Write::by("ci").apply(None, &deployment(None, &[]))?;
    let refused = Write::by("ci")
        .patch(Some(&live), &json!({"spec": {"replicas": "two"}}), PatchType::Merge)
        .unwrap_err();
    let [cause] = refused.causes() else { panic!("{refused}") };
    assert_eq!(
        (refused.kind(), &*cause.field, &*cause.path.to_string()),
        (ErrorKind::InvalidValue, "patch", ".spec.replicas")
    );
    Ok(())
}

#[test]
fn replacing_is_no_cure_for_an_object_that_is_being_deleted() -> kubepatch::Result<()> {
    let mut live = Write::by("ci").apply(None, &config_map(json!({})))?;
    live["metadata"]["deletionTimestamp"] = "2026-01-02T15:04:05Z".into();
    let report = Preview::new()
        .via(Via::Merge)
        .run(Some(&live), &json!({"metadata": {"finalizers": ["a/b"]}}))?;
    assert_eq!((report.errors.len(), report.needs_replace), (1, false));
    Ok(())
}

#[test]
fn a_bare_container_sent_to_a_subresource_draws_a_warning() -> kubepatch::Result<()> {
    let container = json!({"name": "app", "image": "app"});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container]}});
    let live = Write::by("ci").apply(None, &pod)?;
    let report = Preview::new()
        .via(Via::Strategic)
        .subresource("ephemeralcontainers")
        .run(Some(&live), &container)?;
    assert!(!report.changed);
    assert_eq!(
        report.warnings.iter().map(|it| it.code.as_str()).collect::<Vec<_>>(),
        ["unknown-field"; 2]
    );
    Ok(())
}

#[test]
fn a_hint_after_a_list_of_conflicts_has_its_own_line() -> kubepatch::Result<()> {
    let live = Write::by("ci").create(&config_map(json!({"a": "1", "b": "1"})))?;
    let manifest = config_map(json!({"a": "2", "b": "2"}));
    let error = Write::by("ci").apply(Some(&live), &manifest).unwrap_err();
    assert!(error.spelled(|_| "mend it").ends_with("\n- .data.b\nmend it"), "{error}");
    Ok(())
}

#[test]
fn an_unknown_field_that_the_server_has_stored_is_no_error() -> kubepatch::Result<()> {
    let (preview, plain) = (Preview::new().via(Via::ClientSide), config_map(json!({"a": "1"})));
    let mut newer = plain.clone();
    newer["futureField"] = json!(true);
    assert_eq!(preview.run(Some(&newer), &newer)?.errors, []);
    assert_eq!(preview.run(Some(&plain), &newer)?.errors[0].field, "futureField");
    Ok(())
}
