//! Certificate requests and trust bundles.

mod pod_request;
mod request;
pub(super) mod signers;

use self::request::DECISIONS;
use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map};
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "certificates.k8s.io",
    strategies: &[
        Strategy::of("CertificateSigningRequest")
            .with(&[
                ResetField(&["spec"]),
                StatusResetField(&["status", "conditions"]),
                UpdateRevalidatesMetadata,
            ])
            .subresources(&[APPROVAL])
            .named(formats::path_segment)
            .validate(request::validate)
            .validate_status(request::validate_status)
            .prepare(signing_request),
        Strategy::of("ClusterTrustBundle")
            .with(&[RequiresResourceVersion])
            .named(formats::path_segment)
            .validate(trust_bundle),
        Strategy::of("PodCertificateRequest")
            .with(&[
                RequiresResourceVersion,
                StatusUpdatePreserves(METADATA),
                Only(Before(37), &[NoResetFields]),
                StatusResetField(METADATA),
            ])
            .validate(pod_request::validate)
            .validate_status(pod_request::validate_status),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = "
[certificates.PodCertificateRequestSpec]
maxExpirationSeconds = 86400
";

const APPROVAL: Subresource = Subresource {
    name: "approval",
    takes: &[METADATA, &["status", "conditions"]],
    preserves: &[],
    reset_fields: &[&["spec"], &["status", "certificate"]],
    only_put: false,
    when: &[],
    prepare: with_condition_times,
    validate: request::validate_conditions,
};

fn trust_bundle(bundle: Field<'_>) {
    let signer = bundle.at(&["spec", "signerName"]).immutable();
    if signer.is_set() {
        signers::signer_name(signer);
    }
    signers::bundle_name(bundle.at(&["metadata", "name"]), signer.text());
    if let Some(prefix) = bundle.get("metadata").optional("generateName") {
        signers::bundle_prefix(prefix, signer.text());
    }
    let anchors = bundle.at(&["spec", "trustBundle"]);
    let is_new = !bundle.is_update() || anchors.is_changed();
    if is_new && anchors.passes(|anchors| anchors.max_bytes(1 << 20)) {
        request::pem_text(anchors, anchors.text(), "CERTIFICATE");
    }
}

/// The spec never changes, and on creation its requester is whoever the server authenticated.
fn signing_request<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let Some(live) = request.live else {
        let requester = ["username", "uid", "groups", "extra"];
        return requester.iter().fold(new, |new, key| new.without_at(arena, &["spec", key]));
    };
    let new = new.set(arena, "spec", live.get("spec"));
    if !request.to_status {
        return new;
    }
    let new = new.edit(arena, &["status"], |status| {
        let old = live.part(&["status"]);
        DECISIONS.iter().fold(status, |status, kind| keep_decisions(arena, old, status, kind))
    });
    with_condition_times(request, new)
}

/// `populateConditionTimestamps`.
fn with_condition_times<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let live = request.live.unwrap_or(Map::EMPTY);
    let before = |condition: Map<'a>| {
        live.part(&["status"])
            .objects("conditions")
            .take(CONDITIONS_SEARCHED)
            .find(|old| ["type", "status"].iter().all(|key| old.text(key) == condition.text(key)))
    };
    new.edit(arena, &["status"], |status| {
        status.edit_each(arena, "conditions", |condition| {
            let since = before(condition).and_then(|old| old.get_str("lastTransitionTime"));
            let condition = condition.or_set(arena, "lastUpdateTime", request.now);
            condition.or_set(arena, "lastTransitionTime", since.unwrap_or(request.now))
        })
    })
}

/// The status subresource cannot reword a decision. Adding or removing one is left to validation.
fn keep_decisions<'a>(arena: &'a Arena, old: Map<'a>, new: Map<'a>, kind: &str) -> Map<'a> {
    let is_kind = |condition: &Map<'a>| condition.text("type") == kind;
    let mut kept = old.objects("conditions").filter(is_kind);
    if kept.clone().count() != new.objects("conditions").filter(is_kind).count() {
        return new;
    }
    new.edit_each(
        arena,
        "conditions",
        |it| if is_kind(&it) { kept.next().unwrap_or(it) } else { it },
    )
}

/// Far more than a real request has, and few enough to keep the search linear.
const CONDITIONS_SEARCHED: usize = 64;
