//! Node ports and cluster IPs, which only one Service of a cluster may have.

use std::net::Ipv4Addr;

use super::Judged;
use crate::apiserver::admission::GroupKind;
use crate::apiserver::serving::Address;
use crate::check::judge::is_service;
use crate::check::pairing::settled;
use crate::check::plan::objects_in;
use crate::check::{Before, Finding, Object, Verdict, path};
use crate::document::hash::HashMap;
use crate::document::{Arena, Decoded, Map};
use crate::error::{FieldError, Reason};
use crate::path::{Path, Segment};
use crate::preview::WarningCode;

#[derive(Clone, Copy)]
struct Holder<'a> {
    service: Object<'a>,
    /// `None` if the deploy leaves the Service alone.
    step: Option<usize>,
}

pub(super) fn compare(judged: &mut Judged<'_, '_>) {
    let arena = &Arena::new();
    let mut holders = holders_before(arena, judged);
    for step in judged.steps_of("Service") {
        let service = judged.subject(step);
        if !judged.verdict(step).is_applied() {
            continue;
        }
        let wanted = judged.judgements[step].addresses.clone();
        for &address in &wanted {
            let Some(&holder) = holders.get(&address).filter(|it| it.step != Some(step)) else {
                continue;
            };
            let gives_it_up =
                |other: &usize| !judged.judgements[*other].addresses.contains(&address);
            match holder.step.filter(gives_it_up) {
                // It has let go by now.
                Some(other) if other < step => {}
                Some(_) => judged.add(step, freed_too_late(service.map, address, holder)),
                None => judged.fail(step, Verdict::Refused, taken(service.map, address, holder)),
            }
        }
        if judged.verdict(step).is_applied() {
            let holder = Holder { service, step: Some(step) };
            holders.extend(wanted.into_iter().map(|address| (address, holder)));
        }
    }
}

fn holders_before<'a>(arena: &'a Arena, judged: &Judged<'_, 'a>) -> HashMap<Address, Holder<'a>> {
    let deploy = &judged.plan.deploy;
    let mut holders = HashMap::default();
    let mut hold = |service: Object<'a>, step| {
        for address in
            Some(service.map).filter(|&it| is_service(it)).into_iter().flat_map(Address::held_by)
        {
            holders.entry(address).or_insert(Holder { service, step });
        }
    };
    for step in judged.steps() {
        if let Some(&last) = judged.plan.steps[step].earlier.last() {
            hold(deploy.earlier[last], Some(step));
        }
    }
    // A dump or a snapshot is of one cluster, and nothing tells which of several that is.
    if judged.plan.clusters.len() > 1 {
        return holders;
    }
    let steps = judged.steps_of("Service");
    let steps: HashMap<_, _> =
        steps.map(|step| (names(judged.placed(arena, step)), step)).collect();
    let dump = if deploy.before == Before::Live { deploy.earlier } else { &[] };
    let others = objects_in(arena, judged.plan.options.snapshot, GroupKind::of("v1", "Service"));
    for &service in dump.iter().chain(&others) {
        hold(service, steps.get(&names(service)).copied());
    }
    holders
}

fn names(service: Object<'_>) -> [&str; 2] {
    let identity = settled(service.identity());
    [identity.namespace, identity.name]
}

fn taken(service: Map<'_>, address: Address, holder: Holder<'_>) -> Finding {
    let problem =
        format!("{}: it is already allocated, to {}", shown(address), holder.service.identity());
    let error = FieldError::at(place(service, address), Reason::Invalid, &problem);
    Finding::of_error(error).with_cure("choose another, or leave it for the cluster to choose")
}

fn freed_too_late(service: Map<'_>, address: Address, holder: Holder<'_>) -> Finding {
    let holder = holder.service.identity();
    let problem = format!("{holder} still holds {} when this is applied", shown(address));
    Finding::warning(WarningCode::ApplyOrder, place(service, address), problem)
        .with_cure("change or delete that Service first, or apply twice")
}

fn shown(address: Address) -> String {
    match address {
        Address::Ip(bits) => Ipv4Addr::from_bits(bits).to_string(),
        Address::NodePort(port) => port.to_string(),
    }
}

fn place(service: Map<'_>, address: Address) -> Path {
    let Address::NodePort(number) = address else { return path(&["spec", "clusterIP"]) };
    let mut ports = service.part(&["spec"]).objects("ports");
    match ports.position(|port| port.number("nodePort") == i64::from(number)) {
        Some(index) => Path::from_iter([
            "spec".into(),
            "ports".into(),
            Segment::Index(index),
            "nodePort".into(),
        ]),
        None => path(&["spec", "healthCheckNodePort"]),
    }
}
