//! The one Node that stands in for a cluster's, and which Pods a Node takes.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, LabelSelector, Map, Node};
use serde_json::json;

use super::NODES;
use crate::controllers::Client;
use crate::status::Result;

const NAME: &str = "kubepatch";
pub(super) const NODE_IP: &str = "192.0.2.1";
/// In a Pod's spec, what holds the `nodeSelectorTerms`.
pub(super) const REQUIRED_TERMS: [&str; 3] =
    ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];

pub(crate) fn create_node(client: &mut Client<'_>) -> Result<()> {
    let room = json!({"cpu": "1k", "memory": "4Ti", "pods": "10k"});
    let now = client.now();
    let node = json!({
        "metadata": {
            "name": NAME,
            "labels": {
                "kubernetes.io/arch": "amd64",
                "kubernetes.io/hostname": NAME,
                "kubernetes.io/os": "linux",
            },
        },
        "status": {
            "capacity": room,
            // A server asks for these before it resizes an init container, or a Pod's own resources.
            "declaredFeatures": ["InPlacePodLevelResourcesVerticalScaling", "InPlacePodVerticalScalingInitContainers"],
            "addresses": [{"type": "InternalIP", "address": NODE_IP}, {"type": "Hostname", "address": NAME}],
            "conditions": [{
                "type": "Ready",
                "status": "True",
                "reason": "KubeletReady",
                "lastHeartbeatTime": now,
                "lastTransitionTime": now,
            }],
            "nodeInfo": {
                "architecture": "amd64",
                "operatingSystem": "linux",
                "kubeletVersion": format!("v1.{}.0", client.minor_version()),
            },
        },
    });
    let node = client.create_value(NODES, "", &node)?;
    // Admission taints every new Node as not ready.
    client.edit(&node.id, "", |arena, node| node.without_at(arena, &["spec", "taints"]))
}

/// By its name, selector, required node affinity and tolerations. Resources and other Pods do not count.
pub(super) fn fits(pod_spec: Map<'_>, node: Map<'_>) -> bool {
    let metadata = node.part(&["metadata"]);
    let is_named = [metadata.text("name"), ""].contains(&pod_spec.text("nodeName"));
    let selector = LabelSelector::from_labels(pod_spec.part(&["nodeSelector"]));
    let is_selected = selector.selects(metadata.part(&["labels"]));
    let required = pod_spec.part(&REQUIRED_TERMS);
    let has_affinity = required.is_empty()
        || required.objects("nodeSelectorTerms").any(|term| matches_term(term, metadata));
    is_named && is_selected && has_affinity && tolerates_node(pod_spec, node.part(&["spec"]))
}

fn matches_term(term: Map<'_>, node_metadata: Map<'_>) -> bool {
    let arena = &Arena::new();
    let holds = |key: &str, labels: Map<'_>| {
        let selector = Map::EMPTY.set(arena, "matchExpressions", term.get(key));
        LabelSelector::from_object(selector).is_ok_and(|selector| selector.selects(labels))
    };
    holds("matchExpressions", node_metadata.part(&["labels"]))
        && holds("matchFields", arena.map([("metadata.name", node_metadata.text("name"))]))
}

fn tolerates_node(pod_spec: Map<'_>, node_spec: Map<'_>) -> bool {
    let arena = &Arena::new();
    let cordon = arena.map([("key", "node.kubernetes.io/unschedulable"), ("effect", "NoSchedule")]);
    let is_cordoned = node_spec.get("unschedulable") == Some(Node::Bool(true));
    let taints = node_spec.objects("taints").chain(is_cordoned.then_some(cordon));
    let mut binding = taints.filter(|taint| taint.text("effect") != "PreferNoSchedule");
    binding
        .all(|taint| pod_spec.objects("tolerations").any(|toleration| tolerates(toleration, taint)))
}

fn tolerates(toleration: Map<'_>, taint: Map<'_>) -> bool {
    let covers = |key| ["", taint.text(key)].contains(&toleration.text(key));
    covers("key")
        && covers("effect")
        && (toleration.text("operator") == "Exists"
            || toleration.text("value") == taint.text("value"))
}
