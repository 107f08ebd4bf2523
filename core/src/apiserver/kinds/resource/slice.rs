//! The rules for ResourceSlices.

use super::names::{
    attribute_name, binding_conditions, driver_name, key_of, limited, named_items, one_member,
    pool_name, unique_item,
};
use super::{capacity, taints};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Member, Node};
use crate::validation::formats::{self, expect};
use crate::validation::{Field, selectors};

/// The ways to say where a device is. A slice has one more, which leaves that to each device.
const PLACES: [&str; 3] = ["nodeName", "nodeSelector", "allNodes"];
const PER_DEVICE: &str = "perDeviceNodeSelection";
const LIST_VALUES: [&str; 4] = ["bools", "ints", "strings", "versions"];

pub(super) fn validate(slice: Field<'_>) {
    let spec = slice.get("spec");
    driver_name(spec.get("driver").immutable());
    pool_name(spec.at(&["pool", "name"]).immutable());
    spec.at(&["pool", "resourceSliceCount"]).or_zero().at_least(1);
    spec.at(&["pool", "generation"]).at_least(0);
    spec.get("nodeName").immutable();
    one_place(spec, &[&PLACES[..], &[PER_DEVICE]].concat());
    if spec.get("nodeSelector").is_set() {
        let terms = spec.at(&["nodeSelector", "nodeSelectorTerms"]);
        terms.must(terms.list().len() == 1, "must have exactly one node selector term");
    }
    let devices = spec.get("devices");
    if spec.is_since(35) && spec.get("sharedCounters").is_set() && devices.is_set() {
        spec.holding("").invalid("only one of `sharedCounters` or `devices` is allowed");
    }
    counter_sets(spec.get("sharedCounters"), "name", 8);

    let is_large = spec.is_since(35) && devices.items().any(takes_room);
    let live: HashMap<_, _> =
        devices.previous().items().map(|it| (it.get("name").text(), it.value)).collect();
    for item in named_items(devices, if is_large { 64 } else { 128 }) {
        let before = live.get(item.get("name").text()).copied().unwrap_or(Node::Null);
        device(item.replacing(before), spec);
    }
}

/// A slice with such a device may hold only half as many.
fn takes_room(device: Field<'_>) -> bool {
    device.count_set(&["taints", "consumesCounters"]) > 0
        || device.get("attributes").entries().any(|(_, value)| value.count_set(&LIST_VALUES) > 0)
}

/// Exactly one of these members says where a slice or a device is.
fn one_place(holder: Field<'_>, keys: &[&str]) {
    holder.get("nodeName").format(formats::dns_subdomain);
    holder.optional("nodeSelector").into_iter().for_each(selectors::node_selector);
    for flag in ["allNodes", PER_DEVICE].into_iter().filter_map(|key| holder.optional(key)) {
        flag.must(flag.is_true(), "must be either unset or set to true");
    }
    let counts = |it: &Member<'_>| !matches!(it.value, Node::Bool(false) | Node::Str(""));
    let chosen = holder.context().arena.map(holder.map().into_iter().filter(counts));
    one_member(holder.holding(chosen), keys);
}

/// `device` is paired with the live one of its name.
fn device(device: Field<'_>, spec: Field<'_>) {
    let attributes = device.get("attributes");
    let capacities = device.get("capacity");
    let count = attributes.map().len() + capacities.map().len();
    device.must(count <= 32, "a device has at most 32 attributes and capacities together");
    for (name, value) in attributes.entries() {
        attribute_name(key_of(value, name));
        attribute(value);
    }
    // A server spares these two while they stay as they are.
    let is_new = |field: Field<'_>| field.old.is_null() || field.is_changed();
    if is_new(capacities) {
        for (name, value) in capacities.entries() {
            attribute_name(key_of(value, name));
            capacity::request_policy(value, device);
        }
    }
    if is_new(device.get("taints")) {
        let most = if device.is_since(35) { 16 } else { 4 };
        limited(device.get("taints"), most)
            .for_each(|taint| taints::taint(taint.replacing(Node::Null)));
    }
    counter_sets(device.get("consumesCounters"), "counterSet", 2);
    binding_conditions(device);
    if spec.get(PER_DEVICE).is_true() {
        one_place(device, &PLACES);
    } else {
        device.must(
            device.count_set(&PLACES) == 0,
            "a device has nodes of its own only with perDeviceNodeSelection",
        );
    }
}

fn attribute(attribute: Field<'_>) {
    if attribute.map().is_empty() && attribute.is_since(35) {
        return attribute.invalid("needs a value");
    }
    one_member(attribute, &[["bool", "int", "string", "version"], LIST_VALUES].concat());
    for text in attribute.get("strings").items().chain([attribute.get("string")]) {
        text.max_bytes(64);
    }
    for version in attribute.get("versions").items().chain([attribute.get("version")]) {
        version.max_bytes(64).format(semantic_version);
    }
}

/// The sets of counters that a slice has, or that a device draws on. The limits are those of 1.35.
fn counter_sets<'a>(sets: Field<'a>, name_key: &'a str, most: usize) {
    let has_limits = sets.is_since(35);
    let mut names = HashSet::default();
    for set in limited(sets, if has_limits { most } else { usize::MAX }) {
        set.get(name_key).required().format(formats::dns_label);
        unique_item(set, name_key, &mut names);
        let counters = set.get("counters").required();
        if !has_limits || counters.passes(|counters| counters.max_items(32)) {
            for (name, counter) in counters.entries() {
                key_of(counter, name).format(formats::dns_label);
            }
        }
    }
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
