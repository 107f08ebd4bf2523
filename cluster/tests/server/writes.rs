use kubepatch_cluster::{Cluster, MAX_BODY_BYTES};
use serde_json::json;

use crate::client::*;

#[test]
fn a_create_gets_a_uid_a_version_defaults_and_an_owner() {
    let cluster = Cluster::new();
    let body = deployment("web").to_string().into();
    let answer = cluster.send("POST", DEPLOYMENTS, &[("user-agent", "operator/1.2 (linux)")], body);
    assert_eq!(answer.code, 201);
    let metadata = &answer.body["metadata"];
    assert_eq!(metadata["uid"].as_str().unwrap().len(), 36);
    assert_eq!((&metadata["namespace"], &metadata["generation"]), (&json!("default"), &json!(1)));
    assert_eq!(metadata["managedFields"][0]["manager"], "operator");
    assert_eq!(answer.body["spec"]["replicas"], 1);
    assert_eq!(version(&answer.body), cluster.version());
    assert_eq!(cluster.get(&format!("{DEPLOYMENTS}/web")).ok(), answer.body);
    let message = cluster.post(DEPLOYMENTS, &deployment("web")).refused(409, "AlreadyExists");
    assert_eq!(message, r#"deployments.apps "web" already exists"#);
}

#[test]
fn generated_names_differ() {
    let cluster = Cluster::new();
    for _ in 0..3 {
        cluster.post(CONFIG_MAPS, &json!({"metadata": {"generateName": "a-"}})).ok();
    }
    let names = cluster.names(CONFIG_MAPS);
    assert_eq!(names.len(), 3);
    assert!(names.iter().all(|name| name.starts_with("a-") && name.len() == 7), "{names:?}");
}

#[test]
fn a_stale_update_conflicts_and_one_that_changes_nothing_stores_nothing() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    let mut first = cluster.post(CONFIG_MAPS, &named("a")).ok();
    let mut watch =
        cluster.watch(&format!("{CONFIG_MAPS}?watch=1&resourceVersion={}", version(&first)));
    assert_eq!(cluster.put(path, &first).ok(), first);
    assert_eq!(summary(&mut watch), [""; 0]);
    first["data"] = json!({"a": "1"});
    assert_eq!(version(&cluster.put(path, &first).ok()), version(&first) + 1);
    cluster.put(path, &first).refused(409, "Conflict");
    assert_eq!(summary(&mut watch), ["MODIFIED a"]);
}

#[test]
fn every_patch_type_works() {
    let (cluster, path) = (Cluster::new(), &format!("{DEPLOYMENTS}/web"));
    let apply = |query, body: &_| cluster.patch(&format!("{path}?{query}"), APPLY, body);
    assert_eq!(apply("fieldManager=a", &deployment("web")).code, 201);
    let image = json!({"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "nginx:2"}]}}}});
    cluster.patch(path, "application/strategic-merge-patch+json", &image).ok();
    cluster.patch(path, MERGE, &json!({"spec": {"paused": true}})).ok();
    let replace = json!([{"op": "replace", "path": "/spec/replicas", "value": 3}]);
    cluster.patch(path, "application/json-patch+json; charset=utf-8", &replace).ok();
    apply("fieldManager=a", &deployment("web")).refused(409, "Conflict");
    apply("", &deployment("web")).refused(422, "Invalid");
    let spec = &apply("fieldManager=a&force=true", &deployment("web")).ok()["spec"];
    assert_eq!((&spec["paused"], &spec["replicas"]), (&json!(true), &json!(3)));
    assert_eq!(spec["template"]["spec"]["containers"][0]["image"], "nginx:1");
    cluster.patch(path, "application/json", &image).refused(415, "UnsupportedMediaType");
    cluster.patch(&format!("{path}?force=true"), MERGE, &image).refused(422, "Invalid");
    cluster.patch(&format!("{DEPLOYMENTS}/other"), MERGE, &image).refused(404, "NotFound");
}

#[test]
fn a_write_that_only_drops_a_repeated_entry_of_managed_fields_is_stored() {
    let (cluster, path) = (Cluster::new(), &format!("{DEPLOYMENTS}/web"));
    cluster.post(&format!("{DEPLOYMENTS}?fieldManager=a"), &deployment("web")).ok();
    let same_replicas = json!({"spec": {"replicas": 1}});
    let entries_after_scaling = || {
        cluster.patch(&format!("{path}/scale"), MERGE, &same_replicas).ok();
        cluster.get(path).ok()["metadata"]["managedFields"].as_array().unwrap().len()
    };
    assert_eq!([entries_after_scaling(), entries_after_scaling()], [2, 1]);
}

#[test]
fn status_and_scale_write_only_their_part() {
    let (cluster, path) = (Cluster::new(), &format!("{DEPLOYMENTS}/web"));
    cluster.post(DEPLOYMENTS, &deployment("web")).ok();
    let both = json!({"spec": {"replicas": 4}, "status": {"replicas": 2}});
    assert_eq!(cluster.patch(&format!("{path}/status"), MERGE, &both).ok()["spec"]["replicas"], 1);
    let scale =
        cluster.patch(&format!("{path}/scale"), MERGE, &json!({"spec": {"replicas": 5}})).ok();
    assert_eq!((&scale["kind"], &scale["spec"]), (&json!("Scale"), &json!({"replicas": 5})));
    assert_eq!(scale["status"], json!({"replicas": 2, "selector": "app=web"}));
    assert_eq!(cluster.get(&format!("{path}/scale")).ok(), scale);
    assert_eq!(cluster.get(path).ok()["metadata"]["generation"], 2);
}

#[test]
fn a_dry_run_and_a_refused_write_store_nothing() {
    let cluster = Cluster::new();
    let before = cluster.version();
    let created = cluster.post(&format!("{CONFIG_MAPS}?dryRun=All"), &named("a")).ok();
    assert!(created["metadata"]["resourceVersion"].is_null());
    cluster.post(&format!("{CONFIG_MAPS}?dryRun=yes"), &named("a")).refused(422, "Invalid");
    cluster.post(CONFIG_MAPS, &named("Not_A_Name")).refused(422, "Invalid");
    for malformed in [&b"{"[..], b"", b"[]", b"\xff", br#"{"data": 1}"#] {
        cluster.send("POST", CONFIG_MAPS, &[], malformed.into()).refused(400, "BadRequest");
    }
    let large = vec![b' '; MAX_BODY_BYTES + 1];
    cluster.send("POST", CONFIG_MAPS, &[], large).refused(413, "RequestEntityTooLarge");
    let message =
        cluster.post("/api/v1/namespaces/b/configmaps", &named("a")).refused(404, "NotFound");
    assert_eq!(message, r#"namespaces "b" not found"#);
    assert_eq!(cluster.version(), before);
}

#[test]
fn field_validation_decides_about_unknown_fields() {
    let cluster = Cluster::new();
    let body = json!({"metadata": {"generateName": "a"}, "dta": {}});
    let create =
        |directive| cluster.post(&format!("{CONFIG_MAPS}?fieldValidation={directive}"), &body);
    assert_eq!(create("").warnings, [r#"299 - "unknown field \"dta\"""#]);
    assert_eq!(create("Ignore").warnings, [""; 0]);
    assert!(create("Strict").refused(400, "BadRequest").ends_with(r#"unknown field "dta""#));
    create("strict").refused(422, "Invalid");
}

#[test]
fn services_get_addresses_that_no_other_holds() {
    let (cluster, services) = (Cluster::new(), "/api/v1/namespaces/default/services");
    let service = |name, ip, port| {
        let ports = json!([{"port": 80, "nodePort": port}]);
        json!({"metadata": {"name": name}, "spec": {"type": "NodePort", "clusterIP": ip, "ports": ports}})
    };
    let spec = &cluster.post(services, &service("a", "", 0)).ok()["spec"];
    let (ip, port) =
        (spec["clusterIP"].as_str().unwrap(), spec["ports"][0]["nodePort"].as_i64().unwrap());
    assert!(ip.starts_with("10.96.") && (30000..=32767).contains(&port), "{spec}");
    assert!(
        cluster
            .post(services, &service("b", ip, 0))
            .refused(422, "Invalid")
            .contains("already allocated")
    );
    assert!(
        cluster
            .post(services, &service("b", "", port))
            .refused(422, "Invalid")
            .contains("already allocated")
    );
    assert_eq!(&cluster.put(&format!("{services}/a"), &service("a", "", 0)).ok()["spec"], spec);
    cluster.delete(&format!("{services}/a")).ok();
    cluster.post(services, &service("b", ip, port)).ok();
}

#[test]
fn a_job_selects_its_pods_by_its_uid() {
    let (cluster, jobs) = (Cluster::new(), "/apis/batch/v1/namespaces/default/jobs");
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
    let job = json!({"metadata": {"name": "a"}, "spec": {"template": {"spec": pod}}});
    let job = cluster.post(jobs, &job).ok();
    let (uid, spec) = (&job["metadata"]["uid"], &job["spec"]);
    assert_eq!(
        spec["selector"],
        json!({"matchLabels": {"batch.kubernetes.io/controller-uid": uid}})
    );
    assert_eq!(&spec["template"]["metadata"]["labels"]["controller-uid"], uid);
    cluster.put(&format!("{jobs}/a"), &job).ok();
    let unclear = cluster.delete(&format!("{jobs}/a?dryRun=All"));
    assert!(unclear.warnings[0].contains("child pods are preserved by default"));
    assert!(cluster.delete(&format!("{jobs}/a?propagationPolicy=Background")).warnings.is_empty());
}

#[test]
fn a_wrong_name_is_refused_in_a_real_servers_words() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    let both = json!({"metadata": {"name": "a", "generateName": "a-"}});
    cluster.post(CONFIG_MAPS, &both).ok();
    let taken = cluster.post(CONFIG_MAPS, &both).refused(409, "AlreadyExists");
    assert!(taken.ends_with("not able to generate a unique name for the object"));
    assert_eq!(
        cluster.put(path, &named("b")).refused(400, "BadRequest"),
        "the name of the object (b) does not match the name on the URL (a)"
    );
    assert_eq!(
        cluster.put(path, &json!({"metadata": {"namespace": "b"}})).refused(400, "BadRequest"),
        "the namespace of the provided object does not match the namespace sent on the request"
    );
    cluster.get(&format!("{path}%25")).refused(400, "BadRequest");
}

#[test]
fn only_storage_refuses_a_new_object_with_a_version() {
    let cluster = Cluster::new();
    let versioned = |name| json!({"metadata": {"name": name, "resourceVersion": "7"}});
    cluster.post(CONFIG_MAPS, &versioned("No Name")).refused(422, "Invalid");
    assert_eq!(
        version(&cluster.post(&format!("{CONFIG_MAPS}?dryRun=All"), &versioned("a")).ok()),
        7
    );
    cluster.post(CONFIG_MAPS, &versioned("a")).refused(500, "");
}

#[test]
fn a_put_to_a_missing_objects_subresource_is_read_first() {
    let cluster = Cluster::new();
    for subresource in ["status", "scale"] {
        let path = &format!("{DEPLOYMENTS}/a/{subresource}");
        cluster.put(path, &named("b")).refused(400, "BadRequest");
        cluster.put(path, &named("a")).refused(404, "NotFound");
    }
    // A PUT to the Service itself would create it.
    let status = "/api/v1/namespaces/default/services/a/status";
    cluster.put(status, &named("a")).refused(404, "NotFound");
}

#[test]
fn a_warning_is_given_once() {
    let text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, name: a, name: a}}";
    let path = &format!("{CONFIG_MAPS}/a?fieldManager=test");
    let answer = Cluster::new().send("PATCH", path, &[("content-type", APPLY)], text.into());
    assert_eq!((answer.code, answer.warnings.len()), (201, 1));
}

#[test]
fn the_first_write_to_a_claim_always_changes_it() {
    let (cluster, claims) = (Cluster::new(), "/api/v1/namespaces/default/persistentvolumeclaims");
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let created = cluster.post(claims, &json!({"metadata": {"name": "a"}, "spec": spec})).ok();
    let touch = |()| version(&cluster.patch(&format!("{claims}/a"), MERGE, &json!({})).ok());
    assert_eq!([(); 2].map(touch), [version(&created) + 1; 2]);
}
