//! The warnings that several kinds share.
//!
//! A warning starts with the server's name for its field, as the server's own do.

use std::fmt::Display;

use super::strategy::ANNOTATIONS;
use crate::path::Quoted;
use crate::validation::addresses::{self, Cidr};
use crate::validation::resources::UNIT;
use crate::validation::{Field, formats};

impl Field<'_> {
    /// Warns with this field's name, and then `detail`.
    #[cold]
    pub(super) fn warn_of(self, detail: impl Display) {
        self.warn(format_args!("{}: {detail}", self.server_name()));
    }

    pub(super) fn warn_if_set(self, detail: impl Display) {
        if self.is_set() {
            self.warn_of(detail);
        }
    }
}

/// A workload's template is looked at only when its controller will act on the write.
pub(super) fn starts_generation(object: Field<'_>) -> bool {
    !object.is_update() || object.at(&["metadata", "generation"]).is_changed()
}

/// The name of a new Pod, or of what makes Pods.
pub(super) fn name_of_pods(object: Field<'_>) {
    let name = object.at(&["metadata", "name"]);
    if !object.is_update() && formats::dns_label(name.text()).is_err() {
        name.warn_of("it goes into host names, where dots and anything past 63 characters are lost or misread; a DNS label is recommended");
    }
}

/// What named the class of a volume or a claim before `storageClassName` did.
pub(super) fn class_annotation(object: Field<'_>) {
    let annotation = object.at(ANNOTATIONS).key("volume.beta.kubernetes.io/storage-class");
    annotation.warn_if_set(r#"deprecated since v1.8; use "storageClassName" attribute instead"#);
}

/// An amount of bytes. `400m` is mostly meant as `400M`.
pub(super) fn whole_bytes(amount: Field<'_>) {
    if amount.is_set() && amount.amount() % UNIT != 0 {
        amount.warn_of(format_args!(
            "fractional byte value {} is invalid, must be an integer",
            Quoted(amount.text())
        ));
    }
}

/// The spec of a claim or of a claim's template.
pub(super) fn claim_spec(spec: Field<'_>) {
    for side in ["requests", "limits"] {
        whole_bytes(spec.at(&["resources", side]).key("storage"));
    }
}

/// A volume source whose driver has left Kubernetes.
pub(super) fn retired_source(key: &str, source: Field<'_>) {
    let (deprecated, gone) = match key {
        "photonPersistentDisk" => (11, 16),
        "scaleIO" => (16, 22),
        "flocker" | "quobyte" | "storageos" => (22, 25),
        "glusterfs" => (25, 26),
        "cephfs" | "rbd" => (28, 31),
        _ => return,
    };
    let source = if key == "storageos" { source.renamed("storageOS") } else { source };
    source.warn_of(format_args!("deprecated in v1.{deprecated}, non-functional in v1.{gone}+"));
}

/// What a server says of a node's label that is out of use.
pub(super) fn retired_label(key: &str) -> Option<String> {
    let (since, successor) = match key {
        "beta.kubernetes.io/arch" => (14, "kubernetes.io/arch"),
        "beta.kubernetes.io/os" => (14, "kubernetes.io/os"),
        "beta.kubernetes.io/instance-type" => (17, "node.kubernetes.io/instance-type"),
        "failure-domain.beta.kubernetes.io/region" => (17, "topology.kubernetes.io/region"),
        "failure-domain.beta.kubernetes.io/zone" => (17, "topology.kubernetes.io/zone"),
        "app.kubernetes.io/created-by" => return Some("deprecated since v1.9".into()),
        "scheduler.alpha.kubernetes.io/preferAvoidPods" => {
            return Some("deprecated since v1.22; use taints and tolerations instead".into());
        }
        "node-role.kubernetes.io/master" => {
            return Some(r#"use "node-role.kubernetes.io/control-plane" instead"#.into());
        }
        _ => return None,
    };
    Some(format!("deprecated since v1.{since}; use {} instead", Quoted(successor)))
}

/// A place that stands for the node label `key`.
pub(super) fn node_label(place: Field<'_>, key: &str) {
    if let Some(note) = retired_label(key) {
        place.warn_of(note);
    }
}

/// A field whose value is the key of a node label.
pub(super) fn node_label_key(key: Field<'_>) {
    if let Some(note) = retired_label(key.text()) {
        key.warn_of(format_args!("{} is {note}", key.text()));
    }
}

/// A term of a node selector, or a label selector for nodes.
pub(super) fn node_expressions(holder: Field<'_>) {
    for expression in holder.get("matchExpressions").items() {
        node_label_key(expression.get("key"));
    }
}

/// Servers look at the spelling of addresses from 1.33, and at those of a Service in any release.
fn checks_spelling(field: Field<'_>) -> bool {
    field.is_since(33) || field.context().kind.name == "Service"
}

/// An address that is not written in its one right way.
pub(super) fn ip(address: Field<'_>) {
    let Some(ip) = addresses::parse_ip(address.text()).filter(|_| checks_spelling(address)) else {
        return;
    };
    respell(address, &ip.to_string());
}

/// The same for a range.
pub(super) fn cidr(field: Field<'_>) {
    let Some(range) = Cidr::parse(field.text()).filter(|_| checks_spelling(field)) else { return };
    if !range.has_host_bits() {
        respell(field, &range.to_string());
    } else if field.is_since(33) {
        field.warn_of(format_args!(
            "{} may mean one address, or all of {}",
            Quoted(field.text()),
            Quoted(&range.to_string())
        ));
    }
}

fn respell(field: Field<'_>, canonical: &str) {
    if field.text() != canonical {
        field.warn_of(format_args!(
            "programs differ on how they read {}; write {}",
            Quoted(field.text()),
            Quoted(canonical)
        ));
    }
}

/// The status of a Service or an Ingress.
pub(super) fn load_balancer(object: Field<'_>) {
    if object.is_since(33) {
        for point in object.at(&["status", "loadBalancer", "ingress"]).items() {
            ip(point.get("ip").unnamed());
        }
    }
}
