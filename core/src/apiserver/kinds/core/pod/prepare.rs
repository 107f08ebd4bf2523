//! A Pod's first status, and what its creation writes into its spec.

use crate::apiserver::kinds::strategy::Preparation;
use crate::document::hash::HashMap;
use crate::document::{Arena, Decoded, Map, MemberLookup, Node};
use crate::quantity::Amount;

pub(super) const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";
const APP_ARMOR_PROFILE: [&str; 2] = ["securityContext", "appArmorProfile"];

pub(super) fn prepare<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    match request.live {
        None => {
            let metadata = new.part(&["metadata"]);
            let spec = with_label_keys(arena, new.part(&["spec"]), metadata.part(&["labels"]));
            let spec = with_app_armor(arena, spec, metadata.part(&["annotations"]));
            let status = first_status(request, spec, new.part(&["status"]));
            new.with(arena, "spec", spec).with(arena, "status", status)
        }
        Some(live) if request.to_status => new
            .edit(arena, &["status"], |status| keep_unsaid(arena, live.part(&["status"]), status)),
        Some(_) => new,
    }
}

/// Of the `given` status, only the class survives.
fn first_status<'a>(request: &Preparation<'a>, spec: Map<'a>, given: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let class = given.get_str("qosClass").unwrap_or_else(|| qos_class(spec));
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
pub(super) fn qos_class(spec: Map<'_>) -> &'static str {
    let holders: Vec<_> = match spec.get("resources") {
        Some(_) => vec![spec],
        None => spec.objects("containers").chain(spec.objects("initContainers")).collect(),
    };
    let (mut any, mut guaranteed) = (false, true);
    for holder in holders {
        for resource in ["cpu", "memory"] {
            let [request, limit] = ["requests", "limits"].map(|side| {
                let amount = Amount::parse(holder.part(&["resources", side]).text(resource));
                amount.map_or(0, |amount| amount.nanos())
            });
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
fn with_label_keys<'a>(arena: &'a Arena, mut spec: Map<'a>, labels: Map<'a>) -> Map<'a> {
    let mut labels = labels.lookup();
    let mut extend = |term| extend_selector(arena, term, &mut labels);
    for side in ["podAffinity", "podAntiAffinity"] {
        spec = spec.edit(arena, &["affinity", side], |affinity| {
            affinity
                .edit_each(arena, "requiredDuringSchedulingIgnoredDuringExecution", &mut extend)
                .edit_each(arena, "preferredDuringSchedulingIgnoredDuringExecution", |weighted| {
                    weighted.edit(arena, &["podAffinityTerm"], &mut extend)
                })
        });
    }
    spec.edit_each(arena, "topologySpreadConstraints", extend)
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
        let profile = match annotations.get(&key)?.as_str()? {
            "unconfined" => arena.map([("type", "Unconfined")]),
            "runtime/default" => arena.map([("type", "RuntimeDefault")]),
            other => {
                // A name that the field would refuse stays in the annotation alone.
                let is_valid =
                    |name: &&str| (1..4096).contains(&name.len()) && name.trim() == *name;
                let name = other.strip_prefix("localhost/").filter(is_valid)?;
                arena.map([("type", "Localhost"), ("localhostProfile", name)])
            }
        };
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

/// Older kubelets do not know these fields, so leaving them out does not clear them.
fn keep_unsaid<'a>(arena: &'a Arena, old: Map<'a>, new: Map<'a>) -> Map<'a> {
    const GENERATION: &str = "observedGeneration";
    let keep = |new: Map<'a>, old: Map<'a>, key| new.set(arena, key, new.get(key).or(old.get(key)));
    // Conditions of one type pair up in order.
    let mut earlier: HashMap<&str, std::collections::VecDeque<Map<'a>>> = HashMap::default();
    for condition in old.objects("conditions") {
        earlier.entry(condition.text("type")).or_default().push_back(condition);
    }
    keep(keep(new, old, "qosClass"), old, GENERATION).edit_each(arena, "conditions", |condition| {
        let old = earlier.get_mut(condition.text("type")).and_then(|same| same.pop_front());
        old.map_or(condition, |old| keep(condition, old, GENERATION))
    })
}
