//! Nodes.

use super::first_and_all;
use crate::apiserver::kinds::strategy::*;
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map};
use crate::validation::addresses::{self, Cidr};
use crate::validation::{Field, enums, formats, resources};

/// When a field goes, and whether a write to the status drops it or else the other writes do.
const GATED_STATUS: [(&[When], bool, Keys); 3] = [
    (&[Off(Gate::SupplementalGroupsPolicy)], false, &["status", "features"]),
    (&[Since(35), Off(Gate::NodeDeclaredFeatures)], false, &["status", "declaredFeatures"]),
    (
        &[Since(37), Off(Gate::KubeletInUserNamespace)],
        true,
        &["status", "nodeInfo", "runningInUserNamespace"],
    ),
];

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("Node")
        .unmodelled_subresources(&["proxy"])
        .with(&[CreateKeepsStatus, UpdateRevalidatesMetadata])
        .prepare(node)
        .validate(validate)
        .validate_status(validate_status)],
    defaulters: &[("core.NodeSpec", pod_cidrs), ("core.NodeStatus", allocatable)],
    ..Group::EMPTY
};

/// Dynamic kubelet configuration is gone, except from nodes that still have it.
fn node<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let unused = |keys: &&[&str; 2]| request.live.is_none_or(|live| live.get_at(*keys).is_none());
    let retired = [&["spec", "configSource"], &["status", "config"]].into_iter().filter(unused);
    let new = retired.fold(new, |new, keys| new.without_at(request.arena, keys));
    let live = request.live.unwrap_or(Map::EMPTY);
    let gated = GATED_STATUS.into_iter().filter(|&(when, by_status_write, keys)| {
        by_status_write == request.to_status
            && live.get_at(keys).is_none()
            && request.release.meets(when)
    });
    gated.fold(new, |new, (_, _, keys)| new.without_at(request.arena, keys))
}

fn pod_cidrs<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    first_and_all(arena, spec, ["podCIDR", "podCIDRs"], |cidr| cidr, Some)
}

fn allocatable<'a>(arena: &'a Arena, status: Map<'a>) -> Map<'a> {
    status.set(arena, "allocatable", status.get("allocatable").or(status.get("capacity")))
}

fn validate(node: Field<'_>) {
    let spec = node.get("spec");
    let ranges = spec.get("podCIDRs");
    for range in ranges.items() {
        range.legacy_cidr();
    }
    addresses::one_of_each_family(ranges, |text| Cidr::parse(text).map(Cidr::network));
    for set_once in [ranges, spec.get("providerID")] {
        if set_once.previous().is_set() {
            set_once.forbid_changes();
        }
    }
    spec.get("externalID").forbid_changes();
    taints(spec.get("taints").reported_as("metadata.taints"));
    let swap = node.at(&["status", "nodeInfo", "swap"]).reported_as("metadata.nodeSwapStatus");
    swap.get("capacity").at_least(1);
    validate_status(node);
}

fn validate_status(node: Field<'_>) {
    let status = node.get("status");
    for key in ["capacity", "allocatable"] {
        status.get(key).members().for_each(|(name, amount)| resources::quantity(name, amount));
    }
    let mut seen = HashSet::default();
    for address in status.get("addresses").items().filter(|_| node.is_update()) {
        address.unique_by(["type", "address"].map(|key| address.get(key).text()), &mut seen);
    }
    for key in
        ["scheduler.alpha.kubernetes.io/taints", "scheduler.alpha.kubernetes.io/preferAvoidPods"]
    {
        let annotation = node.at(ANNOTATIONS).key(key);
        if !annotation.text().is_empty() && annotation.value != annotation.old {
            annotation.unchecked("a server checks the JSON in this annotation");
        }
    }
}

fn taints(taints: Field<'_>) {
    let mut seen = HashSet::default();
    for taint in taints.items() {
        let key = taint.get("key").or_empty().format(formats::qualified_name);
        taint.get("value").format(formats::label_value);
        let effect = taint.get("effect").required().in_enum(enums::core::TAINT_EFFECT);
        taint.unique_by((key.text(), effect.text()), &mut seen);
    }
}
