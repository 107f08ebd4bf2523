//! `ephemeralcontainers`, `resize`, `finalize` and `approval`, and the subresources that are not modelled.

use kubepatch::{ErrorKind, PatchType, Preview, Result, Via, WarningCode, Write};
use serde_json::{Value, json};

use crate::support::*;

fn pod(spec: Value) -> Value {
    object("v1", "Pod", json!({"spec": spec}))
}

fn app(image: &str, cpu: &str) -> Value {
    json!({"name": "app", "image": image, "resources": {"requests": {"cpu": cpu}}})
}

fn live_pod() -> Result<Value> {
    Write::by("ci").apply(None, &pod(json!({"containers": [app("app:1", "1")]})))
}

fn owned_by(manager: &str, object: &Value) -> Result<Vec<String>> {
    let owners = kubepatch::owners(object)?.into_iter().filter(|owner| owner.manager == manager);
    Ok(owners.map(|owner| owner.path.to_string()).collect())
}

#[test]
fn ephemeralcontainers_takes_only_its_list() -> Result<()> {
    let live = live_pod()?;
    let spec = json!({"containers": [app("app:2", "1")], "ephemeralContainers": [{"name": "debug", "image": "sh:1"}]});
    let body = merged(&pod(spec), &json!({"metadata": {"labels": {"a": "b"}}}));
    let stored = Write::by("debugger")
        .force(true)
        .subresource("ephemeralcontainers")
        .apply(Some(&live), &body)?;
    assert_eq!(stored["spec"]["ephemeralContainers"][0]["image"], "sh:1");
    assert_eq!(stored["spec"]["containers"], live["spec"]["containers"]);
    assert_eq!(
        (stored["metadata"].get("labels"), &stored["metadata"]["generation"]),
        (None, &json!(2))
    );
    // The server tracks the whole manifest all the same.
    assert!(owned_by("debugger", &stored)?.contains(&".metadata.labels.a".to_owned()));
    Ok(())
}

#[test]
fn resize_takes_only_resources() -> Result<()> {
    let (live, body) = (live_pod()?, pod(json!({"containers": [app("app:2", "2")]})));
    let (resizer, cpu) = (
        Write::by("vpa").subresource("resize"),
        r#".spec.containers[name="app"].resources.requests.cpu"#,
    );
    let image = r#".spec.containers[name="app"].image"#;
    let refusal = resizer.apply(Some(&live), &body).expect_err("ci owns both");
    assert_eq!(
        refusal.conflicts().iter().map(|it| it.path.to_string()).collect::<Vec<_>>(),
        [image, cpu]
    );

    let stored = resizer.patch(Some(&live), &body, PatchType::Strategic)?;
    assert_eq!(
        stored["spec"]["containers"][0],
        merged(&live["spec"]["containers"][0], &app("app:1", "2"))
    );
    assert_eq!(stored["metadata"]["generation"], 2);
    assert_eq!(owned_by("vpa", &stored)?, [image, cpu]);
    Ok(())
}

#[test]
fn finalize_changes_a_namespaces_finalizers_by_put() -> Result<()> {
    let live = Write::by("ci").create(&object("v1", "Namespace", json!({})))?;
    let body =
        merged(&live, &json!({"spec": {"finalizers": []}, "status": {"phase": "Terminating"}}));
    assert_eq!(Write::by("admin").update(Some(&live), &body)?["spec"], live["spec"]);
    let finalize = Write::by("admin").subresource("finalize");
    let stored = finalize.update(Some(&live), &body)?;
    assert_eq!((&stored["spec"], &stored["status"]), (&json!({}), &live["status"]));
    assert_refused(
        finalize.patch(Some(&live), &body, PatchType::Merge),
        405,
        ErrorKind::Rejected,
        "",
    );
    Ok(())
}

#[test]
fn approval_takes_the_conditions_and_dates_them() -> Result<()> {
    let labels = json!({"metadata": {"labels": {"a": "b"}}});
    let request = object("certificates.k8s.io/v1", "CertificateSigningRequest", labels);
    let live = Write::by("ci").validate(false).create(&request)?;
    let patch = json!({"status": {"certificate": "YQ==", "conditions": [{"type": "Approved", "status": "True"}]}});
    let stored = Write::by("admin").validate(false).now(NOW).subresource("approval").patch(
        Some(&live),
        &patch,
        PatchType::Merge,
    )?;
    let approved = json!({"type": "Approved", "status": "True", "lastUpdateTime": NOW, "lastTransitionTime": NOW});
    assert_eq!(stored["status"], json!({"conditions": [approved]}));
    let owned = owned_by("admin", &stored)?;
    let owns = |field| owned.iter().any(|path| path.starts_with(field));
    assert!(owns(".status.conditions") && !owns(".status.certificate"), "{owned:?}");
    Ok(())
}

#[test]
fn a_subresource_that_is_not_modelled_is_no_404() -> Result<()> {
    let write = |live: &Value, name| Write::by("a").subresource(name).update(Some(live), live);
    let (pod, account) = (live_pod()?, object("v1", "ServiceAccount", json!({})));
    for (live, name) in [(&pod, "eviction"), (&pod, "binding"), (&pod, "log"), (&account, "token")]
    {
        assert!(write(live, name).is_err_and(|error| error.to_string().contains("not modelled")));
        assert_refused(write(live, name), 501, ErrorKind::Rejected, "");
    }
    for (live, name) in [(&pod, "token"), (&pod, "scale"), (&account, "resize")] {
        assert_refused(write(live, name), 404, ErrorKind::Rejected, "");
    }
    Ok(())
}

#[test]
fn a_preview_names_what_a_subresource_ignores() -> Result<()> {
    let live = live_pod()?;
    let warned = |subresource, patch: Value| -> Result<Vec<String>> {
        let preview = Preview::new().via(Via::Strategic).subresource(subresource);
        let warnings = preview.run(Some(&live), &patch)?.warnings;
        let ignored = warnings.iter().filter(|it| it.code == WarningCode::NeedsSubresource);
        Ok(ignored.map(|warning| warning.path.to_string()).collect())
    };
    let spec = |image| json!({"spec": {"containers": [app(image, "2")]}});
    assert_eq!(warned("resize", spec("app:1"))?, [""; 0]);
    assert_eq!(warned("resize", spec("app:2"))?, [r#".spec.containers[name="app"].image"#]);
    let debug = json!({"spec": {"ephemeralContainers": [{"name": "debug", "image": "sh:1"}]}});
    assert_eq!(warned("ephemeralcontainers", debug.clone())?, [""; 0]);
    assert_eq!(warned("resize", debug)?, [".spec.ephemeralContainers"]);
    let labelled = json!({"metadata": {"labels": {"a": "b"}}});
    assert_eq!(warned("ephemeralcontainers", labelled)?, [".metadata.labels"]);
    Ok(())
}
