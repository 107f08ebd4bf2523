//! Pod Security, admission policies and webhooks.

mod mutating;
mod pod_security;
mod validating;
mod webhooks;

use kubepatch::{Preview, Release, Result, Schema, Snapshot, Via, WarningCode, Write};
use serde_json::{Value, json};

use crate::support::{NOW, merged};

/// A release, and what is known of a cluster that runs it.
struct World {
    schema: Schema,
    snapshot: Snapshot,
}

impl World {
    fn new(objects: &[Value]) -> Self {
        Self::at("1.37", objects)
    }

    fn at(version: &str, objects: &[Value]) -> Self {
        let schema = Schema::for_release(&Release::new(version).expect("a release"));
        Self { schema, snapshot: Snapshot::new(objects).expect("objects") }
    }

    fn write(&self) -> Write<'_> {
        Write::by("ci").validate(true).now(NOW).schema(&self.schema).snapshot(&self.snapshot)
    }

    fn create(&self, object: &Value) -> Result<Value> {
        self.write().create(object)
    }

    /// The messages of one code, for an apply of `object` over `live`.
    fn notes(&self, code: WarningCode, live: Option<&Value>, object: &Value) -> Vec<String> {
        let preview = Preview::new().schema(&self.schema).snapshot(&self.snapshot).now(NOW);
        let report =
            preview.via(Via::ServerSide).field_manager("ci").run(live, object).expect("a report");
        let warnings = report.warnings.into_iter().filter(|warning| warning.code == code);
        warnings.map(|warning| warning.message).collect()
    }

    fn warnings(&self, object: &Value) -> Vec<String> {
        self.notes(WarningCode::ServerWarning, None, object)
    }
}

fn namespace(labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}})
}

/// A Pod in `shop` with one container, after a merge patch of its spec.
fn pod(spec: Value) -> Value {
    let plain = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "web", "namespace": "shop"},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
    });
    merged(&plain, &json!({"spec": spec}))
}

fn deployment(pod: &Value) -> Value {
    let labels = json!({"app": "web"});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": pod["metadata"], "spec": {
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod["spec"]},
    }})
}

fn config_map() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "shop"}})
}

/// It is for every write to an object itself.
fn rule() -> Value {
    json!({"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"]})
}

fn with_spec(kind: &str, name: &str, spec: Value) -> Value {
    let api_version = "admissionregistration.k8s.io/v1";
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// The policy `p`, which has [`rule`] unless `spec` says otherwise.
fn policy(kind: &str, spec: Value) -> Value {
    with_spec(kind, "p", merged(&json!({"matchConstraints": {"resourceRules": [rule()]}}), &spec))
}

/// The binding `b`, for the policy `p` of this kind.
fn binding(kind: &str, spec: Value) -> Value {
    with_spec(&format!("{kind}Binding"), "b", merged(&json!({"policyName": "p"}), &spec))
}
