//! Nodes.

use std::cmp::Ordering;

use super::first_and_all;
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings;
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map};
use crate::error::Reason;
use crate::validation::addresses::{self, Cidr};
use crate::validation::{Field, enums, formats, resources};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("Node")
        .unmodelled_subresources(&["proxy"])
        .with(&[CreateKeepsStatus, UpdateRevalidatesMetadata])
        .prepare(node)
        .validate(validate)
        .warn(warn)
        .validate_status(validate_status)],
    defaulters: &[("core.NodeSpec", pod_cidrs), ("core.NodeStatus", allocatable)],
    ..Group::EMPTY
};

/// Drops the retired kubelet configuration and gated fields, unless the live node has them.
fn node<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let meets = |when: &[When]| request.release.meets(when);
    let mut dropped: Vec<Keys> = vec![&["spec", "configSource"], &["status", "config"]];
    // Each gate drops its field from only one of the two kinds of write.
    if request.to_status {
        if meets(&[Since(37), Off(Gate::KubeletInUserNamespace)]) {
            dropped.push(&["status", "nodeInfo", "runningInUserNamespace"]);
        }
    } else {
        if meets(&[Off(Gate::SupplementalGroupsPolicy)]) {
            dropped.push(&["status", "features"]);
        }
        if meets(&[Since(35), Off(Gate::NodeDeclaredFeatures)]) {
            dropped.push(&["status", "declaredFeatures"]);
        }
    }
    let live = request.live.unwrap_or(Map::EMPTY);
    dropped.retain(|keys| live.get_at(keys).is_none());
    dropped.into_iter().fold(new, |new, keys| new.without_at(request.arena, keys))
}

fn pod_cidrs<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    first_and_all(arena, spec, "podCIDR", "podCIDRs", |cidr| cidr, Some)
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
    if ranges.previous().is_set() {
        ranges.forbid_changes();
    }
    let provider = spec.get("providerID");
    if provider.previous().is_set() {
        if provider.is_since(37) {
            provider.immutable();
        } else {
            provider.forbid_changes();
        }
    }
    spec.get("externalID").forbid_changes();
    // The server looks for these two below `metadata`, where annotations once held the taints.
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
    declared_features(status.get("declaredFeatures"));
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

fn declared_features(features: Field<'_>) {
    for feature in features.items() {
        feature.format(feature_name);
    }
    for (before, feature) in features.items().zip(features.items().skip(1)) {
        match feature.text().cmp(before.text()) {
            Ordering::Less => feature.invalid("the list must be sorted"),
            Ordering::Equal => feature.error(Reason::Duplicate, ""),
            Ordering::Greater => {}
        }
    }
}

fn feature_name(name: &str) -> Result<(), &'static str> {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric())
    };
    formats::expect(name.len() <= 253, "must be no more than 253 characters")?;
    formats::expect(
        name.starts_with(|c: char| c.is_ascii_uppercase()) && name.split('/').all(is_part),
        "must be like MyFeature or MyFeature/myPart",
    )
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

fn warn(node: Field<'_>) {
    let spec = node.get("spec");
    spec.get("configSource").warn_if_set("the feature is removed");
    spec.get("externalID").warn_if_set("deprecated, and nothing reads it");
    spec.get("podCIDRs").items().for_each(warnings::cidr);
}
