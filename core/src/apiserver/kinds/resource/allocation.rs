//! The status of a ResourceClaim.

use super::claim::{MAX_ITEMS, Requests, admin_access, configuration, raw_object, tolerations};
use super::names::{binding_conditions, driver_name, limited, pool_name, unique_item};
use crate::apiserver::kinds::strategy::{DELETION_TIMESTAMP, Preparation};
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map, Node};
use crate::error::Reason;
use crate::validation::{Field, addresses, conditions, formats, selectors};

/// A device that is given back loses its entry in `status.devices`.
pub(super) fn drop_released_devices<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let Some(live) = request.live.filter(|_| request.to_status) else { return new };
    let before = allocated(live.part(&["status"]));
    let after = allocated(new.part(&["status"]));
    let is_kept = |device: &Map<'a>| {
        !before.contains(&identity(*device)) || after.contains(&identity(*device))
    };
    new.edit(request.arena, &["status"], |status| {
        let kept = request.arena.list(status.objects("devices").filter(is_kept).map(Node::Map));
        status.set(request.arena, "devices", (!kept.is_empty()).then_some(kept.into()))
    })
}

pub(super) fn validate(claim: Field<'_>) {
    let status = claim.get("status");
    let allocation = status.get("allocation");
    let changes = if allocation.previous().is_set() { allocation.changes(&[]) } else { Vec::new() };
    if !allocation.previous().is_set() {
        new_allocation(allocation, &Requests::of(claim.get("spec")));
    } else if allocation.is_set()
        && let Some(first) = changes.first()
    {
        let detail =
            format!("field is immutable; to change {}, clear the allocation first", first.path());
        first.reported_as("status.allocation").invalid(detail);
    }
    let consumers = status.get("reservedFor");
    reservations(consumers, claim.at(DELETION_TIMESTAMP).is_set());
    if !allocation.is_set() {
        consumers.not_allowed("may not be specified when `allocation` is not set");
    }
    let allocated = allocated(status.map());
    let mut seen = HashSet::default();

    for device in status.get("devices").items() {
        if !seen.insert(identity(device.map())) {
            let name = device.get("device");
            let blamed =
                if device.is_since(35) { name.unnamed() } else { name.renamed("deviceID") };
            blamed.error(Reason::Duplicate, "");
        }
        device.must(
            allocated.contains(&identity(device.map())),
            "must be an allocated device in the claim",
        );
        device_status(device);
    }
}

fn allocated(status: Map<'_>) -> HashSet<[&str; 4]> {
    status.part(&["allocation", "devices"]).objects("results").map(identity).collect()
}

fn identity(device: Map<'_>) -> [&str; 4] {
    ["driver", "pool", "device", "shareID"].map(|key| device.text(key))
}

fn device_names(device: Field<'_>) {
    driver_name(device.get("driver"));
    pool_name(device.get("pool"));
    device.get("device").or_empty().format(formats::dns_label);
    device.get("shareID").format(uuid);
}

fn uuid(text: &str) -> Result<(), &'static str> {
    let is_hex = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'));
    formats::expect(
        is_hex && text.split('-').map(str::len).eq([8, 4, 4, 4, 12]),
        "must be a UUID in lowercase, with its dashes",
    )
}

fn new_allocation(allocation: Field<'_>, requests: &Requests<'_>) {
    for result in limited(allocation.at(&["devices", "results"]), MAX_ITEMS) {
        requests.reference(result.get("request"));
        device_names(result);
        admin_access(result);
        binding_conditions(result);
        if result.is_since(37) {
            tolerations(result.get("tolerations"));
        }
    }
    for config in limited(allocation.at(&["devices", "config"]), 2 * MAX_ITEMS) {
        config.get("source").required().one_of(&["FromClaim", "FromClass"]);
        requests.references(config.get("requests"));
        configuration(config);
    }
    allocation.optional("nodeSelector").into_iter().for_each(selectors::node_selector);
}

fn reservations(consumers: Field<'_>, is_deleted: bool) {
    let held: HashSet<_> = consumers.previous().items().map(|it| it.get("uid").text()).collect();
    let mut seen = HashSet::default();
    for consumer in limited(consumers, 256) {
        consumer.get("resource").required();
        consumer.get("name").required();
        unique_item(consumer, "uid", &mut seen);
        let uid = consumer.get("uid").required();
        if is_deleted && !held.contains(uid.text()) {
            consumer.unnamed().forbidden("a claim that is being deleted takes no new consumer");
        }
    }
}

fn device_status(device: Field<'_>) {
    device_names(device);
    conditions::conditions(device.get("conditions").max_items(8));
    raw_object(device.get("data"));
    let network = device.get("networkData");
    network.get("interfaceName").max_bytes(256);
    network.get("hardwareAddress").max_bytes(128);
    let mut seen = HashSet::default();
    for address in limited(network.get("ips"), 16) {
        address.format(addresses::interface_address).unique(&mut seen);
    }
}
