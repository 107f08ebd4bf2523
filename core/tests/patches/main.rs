//! Computing and applying patches. One test program, as each costs a link.

mod cases;
mod client_side;
mod combine;
mod errors;
mod fixed_answers;
mod forms;
mod fragments;
mod json_patch;
mod json_text;
mod lock;
mod overlay;
mod overlay_identity;
mod overlay_lists;
mod overlay_properties;
#[path = "../support/shared.rs"]
mod shared;
mod skimmed;
mod sound;
mod unchanged;

use serde_json::{Value, json};

/// A Pod whose one container has these extra fields.
fn pod(mut container: Value) -> Value {
    container["name"] = json!("app");
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container]}})
}

fn service(ports: &[(u16, &str)]) -> Value {
    let ports: Vec<_> =
        ports.iter().map(|(port, protocol)| json!({"port": port, "protocol": protocol})).collect();
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": {"ports": ports}})
}

fn with_finalizers(finalizers: &[&str]) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "finalizers": finalizers}})
}

/// Variables from `NAME=value` words.
fn env(words: &str) -> Value {
    let pairs = words.split_whitespace().filter_map(|word| word.split_once('='));
    pairs.map(|(name, value)| json!({"name": name, "value": value})).collect()
}
