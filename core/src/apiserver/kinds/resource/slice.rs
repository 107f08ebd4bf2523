//! The rules for ResourceSlices.

use super::names::{attribute_name, driver_name, named_items, one_member, pool_name};
use crate::document::{Member, Node};
use crate::validation::formats::{self, expect};
use crate::validation::{Field, selectors};

pub(super) fn validate(slice: Field<'_>) {
    let spec = slice.get("spec");
    driver_name(spec.get("driver").immutable());
    pool_name(spec.at(&["pool", "name"]).immutable());
    spec.at(&["pool", "resourceSliceCount"]).or_zero().at_least(1);
    spec.at(&["pool", "generation"]).at_least(0);
    nodes(spec);
    if spec.is_since(35) && spec.get("sharedCounters").is_set() && spec.get("devices").is_set() {
        spec.holding("").invalid("only one of `sharedCounters` or `devices` is allowed");
    }
    for device in named_items(spec.get("devices"), 128) {
        let attributes = device.get("attributes");
        let capacity = device.get("capacity");
        let count = attributes.map().len() + capacity.map().len();
        device.must(count <= 32, "a device has at most 32 attributes and capacities together");
        for (name, entry) in attributes.entries().chain(capacity.entries()) {
            attribute_name(entry.holding(name));
        }
        for (_, attribute) in attributes.entries() {
            one_member(
                attribute,
                &["bool", "int", "string", "version", "bools", "ints", "strings", "versions"],
            );
            attribute.get("string").max_bytes(64);
            attribute.get("version").max_bytes(64).format(semantic_version);
        }
    }
}

/// Gate: DRAPartitionableDevices keeps `perDeviceNodeSelection`.
fn nodes(spec: Field<'_>) {
    spec.get("nodeName").immutable().format(formats::dns_subdomain);
    for flag in
        ["allNodes", "perDeviceNodeSelection"].into_iter().filter_map(|key| spec.optional(key))
    {
        flag.must(flag.is_true(), "must be either unset or set to true");
    }
    if let Some(selector) = spec.optional("nodeSelector") {
        selectors::node_selector(selector);
        let terms = selector.get("nodeSelectorTerms");
        terms.must(terms.list().len() == 1, "must have exactly one node selector term");
    }
    let counts = |it: &Member<'_>| !matches!(it.value, Node::Bool(false) | Node::Str(""));
    let chosen = spec.context().arena.map(spec.map().into_iter().filter(counts));
    one_member(
        spec.holding(chosen),
        &["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"],
    );
}

fn semantic_version(text: &str) -> Result<(), &'static str> {
    // A server only matches a pattern, so it takes numbers past the 64 bits of `semver`.
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let shortened: Vec<_> = numbers
        .split('.')
        .map(|number| {
            let is_long = number.len() > 19 && number.bytes().all(|byte| byte.is_ascii_digit());
            if is_long { &number[..19] } else { number }
        })
        .collect();
    let version = semver::Version::parse(&format!("{}{rest}", shortened.join(".")));
    expect(version.is_ok(), "must be a semantic version, such as 1.2.3 or 1.2.3-rc.1")
}

pub(super) fn warn(slice: Field<'_>) {
    let driver = slice.at(&["spec", "driver"]);
    if slice.is_since(35) && driver.text().contains(char::is_uppercase) {
        driver.warn_of("driver names should be lowercase");
    }
}
