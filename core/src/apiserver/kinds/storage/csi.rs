//! The rules for what CSI drivers keep.

use super::classes::limit_size;
use crate::apiserver::kinds::core::pod::rules::driver_name;
use crate::apiserver::kinds::core::volume::inline_volume_spec;
use crate::apiserver::kinds::warnings;
use crate::document::Node;
use crate::document::hash::{HashMap, HashSet};
use crate::error::Reason;
use crate::validation::{Field, Gate, formats, selectors};

pub(super) fn driver(driver: Field<'_>) {
    let spec = driver.get("spec");
    // The server misspells this name.
    spec.get("attachRequired").renamed("attachedRequired").immutable();
    spec.get("fsGroupPolicy").one_of(&["File", "None", "ReadWriteOnceWithFSType"]);
    spec.get("nodeAllocatableUpdatePeriodSeconds").at_least(10);
    for mode in spec.get("volumeLifecycleModes").immutable().items() {
        mode.unnamed().one_of(&["Persistent", "Ephemeral"]);
    }
    let mut audiences = HashSet::default();
    if let Some(in_secrets) =
        spec.optional("serviceAccountTokenInSecrets").filter(|it| it.is_since(35))
    {
        in_secrets.must(spec.get("tokenRequests").is_set(), "needs tokenRequests");
    }
    for request in spec.get("tokenRequests").items() {
        request.get("audience").or_empty().unique(&mut audiences);
        request.get("expirationSeconds").between(600, 1 << 32);
    }
}

pub(super) fn node(node: Field<'_>) {
    let drivers = node.at(&["spec", "drivers"]);
    let mutable: &[&str] =
        if node.is_enabled(Gate::MutableCSINodeAllocatableCount) { &["allocatable"] } else { &[] };
    let mut live: HashMap<_, _> =
        drivers.previous().items().map(|it| (it.get("name").text(), it.value)).collect();
    let mut names = HashSet::default();
    for mut driver in drivers.items() {
        let name = driver.get("name").or_empty().unique(&mut names);
        driver_name(name);
        let id = driver.get("nodeID").required();
        id.must(id.text().len() <= 256, "must be 256 characters or less");
        driver.at(&["allocatable", "count"]).at_least(0);
        let mut keys = HashSet::default();
        for key in driver.get("topologyKeys").unnamed().items().map(Field::unnamed) {
            key.unique(&mut keys).format(formats::qualified_name).required();
        }
        driver.old = live.get(name.text()).copied().unwrap_or(Node::Null);
        let stays = |driver: Field<'_>| {
            driver.immutable_except(Reason::Invalid, mutable, "a listed driver is immutable");
        };
        // One refusal for each name is enough, however often it is repeated.
        let reported = if driver.is_since(33) {
            driver.unnamed()
        } else {
            driver.reported_as("CSINodeDriver")
        };
        if driver.previous().is_set() && !reported.passes(stays) {
            live.remove(name.text());
        }
    }
}

pub(super) fn capacity(capacity: Field<'_>) {
    selectors::ratcheted_label_selector(capacity.get("nodeTopology").immutable());
    capacity.get("storageClassName").immutable().or_empty().format(formats::dns_subdomain);
    capacity.get("capacity").nonnegative_amount();
}

pub(super) fn attachment(attachment: Field<'_>) {
    const ONE_SOURCE: &str =
        "must specify exactly one of inlineVolumeSpec and persistentVolumeName";
    let spec = attachment.get("spec").immutable();
    let attacher = spec.get("attacher");
    let source = spec.get("source");
    let name = source.get("persistentVolumeName");
    let inline = source.get("inlineVolumeSpec");
    attacher.required();
    spec.get("nodeName").or_empty().format(formats::dns_subdomain);
    match (name.is_set(), inline.is_set()) {
        (false, false) => source.missing(ONE_SOURCE),
        (true, true) => source.forbidden(ONE_SOURCE),
        (false, true) => inline_volume_spec(inline),
        (true, false) => {
            name.required();
        }
    }
    // Before 1.36 only a create is held to these.
    if !attachment.is_update() || attachment.is_since(36) {
        driver_name(attacher);
        name.format(formats::dns_subdomain);
    }
}

pub(super) fn attachment_status(attachment: Field<'_>) {
    let status = attachment.get("status");
    limit_size(status.get("attachmentMetadata"));
    for error in ["attachError", "detachError"].map(|key| status.get(key)) {
        error.get("message").max_bytes(1024);
        error.get("errorCode").at_least(0);
    }
}

pub(super) fn warn_of_driver(driver: Field<'_>) {
    let requests = driver.at(&["spec", "tokenRequests"]);
    let in_secrets = driver.at(&["spec", "serviceAccountTokenInSecrets"]);
    let asks_for_tokens = requests.is_set() && (!driver.is_update() || requests.is_changed());
    if asks_for_tokens
        && !in_secrets.is_set()
        && driver.is_enabled(Gate::CSIServiceAccountTokenSecrets)
    {
        in_secrets.warn("spec.serviceAccountTokenInSecrets is unset, so tokens travel in volume attributes, which may be logged");
    }
}

pub(super) fn warn_of_capacity(capacity: Field<'_>) {
    let topology = capacity.get("nodeTopology");
    warnings::node_expressions(topology);
    for (key, label) in topology.get("matchLabels").members() {
        warnings::node_label(label, key);
    }
}
