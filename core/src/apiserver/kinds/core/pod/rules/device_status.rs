//! What a Pod's status says of its claims and devices.

use super::super::ContainerList;
use super::texts_of;
use crate::document::hash::{HashMap, HashSet};
use crate::error::Reason;
use crate::validation::{Field, formats};

pub(super) fn check(status: Field<'_>, spec: Field<'_>) {
    claims(status.get("resourceClaimStatuses"), spec);
    let extended = status.get("extendedResourceClaimStatus");
    if extended.is_set() {
        extended_claim(extended, spec);
    }
    for list in ContainerList::ALL {
        let containers = by_name(spec.get(list.key()).items());
        for container_status in status.get(list.status_key()).items() {
            let Some(resources) = container_status.optional("allocatedResourcesStatus") else {
                continue;
            };
            if list == ContainerList::Ephemeral {
                resources.forbidden("an ephemeral container has no resources");
                continue;
            }
            if let Some(&container) = containers.get(container_status.get("name").text()) {
                belong_to(resources, container, extended);
            }
            resources.items().for_each(health);
        }
    }
}

fn by_name<'a>(containers: impl Iterator<Item = Field<'a>>) -> HashMap<&'a str, Field<'a>> {
    containers.map(|container| (container.get("name").text(), container)).collect()
}

fn claims(statuses: Field<'_>, spec: Field<'_>) {
    let declared = texts_of(spec.get("resourceClaims").list(), "name");
    let mut names = HashSet::default();
    for status in statuses.items() {
        let name = status.get("name").or_empty().unique(&mut names);
        name.must(declared.contains(name.text()), "must name an entry in `spec.resourceClaims`");
        let claim = status.get("resourceClaimName");
        // Before 1.36 the server blames the other name.
        let claim = if claim.is_since(36) { claim } else { claim.renamed("name") };
        claim.format(formats::dns_subdomain);
    }
}

/// The claim that a scheduler makes for requests such as `example.com/gpu`.
fn extended_claim(claim: Field<'_>, spec: Field<'_>) {
    claim.get("resourceClaimName").required().format(formats::dns_subdomain);
    let containers =
        by_name(spec.get("initContainers").items().chain(spec.get("containers").items()));
    let mut seen = HashSet::default();
    for mapping in claim.get("requestMappings").required().items() {
        let container = mapping.get("containerName");
        let resource = mapping.get("resourceName");
        let request = mapping.get("requestName").or_empty();
        match containers.get(container.text()) {
            Some(found) => {
                let is_requested = found.at(&["resources", "requests", resource.text()]).is_set();
                resource.must(is_requested, "the container requests no such resource");
            }
            None => container.invalid("the pod has no such container"),
        }
        request.reported_on(claim).suffixed("requestName").format(formats::dns_label);
        // From 1.35 one resource may be served by several requests.
        let identity = if claim.is_since(35) {
            &[container, resource, request][..]
        } else {
            &[container, resource]
        };
        if !seen.insert(Vec::from_iter(identity.iter().map(|part| part.text()))) {
            identity.iter().for_each(|part| part.error(Reason::Duplicate, ""));
        }
    }
}

/// Each resource is one that the container requests or claims.
fn belong_to(resources: Field<'_>, container: Field<'_>, extended: Field<'_>) {
    let claim_name = |claim: &str, request: &str| match request {
        "" => format!("claim:{claim}"),
        _ => format!("claim:{claim}/{request}"),
    };
    let requests =
        container.at(&["resources", "requests"]).map().into_iter().map(|it| it.key.to_owned());
    let claims = container
        .at(&["resources", "claims"])
        .items()
        .map(|it| claim_name(it.get("name").text(), it.get("request").text()));
    let own: HashSet<_> = requests.chain(claims).collect();
    // The requests of the scheduler's claim are not traced to their containers.
    let of_scheduler = claim_name(extended.get("resourceClaimName").text(), "") + "/";
    for name in resources.items().map(|resource| resource.get("name")) {
        let is_schedulers =
            name.is_since(37) && extended.is_set() && name.text().starts_with(&of_scheduler);
        name.must(
            is_schedulers || own.contains(name.text()),
            "the container neither requests nor claims this",
        );
    }
}

fn health(resource: Field<'_>) {
    let mut seen = HashSet::default();
    for device in resource.get("resources").items() {
        device.get("resourceID").or_empty().unique(&mut seen);
        device.get("health").or_empty().one_of(&["Healthy", "Unhealthy", "Unknown"]);
        if let Some(message) = device.optional("message") {
            message.required().max_bytes(1024);
        }
    }
}
