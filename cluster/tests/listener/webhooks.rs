//! Mutating and validating webhooks.

use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use base64::prelude::{BASE64_STANDARD, Engine};
use kubepatch_cluster::Cluster;
use rcgen::{BasicConstraints, IsCa, KeyPair};
use serde_json::{Value, json};

use crate::api::{Answer, CONFIG_MAPS, Client, MERGE, NAMESPACES, named};
use crate::conversion;
use crate::hook::{self, Authority, Hook, Identity, Seen, eventually, for_host};

const MUTATING: &str = "MutatingWebhookConfiguration";
const VALIDATING: &str = "ValidatingWebhookConfiguration";

/// For every write to a ConfigMap, unless `fields` says otherwise.
fn webhook(name: &str, client_config: Value, fields: Value) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]});
    let mut webhook = json!({
        "name": format!("{name}.example.com"),
        "clientConfig": client_config,
        "rules": [rule],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "timeoutSeconds": 30,
    });
    webhook.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    webhook
}

fn configure(cluster: &Cluster, kind: &str, webhooks: &[Value]) {
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": kind,
        "metadata": {"name": "test"},
        "webhooks": webhooks,
    });
    cluster.seed(configuration.to_string()).unwrap();
}

fn cluster_with(kind: &str, hook: &Hook, fields: Value) -> Cluster {
    let cluster = Cluster::new();
    configure(&cluster, kind, &[webhook("test", hook.client_config("/"), fields)]);
    cluster
}

fn allowed() -> Value {
    json!({"allowed": true})
}

fn allow(seen: &Seen) -> String {
    hook::answer(seen, &|_, _| allowed())
}

fn patched(path: &str, value: Value) -> Value {
    let patch = json!([{"op": "add", "path": path, "value": value}]).to_string();
    json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch)})
}

fn create(cluster: &Cluster) -> Answer {
    cluster.post(CONFIG_MAPS, &json!({"metadata": {"generateName": "a"}}))
}

#[test]
fn a_validating_webhook_sees_once_what_is_then_stored() {
    let hook = Hook::start(|path, _| match path {
        "/mutate" => patched("/data", json!({"by": "webhook"})),
        _ => json!({"allowed": true, "warnings": ["seen", ""]}),
    });
    let cluster = Cluster::new();
    configure(&cluster, MUTATING, &[webhook("m", hook.client_config("//mutate"), json!({}))]);
    configure(&cluster, VALIDATING, &[webhook("v", hook.client_config("/validate"), json!({}))]);
    let answer = create(&cluster);
    assert_eq!(answer.warnings, ["299 - \"seen\""]);
    let stored = answer.ok();
    assert_eq!(stored["data"], json!({"by": "webhook"}));

    let calls = hook.take_calls();
    let paths = Vec::from_iter(calls.iter().map(|call| &call.path));
    assert_eq!(paths, ["/mutate?timeout=30s", "/validate?timeout=30s"]);
    let request = &calls[1].review["request"];
    assert_eq!(request["userInfo"]["username"], "admin");
    let mut seen = request["object"].clone();
    seen["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
    assert_eq!(seen, stored);
    assert!(stored["metadata"]["managedFields"].is_array());
    assert_eq!(cluster.requests().len(), 1);
}

#[test]
fn a_denial_has_the_webhooks_status_and_stores_nothing() {
    let start = "admission webhook \"test.example.com\" denied the request";
    for (status, code, reason, end) in [
        (json!({"code": 403, "reason": "Forbidden", "message": "no"}), 403, "Forbidden", ": no"),
        (json!({"code": 200, "reason": "Never"}), 400, "Never", ": Never"),
        (Value::Null, 400, "", " without explanation"),
    ] {
        let hook = Hook::start(move |_, _| json!({"allowed": false, "status": status}));
        let cluster = cluster_with(VALIDATING, &hook, json!({"failurePolicy": "Ignore"}));
        assert_eq!(create(&cluster).refused(code, reason), format!("{start}{end}"));
        assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
    }
}

#[test]
fn a_webhook_that_asks_for_it_sees_a_later_ones_change() {
    let hook = Hook::start(|path, _| match path {
        "/changes" => patched("/data", json!({"a": "1"})),
        _ => allowed(),
    });
    let cluster = Cluster::new();
    let entry = |name: &str, policy: &str| {
        webhook(
            name,
            hook.client_config(&format!("/{name}")),
            json!({"reinvocationPolicy": policy}),
        )
    };
    let webhooks = [
        entry("never", "Never"),
        entry("before", "IfNeeded"),
        entry("changes", "IfNeeded"),
        entry("after", "IfNeeded"),
    ];
    configure(&cluster, MUTATING, &webhooks);
    create(&cluster).ok();
    let paths = hook.take_calls().into_iter().map(|it| it.path.replace("?timeout=30s", ""));
    assert_eq!(Vec::from_iter(paths), ["/never", "/before", "/changes", "/after", "/before"]);
}

#[test]
fn dry_runs_and_deletions_are_reviewed_and_seeds_are_not() {
    let hook = Hook::start(|_, _| allowed());
    let cluster = cluster_with(VALIDATING, &hook, json!({}));
    for index in 0..40 {
        cluster
            .seed(format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a{index}}}}}"))
            .unwrap();
    }
    cluster.post(&format!("{CONFIG_MAPS}?dryRun=All"), &named("b")).ok();
    cluster.delete(CONFIG_MAPS).ok();
    let calls = hook.take_calls();
    assert_eq!(calls.len(), 41);
    assert_eq!(calls[0].review["request"]["dryRun"], true);
    let deletion = &calls[1].review["request"];
    assert_eq!(deletion["operation"], "DELETE");
    assert!(deletion["object"].is_null() && deletion["oldObject"]["kind"] == "ConfigMap");
    assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
}

#[test]
fn a_bad_answer_fails_the_write_unless_failures_are_ignored() {
    type Reply = fn(&Seen) -> String;
    let replies: [(Reply, &str); 7] = [
        (|_| hook::ok("<html>"), "the answer is not JSON"),
        (|_| hook::ok("{}"), "it has no response"),
        (|_| hook::ok(r#"{"response": {"allowed": true}}"#), "expected response.uid="),
        (|_| "HTTP/1.1 307 Moved\r\nLocation: /b\r\n\r\n".to_owned(), "is not followed"),
        (|_| "HTTP/1.1 500 Oh\r\n\r\n".to_owned(), "the HTTP status 500"),
        (|_| hook::ok(&" ".repeat(17 << 20)), "longer than 16 MiB"),
        (|seen| hook::answer(seen, &|_, _| json!({"allowed": true, "patch": "W10="})), "patchType"),
    ];
    for (reply, cause) in replies {
        let hook = Hook::raw(reply);
        let cluster = cluster_with(MUTATING, &hook, json!({}));
        let message = create(&cluster).refused(500, "InternalError");
        assert!(message.contains("failed calling webhook \"test.example.com\""), "{message}");
        assert!(message.contains(cause), "{message}");
        assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
        create(&cluster_with(MUTATING, &hook, json!({"failurePolicy": "Ignore"}))).ok();
    }
}

#[test]
fn a_patch_that_breaks_the_object_is_never_ignored() {
    for (path, value, code) in [
        ("/absent/key", json!(1), 500),
        ("/data", json!([1]), 500),
        ("/kind", json!("Secret"), 500),
        ("/metadata/namespace", json!("kube-system"), 400),
        ("/metadata/name", json!("Bad_Name"), 422),
    ] {
        let hook = Hook::start(move |_, _| patched(path, value.clone()));
        let cluster = cluster_with(MUTATING, &hook, json!({"failurePolicy": "Ignore"}));
        let before = cluster.version();
        assert_eq!(create(&cluster).code, code, "{path}");
        assert_eq!(cluster.version(), before);
    }
}

#[test]
fn a_webhook_cannot_rename_an_object() {
    let hook = Hook::start(|_, _| patched("/metadata/name", json!("b")));
    let cluster = cluster_with(MUTATING, &hook, json!({}));
    cluster.seed("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}").unwrap();
    let answer = cluster.patch(&format!("{CONFIG_MAPS}/a"), MERGE, &json!({}));
    assert!(answer.refused(422, "Invalid").ends_with("\"b\": field is immutable"));
    assert_eq!(cluster.names(CONFIG_MAPS), ["a"]);
}

#[test]
fn a_webhook_may_change_the_owners_but_not_spoil_them() {
    let hook = Hook::start(|_, request| match request["name"].as_str() {
        Some("renamed") => patched("/metadata/managedFields/0/manager", json!("webhook")),
        _ => patched("/metadata/managedFields/0/operation", json!("Neither")),
    });
    let cluster = cluster_with(MUTATING, &hook, json!({}));
    for (name, manager, warnings) in [("renamed", "webhook", 0), ("spoilt", "ci", 1)] {
        let body = json!({"metadata": {"name": name}, "data": {"a": "1"}});
        let answer = cluster.post(&format!("{CONFIG_MAPS}?fieldManager=ci"), &body);
        assert_eq!(answer.warnings.len(), warnings);
        let entry = &answer.ok()["metadata"]["managedFields"][0];
        assert_eq!((&entry["manager"], &entry["operation"]), (&json!(manager), &json!("Update")));
    }
}

#[test]
fn a_validating_webhook_sees_the_owners_that_were_put_back_in_a_status() {
    let hook = Hook::start(|_, _| patched("/metadata/managedFields", json!([{}])));
    let validator = Hook::start(|_, _| allowed());
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["namespaces/status"]});
    let fields = json!({"rules": [rule]});
    let cluster = cluster_with(MUTATING, &hook, fields.clone());
    configure(&cluster, VALIDATING, &[webhook("test", validator.client_config("/"), fields)]);

    let stored = cluster.patch(&format!("{NAMESPACES}/default/status"), MERGE, &json!({})).ok();
    let seen = &validator.take_calls()[0].review["request"]["object"];
    assert_eq!(seen["metadata"]["managedFields"], stored["metadata"]["managedFields"]);
}

#[test]
fn a_collection_is_deleted_up_to_the_first_refusal() {
    let hook = Hook::start(
        |_, request| json!({"allowed": request["oldObject"]["metadata"]["name"] != "b"}),
    );
    let cluster = cluster_with(VALIDATING, &hook, json!({}));
    for name in ["a", "b", "c"] {
        cluster.post(CONFIG_MAPS, &named(name)).ok();
    }
    hook.take_calls();
    assert_eq!(cluster.delete(CONFIG_MAPS).code, 400);
    assert_eq!(cluster.names(CONFIG_MAPS), ["b", "c"]);
    assert_eq!(hook.take_calls()[0].review["request"]["name"], Value::Null);
}

#[test]
fn a_pod_that_is_stopping_is_not_reviewed_again() {
    const POD: &str = "/api/v1/namespaces/default/pods/a";
    let hook = Hook::start(|_, _| allowed());
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["pods"]});
    let cluster = cluster_with(VALIDATING, &hook, json!({"rules": [rule]}));
    let spec = "{nodeName: node, containers: [{name: a, image: a}]}";
    cluster
        .seed(format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {spec}}}"))
        .unwrap();
    for (query, calls) in [("", 1), ("", 0), ("?gracePeriodSeconds=0", 1)] {
        cluster.delete(&format!("{POD}{query}")).ok();
        assert_eq!(hook.take_calls().len(), calls);
    }
}

#[test]
fn a_failed_match_condition_does_not_name_an_object_by_its_prefix() {
    let hook = Hook::start(|_, _| allowed());
    let conditions = json!([{"name": "a", "expression": "object.data.a == ''"}]);
    let cluster = cluster_with(MUTATING, &hook, json!({"matchConditions": conditions}));
    assert!(create(&cluster).refused(403, "Forbidden").starts_with("configmaps is forbidden: "));
}

#[test]
fn a_webhook_that_calls_itself_or_never_leaves_its_object_alone_comes_to_an_end() {
    let cluster = Cluster::new();
    let same_cluster = cluster.clone();
    let edits = AtomicUsize::new(0);
    let hook = Hook::start(move |_, request| {
        if request["operation"] == "CREATE" {
            return json!({"allowed": create(&same_cluster).code == 201});
        }
        let data = json!({"edit": edits.fetch_add(1, Ordering::SeqCst).to_string()});
        let edited = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data});
        same_cluster.seed(edited.to_string()).unwrap();
        allowed()
    });
    configure(&cluster, VALIDATING, &[webhook("test", hook.client_config("/"), json!({}))]);
    // The innermost call fails, unless a slow machine lets the outermost time out first.
    assert!(matches!(create(&cluster).code, 400 | 500));
    assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);

    cluster.seed("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}").unwrap();
    let path = format!("{CONFIG_MAPS}/a");
    assert_eq!(cluster.patch(&path, MERGE, &json!({"data": {"client": "1"}})).code, 504);
    assert_eq!(cluster.get(&path).ok()["data"]["client"], Value::Null);
}

#[test]
fn a_webhook_that_hangs_holds_up_its_own_request_alone() {
    let gate = Arc::new(Barrier::new(2));
    let in_hook = gate.clone();
    let hook = Hook::start(move |_, _| {
        in_hook.wait();
        in_hook.wait();
        allowed()
    });
    let cluster = cluster_with(VALIDATING, &hook, json!({}));
    std::thread::scope(|scope| {
        let held = scope.spawn(|| create(&cluster).code);
        gate.wait();
        cluster.post(NAMESPACES, &named("shop")).ok();
        assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
        gate.wait();
        assert_eq!(held.join().unwrap(), 201);
    });

    // It accepts a connection, and says nothing.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = json!({"url": format!("https://{}", silent.local_addr().unwrap()), "caBundle": hook.ca_bundle()});
    configure(&cluster, VALIDATING, &[webhook("test", config, json!({"timeoutSeconds": 1}))]);
    assert!(create(&cluster).refused(500, "InternalError").ends_with("context deadline exceeded"));
    drop(silent);
    assert!(create(&cluster).refused(500, "InternalError").ends_with("connection refused"));
}

#[test]
fn a_write_starts_again_when_the_webhook_has_changed_its_object() {
    const OBJECT: &str = "/api/v1/namespaces/default/configmaps/a";
    let cluster = Cluster::new();
    cluster.post(CONFIG_MAPS, &named("a")).ok();
    let same_cluster = cluster.clone();
    let is_first = AtomicBool::new(true);
    let hook = Hook::start(move |_, _| {
        if is_first.swap(false, Ordering::SeqCst) {
            same_cluster.patch(OBJECT, MERGE, &json!({"data": {"webhook": "1"}})).ok();
        }
        allowed()
    });
    configure(&cluster, VALIDATING, &[webhook("test", hook.client_config("/"), json!({}))]);
    let stored = cluster.patch(OBJECT, MERGE, &json!({"data": {"client": "1"}})).ok();
    assert_eq!(stored["data"], json!({"client": "1", "webhook": "1"}));
    assert_eq!(hook.take_calls()[2].review["request"]["object"]["data"], stored["data"]);
}

#[test]
fn a_service_is_reached_through_its_route_and_no_other_host_at_all() {
    let authority = Authority::new();
    let identity = authority.sign(for_host("hooks.shop.svc"));
    let hook = Hook::with_identity(&identity, authority.pem, allow);
    let cluster = Cluster::new();
    let service = json!({"namespace": "shop", "name": "hooks", "path": "/validate"});
    let config = json!({"service": service, "caBundle": hook.ca_bundle()});
    configure(&cluster, VALIDATING, &[webhook("test", config, json!({}))]);
    assert!(
        create(&cluster)
            .refused(500, "InternalError")
            .contains("route_service(\"shop\", \"hooks\"")
    );
    let plain = hook.url.replace("https", "http");
    assert_eq!(cluster.route_service("shop", "hooks", &plain).unwrap_err().code(), 400);
    cluster.route_service("shop", "hooks", &hook.url).unwrap();
    create(&cluster).ok();
    assert_eq!(hook.take_calls()[0].path, "/validate?timeout=30s");

    let elsewhere = json!({"url": "https://webhook.invalid/validate"});
    configure(&cluster, VALIDATING, &[webhook("test", elsewhere, json!({}))]);
    assert!(create(&cluster).refused(500, "InternalError").contains("loopback addresses only"));
}

#[test]
fn the_certificate_must_be_in_the_bundle_or_signed_by_it_and_valid() {
    let code = |identity: &Identity, trusted: String| {
        let hook = Hook::with_identity(identity, trusted, allow);
        create(&cluster_with(VALIDATING, &hook, json!({}))).code
    };
    let authority = Authority::new();
    let signed = authority.sign(for_host("127.0.0.1"));
    assert_eq!(code(&signed, signed.certificate.pem()), 201);
    assert_eq!(code(&signed, Authority::new().pem), 500);
    assert_eq!(code(&signed, String::new()), 500);

    let mut params = for_host("127.0.0.1");
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let key = KeyPair::generate().unwrap();
    let own_authority = Identity { certificate: params.self_signed(&key).unwrap(), key };
    assert_eq!(code(&own_authority, own_authority.certificate.pem()), 201);

    let mut expired = for_host("127.0.0.1");
    expired.not_after = rcgen::date_time_ymd(2000, 1, 1);
    for faulty in [authority.sign(expired), authority.sign(for_host("other.example.com"))] {
        assert_eq!(code(&faulty, faulty.certificate.pem()), 500);
        assert_eq!(code(&faulty, authority.pem.clone()), 500);
    }
}

#[test]
fn a_controllers_writes_pass_webhooks_and_a_refused_one_is_tried_again() {
    let hook = Hook::start(
        |_, request| json!({"allowed": request["oldObject"]["metadata"]["name"] != "kept", "status": {"message": "keep it"}}),
    );
    let cluster = Cluster::new();
    cluster.post(NAMESPACES, &named("shop")).ok();
    for name in ["a", "kept", "z"] {
        cluster.post("/api/v1/namespaces/shop/configmaps", &named(name)).ok();
    }
    configure(&cluster, VALIDATING, &[webhook("test", hook.client_config("/"), json!({}))]);
    cluster.delete("/api/v1/namespaces/shop").ok();
    eventually(|| {
        cluster.get("/api/v1/namespaces/shop").ok()["status"].to_string().contains("keep it")
    });
    assert_eq!(cluster.names("/api/v1/namespaces/shop/configmaps"), ["kept"]);
    let user = &hook.take_calls()[0].review["request"]["userInfo"]["username"];
    assert_eq!(user, "system:serviceaccount:kube-system:namespace-controller");

    cluster
        .delete("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/test")
        .ok();
    eventually(|| cluster.get("/api/v1/namespaces/shop").code == 404);
}

#[test]
fn a_webhook_for_another_version_gets_the_object_converted() {
    let hook = Hook::start(|path, request| match path {
        "/convert" => conversion::convert(path, request),
        _ => patched("/spec/size", json!(request["object"]["spec"]["size"].as_i64().unwrap() + 1)),
    });
    let cluster = conversion::cluster_with(&hook);
    let rule = json!({"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["gadgets"]});
    configure(
        &cluster,
        MUTATING,
        &[webhook("test", hook.client_config("/"), json!({"rules": [rule]}))],
    );
    let created = cluster.post(conversion::V2, &conversion::gadget("v2", "a", json!({"count": 1})));
    assert_eq!(created.ok()["spec"], json!({"count": 2}));
}

#[test]
fn a_deletion_is_reviewed_at_the_version_of_its_url() {
    let hook = Hook::start(|path, request| match path {
        "/convert" => conversion::convert(path, request),
        _ => allowed(),
    });
    let cluster = conversion::cluster_with(&hook);
    cluster.post(conversion::V2, &conversion::gadget("v2", "a", json!({"count": 1}))).ok();
    let rule = json!({"apiGroups": ["example.com"], "apiVersions": ["*"], "operations": ["DELETE"], "resources": ["gadgets"]});
    let fields = json!({"rules": [rule]});
    configure(&cluster, VALIDATING, &[webhook("test", hook.client_config("/"), fields)]);
    cluster.delete(&format!("{}/a", conversion::V2)).ok();
    let mut calls = hook.take_calls().into_iter();
    let request =
        &calls.find(|call| call.review["kind"] == "AdmissionReview").unwrap().review["request"];
    assert_eq!(request["requestKind"]["version"], "v2");
    assert_eq!(request["oldObject"]["spec"], json!({"count": 1}));
}
