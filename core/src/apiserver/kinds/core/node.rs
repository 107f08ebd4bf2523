//! Nodes.

use super::first_and_all;
use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("Node")
        .unmodelled_subresources(&["proxy"])
        .with(&[CreateKeepsStatus])
        .prepare(node)],
    defaulters: &[("core.NodeSpec", pod_cidrs), ("core.NodeStatus", allocatable)],
    ..Group::EMPTY
};

/// Dynamic kubelet configuration is gone, except from nodes that still have it.
fn node<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let unused = |keys: &&[&str; 2]| request.live.is_none_or(|live| live.get_at(*keys).is_none());
    let retired = [&["spec", "configSource"], &["status", "config"]].into_iter().filter(unused);
    retired.fold(new, |new, keys| new.without_at(request.arena, keys))
}

fn pod_cidrs<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    first_and_all(arena, spec, ["podCIDR", "podCIDRs"], |cidr| cidr, Some)
}

fn allocatable<'a>(arena: &'a Arena, status: Map<'a>) -> Map<'a> {
    status.set(arena, "allocatable", status.get("allocatable").or(status.get("capacity")))
}
