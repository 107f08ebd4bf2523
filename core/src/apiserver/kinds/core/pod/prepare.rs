//! A Pod's first status, and what its creation writes into its spec.

use super::ContainerList;
use super::defaults;
use crate::apiserver::kinds::strategy::{Before, Gate, Preparation, Since};
use crate::document::hash::HashMap;
use crate::document::{Arena, Decoded, Map, MemberLookup, Node};
use crate::quantity::Amount;
use crate::release::Release;

pub(super) const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";
pub(super) const APP_ARMOR_PROFILE: [&str; 2] = ["securityContext", "appArmorProfile"];

pub(super) fn prepare<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let Preparation { arena, release, .. } = *request;
    match request.live {
        None => {
            let new = with_late_defaults(request, new);
            let metadata = new.part(&["metadata"]);
            let spec = new.part(&["spec"]);
            let spec = with_label_keys(arena, release, spec, metadata.part(&["labels"]));
            let spec = with_app_armor(arena, spec, metadata.part(&["annotations"]));
            let status = first_status(request, spec, new.part(&["status"]));
            let pod = new.with(arena, "spec", spec).with(arena, "status", status);
            if release.meets(&[Before(34)]) { with_app_armor_annotations(arena, pod) } else { pod }
        }
        Some(live) if request.to_status => new.edit(arena, &["status"], |status| {
            keep_unsaid(request, live.part(&["status"]), status)
        }),
        Some(live) if release.meets(&[Before(33)]) => without_gated_status(request, live, new),
        Some(_) => with_live_resources(request, new),
    }
}

/// Before 1.33 a write to the status keeps these fields, and the next write to the pod drops them
/// unless its spec uses their feature.
fn without_gated_status<'a>(request: &Preparation<'a>, live: Map<'a>, pod: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let spec = live.part(&["spec"]);
    let is_off = |gate| !request.release.is_enabled(gate);
    let mut containers = ContainerList::ALL.into_iter().flat_map(|list| spec.objects(list.key()));
    let resizes = containers.any(|container| container.get("resizePolicy").is_some());
    let has_groups_policy = spec.get_at(&["securityContext", "supplementalGroupsPolicy"]).is_some();
    // Each key is of the pod's status or of its containers'.
    let mut dropped = Vec::new();
    if is_off(Gate::InPlacePodVerticalScaling) && !resizes {
        dropped.extend(["resize", "resources", "allocatedResources"]);
    }
    if is_off(Gate::DynamicResourceAllocation) && spec.get("resourceClaims").is_none() {
        dropped.push("resourceClaimStatuses");
    }
    if is_off(Gate::ResourceHealthStatus) {
        dropped.push("allocatedResourcesStatus");
    }
    if is_off(Gate::SupplementalGroupsPolicy) && !has_groups_policy {
        dropped.push("user");
    }
    let without =
        |status: Map<'a>| dropped.iter().fold(status, |status, key| status.without(arena, key));
    pod.edit(arena, &["status"], |status| {
        let lists = ContainerList::ALL.into_iter().map(ContainerList::status_key);
        lists.fold(without(status), |status, list| status.edit_each(arena, list, without))
    })
}

pub(super) fn ephemeral_containers<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    match request.live {
        Some(live) if request.release.meets(&[Before(33)]) => {
            without_gated_status(request, live, new)
        }
        _ => new,
    }
}

pub(super) fn resize<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    with_late_defaults(request, with_live_resources(request, new))
}

/// With this gate, pod-level resources get their defaults after ownership is recorded.
fn with_late_defaults<'a>(request: &Preparation<'a>, pod: Map<'a>) -> Map<'a> {
    let gates = [Gate::PodLevelResources, Gate::PodLevelResourcesFixDefaulting];
    if gates.into_iter().all(|gate| request.release.is_enabled(gate)) {
        defaults::late_pod_level_resources(request.arena, pod)
    } else {
        pod
    }
}

fn with_live_resources<'a>(request: &Preparation<'a>, pod: Map<'a>) -> Map<'a> {
    const RESOURCES: [&str; 2] = ["spec", "resources"];
    let keeps = request.release.is_enabled(Gate::PodLevelResourcesFixDefaulting);
    let old = request.live.filter(|_| keeps && pod.get_at(&RESOURCES).is_none());
    old.and_then(|it| it.get_at(&RESOURCES))
        .map_or(pod, |it| pod.with_at(request.arena, &RESOURCES, it))
}

/// Of the `given` status, only the class survives, and only before 1.37.
fn first_status<'a>(request: &Preparation<'a>, spec: Map<'a>, given: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let given = given.get_str("qosClass").filter(|_| request.release.meets(&[Before(37)]));
    let class = given.unwrap_or_else(|| qos_class(request.release, spec));
    let status = arena.map([("phase", "Pending"), ("qosClass", class)]);
    if spec.items("schedulingGates").is_empty() {
        return status;
    }
    let gated = arena.map([
        ("type", "PodScheduled"),
        ("status", "False"),
        ("lastTransitionTime", request.now),
        ("reason", "SchedulingGated"),
        ("message", "Scheduling is blocked due to non-empty scheduling gates"),
    ]);
    status.with(arena, "conditions", arena.list([gated]))
}

/// Pod-level resources decide when they are given, else those of the containers.
pub(super) fn qos_class(release: &Release, spec: Map<'_>) -> &'static str {
    let is_set = |own: &Map<'_>| {
        let mut amounts = ["requests", "limits"].into_iter().flat_map(|side| own.part(&[side]));
        !release.is_enabled(Gate::PodLevelResourcesFixKubeletQOSClass)
            || amounts.any(|amount| defaults::is_pod_level(amount.key))
    };
    let own = spec.get_map("resources").filter(|_| release.is_enabled(Gate::PodLevelResources));
    let holders: Vec<_> = match own.filter(is_set) {
        Some(_) => vec![spec],
        None => spec.objects("containers").chain(spec.objects("initContainers")).collect(),
    };
    let mut any = false;
    let mut guaranteed = true;
    for holder in holders {
        for resource in ["cpu", "memory"] {
            let amount = |side| {
                let amount = Amount::parse(holder.part(&["resources", side]).text(resource));
                amount.map_or(0, |amount| amount.nanos())
            };
            let request = amount("requests");
            let limit = amount("limits");
            any |= request > 0 || limit > 0;
            guaranteed &= limit > 0 && request == limit;
        }
    }
    match (any, guaranteed) {
        (false, _) => "BestEffort",
        (true, false) => "Burstable",
        (true, true) => "Guaranteed",
    }
}

/// `matchLabelKeys` and `mismatchLabelKeys` become requirements on the pod's own label values.
fn with_label_keys<'a>(
    arena: &'a Arena,
    release: &Release,
    mut spec: Map<'a>,
    labels: Map<'a>,
) -> Map<'a> {
    let mut labels = labels.lookup();
    let mut extend = |term| extend_selector(arena, term, &mut labels);
    let sides = ["podAffinity", "podAntiAffinity"];
    for side in sides.into_iter().filter(|_| release.is_enabled(Gate::MatchLabelKeysInPodAffinity))
    {
        spec = spec.edit(arena, &["affinity", side], |affinity| {
            affinity
                .edit_each(arena, "requiredDuringSchedulingIgnoredDuringExecution", &mut extend)
                .edit_each(arena, "preferredDuringSchedulingIgnoredDuringExecution", |weighted| {
                    weighted.edit(arena, &["podAffinityTerm"], &mut extend)
                })
        });
    }
    let gates = [
        Gate::MatchLabelKeysInPodTopologySpread,
        Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge,
    ];
    if gates.into_iter().all(|gate| release.is_enabled(gate)) {
        spec.edit_each(arena, "topologySpreadConstraints", extend)
    } else {
        spec
    }
}

fn extend_selector<'a>(arena: &'a Arena, term: Map<'a>, labels: &mut MemberLookup<'a>) -> Map<'a> {
    let Some(selector) = term.get_map("labelSelector") else { return term };
    let mut requirements = selector.items("matchExpressions").to_vec();
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for &key in term.items(list) {
            if let Some(value) = key.as_str().and_then(|key| labels.get(key)) {
                let values = arena.list([value]).into();
                let members = [("key", key), ("operator", operator.into()), ("values", values)];
                requirements.push(arena.map(members).into());
            }
        }
    }
    term.with_at(arena, &["labelSelector", "matchExpressions"], arena.list(requirements))
}

/// The deprecated annotation sets a container's profile, unless the pod's says the same.
fn with_app_armor<'a>(arena: &'a Arena, spec: Map<'a>, annotations: Map<'a>) -> Map<'a> {
    if spec.part(&["os"]).text("name") == "windows" {
        return spec;
    }
    let mut annotations = annotations.lookup();
    let of_pod = spec.get_at(&APP_ARMOR_PROFILE);
    let mut profile = |container: Map<'a>| {
        let key = format!("{APP_ARMOR_ANNOTATION}{}", container.text("name"));
        let profile = app_armor_profile(arena, annotations.get(&key)?.as_str()?)?;
        let unset = container.get_at(&APP_ARMOR_PROFILE).is_none();
        Some(Node::Map(profile)).filter(|&profile| unset && Some(profile) != of_pod)
    };
    ["containers", "initContainers"].into_iter().fold(spec, |spec, list| {
        spec.edit_each(arena, list, |container| {
            profile(container)
                .map_or(container, |it| container.with_at(arena, &APP_ARMOR_PROFILE, it))
        })
    })
}

/// The field that means what an annotation says. A name that the field would refuse gives none.
pub(super) fn app_armor_profile<'a>(arena: &'a Arena, annotation: &'a str) -> Option<Map<'a>> {
    Some(match annotation {
        "unconfined" => arena.map([("type", "Unconfined")]),
        "runtime/default" => arena.map([("type", "RuntimeDefault")]),
        other => {
            let is_valid = |name: &&str| (1..4096).contains(&name.len()) && name.trim() == *name;
            let name = other.strip_prefix("localhost/").filter(is_valid)?;
            arena.map([("type", "Localhost"), ("localhostProfile", name)])
        }
    })
}

/// Before 1.34, a container's profile is also written as the deprecated annotation.
fn with_app_armor_annotations<'a>(arena: &'a Arena, pod: Map<'a>) -> Map<'a> {
    let spec = pod.part(&["spec"]);
    if spec.part(&["os"]).text("name") == "windows" {
        return pod;
    }
    let annotation = |container: Map<'a>| {
        let profile =
            container.get_at(&APP_ARMOR_PROFILE).or(spec.get_at(&APP_ARMOR_PROFILE))?.as_map()?;
        let value = match profile.text("type") {
            "Unconfined" => "unconfined",
            "RuntimeDefault" => "runtime/default",
            "Localhost" => arena.concat(&["localhost/", profile.get_str("localhostProfile")?]),
            _ => return None,
        };
        Some((arena.concat(&[APP_ARMOR_ANNOTATION, container.text("name")]), value))
    };
    let containers = spec.objects("initContainers").chain(spec.objects("containers"));
    let added: std::collections::BTreeMap<_, _> = containers.filter_map(annotation).collect();
    pod.edit(arena, &["metadata", "annotations"], |given| {
        given.filled_from(arena, arena.map(added))
    })
}

/// Older kubelets do not know these fields, so leaving them out does not clear them.
fn keep_unsaid<'a>(request: &Preparation<'a>, old: Map<'a>, new: Map<'a>) -> Map<'a> {
    /// Each with the release that first keeps it.
    const KEPT: [(&str, u8); 5] = [
        ("qosClass", 32),
        (GENERATION, 33),
        ("resourceClaimStatuses", 37),
        ("extendedResourceClaimStatus", 37),
        ("nodeAllocatableResourceClaimStatuses", 37),
    ];
    let arena = request.arena;
    const GENERATION: &str = "observedGeneration";
    let keep = |new: Map<'a>, old: Map<'a>, key| new.set(arena, key, new.get(key).or(old.get(key)));
    // Conditions of one type pair up in order.
    let mut earlier: HashMap<&str, std::collections::VecDeque<Map<'a>>> = HashMap::default();
    for condition in old.objects("conditions") {
        earlier.entry(condition.text("type")).or_default().push_back(condition);
    }
    let kept = KEPT.into_iter().filter(|&(_, since)| request.release.meets(&[Since(since)]));
    kept.fold(new, |new, (key, _)| keep(new, old, key)).edit_each(
        arena,
        "conditions",
        |condition| {
            let old = earlier.get_mut(condition.text("type")).and_then(|same| same.pop_front());
            old.map_or(condition, |old| keep(condition, old, GENERATION))
        },
    )
}
