//! Pods, and the pod templates of every workload kind.

mod defaults;
mod gates;
mod image;
mod prepare;
pub(crate) mod rules;
mod subresources;
pub(crate) mod warnings;

pub(crate) use self::defaults::peaks;
use super::first_and_all;
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings::starts_generation;
use crate::document::{Arena, Decoded, Map};
use crate::validation::Field;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("Pod")
            .on_delete(&OnDelete { grace_period: Some(grace_period), ..OnDelete::RETURN_OBJECT })
            .with(&[
                Only(Since(33), &[GenerationStartsAtOne, GenerationFollowsSpec]),
                Only(Before(33), &[SubresourcesRecordNoOwner]),
                CreateKeepsStatus,
                StatusUpdatePreserves(OWNER_REFERENCES),
                StatusResetField(OWNER_REFERENCES),
                StatusUpdatePreserves(DELETION_TIMESTAMP),
                StatusResetField(DELETION_TIMESTAMP),
                UpdateRevalidatesMetadata,
            ])
            .subresources(subresources::MODELLED)
            .unmodelled_subresources(subresources::UNMODELLED)
            .prepare(prepare::prepare)
            .validate(rules::pod)
            .validate_status(rules::pod_status)
            .warn(warnings::pod)
            .warn_status(warnings::pod_status),
        Strategy::of("PodTemplate")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec])
            .validate(|object| rules::template(object.get("template")))
            .warn(warn_of_template),
    ],
    defaults: include_str!("defaults.txt"),
    defaulters: &[
        ("core.Pod", defaults::pod),
        ("core.PodSpec", defaults::service_account),
        ("core.PodStatus", pod_ips),
        ("core.Container", container_pull_policy),
        ("core.EphemeralContainer", container_pull_policy),
        ("core.ImageVolumeSource", volume_pull_policy),
        ("core.Volume", defaults::volume),
    ],
    defaulters_when: &[(
        &[On(Gate::PodLevelResources), Off(Gate::PodLevelResourcesFixDefaulting)],
        "core.Pod",
        defaults::pod_level_resources,
    )],
    gated_features: gates::OF_POD_SPEC,
};

/// One of a pod's lists of containers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ContainerList {
    Main,
    Init,
    Ephemeral,
}

impl ContainerList {
    const ALL: [Self; 3] = [Self::Main, Self::Init, Self::Ephemeral];

    /// In the pod's spec.
    fn key(self) -> &'static str {
        match self {
            Self::Main => "containers",
            Self::Init => "initContainers",
            Self::Ephemeral => "ephemeralContainers",
        }
    }

    fn status_key(self) -> &'static str {
        match self {
            Self::Main => "containerStatuses",
            Self::Init => "initContainerStatuses",
            Self::Ephemeral => "ephemeralContainerStatuses",
        }
    }
}

fn warn_of_template(object: Field<'_>) {
    if starts_generation(object) {
        warnings::template(object.get("template"));
    }
}

fn pod_ips<'a>(arena: &'a Arena, status: Map<'a>) -> Map<'a> {
    let wrap = |ip| arena.map([("ip", ip)]).into();
    first_and_all(arena, status, "podIP", "podIPs", wrap, |item| item.get("ip"))
}

fn container_pull_policy<'a>(arena: &'a Arena, container: Map<'a>) -> Map<'a> {
    image::pull_policy(arena, container, "image", "imagePullPolicy")
}

fn volume_pull_policy<'a>(arena: &'a Arena, source: Map<'a>) -> Map<'a> {
    image::pull_policy(arena, source, "reference", "pullPolicy")
}

/// A Pod that runs nowhere has nothing to wait for.
fn grace_period(pod: Map<'_>, asked: Option<i64>) -> i64 {
    let spec = pod.part(&["spec"]);
    let phase = pod.part(&["status"]).text("phase");
    if spec.text("nodeName").is_empty() || matches!(phase, "Failed" | "Succeeded") {
        return 0;
    }
    asked.unwrap_or_else(|| spec.number("terminationGracePeriodSeconds"))
}
