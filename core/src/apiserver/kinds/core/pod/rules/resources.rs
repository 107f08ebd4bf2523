//! Requests, limits and resource claims, of a container or of the whole pod.

use super::super::defaults::peaks;
use super::annotations::MIRROR;
use super::{Owner, Pod, all_containers, os_name};
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::quantity::Amount;
use crate::validation::resources::{self, UNIT, can_overcommit, is_huge_pages};
use crate::validation::{Field, Gate, formats};

/// Checks the name of a resource.
type NameRule = fn(Field<'_>);

/// Old servers took any amount of huge pages, so a pod that has part of a page may have more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HugePages {
    Whole,
    AnyAmount,
}

impl HugePages {
    pub(super) fn allowed_in(spec: Field<'_>) -> Self {
        let had_part = spec.already_breaks(|live| {
            let of_containers = all_containers(live).flat_map(|container| {
                ["limits", "requests"].map(|side| container.at(&["resources", side]))
            });
            for list in of_containers.chain([live.get("overhead")]) {
                list.entries().for_each(|(name, amount)| whole_pages(name, amount));
            }
        });
        if had_part { Self::AnyAmount } else { Self::Whole }
    }
}

pub(super) fn of_container(requirements: Field<'_>, pod: &Pod<'_>) {
    limits_and_requests(requirements, container_resource, pod.huge_pages);
    container_claims(requirements.get("claims"), pod);
}

pub(super) fn pod_level(pod: &Pod<'_>) {
    if let Some(list) = pod.spec.optional("overhead") {
        as_limits(list, pod.huge_pages);
    }
    let Some(own) = pod.spec.optional("resources") else { return };
    if !own.is_enabled(Gate::PodLevelResources) {
        return;
    }
    if os_name(pod.spec) == "windows" {
        return own.forbidden("may not be set for a windows pod");
    }
    own.get("claims").or_empty_list().not_allowed("may not be set for Resources at pod-level");
    container_claims(own.get("claims"), pod);
    limits_and_requests(own, pod_resource, pod.huge_pages);
    covers_containers(own, pod.spec);
}

/// The overhead of a RuntimeClass.
pub(crate) fn overhead(list: Field<'_>) {
    as_limits(list, HugePages::Whole);
}

/// The server checks an overhead as the limits of a container, and so adds `limits` to its name.
fn as_limits(list: Field<'_>, huge_pages: HugePages) {
    amounts(list, list.suffixed("limits").entries(), container_resource, huge_pages);
}

fn container_resource(name: Field<'_>) {
    name.format(resources::container_resource_name);
}

fn pod_resource(name: Field<'_>) {
    if name.passes(|name| name.format(resources::resource_name)) && !is_huge_pages(name.text()) {
        name.one_of(&["cpu", "hugepages-SIZE", "memory"]);
    }
}

/// The names and amounts of resources, which `holder` has together.
fn amounts<'a>(
    holder: Field<'a>,
    entries: impl Iterator<Item = (&'a str, Field<'a>)>,
    name_rule: NameRule,
    huge_pages: HugePages,
) {
    let mut has_pages = false;
    let mut has_compute = false;
    for (name, amount) in entries {
        name_rule(amount.holding(name));
        resources::quantity(name, amount);
        if huge_pages == HugePages::Whole {
            whole_pages(name, amount);
        }
        has_pages |= is_huge_pages(name);
        has_compute |= matches!(name, "cpu" | "memory");
    }
    if has_pages && !has_compute {
        holder.forbidden("HugePages require cpu or memory");
    }
}

fn limits_and_requests(holder: Field<'_>, name_rule: NameRule, huge_pages: HugePages) {
    let limits = holder.get("limits");
    let requests = holder.get("requests");
    amounts(holder, limits.entries().chain(requests.entries()), name_rule, huge_pages);
    let mut limit_of = limits.map().lookup();
    for (name, request) in requests.entries() {
        match limit_of.get(name) {
            Some(limit) if limit == request.value => {}
            Some(limit) => {
                let wanted = request.amount();
                let most = request.holding(limit).amount();
                if wanted > most || (wanted < most && !can_overcommit(name)) {
                    let relation = if can_overcommit(name) { "at most" } else { "equal to" };
                    let limit = request.shown(limit);
                    request
                        .unnamed()
                        .invalid(format_args!("must be {relation} the limit, {limit}"));
                }
            }
            None if can_overcommit(name) => {}
            None => request
                .reported_on(limits)
                .missing("needs a limit, as this resource cannot be overcommitted"),
        }
    }
}

fn whole_pages(name: &str, amount: Field<'_>) {
    let Some(page) = name.strip_prefix("hugepages-") else { return };
    let page = Amount::parse(page).map_or(0, |size| size.nanos());
    let bytes = (amount.amount() - 1).div_euclid(UNIT) + 1;
    let is_whole = page > 0 && page % UNIT == 0 && bytes % (page / UNIT) == 0;
    amount.must(is_whole, "must be a whole number of pages");
}

/// The pod's own amounts are no less than its containers'.
fn covers_containers<'a>(own: Field<'a>, spec: Field<'a>) {
    let arena = spec.context().arena;
    for side in ["requests", "limits"] {
        let is_summed = |name: &str| side == "requests" || is_huge_pages(name);
        let mut needs = peaks(arena, spec.map(), side, is_summed).lookup();
        for (name, amount) in own.get(side).entries() {
            if let Some(need) =
                needs.get(name).filter(|&it| amount.holding(it).amount() > amount.amount())
            {
                let need = amount.shown(need);
                amount.invalid(format_args!("must be at least the containers' {side}, {need}"));
            }
        }
    }
    let mut pod_limits = own.get("limits").map().lookup();
    for (index, container) in spec.get("containers").items().enumerate() {
        for (name, limit) in container.at(&["resources", "limits"]).entries() {
            if let Some(most) =
                pod_limits.get(name).filter(|&it| limit.amount() > limit.holding(it).amount())
            {
                let place = own.suffixed("containers").indexed(index).key(name).suffixed("limits");
                let most = limit.shown(most);
                limit
                    .reported_on(place)
                    .invalid(format_args!("must be at most the pod's limit, {most}"));
            }
        }
    }
}

/// Checks `spec.resourceClaims`, and returns their names.
pub(super) fn pod_claims<'a>(claims: Field<'a>, owner: Owner<'a>) -> HashSet<&'a str> {
    const SOURCES: [&str; 2] = ["resourceClaimName", "resourceClaimTemplateName"];
    let mut names = HashSet::default();
    let is_mirror = matches!(owner, Owner::Pod(metadata) if metadata.get_at(&["annotations", MIRROR]).is_some());
    for claim in claims.items() {
        claim.get("name").required().format(formats::dns_label).unique(&mut names);
        if is_mirror {
            claim.reported_without_name().forbidden("static pods do not support resource claims");
        }
        claim.must(
            claim.count_set(&SOURCES) == 1,
            "must specify exactly one of `resourceClaimName` and `resourceClaimTemplateName`",
        );
        for key in SOURCES {
            claim.get(key).format(formats::dns_subdomain);
        }
    }
    names
}

/// A container takes a claim whole, or each of its requests at most once.
fn container_claims(claims: Field<'_>, pod: &Pod<'_>) {
    let mut names = HashSet::default();
    let mut taken = HashSet::default();
    for claim in claims.items() {
        let name = claim.get("name").unnamed().required();
        let request = claim.get("request");
        if !name.is_set() {
            continue;
        }
        let is_taken_whole = taken.contains(&(name.text(), ""));
        if !is_taken_whole {
            request.format(formats::dns_label);
        }
        let is_partly_taken = !names.insert(name.text()) && !request.is_set();
        if is_taken_whole || !taken.insert((name.text(), request.text())) || is_partly_taken {
            name.error(Reason::Duplicate, "");
        }
        if !pod.claims.contains(name.text()) {
            name.error(Reason::NotFound, "the pod's resourceClaims have no such name");
        }
    }
}
