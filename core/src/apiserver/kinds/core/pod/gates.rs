//! The feature gates that take more from a pod spec than a field.

use crate::apiserver::kinds::strategy::{Gate, StructEdit};
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map};

pub(super) const OF_POD_SPEC: &[(Gate, &str, StructEdit)] = &[
    (Gate::ContainerRestartRules, "core.PodSpec", without_restart_rules),
    (Gate::ContainerStopSignals, "core.PodSpec", without_stop_signals),
    (Gate::DynamicResourceAllocation, "core.PodSpec", without_claim_requests),
    (Gate::ImageVolume, "core.PodSpec", without_image_volumes),
    (Gate::ProcMountType, "core.SecurityContext", with_default_proc_mount),
];

fn each_container<'a>(
    arena: &'a Arena,
    spec: Map<'a>,
    edit: impl Fn(&str, Map<'a>) -> Map<'a>,
) -> Map<'a> {
    let lists = ["containers", "initContainers", "ephemeralContainers"];
    lists.into_iter().fold(spec, |spec, list| spec.edit_each(arena, list, |it| edit(list, it)))
}

/// The restart policy that makes a sidecar is older.
fn without_restart_rules<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    each_container(arena, spec, |list, container| {
        let container = container.without(arena, "restartPolicyRules");
        let is_sidecar = list == "initContainers" && container.text("restartPolicy") == "Always";
        if is_sidecar { container } else { container.without(arena, "restartPolicy") }
    })
}

fn without_stop_signals<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    each_container(arena, spec, |_, container| match container.part(&["lifecycle"]).members() {
        [only] if only.key == "stopSignal" => container.without(arena, "lifecycle"),
        _ => container.without_at(arena, &["lifecycle", "stopSignal"]),
    })
}

fn without_claim_requests<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    each_container(arena, spec, |_, it| it.without_at(arena, &["resources", "claims"]))
}

fn with_default_proc_mount<'a>(arena: &'a Arena, context: Map<'a>) -> Map<'a> {
    match context.get_str("procMount") {
        None | Some("Default") => context,
        Some(_) => context.with(arena, "procMount", "Default"),
    }
}

/// The mounts go with the volumes.
fn without_image_volumes<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    let images = spec.objects("volumes").filter(|volume| volume.get("image").is_some());
    let names: HashSet<_> = images.map(|volume| volume.text("name")).collect();
    if names.is_empty() {
        return spec;
    }
    let without_named = |holder: Map<'a>, list| {
        let kept = arena.list(holder.objects(list).filter(|it| !names.contains(it.text("name"))));
        holder.set(arena, list, (!kept.is_empty()).then_some(kept.into()))
    };
    let spec = without_named(spec, "volumes");
    each_container(arena, spec, |_, container| without_named(container, "volumeMounts"))
}
