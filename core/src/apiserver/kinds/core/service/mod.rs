//! Services and Endpoints.

mod allocation;
mod endpoints;
pub(crate) mod pools;
mod prepare;
mod rules;
mod warnings;

pub(crate) use self::rules::ingress_points;
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings::load_balancer;
use crate::document::is_zero;
use crate::document::{Arena, Decoded, Map};
use crate::validation::formats;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("Endpoints")
            .with(&[AllowCreateOnUpdate, UpdateRevalidatesMetadata])
            .validate(endpoints::validate)
            .warn(warnings::endpoints),
        Strategy::of("Service")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .unmodelled_subresources(&["proxy"])
            .with(&[
                AllowCreateOnUpdate,
                Only(On(Gate::RelaxedServiceNameValidation), &[NameMayStartWithDigit]),
            ])
            .prepare(prepare::prepare)
            .named(formats::dns_1035_label)
            .validate(rules::validate)
            .validate_status(rules::validate_status)
            .warn(warnings::service)
            .warn_status(load_balancer),
    ],
    defaults: include_str!("defaults.txt"),
    defaulters: &[("core.Service", service), ("core.ServicePort", target_port)],
    ..Group::EMPTY
};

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
