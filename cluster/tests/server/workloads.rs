//! `Controllers::Workloads`.

use kubepatch_cluster::{Cluster, Controllers};
use serde_json::{Value, json};

use crate::client::*;

const PODS: &str = "/api/v1/namespaces/default/pods";
const CLAIMS: &str = "/api/v1/namespaces/default/persistentvolumeclaims";
const NODE: &str = "/api/v1/nodes/kubepatch";
const REPLICA_SETS: &str = "/apis/apps/v1/namespaces/default/replicasets";
const STATEFUL_SETS: &str = "/apis/apps/v1/namespaces/default/statefulsets";
const DAEMON_SETS: &str = "/apis/apps/v1/namespaces/default/daemonsets";
const JOBS: &str = "/apis/batch/v1/namespaces/default/jobs";

fn cluster() -> Cluster {
    Cluster::builder().controllers(Controllers::Workloads).build()
}

/// A workload named `web`, with these fields in its spec.
fn workload(fields: Value) -> Value {
    let mut spec = deployment("web")["spec"].take();
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"metadata": {"name": "web"}, "spec": spec})
}

fn job(fields: Value, annotations: Value) -> Value {
    let mut job = workload(fields);
    job["spec"].as_object_mut().unwrap().remove("selector");
    job["spec"]["template"]["spec"]["restartPolicy"] = "Never".into();
    job["spec"]["template"]["metadata"]["annotations"] = annotations;
    job
}

fn web(cluster: &Cluster, collection: &str) -> Value {
    cluster.get(&format!("{collection}/web")).ok()
}

fn patch_web(cluster: &Cluster, collection: &str, spec: Value) {
    cluster.patch(&format!("{collection}/web"), MERGE, &json!({"spec": spec})).ok();
}

fn annotate_template(cluster: &Cluster, collection: &str, annotations: Value) {
    patch_web(cluster, collection, json!({"template": {"metadata": {"annotations": annotations}}}));
}

/// One field of each object, in order of its text.
fn column(cluster: &Cluster, collection: &str, pointer: &str) -> Value {
    let items = cluster.get(collection).ok()["items"].take();
    let field = |item: &Value| item.pointer(pointer).cloned().unwrap_or_default();
    let mut values: Vec<_> = items.as_array().unwrap().iter().map(field).collect();
    values.sort_by_key(Value::to_string);
    values.into()
}

fn condition(object: &Value, name: &str) -> Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|it| it["type"] == name).cloned().unwrap_or_default()
}

#[test]
fn a_deployment_rolls_out_scales_rolls_back_and_takes_its_pods_along() {
    let cluster = cluster();
    cluster.post(DEPLOYMENTS, &workload(json!({"replicas": 3}))).ok();
    let deployed = web(&cluster, DEPLOYMENTS);
    assert_eq!(deployed["status"]["availableReplicas"], 3);
    assert_eq!(deployed["status"]["observedGeneration"], 1);
    assert_eq!(condition(&deployed, "Progressing")["reason"], "NewReplicaSetAvailable");
    assert_eq!(column(&cluster, PODS, "/status/phase"), json!(["Running", "Running", "Running"]));

    annotate_template(&cluster, DEPLOYMENTS, json!({"release": "2"}));
    assert_eq!(column(&cluster, PODS, "/metadata/annotations/release"), json!(["2", "2", "2"]));
    assert_eq!(column(&cluster, REPLICA_SETS, "/spec/replicas"), json!([0, 3]));

    annotate_template(&cluster, DEPLOYMENTS, Value::Null);
    patch_web(&cluster, DEPLOYMENTS, json!({"replicas": 1}));
    let revision = "/metadata/annotations/deployment.kubernetes.io~1revision";
    assert_eq!(column(&cluster, REPLICA_SETS, revision), json!(["2", "3"]));
    assert_eq!(column(&cluster, DEPLOYMENTS, revision), json!(["3"]));

    let first = cluster.names(PODS).remove(0);
    cluster.delete(&format!("{PODS}/{first}")).ok();
    assert!(matches!(&cluster.names(PODS)[..], [second] if *second != first));
    cluster.delete(&format!("{DEPLOYMENTS}/web")).ok();
    assert_eq!(cluster.names(PODS), [""; 0]);
}

#[test]
fn a_rollout_that_is_held_back_keeps_the_old_pods_until_it_is_let_go() {
    let cluster = cluster();
    cluster.post(DEPLOYMENTS, &workload(json!({"replicas": 1}))).ok();
    annotate_template(&cluster, DEPLOYMENTS, json!({"kubepatch.io/phase": "Pending"}));
    assert_eq!(column(&cluster, PODS, "/status/phase"), json!(["Pending", "Running"]));
    assert_eq!(
        condition(&web(&cluster, DEPLOYMENTS), "Progressing")["reason"],
        "ReplicaSetUpdated"
    );

    let held = cluster.names(&format!("{PODS}?fieldSelector=status.phase=Pending")).remove(0);
    cluster
        .patch(&format!("{PODS}/{held}"), MERGE, &json!({"metadata": {"annotations": null}}))
        .ok();
    assert_eq!(cluster.names(PODS), [held]);
    assert_eq!(web(&cluster, DEPLOYMENTS)["status"]["readyReplicas"], 1);
}

#[test]
fn a_status_that_a_client_wrote_stays() {
    let cluster = cluster();
    cluster.post(DEPLOYMENTS, &workload(json!({"replicas": 2}))).ok();
    let pod = format!("{PODS}/{}", cluster.names(PODS)[0]);
    let not_ready = json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}});
    cluster.patch(&format!("{pod}/status"), MERGE, &not_ready).ok();
    cluster.patch(&pod, MERGE, &json!({"metadata": {"labels": {"a": "b"}}})).ok();
    assert_eq!(condition(&cluster.get(&pod).ok(), "Ready")["status"], "False");
    assert_eq!(web(&cluster, DEPLOYMENTS)["status"]["readyReplicas"], 1);

    let none = json!({"status": {"readyReplicas": null, "availableReplicas": null}});
    let written = cluster.patch(&format!("{DEPLOYMENTS}/web/status"), MERGE, &none).ok();
    patch_web(&cluster, DEPLOYMENTS, json!({"replicas": 3}));
    assert_eq!(cluster.names(PODS).len(), 3);
    assert_eq!(web(&cluster, DEPLOYMENTS)["status"], written["status"]);
}

#[test]
fn a_refused_pod_shows_in_an_event_and_a_condition_until_the_cause_is_gone() {
    let cluster = cluster();
    let enforce = |level: &str| {
        let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": level}}});
        cluster.patch("/api/v1/namespaces/default", MERGE, &labels).ok();
    };
    enforce("restricted");
    cluster.post(DEPLOYMENTS, &workload(json!({}))).ok();
    let failure = condition(&web(&cluster, DEPLOYMENTS), "ReplicaFailure");
    assert!(failure["message"].as_str().unwrap().contains("violates PodSecurity"), "{failure}");
    assert_eq!(column(&cluster, "/api/v1/events", "/reason"), json!(["FailedCreate"]));

    enforce("privileged");
    let deployed = web(&cluster, DEPLOYMENTS);
    assert_eq!(condition(&deployed, "ReplicaFailure"), Value::Null);
    assert_eq!(deployed["status"]["readyReplicas"], 1);
}

#[test]
fn endless_replicas_end_in_a_condition() {
    let cluster = cluster();
    let mut endless = workload(json!({"replicas": 2_000_000_000}));
    // A gated Pod is never scheduled, which keeps this test short.
    endless["spec"]["template"]["spec"]["schedulingGates"] = json!([{"name": "example.com/gate"}]);
    cluster.post(DEPLOYMENTS, &endless).ok();
    let deployed = web(&cluster, DEPLOYMENTS);
    assert_eq!(deployed["status"]["replicas"], 1000);
    assert!(
        condition(&deployed, "ReplicaFailure")["message"]
            .as_str()
            .unwrap()
            .contains("stop at 1000")
    );
}

#[test]
fn a_stateful_set_has_bound_claims_that_outlive_their_pods_and_honours_its_partition() {
    let cluster = cluster();
    let size =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let templates = json!([{"metadata": {"name": "data"}, "spec": size}]);
    let strategy = json!({"rollingUpdate": {"partition": 2}});
    let fields =
        json!({"replicas": 3, "volumeClaimTemplates": templates, "updateStrategy": strategy});
    cluster.post(STATEFUL_SETS, &workload(fields)).ok();
    assert_eq!(cluster.names(PODS), ["web-0", "web-1", "web-2"]);
    assert_eq!(column(&cluster, CLAIMS, "/status/phase"), json!(["Bound", "Bound", "Bound"]));

    annotate_template(&cluster, STATEFUL_SETS, json!({"release": "2"}));
    cluster.delete(&format!("{PODS}/web-0")).ok();
    assert_eq!(column(&cluster, PODS, "/metadata/annotations/release"), json!(["2", null, null]));
    patch_web(&cluster, STATEFUL_SETS, json!({"replicas": 2, "updateStrategy": null}));
    let status = web(&cluster, STATEFUL_SETS)["status"].take();
    assert_eq!(status["currentRevision"], status["updateRevision"]);
    assert_eq!([&status["updatedReplicas"], &status["readyReplicas"]], [2, 2]);

    assert_eq!(cluster.names(CLAIMS).len(), 3);
    cluster.delete(&format!("{CLAIMS}/data-web-2")).ok();
    assert_eq!(
        column(&cluster, "/api/v1/persistentvolumes", "/status/phase"),
        json!(["Bound", "Bound"])
    );
}

#[test]
fn a_cordoned_node_takes_only_a_daemon_sets_pod() {
    let cluster = cluster();
    cluster.patch(NODE, MERGE, &json!({"spec": {"unschedulable": true}})).ok();
    cluster.post(DAEMON_SETS, &workload(json!({}))).ok();
    cluster.post(DEPLOYMENTS, &deployment("other")).ok();
    assert_eq!(column(&cluster, PODS, "/spec/nodeName"), json!(["kubepatch", null]));
    annotate_template(&cluster, DAEMON_SETS, json!({"release": "2"}));
    let status = web(&cluster, DAEMON_SETS)["status"].take();
    assert_eq!([&status["numberAvailable"], &status["updatedNumberScheduled"]], [1, 1]);

    cluster.patch(NODE, MERGE, &json!({"spec": {"unschedulable": false}})).ok();
    patch_web(
        &cluster,
        DAEMON_SETS,
        json!({"template": {"spec": {"nodeSelector": {"gpu": "yes"}}}}),
    );
    assert_eq!(column(&cluster, PODS, "/status/phase"), json!(["Running"]));
    assert_eq!(web(&cluster, DAEMON_SETS)["status"]["desiredNumberScheduled"], 0);
}

#[test]
fn a_job_waits_while_it_is_suspended_and_then_completes() {
    let cluster = cluster();
    let fields = json!({"completions": 3, "completionMode": "Indexed", "suspend": true});
    cluster.post(JOBS, &job(fields, Value::Null)).ok();
    assert_eq!(condition(&web(&cluster, JOBS), "Suspended")["status"], "True");
    assert_eq!(cluster.names(PODS), [""; 0]);

    patch_web(&cluster, JOBS, json!({"suspend": false}));
    let done = web(&cluster, JOBS);
    assert_eq!(condition(&done, "Complete")["status"], "True");
    assert_eq!(done["status"]["completedIndexes"], "0-2");
    assert_eq!(column(&cluster, PODS, "/metadata/finalizers"), json!([null, null, null]));
}

#[test]
fn a_job_whose_pods_fail_stops_at_its_backoff_limit() {
    let cluster = cluster();
    cluster
        .post(JOBS, &job(json!({"backoffLimit": 1}), json!({"kubepatch.io/phase": "Failed"})))
        .ok();
    assert_eq!(condition(&web(&cluster, JOBS), "Failed")["reason"], "BackoffLimitExceeded");
    assert_eq!(column(&cluster, PODS, "/status/phase"), json!(["Failed", "Failed"]));
}

#[test]
fn a_service_and_a_budget_follow_their_pods() {
    const SLICES: &str = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices";
    const BUDGETS: &str = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    let cluster = cluster();
    let service = json!({"type": "LoadBalancer", "selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}]});
    let services = "/api/v1/namespaces/default/services";
    cluster.post(services, &json!({"metadata": {"name": "web"}, "spec": service})).ok();
    let budget = json!({"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": "50%"});
    cluster.post(BUDGETS, &json!({"metadata": {"name": "web"}, "spec": budget})).ok();
    cluster.post(DEPLOYMENTS, &workload(json!({"replicas": 3}))).ok();

    assert!(web(&cluster, services)["status"]["loadBalancer"]["ingress"][0]["ip"].is_string());
    let subset = web(&cluster, "/api/v1/namespaces/default/endpoints")["subsets"][0].take();
    assert_eq!(subset["ports"], json!([{"port": 8080, "protocol": "TCP"}]));
    assert_eq!(subset["addresses"].as_array().unwrap().len(), 3);
    assert_eq!(column(&cluster, SLICES, "/endpoints/2/conditions/ready"), json!([true]));
    assert_eq!(web(&cluster, BUDGETS)["status"]["disruptionsAllowed"], 2);

    patch_web(&cluster, DEPLOYMENTS, json!({"replicas": 0}));
    assert_eq!(column(&cluster, SLICES, "/endpoints/0"), json!([null]));
    assert_eq!(web(&cluster, BUDGETS)["status"]["disruptionsAllowed"], 0);
}

#[test]
fn a_running_pod_is_resized_at_once() {
    let cluster = cluster();
    let spec = |cpu: &str| {
        let containers =
            |name| json!([{"name": name, "image": "web", "resources": {"requests": {"cpu": cpu}}}]);
        json!({"containers": containers("web"), "initContainers": containers("setup")})
    };
    cluster.post(PODS, &json!({"metadata": {"name": "web"}, "spec": spec("1")})).ok();
    let strategic = "application/strategic-merge-patch+json";
    cluster.patch(&format!("{PODS}/web/resize"), strategic, &json!({"spec": spec("2")})).ok();
    let status = web(&cluster, PODS)["status"].take();
    let container = &status["containerStatuses"][0];
    assert_eq!(container["resources"], json!({"requests": {"cpu": "2"}}));
    assert_eq!(container["allocatedResources"], json!({"cpu": "2"}));
    assert_eq!((&status["phase"], &status["observedGeneration"]), (&json!("Running"), &json!(2)));
}
