//! Users, roles and the reviews.

use kubepatch_cluster::{Cluster, Controllers};
use serde_json::{Value, json};

use crate::client::{Answer, CONFIG_MAPS, Client, DEPLOYMENTS, named};

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
const AUTHORIZATION: &str = "/apis/authorization.k8s.io/v1";

/// Sends a request as `user`. A null `body` is none.
fn send_as(cluster: &Cluster, user: &str, method: &str, path: &str, body: &Value) -> Answer {
    let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
    cluster.send(method, path, &[("impersonate-user", user)], body)
}

fn code_for(cluster: &Cluster, user: &str, path: &str) -> u16 {
    send_as(cluster, user, "GET", path, &Value::Null).code
}

fn role(name: &str, rules: Value) -> Value {
    json!({"metadata": {"name": name}, "rules": rules})
}

fn rule(verbs: &[&str], group: &str, resources: &[&str]) -> Value {
    json!({"verbs": verbs, "apiGroups": [group], "resources": resources})
}

fn binding(kind: &str, role: &str, user: &str) -> Value {
    json!({
        "metadata": {"name": format!("{user}-{role}")},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role},
        "subjects": [{"kind": "User", "name": user}],
    })
}

fn in_default(resource: &str) -> String {
    format!("{RBAC}/namespaces/default/{resource}")
}

/// Gives `dev` these rules in `default`.
fn grant(cluster: &Cluster, name: &str, rules: Value) {
    cluster.post(&in_default("roles"), &role(name, rules)).ok();
    cluster.post(&in_default("rolebindings"), &binding("Role", name, "dev")).ok();
}

#[test]
fn a_user_with_no_role_sees_only_discovery() {
    let cluster = Cluster::new();
    let refusal = send_as(&cluster, "nobody", "GET", CONFIG_MAPS, &Value::Null);
    assert_eq!(
        refusal.refused(403, "Forbidden"),
        r#"configmaps is forbidden: User "nobody" cannot list resource "configmaps" in API group "" in the namespace "default""#
    );
    for (path, code) in [("/apis/apps/v1", 200), ("/version", 200), ("/kubepatch/requests", 403)] {
        assert_eq!(code_for(&cluster, "nobody", path), code, "{path}");
    }
}

#[test]
fn a_role_grants_just_what_it_names() {
    let cluster = Cluster::new();
    let mut one = rule(&["get", "list"], "", &["configmaps", "namespaces"]);
    one["resourceNames"] = json!(["a", "default"]);
    grant(&cluster, "reader", json!([one, rule(&["get"], "apps", &["*/scale"])]));
    for (path, code) in [
        (format!("{CONFIG_MAPS}/a"), 404),
        (format!("{CONFIG_MAPS}/b"), 403),
        (CONFIG_MAPS.to_owned(), 403),
        (format!("{CONFIG_MAPS}?fieldSelector=metadata.name%3Da"), 200),
        ("/api/v1/namespaces/kube-system/configmaps/a".to_owned(), 403),
        ("/api/v1/namespaces/default".to_owned(), 200),
        (format!("{DEPLOYMENTS}/a/scale"), 404),
        (format!("{DEPLOYMENTS}/a"), 403),
    ] {
        assert_eq!(code_for(&cluster, "dev", &path), code, "{path}");
    }
    cluster.delete(&in_default("roles/reader")).ok();
    let refusal = send_as(&cluster, "dev", "GET", &format!("{CONFIG_MAPS}/a"), &Value::Null);
    assert!(
        refusal
            .refused(403, "Forbidden")
            .ends_with(r#"role.rbac.authorization.k8s.io "reader" not found"#)
    );
}

#[test]
fn the_controller_aggregates_roles() {
    for (controllers, code) in [(Controllers::Basic, 200), (Controllers::None, 403)] {
        let cluster = Cluster::builder().controllers(controllers).build();
        cluster.post(&in_default("rolebindings"), &binding("ClusterRole", "admin", "dev")).ok();
        assert_eq!(code_for(&cluster, "dev", CONFIG_MAPS), code);

        let mut extra = role("extra", json!([rule(&["list"], "", &["podtemplates"])]));
        extra["metadata"]["labels"] =
            json!({"rbac.authorization.k8s.io/aggregate-to-view": "true"});
        let templates = "/api/v1/namespaces/default/podtemplates";
        cluster.post(&format!("{RBAC}/clusterroles"), &extra).ok();
        assert_eq!(code_for(&cluster, "dev", templates), code);
    }
}

#[test]
fn nobody_grants_more_than_they_have() {
    let cluster = Cluster::new();
    let rbac = |verbs, resources| rule(verbs, "rbac.authorization.k8s.io", resources);
    let reads = rule(&["get"], "", &["pods"]);
    grant(&cluster, "author", json!([rbac(&["create"], &["roles", "rolebindings"]), reads]));
    let post = |resource, body| send_as(&cluster, "dev", "POST", &in_default(resource), &body);

    post("roles", role("same", json!([reads]))).ok();
    post("rolebindings", binding("Role", "same", "other")).ok();
    let more = role("more", json!([rule(&["get", "delete"], "", &["pods"])]));
    let message = post("roles", more.clone()).refused(403, "Forbidden");
    assert!(
        message.ends_with(
            "not currently held:\n{APIGroups:[\"\"], Resources:[\"pods\"], Verbs:[\"delete\"]}"
        ),
        "{message}"
    );
    post("rolebindings", binding("ClusterRole", "view", "other")).refused(403, "Forbidden");
    post("rolebindings", binding("Role", "absent", "other")).refused(404, "NotFound");

    grant(&cluster, "trusted", json!([rbac(&["escalate", "bind"], &["roles", "clusterroles"])]));
    post("roles", more).ok();
    post("rolebindings", binding("ClusterRole", "view", "other")).ok();
}

#[test]
fn a_review_answers_for_any_user_or_for_the_requester() {
    let cluster = Cluster::new();
    grant(&cluster, "reader", json!([rule(&["get"], "", &["pods"])]));
    let spec = |verb| json!({"resourceAttributes": {"verb": verb, "resource": "pods", "namespace": "default"}});
    let own = |resource: &str, spec| {
        let path = format!("{AUTHORIZATION}/{resource}");
        send_as(&cluster, "dev", "POST", &path, &json!({"spec": spec}))
    };
    let reason =
        r#"RBAC: allowed by RoleBinding "dev-reader/default" of Role "reader" to User "dev""#;
    assert_eq!(
        own("selfsubjectaccessreviews", spec("get")).ok()["status"],
        json!({"allowed": true, "reason": reason})
    );
    assert_eq!(
        own("selfsubjectaccessreviews", spec("list")).ok()["status"],
        json!({"allowed": false})
    );
    own("selfsubjectaccessreviews", json!({})).refused(422, "Invalid");
    own("subjectaccessreviews", spec("get")).refused(403, "Forbidden");
    let rules = own("selfsubjectrulesreviews", json!({"namespace": "default"})).ok();
    assert!(rules["status"]["resourceRules"].as_array().unwrap().contains(&rule(
        &["get"],
        "",
        &["pods"]
    )));

    let mut about_dev = json!({"spec": spec("get")});
    about_dev["spec"]["user"] = json!("dev");
    let review = cluster.post(&format!("{AUTHORIZATION}/subjectaccessreviews"), &about_dev).ok();
    assert_eq!(review["status"]["allowed"], true);

    let who = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    let identity = send_as(&cluster, "system:serviceaccount:a:b", "POST", who, &json!({})).ok();
    let groups = ["system:serviceaccounts", "system:serviceaccounts:a", "system:authenticated"];
    assert_eq!(identity["status"]["userInfo"]["groups"], json!(groups));
}

#[test]
fn a_policy_sees_the_requester_and_asks_the_authorizer() {
    let cluster = Cluster::new();
    grant(&cluster, "writer", json!([rule(&["create"], "", &["configmaps"])]));
    let policy = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
  validations:
  - expression: authorizer.requestResource.check('approve').allowed()
    messageExpression: request.userInfo.username + ' may not approve'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec: {policyName: p, validationActions: [Deny]}
"#;
    cluster.seed(policy).unwrap();
    let create = || send_as(&cluster, "dev", "POST", CONFIG_MAPS, &named("a"));
    assert!(create().refused(422, "Invalid").ends_with("dev may not approve"));
    grant(&cluster, "approver", json!([rule(&["approve"], "", &["configmaps"])]));
    create().ok();
}

#[test]
fn owner_references_may_need_the_permission_to_delete_or_to_finalize() {
    let cluster =
        Cluster::builder().controllers(Controllers::None).enforce_owner_permissions().build();
    grant(&cluster, "writer", json!([rule(&["create", "update"], "", &["configmaps"])]));
    let owned = |name: &str, blocks: bool| {
        let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "1", "blockOwnerDeletion": blocks});
        json!({"metadata": {"name": name, "ownerReferences": [owner]}})
    };
    let create = |body| send_as(&cluster, "dev", "POST", CONFIG_MAPS, &body);
    let update = |body| send_as(&cluster, "dev", "PUT", &format!("{CONFIG_MAPS}/a"), &body);
    create(owned("a", false)).ok();
    update(owned("a", false)).ok();
    assert!(update(named("a")).refused(403, "Forbidden").ends_with("you can't delete"));
    let refusal = create(owned("b", true)).refused(403, "Forbidden");
    assert!(refusal.ends_with("you can't set finalizers on"), "{refusal}");

    let finalizing = rule(&["update"], "apps", &["deployments/finalizers"]);
    grant(&cluster, "owner", json!([finalizing, rule(&["delete"], "", &["configmaps"])]));
    create(owned("b", true)).ok();
    update(owned("a", true)).ok();
}
