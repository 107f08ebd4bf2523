//! The rules for CertificateSigningRequests.

use base64::Engine;

use super::signers;
use crate::apiserver::stored::BASE64;
use crate::document::hash::HashSet;
use crate::error::Reason;

use crate::validation::{Field, enums};

/// The conditions that only the `approval` subresource adds.
pub(super) const DECISIONS: [&str; 2] = ["Approved", "Denied"];

/// An update cannot touch the spec, so only a create is judged.
pub(super) fn validate(request: Field<'_>) {
    if request.is_update() {
        return;
    }
    let spec = request.get("spec");
    pem(spec.get("request"), "CERTIFICATE REQUEST");
    let mut seen = HashSet::default();
    for usage in spec.get("usages").required().items() {
        usage.in_enum(enums::certificates::KEY_USAGE).unique(&mut seen);
    }
    let signer = spec.get("signerName");
    signers::signer_name(signer);
    signer.must(
        signer.text() != "kubernetes.io/legacy-unknown",
        "the legacy signerName is not allowed",
    );
    spec.get("expirationSeconds").at_least(600);
}

/// A field that holds PEM data as base64.
fn pem(field: Field<'_>, label: &str) {
    let bytes = BASE64.decode(field.text()).unwrap_or_default();
    pem_text(field, &String::from_utf8_lossy(&bytes), label);
}

/// Only the armor is checked. The bytes are not shown, as they may be a key that was pasted here.
pub(super) fn pem_text(field: Field<'_>, text: &str, label: &str) {
    if ["BEGIN", "END"].iter().all(|edge| text.contains(&format!("-----{edge} {label}-----"))) {
        field.unchecked("a server parses this PEM data, and refuses it if it is malformed");
    } else {
        field.holding("<PEM data>").invalid(format_args!("must hold a PEM block of type {label}"));
    }
}

/// What holds for the `approval` subresource as for `status`.
pub(super) fn validate_conditions(request: Field<'_>) {
    let conditions = request.at(&["status", "conditions"]);
    for condition in conditions.items() {
        let is_final = matches!(condition.get("type").text(), "Approved" | "Denied" | "Failed");
        condition.get("status").required().one_of(if is_final {
            &["True"]
        } else {
            &["False", "True", "Unknown"]
        });
    }
    conditions.ratcheted(distinct_types);
    for kind in ["Approved", "Denied", "Failed"] {
        if count(conditions, kind) < count(conditions.previous(), kind) {
            conditions.forbidden(format_args!("updates may not remove a condition of type {kind}"));
        }
    }
}

pub(super) fn validate_status(request: Field<'_>) {
    validate_conditions(request);
    let conditions = request.at(&["status", "conditions"]);
    let certificate = request.at(&["status", "certificate"]);
    for kind in DECISIONS {
        if count(conditions, kind) > count(conditions.previous(), kind) {
            conditions.forbidden(format_args!("only the approval subresource adds {kind}"));
        }
    }
    if certificate.previous().is_set() {
        certificate.immutable_except(Reason::Forbidden, &[], "an issued certificate is immutable");
    }
    if certificate.is_set() && certificate.is_changed() {
        pem(certificate, "CERTIFICATE");
    }
}

fn count(conditions: Field<'_>, kind: &str) -> usize {
    conditions.items().filter(|condition| condition.get("type").text() == kind).count()
}

fn distinct_types(conditions: Field<'_>) {
    let mut types = HashSet::default();
    for condition in conditions.items() {
        condition.get("type").or_empty().unique(&mut types).required();
    }
    let has_both = DECISIONS.iter().all(|kind| types.contains(kind));
    conditions.must(!has_both, "Approved and Denied conditions are mutually exclusive");
}
