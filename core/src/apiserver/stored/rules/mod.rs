//! The defaults that are not constants, and what conversion to the server's internal types does.

pub(super) mod autoscaler;
pub(super) mod crd;
mod image;
mod pod;

use base64::Engine;

use super::edit::Decoded;
use super::scalar::BASE64;
use super::structs::is_zero;
use crate::document::{Arena, Map, Member, Node};

/// Gets a struct whose members are decoded and whose constant defaults are set.
pub(super) type Rule = for<'a> fn(&'a Arena, Map<'a>) -> Map<'a>;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("core.Pod", pod::pod),
    ("core.PodSpec", pod::service_account),
    ("core.PodStatus", |arena, status| {
        let wrap = |ip| arena.map([("ip", ip)]).into();
        first_and_all(arena, status, ["podIP", "podIPs"], wrap, |item| item.get("ip"))
    }),
    ("core.Container", |arena, it| image::pull_policy(arena, it, "image", "imagePullPolicy")),
    ("core.EphemeralContainer", |arena, it| {
        image::pull_policy(arena, it, "image", "imagePullPolicy")
    }),
    ("core.ImageVolumeSource", |arena, it| {
        image::pull_policy(arena, it, "reference", "pullPolicy")
    }),
    ("core.Volume", pod::volume),
    ("core.ReplicationController", replication_controller),
    ("apps.StatefulSetSpec", claim_templates),
    ("batch.Job", labels_from_template),
    ("autoscaling.v1.HorizontalPodAutoscaler", autoscaler::converted),
    ("core.Service", service),
    ("core.ServicePort", target_port),
    ("core.Secret", string_data),
    ("core.Namespace", name_label),
    ("core.LimitRangeItem", container_limits),
    ("core.NodeSpec", |arena, spec| {
        first_and_all(arena, spec, ["podCIDR", "podCIDRs"], |cidr| cidr, Some)
    }),
    ("core.NodeStatus", |arena, status| {
        status.set(arena, "allocatable", status.get("allocatable").or(status.get("capacity")))
    }),
    ("apiextensions.CustomResourceDefinition", crd::stored_versions),
    ("apiextensions.CustomResourceDefinitionSpec", crd::names),
];

/// An old single field beside the list that replaced it. When they disagree, the old one wins.
fn first_and_all<'a>(
    arena: &'a Arena,
    map: Map<'a>,
    [single, list]: [&'a str; 2],
    wrap: impl Fn(Node<'a>) -> Node<'a>,
    unwrap: impl Fn(Node<'a>) -> Option<Node<'a>>,
) -> Map<'a> {
    let first = map.items(list).first().copied().and_then(unwrap);
    match map.get(single) {
        Some(value) if first != Some(value) => map.with(arena, list, arena.list([wrap(value)])),
        _ => map.set(arena, single, first.filter(|&first| !is_zero(first))),
    }
}

const TEMPLATE_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];

fn labels_from_template<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    let Some(labels) = object.get_at(&TEMPLATE_LABELS) else { return object };
    object.edit(arena, &["metadata"], |metadata| metadata.or_set(arena, "labels", labels))
}

fn replication_controller<'a>(arena: &'a Arena, controller: Map<'a>) -> Map<'a> {
    let Some(labels) = controller.get_at(&TEMPLATE_LABELS) else { return controller };
    labels_from_template(arena, controller)
        .edit(arena, &["spec"], |spec| spec.or_set(arena, "selector", labels))
}

fn claim_templates<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    spec.edit_each(arena, "volumeClaimTemplates", |claim| {
        let claim = claim.set(arena, "apiVersion", Some("v1".into()));
        claim.set(arena, "kind", Some("PersistentVolumeClaim".into()))
    })
}

fn service<'a>(arena: &'a Arena, mut service: Map<'a>) -> Map<'a> {
    let spec = service.part(&["spec"]);
    if spec.text("sessionAffinity") == "None" {
        service = service.without_at(arena, &["spec", "sessionAffinityConfig"]);
    }
    if spec.text("type") != "LoadBalancer" {
        return service;
    }
    service.edit(arena, &["status", "loadBalancer"], |balancer| {
        balancer.edit_each(arena, "ingress", |ingress| match ingress.text("ip") {
            "" => ingress,
            _ => ingress.or_set(arena, "ipMode", "VIP"),
        })
    })
}

fn target_port<'a>(arena: &'a Arena, port: Map<'a>) -> Map<'a> {
    let target = port.get("targetPort").filter(|&target| !is_zero(target));
    port.set(arena, "targetPort", target.or(port.get("port")))
}

fn string_data<'a>(arena: &'a Arena, secret: Map<'a>) -> Map<'a> {
    let Some(plain) = secret.get_map("stringData") else { return secret };
    let encoded = plain.iter().map(|&Member { key, value }| {
        Member::from((key, arena.str(&BASE64.encode(value.as_str().unwrap_or_default()))))
    });
    let all = arena.collect(secret.part(&["data"]).into_iter().chain(encoded));
    secret.without(arena, "stringData").with(arena, "data", arena.map_last_wins(&all))
}

fn name_label<'a>(arena: &'a Arena, namespace: Map<'a>) -> Map<'a> {
    let Some(name) = namespace.get_at(&["metadata", "name"]) else { return namespace };
    namespace.edit(arena, &["metadata", "labels"], |labels| {
        labels.set(arena, "kubernetes.io/metadata.name", Some(name))
    })
}

fn container_limits<'a>(arena: &'a Arena, limit: Map<'a>) -> Map<'a> {
    if limit.text("type") != "Container" {
        return limit;
    }
    let fallbacks = [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")];
    fallbacks.into_iter().fold(limit, |limit, (into, from)| {
        limit.edit(arena, &[into], |amounts| amounts.filled_from(arena, limit.part(&[from])))
    })
}
