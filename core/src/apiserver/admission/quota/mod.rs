//! ResourceQuota: a write may not take a namespace past a quota.
//!
//! The plugin reads only a quota's `status`, which a controller keeps. Its refusals are in the
//! server's words, since controllers look for them.

mod scopes;
mod usage;

pub(crate) use self::scopes::covers;
use self::usage::has_pod_level_resources;
pub(crate) use self::usage::{Usage, can_use};
use super::kinds::{CLAIM, POD, RESOURCE_CLAIM, RESOURCE_QUOTA, SERVICE};
use super::places::{CONTAINER_LISTS, in_item, in_spec};
use super::resources::{Amounts, amounts};
use super::{Admission, AdmissionOperation};
use crate::document::{Arena, Decoded, Map};
use crate::error::Result;
use crate::path::{Path, Printable};
use crate::quantity::Amount;
use crate::release::When;
use crate::schema::Kind;
use crate::sort::Sort;

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    if admission.known(RESOURCE_QUOTA, admission.namespace).is_empty() || !is_charged(admission) {
        return Ok(());
    }
    let Admission { arena, resource: kind, object, .. } = *admission;
    let mut quotas = admission.list(RESOURCE_QUOTA, admission.namespace);
    quotas
        .retain(|&quota| covers(quota, kind, object) && limited(admission, quota).next().is_some());
    for &quota in &quotas {
        check_stated(admission, quota)?;
        check_counted(admission, quota)?;
    }
    for &quota in &quotas {
        check_room(admission, quota, &growth(arena, quota, kind, admission.old_object(), object))?;
    }
    Ok(())
}

/// What `new` asks of a quota that covers it. An object that only now comes into scope pays in full.
pub(crate) fn growth<'a>(
    arena: &'a Arena,
    quota: Map<'_>,
    kind: &Kind,
    old: Option<Map<'a>>,
    new: Map<'a>,
) -> Usage {
    let paid = old.filter(|&old| covers(quota, kind, old)).map(|old| Usage::of(arena, kind, old));
    Usage::of(arena, kind, new).beyond(&paid.unwrap_or_default())
}

/// Whether the write can make its object use more.
fn is_charged(admission: &Admission<'_>) -> bool {
    if !admission.resource.namespaced {
        return false;
    }
    match (admission.operation, admission.subresource) {
        (AdmissionOperation::Create, "") | (AdmissionOperation::Update, "resize") => true,
        (AdmissionOperation::Update, "") if admission.is_for(POD) => {
            let changes_scope =
                |old| scopes::is_terminating(old) != scopes::is_terminating(admission.object);
            admission.release().meets(&[When::Since(33)])
                && admission.old_object().is_some_and(changes_scope)
        }
        (AdmissionOperation::Update, "") => {
            [CLAIM, SERVICE, RESOURCE_CLAIM].into_iter().any(|it| admission.is_for(it))
        }
        _ => false,
    }
}

/// The resources that the quota limits, and that an object of this kind can use.
fn limited<'a>(
    admission: &Admission<'a>,
    quota: Map<'a>,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let kind = admission.resource;
    let names = quota.part(&["status", "hard"]).into_iter().map(|it| it.key);
    names.filter(move |name| can_use(kind, name))
}

fn name_of(quota: Map<'_>) -> Printable<'_> {
    Printable(quota.part(&["metadata"]).text("name"))
}

/// Under a quota on CPU or memory, each container must say how much it takes.
fn check_stated<'a>(admission: &Admission<'a>, quota: Map<'a>) -> Result<()> {
    let spec = admission.object.part(&["spec"]);
    if !admission.is_for(POD) || has_pod_level_resources(spec) {
        return Ok(());
    }
    let mut names: Vec<_> = limited(admission, quota).collect();
    names.order();
    let mut first_place = None;
    let mut lacks = Vec::new();
    for name in names {
        let (side, resource) = name.split_once('.').unwrap_or(("requests", name));
        if !matches!(resource, "cpu" | "memory") {
            continue;
        }
        let mut silent = Vec::new();
        for list in CONTAINER_LISTS {
            for container in
                spec.objects(list).filter(|it| it.get_at(&["resources", side, resource]).is_none())
            {
                first_place.get_or_insert_with(|| in_item(list, container, &["resources"]));
                silent.push(container.text("name"));
            }
        }
        if !silent.is_empty() {
            silent.order();
            lacks.push(format!("{name} for: {}", silent.join(",")));
        }
    }
    let Some(path) = first_place else { return Ok(()) };
    let why =
        format!("failed quota: {}: must specify {}", name_of(quota), Printable(&lacks.join("; ")));
    Err(admission.forbidden(path, why))
}

/// Until the controller has counted what is used, nothing more is let in.
fn check_counted<'a>(admission: &Admission<'a>, quota: Map<'a>) -> Result<()> {
    let mut used = quota.part(&["status", "used"]).lookup();
    let mut names: Vec<_> = limited(admission, quota).collect();
    if names.iter().all(|name| used.get(name).is_some()) {
        return Ok(());
    }
    names.order();
    let why = format!(
        "status unknown for quota: {}, resources: {}",
        name_of(quota),
        Printable(&names.join(","))
    );
    Err(admission.forbidden(Path::default(), why))
}

fn check_room(admission: &Admission<'_>, quota: Map<'_>, requested: &Usage) -> Result<()> {
    let hard = amounts(quota.part(&["status", "hard"]));
    let used = amounts(quota.part(&["status", "used"]));
    let is_exceeded = |(name, more): &(&str, &Amount)| {
        let total = used.get(name).map_or_else(|| (*more).clone(), |used| used.plus(more));
        hard.get(name).is_some_and(|most| total.nanos() > most.nanos())
    };
    let exceeded: Amounts<'_> =
        requested.iter().filter(is_exceeded).map(|(name, more)| (name, more.clone())).collect();
    if exceeded.is_empty() {
        return Ok(());
    }
    let listed = |amounts: &Amounts<'_>| {
        let entries = exceeded
            .keys()
            .filter_map(|name| Some(format!("{name}={}", amounts.get(name)?.text())));
        entries.collect::<Vec<_>>().join(",")
    };
    let why = format!(
        "exceeded quota: {}, requested: {}, used: {}, limited: {}",
        name_of(quota),
        listed(&exceeded),
        listed(&used),
        listed(&hard),
    );
    let is_about_size =
        admission.is_for(CLAIM) && exceeded.keys().any(|name| name.ends_with("requests.storage"));
    let path = if is_about_size {
        in_spec(&["resources", "requests", "storage"])
    } else {
        Path::default()
    };
    Err(admission.forbidden(path, Printable(&why)))
}
