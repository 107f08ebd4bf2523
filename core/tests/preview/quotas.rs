//! How a check adds up a deploy against a quota.

use kubepatch::{Check, Snapshot};
use serde_json::{Value, json};

use crate::pods::{manifests, object, workload};

fn quota(hard: Value) -> Value {
    object("v1", "ResourceQuota", "quota", json!({"spec": {"hard": hard}}))
}

fn four_cpus() -> Value {
    quota(json!({"requests.cpu": 4}))
}

/// Each of its Pods asks for one CPU.
fn running(kind: &str, name: &str, replicas: i64) -> Value {
    let container =
        json!({"name": "app", "image": "app:1", "resources": {"requests": {"cpu": "1"}}});
    let spec = match kind {
        "Job" => json!({"parallelism": replicas}),
        "DaemonSet" => json!({}),
        _ => json!({"replicas": replicas}),
    };
    workload(kind, name, spec, json!({"containers": [container]}))
}

fn web(replicas: i64) -> Value {
    running("Deployment", "web", replicas)
}

fn db(replicas: i64) -> Value {
    running("StatefulSet", "db", replicas)
}

fn verdicts(check: Check<'_>, objects: &[Value]) -> String {
    let report = check.run(&manifests(objects)).expect("they can be read");
    let outcomes = report.outcomes.iter().filter(|it| it.kind != "ResourceQuota");
    Vec::from_iter(outcomes.map(|it| it.verdict.as_str())).join(" ")
}

#[test]
fn with_no_dump_the_deploy_is_added_up() {
    let alone = |objects: &[Value]| verdicts(Check::new(), &[&[four_cpus()], objects].concat());
    assert_eq!(alone(&[web(2), db(2)]), "created created");
    assert_eq!(alone(&[web(2), db(3)]), "created pods-refused");
    assert_eq!(alone(&[web(3), running("DaemonSet", "agent", 0)]), "created created");
    assert_eq!(alone(&[web(4), running("DaemonSet", "agent", 0)]), "created pods-refused");
    let jobs = [web(4), running("Job", "a", 4), running("Job", "b", 4), running("Job", "c", 5)];
    assert_eq!(alone(&jobs), "created created created pods-refused");
    assert_eq!(alone(&[workload("Deployment", "silent", json!({}), json!({}))]), "pods-refused");
}

#[test]
fn what_grows_is_refused_and_not_what_stays() {
    let base = manifests(&[four_cpus(), web(2), db(2)]);
    let check = Check::new().base(&base);
    assert_eq!(verdicts(check, &[four_cpus(), web(3), db(2)]), "pods-refused unchanged");
    assert_eq!(verdicts(check, &[four_cpus(), web(3), db(1)]), "changed changed");
    assert_eq!(verdicts(check, &[web(9), db(2)]), "changed unchanged");
}

#[test]
fn with_a_status_only_growth_is_paid_for() -> kubepatch::Result<()> {
    let mut counted = four_cpus();
    counted["status"] = json!({"hard": {"requests.cpu": "4"}, "used": {"requests.cpu": "3"}});
    let objects = [counted, web(1), db(1)];
    let (live, snapshot) = (manifests(&objects), Snapshot::new(&objects)?);
    for check in [Check::new().live(&live), Check::new().snapshot(&snapshot)] {
        let fails = |objects: &[Value]| verdicts(check, objects).contains("pods-refused");
        assert!(!fails(&[web(2)]) && fails(&[web(3)]));
        assert!(!fails(&[web(3), db(0)]));
        assert!(!fails(&[quota(json!({"requests.cpu": 5})), web(3)]));
        assert!(!fails(&[quota(json!({"requests.cpu": 1})), web(1)]));
    }
    Ok(())
}

#[test]
fn objects_and_claims_count_too() {
    let map = |name| object("v1", "ConfigMap", name, json!({}));
    let maps = [quota(json!({"configmaps": 1})), map("a"), map("b")];
    assert_eq!(verdicts(Check::new(), &maps), "created refused");
    assert_eq!(verdicts(Check::new().base(&manifests(&maps[1..])), &maps), "unchanged unchanged");

    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let templates = json!([{"metadata": {"name": "data"}, "spec": spec}]);
    for (replicas, verdict) in [(2, "created"), (3, "pods-refused")] {
        let spec = json!({"replicas": replicas, "volumeClaimTemplates": templates});
        let db = workload("StatefulSet", "db", spec, json!({}));
        assert_eq!(
            verdicts(Check::new(), &[quota(json!({"requests.storage": "2Gi"})), db]),
            verdict
        );
    }
}

#[test]
fn a_quota_counts_only_its_scope_and_its_namespace() {
    let mut scoped = quota(json!({"pods": 1}));
    scoped["spec"]["scopes"] = json!(["BestEffort"]);
    assert_eq!(verdicts(Check::new(), &[scoped, web(2)]), "created");
    let mut elsewhere = four_cpus();
    elsewhere["metadata"]["namespace"] = "other".into();
    assert_eq!(verdicts(Check::new(), &[elsewhere, web(9)]), "created");
}
