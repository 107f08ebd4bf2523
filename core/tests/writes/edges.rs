//! Rare writes on which a server's verdict is surprising, and their near relatives.

use kubepatch::{PatchType, Release, Schema, Write};
use serde_json::{Value, json};

use crate::refusals::difference;
use crate::support::{assert_none_differs, merged, object, writes_in};

#[test]
fn edge_cases_get_the_servers_verdict() {
    let mut cases = writes_in(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../conformance/cases/validation/edges.jsonl"
    ));
    assert_eq!(cases.len(), 24);
    cases.iter_mut().for_each(|case| case["admission"] = "default".into());
    assert_none_differs(&cases, difference);
}

fn schema(version: &str) -> Schema {
    Schema::for_release(&Release::new(version).expect("a known version"))
}

/// The fields for which a release refuses a new object.
fn refused(version: &str, manifest: &Value) -> Vec<String> {
    let errors = schema(version).validate(manifest).expect("a known kind");
    errors.into_iter().map(|error| error.field).collect()
}

fn takes_patch(version: &str, live: &Value, patch: &Value) -> bool {
    let schema = schema(version);
    Write::by("ci")
        .schema(&schema)
        .validate(true)
        .patch(Some(live), patch, PatchType::Merge)
        .is_ok()
}

fn stored(version: &str, manifest: &Value) -> Value {
    Write::by("ci")
        .schema(&schema(version))
        .validate(true)
        .create(manifest)
        .expect("a valid object")
}

fn pod_template(spec: &Value) -> Value {
    let spec = merged(&json!({"containers": [{"name": "app", "image": "app"}]}), spec);
    object("v1", "PodTemplate", json!({"template": {"spec": spec}}))
}

#[test]
fn ambiguous_addresses_are_refused_from_1_36() {
    let policy = |cidr| {
        let spec = json!({"egress": [{"to": [{"ipBlock": {"cidr": cidr}}]}]});
        object("networking.k8s.io/v1", "NetworkPolicy", json!({"spec": spec}))
    };
    for cidr in ["10.1.2.3/8", "010.0.0.0/8", "10.0.0.0/08", "::ffff:10.0.0.0/104"] {
        assert!(refused("1.35", &policy(cidr)).is_empty(), "{cidr}");
        assert_eq!(refused("1.36", &policy(cidr)), ["spec.egress[0].to[0].ipBlock.cidr"]);
        let live = stored("1.35", &policy(cidr));
        assert!(takes_patch("1.36", &live, &json!({"spec": {"policyTypes": ["Egress"]}})));
    }
    assert!(refused("1.36", &policy("2001:DB8::/64")).is_empty());

    let aliased = pod_template(&json!({"hostAliases": [{"ip": "010.0.0.1", "hostnames": ["a"]}]}));
    assert!(refused("1.35", &aliased).is_empty());
    assert_eq!(refused("1.36", &aliased), ["template.spec.hostAliases[0].ip"]);
}

#[test]
fn an_older_release_lets_a_pod_keep_its_unusual_names() {
    let container = json!({"name": "app", "image": "app", "env": [{"name": "1 a"}]});
    let manifest =
        pod_template(&json!({"containers": [container], "dnsConfig": {"searches": ["_a.b"]}}));
    assert_eq!(refused("1.31", &manifest).len(), 2);
    assert!(takes_patch(
        "1.31",
        &stored("1.34", &manifest),
        &json!({"metadata": {"labels": {"a": "b"}}})
    ));
}

#[test]
fn a_job_may_lose_its_name_label_from_1_37() {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "app"}]});
    let job =
        object("batch/v1", "Job", json!({"spec": {"suspend": true, "template": {"spec": pod}}}));
    let patch = json!({"spec": {"template": {"metadata": {"labels": {"job-name": "other"}}}}});
    assert!(!takes_patch("1.36", &stored("1.36", &job), &patch));
    assert!(takes_patch("1.37", &stored("1.37", &job), &patch));
}

#[test]
fn an_interval_and_a_version_are_read_as_go_reads_them() {
    let cron_job = |schedule| {
        let pod =
            json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "app"}]});
        let spec =
            json!({"schedule": schedule, "jobTemplate": {"spec": {"template": {"spec": pod}}}});
        object("batch/v1", "CronJob", json!({"spec": spec}))
    };
    assert!(refused("1.34", &cron_job("@every 1h.5m")).is_empty());
    assert_eq!(refused("1.34", &cron_job("@every 9999999h")), ["spec.schedule"]);

    let is_version = |version| {
        let devices = json!([{"name": "a", "attributes": {"v": {"version": version}}}]);
        let pool = json!({"name": "a", "resourceSliceCount": 1});
        let spec = json!({"driver": "a.test", "allNodes": true, "pool": pool, "devices": devices});
        refused("1.34", &object("resource.k8s.io/v1", "ResourceSlice", json!({"spec": spec})))
            .is_empty()
    };
    assert!(["1.2.3-rc.1+001", "123456789012345678901.0.0"].into_iter().all(is_version));
    assert!(!["1.2", "v1.2.3", "01.2.3", "1.2.3-01", "1.2.3+"].into_iter().any(is_version));
}
