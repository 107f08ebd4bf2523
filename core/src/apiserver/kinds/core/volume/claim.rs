//! The rules for PersistentVolumeClaims, and for the templates that make them.

use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::apiserver::kinds::warnings;
use crate::error::Reason;
use crate::validation::enums::core as enums;
use crate::validation::{Field, Gate, formats, resources, selectors};

/// What named a claim's class before `storageClassName` did.
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

pub(super) fn validate(claim: Field<'_>) {
    claim_spec(claim.get("spec"));
    if claim.is_update() {
        update_limits(claim);
    }
}

/// The spec of a claim or of a claim's template. It holds none of the limits on updates.
pub(crate) fn claim_spec(spec: Field<'_>) {
    access_modes(spec.get("accessModes"));
    selectors::ratcheted_label_selector(spec.get("selector"));
    spec.at(&["resources", "requests"]).unnamed().key("storage").required().positive_amount();
    for key in ["storageClassName", "volumeAttributesClassName"] {
        spec.get(key).unless_empty().format(formats::dns_subdomain);
    }
    spec.get("volumeMode").in_enum(enums::PERSISTENT_VOLUME_MODE);
    data_sources(spec);
}

pub(super) fn access_modes(modes: Field<'_>) {
    for mode in modes.required().items() {
        mode.unnamed().in_enum(enums::PERSISTENT_VOLUME_ACCESS_MODE);
    }
    let others = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce"];
    if modes.has("ReadWriteOncePod") && others.iter().any(|mode| modes.has(mode)) {
        modes.forbidden("may not use ReadWriteOncePod with other access modes");
    }
}

fn data_sources(spec: Field<'_>) {
    let source = spec.get("dataSource");
    let reference = spec.get("dataSourceRef");
    let had_group = [source, reference].iter().any(|it| it.old.get("apiGroup").is_some());
    for source in [source, reference].into_iter().filter(|it| it.is_set()) {
        source.get("name").required();
        let group = source.get("apiGroup");
        let kind = source.get("kind").required();
        if group.text().is_empty() && kind.text() != "PersistentVolumeClaim" {
            source.invalid("kind must be PersistentVolumeClaim when there is no apiGroup");
        } else if !group.text().is_empty() && !had_group {
            group.format(formats::dns_subdomain);
        }
    }
    let differs = |key| source.value.get(key) != reference.value.get(key);
    if !reference.get("namespace").text().is_empty() {
        reference.get("namespace").format(formats::dns_label);
        if source.is_set() {
            source.unnamed().invalid("dataSource may not be set with dataSourceRef.namespace");
        }
    } else if source.is_set()
        && reference.is_set()
        && ["apiGroup", "kind", "name"].into_iter().any(differs)
    {
        source.unnamed().invalid("dataSource must match dataSourceRef");
    }
}

fn update_limits(claim: Field<'_>) {
    let spec = claim.get("spec");
    let status = claim.get("status");
    let size = spec.at(&["resources", "requests", "storage"]);
    // Gate: without VolumeAttributesClass, this field may not change.
    let attributes = spec.get("volumeAttributesClassName");
    let is_bound = status.get("phase").text() == "Bound";
    // A live claim that no server stored does not tell whether the real one is bound by now.
    let may_be_bound = is_bound || !claim.at(&["metadata", "uid"]).previous().is_set();
    for field in
        [size, attributes].into_iter().filter(|it| may_be_bound && !is_bound && it.is_changed())
    {
        field.unchecked("a server allows this change only once the claim is bound");
    }
    let mut mutable = Vec::new();
    if !spec.get("volumeName").previous().is_set() {
        mutable.push("volumeName");
    }
    if gains_class(claim) {
        mutable.push("storageClassName");
    }
    if may_be_bound {
        mutable.push("volumeAttributesClassName");
    }
    if may_be_bound && size.is_set() {
        mutable.push("resources.requests.storage");
    }
    let rule = "spec is immutable, except for a bound claim's storage request and volumeAttributesClassName";
    spec.immutable_except(Reason::Forbidden, &mutable, rule);
    spec.get("volumeMode").reported_as("volumeMode").immutable();
    let capacity = status.at(&["capacity", "storage"]);
    let can_recover =
        claim.is_enabled(Gate::RecoverVolumeExpansionFailure) && size.amount() > capacity.amount();
    if size.amount() < size.previous().amount() && !can_recover {
        size.immutable_except(Reason::Forbidden, &[], "field can not be less than status.capacity");
    }
    let is_applied = status.get("currentVolumeAttributesClassName").is_set();
    if is_applied && attributes.text().is_empty() {
        attributes.immutable_except(
            Reason::Forbidden,
            &[],
            "may not be cleared once it is applied",
        );
    }
}

/// Whether the claim may take its first `storageClassName`, which must agree with the annotation.
/// The annotation itself may only give way to that field.
fn gains_class(claim: Field<'_>) -> bool {
    let class = claim.at(&["spec", "storageClassName"]);
    let annotation = claim.at(ANNOTATIONS).get(CLASS_ANNOTATION);
    let agrees = !annotation.previous().is_set() || annotation.old == class.value;
    let gains = class.is_set() && !class.previous().is_set() && agrees;
    if annotation.text() != annotation.previous().text() && (annotation.is_set() || !gains) {
        annotation.immutable();
    }
    gains
}

pub(super) fn validate_status(claim: Field<'_>) {
    let status = claim.get("status");
    for (_, amount) in status.get("capacity").entries() {
        amount.nonnegative_amount();
    }
    for (name, state) in status.get("allocatedResourceStatuses").entries() {
        resource_name(state.unnamed().in_enum(enums::CLAIM_RESOURCE_STATUS).holding(name));
    }
    for (name, amount) in status.get("allocatedResources").entries() {
        if resource_name(amount.unnamed().holding(name)) {
            amount.nonnegative_amount();
        }
    }
}

/// Returns whether the name is valid.
fn resource_name(name: Field<'_>) -> bool {
    let is_qualified = formats::qualified_name(name.format(formats::qualified_name).text()).is_ok();
    if is_qualified && resources::is_native(name.text()) {
        return name.one_of(&["storage"]).text() == "storage";
    }
    is_qualified
}

pub(super) fn warn(claim: Field<'_>) {
    warnings::class_annotation(claim);
    warnings::claim_spec(claim.get("spec"));
}
