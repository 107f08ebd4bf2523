//! The rules for ResourceClaims, their templates, and DeviceClasses.

use super::names::{self, driver_name, limited};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Node, json};
use crate::error::Reason;
use crate::validation::enums::resource as enums;
use crate::validation::{Field, Gate, formats, metadata, resources};

/// The most requests, constraints, selectors, configurations and results in one list.
pub(super) const MAX_ITEMS: usize = 32;
const MAX_RAW_BYTES: usize = 10 << 10;

/// The names of a claim's requests, each with those of its subrequests.
pub(super) struct Requests<'a>(HashMap<&'a str, HashSet<&'a str>>);

impl<'a> Requests<'a> {
    pub(super) fn of(spec: Field<'a>) -> Self {
        let name = |request: Field<'a>| request.get("name").text();
        let entry =
            |request| (name(request), request.get("firstAvailable").items().map(name).collect());
        Self(spec.at(&["devices", "requests"]).items().map(entry).collect())
    }

    pub(super) fn reference(&self, reference: Field<'_>) {
        let text = reference.text();
        let is_known = match text.split_once('/') {
            Some((name, below)) => self.0.get(name).is_some_and(|names| names.contains(below)),
            None => self.0.contains_key(text),
        };
        reference.must(
            is_known && text.split('/').all(|name| formats::dns_label(name).is_ok()),
            "must name a request of the claim, or be request/subrequest",
        );
    }

    pub(super) fn references(&self, list: Field<'_>) {
        let mut seen = HashSet::default();
        limited(list, MAX_ITEMS).for_each(|item| self.reference(item.unique(&mut seen)));
    }
}

pub(super) fn claim(claim: Field<'_>) {
    let spec = claim.get("spec").immutable();
    // From 1.35 a server only compares the spec of an update, as it cannot change.
    if !spec.is_update() || !spec.is_since(35) {
        claim_spec(spec);
    }
}

pub(super) fn template(template: Field<'_>) {
    let spec = template.get("spec").immutable();
    metadata::of_claim_template(spec.get("metadata"));
    claim_spec(spec.get("spec"));
}

pub(super) fn class(class: Field<'_>) {
    let spec = class.get("spec");
    selectors(spec.get("selectors"));
    limited(spec.get("config"), MAX_ITEMS).for_each(configuration);
    spec.get("extendedResourceName").format(|name| {
        formats::expect(resources::is_extended(name), "must be a valid extended resource name")
    });
}

fn claim_spec(spec: Field<'_>) {
    let devices = spec.get("devices");
    let requests = Requests::of(spec);
    for request in names::named_items(devices.get("requests"), MAX_ITEMS) {
        let is_clear =
            request.passes(|request| names::one_member(request, &["exactly", "firstAvailable"]));
        if is_clear || !request.is_since(35) {
            names::named_items(request.get("firstAvailable"), 8).for_each(wanted_devices);
            request.optional("exactly").into_iter().for_each(wanted_devices);
        }
    }
    for constraint in limited(devices.get("constraints"), MAX_ITEMS) {
        requests.references(constraint.get("requests"));
        match constraint.optional("matchAttribute").or(constraint.optional("distinctAttribute")) {
            Some(attribute) => {
                names::attribute_name(attribute);
                let is_judged = attribute.is_since(35) || !attribute.text().is_empty();
                attribute
                    .must(!is_judged || attribute.text().contains('/'), "must include a domain");
            }
            None if constraint.is_enabled(Gate::DRAConsumableCapacity) => {
                constraint.missing("needs matchAttribute or distinctAttribute")
            }
            None => constraint.get("matchAttribute").missing(""),
        }
    }
    for config in limited(devices.get("config"), MAX_ITEMS) {
        requests.references(config.get("requests"));
        configuration(config);
    }
}

fn wanted_devices(request: Field<'_>) {
    request.get("deviceClassName").required().format(formats::dns_subdomain);
    selectors(request.get("selectors"));
    let count = request.get("count");
    match request.get("allocationMode").in_enum(enums::DEVICE_ALLOCATION_MODE).text() {
        "All" => count.must(!count.is_set(), "must not be specified when allocationMode is 'All'"),
        "ExactCount" => count.at_least(1),
        _ => count,
    };
    if !request.is_update() {
        admin_access(request);
    }
    tolerations(request.get("tolerations"));
}

pub(super) fn tolerations(tolerations: Field<'_>) {
    for toleration in tolerations.items() {
        toleration.get("key").format(formats::qualified_name);
        toleration.get("effect").in_enum(enums::DEVICE_TAINT_EFFECT);
        let value = toleration.get("value");
        match toleration.get("operator").in_enum(enums::DEVICE_TOLERATION_OPERATOR).text() {
            "Exists" => value.must(!value.is_set(), "must be empty for operator `Exists`"),
            "Equal" => value.format(formats::label_value),
            _ => value,
        };
    }
}

pub(super) fn admin_access(owner: Field<'_>) {
    let access = owner.get("adminAccess");
    if access.is_true() {
        access.unchecked("a server allows this only in a namespace labelled resource.kubernetes.io/admin-access=true");
    }
}

fn selectors(selectors: Field<'_>) {
    for selector in limited(selectors, MAX_ITEMS) {
        if selector.get("cel").required().is_set() {
            let expression = selector.at(&["cel", "expression"]).max_bytes(MAX_RAW_BYTES);
            expression.must(!expression.text().trim().is_empty(), "must be a CEL expression");
            expression.uncompiled_expression();
        }
    }
}

pub(super) fn configuration(config: Field<'_>) {
    let opaque = config.get("opaque").required();
    if opaque.is_set() {
        driver_name(opaque.get("driver"));
        if !opaque.get("parameters").is_set() {
            opaque.get("parameters").missing("");
        }
        raw_object(opaque.get("parameters"));
    }
}

/// A driver's own data.
pub(super) fn raw_object(data: Field<'_>) {
    if data.value != data.old && json::write(data.value).len() > MAX_RAW_BYTES {
        data.error(Reason::TooLong, format_args!("may not be more than {MAX_RAW_BYTES} bytes"));
    } else {
        data.must(matches!(data.value, Node::Map(_) | Node::Null), "must be a valid JSON object");
    }
}
