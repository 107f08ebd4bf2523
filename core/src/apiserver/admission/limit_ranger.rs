//! LimitRanger: a namespace's default resources for containers, and its bounds for Pods and claims.

use super::kinds::{CLAIM, LIMIT_RANGE, POD};
use super::places::{CONTAINER_LISTS, in_item, in_spec};
use super::resources::{Requirements, amounts};
use super::{Admission, AdmissionOperation};
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map};
use crate::error::Result;
use crate::path::{Path, Printable};
use crate::quantity::Amount;
use crate::sort::Sort;

const ANNOTATION: [&str; 3] = ["metadata", "annotations", "kubernetes.io/limit-ranger"];

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    if admission.is_for(POD) {
        for range in ranges(admission) {
            admission.object = with_defaults(admission.arena, admission.object, range);
        }
    }
    Ok(())
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    for range in ranges(admission) {
        let mut breaches = Vec::new();
        for limit in range.part(&["spec"]).objects("limits") {
            find_breaches(admission, limit, &mut breaches);
        }
        let Some(first) = breaches.first() else { continue };
        let mut seen = HashSet::default();
        let mut messages: Vec<_> = breaches.iter().map(|it| &*it.message).collect();
        messages.retain(|message| seen.insert(*message));
        let why = match messages[..] {
            [only] => only.to_owned(),
            _ => format!("[{}]", messages.join(", ")),
        };
        return Err(admission.forbidden(first.path.clone(), Printable(&why)));
    }
    Ok(())
}

/// The LimitRanges that judge this write. A Pod's resources change only through `resize`.
fn ranges<'a>(admission: &mut Admission<'a>) -> Vec<Map<'a>> {
    let is_judged = match (admission.operation, admission.subresource) {
        (AdmissionOperation::Create, "") => admission.is_for(POD) || admission.is_for(CLAIM),
        (AdmissionOperation::Update, "") => admission.is_for(CLAIM),
        (AdmissionOperation::Update, "resize") => admission.is_for(POD),
        _ => false,
    };
    // A finalizer must come off even if the bounds have changed since.
    let is_deleting =
        |live: Map<'_>| !live.part(&["metadata"]).text("deletionTimestamp").is_empty();
    if !is_judged || admission.live.is_some_and(is_deleting) {
        return Vec::new();
    }
    admission.list(LIMIT_RANGE, admission.namespace)
}

/// Fills each container, and says what was filled in an annotation.
fn with_defaults<'a>(arena: &'a Arena, pod: Map<'a>, range: Map<'a>) -> Map<'a> {
    // Of several items for containers, the later wins.
    let defaults = |key| {
        let items =
            range.part(&["spec"]).objects("limits").filter(|it| it.text("type") == "Container");
        items.fold(Map::EMPTY, |earlier, item| item.part(&[key]).filled_from(arena, earlier))
    };
    let sides = [
        ("requests", "request", defaults("defaultRequest")),
        ("limits", "limit", defaults("default")),
    ];
    let mut notes = Vec::new();
    let mut spec = pod.part(&["spec"]);
    for (list, noun) in [("containers", "container"), ("initContainers", "init container")] {
        spec = spec.edit_each(arena, list, |mut container| {
            for (side, singular, defaults) in sides {
                let own = container.part(&["resources", side]);
                let filled = own.filled_from(arena, defaults);
                let mut added: Vec<_> = filled[own.len()..].iter().map(|it| it.key).collect();
                if !added.is_empty() {
                    added.order();
                    let name = container.text("name");
                    notes.push(format!("{} {singular} for {noun} {name}", added.join(", ")));
                    container = container.with_at(arena, &["resources", side], filled);
                }
            }
            container
        });
    }
    if notes.is_empty() {
        return pod;
    }
    let note = arena.concat(&["LimitRanger plugin set: ", &notes.join("; ")]);
    pod.with(arena, "spec", spec).with_at(arena, &ANNOTATION, note)
}

struct Breach {
    path: Path,
    message: String,
}

fn find_breaches<'a>(admission: &Admission<'a>, limit: Map<'a>, breaches: &mut Vec<Breach>) {
    let spec = admission.object.part(&["spec"]);
    let mut judge = |used: &Requirements<'_>, path: &dyn Fn() -> Path| {
        let messages = complaints(limit, used).into_iter();
        breaches.extend(messages.map(|message| Breach { path: path(), message }));
    };
    match limit.text("type") {
        "Container" if admission.is_for(POD) => {
            for list in CONTAINER_LISTS {
                for container in spec.objects(list) {
                    judge(&Requirements::of(container), &|| {
                        in_item(list, container, &["resources"])
                    });
                }
            }
        }
        "Pod" if admission.is_for(POD) => {
            let is_pod_level = |name: &str| matches!(name, "cpu" | "memory");
            judge(&Requirements::of_pod(admission.arena, spec, is_pod_level), &|| {
                in_spec(&["containers"])
            });
        }
        "PersistentVolumeClaim" if admission.is_for(CLAIM) => {
            // A claim's own limits are ignored.
            let used = Requirements { limits: Default::default(), ..Requirements::of(spec) };
            judge(&used, &|| in_spec(&["resources", "requests"]));
        }
        _ => {}
    }
}

/// What one item of a LimitRange has against these amounts, in the words that people search for.
fn complaints(limit: Map<'_>, used: &Requirements<'_>) -> Vec<String> {
    let per = limit.text("type");
    let is_claim = per == "PersistentVolumeClaim";
    let mut complaints = Vec::new();
    for (name, least) in amounts(limit.part(&["min"])) {
        let is_short = |amount: &Amount| millis(amount) < millis(&least);
        let fault = required("request", used.requests.get(name), is_short)
            .or_else(|| past("limit", used.limits.get(name), is_short));
        complaints.extend(
            fault.map(|it| format!("minimum {name} usage per {per} is {}{it}", least.text())),
        );
    }
    for (name, most) in amounts(limit.part(&["max"])) {
        let is_over = |amount: &Amount| millis(amount) > millis(&most);
        let fault = if is_claim {
            required("request", used.requests.get(name), is_over)
        } else {
            required("limit", used.limits.get(name), is_over)
                .or_else(|| past("request", used.requests.get(name), is_over))
        };
        complaints.extend(
            fault.map(|it| format!("maximum {name} usage per {per} is {}{it}", most.text())),
        );
    }
    for (name, most) in
        amounts(limit.part(&["maxLimitRequestRatio"])).into_iter().filter(|_| !is_claim)
    {
        let fault = ratio_fault(used.requests.get(name), used.limits.get(name), &most);
        let start = format!("{name} max limit to request ratio per {per} is {}", most.text());
        complaints.extend(fault.map(|it| format!("{start}, but {it}")));
    }
    complaints
}

fn required(
    side: &str,
    amount: Option<&Amount>,
    is_past: impl Fn(&Amount) -> bool,
) -> Option<String> {
    match amount {
        None => Some(format!(".  No {side} is specified")),
        Some(_) => past(side, amount, is_past),
    }
}

fn past(side: &str, amount: Option<&Amount>, is_past: impl Fn(&Amount) -> bool) -> Option<String> {
    amount
        .filter(|amount| is_past(amount))
        .map(|amount| format!(", but {side} is {}", amount.text()))
}

fn ratio_fault(request: Option<&Amount>, limit: Option<&Amount>, most: &Amount) -> Option<String> {
    match (request.map_or(0, millis), limit.map_or(0, millis)) {
        (0, _) => Some("no request is specified or request is 0".to_owned()),
        (_, 0) => Some("no limit is specified or limit is 0".to_owned()),
        (request, limit) => {
            // A server divides floats, so a ratio right at the bound may round either way.
            let ratio = limit as f64 / request as f64;
            (ratio * 1000.0 > millis(most) as f64).then(|| format!("provided ratio is {ratio:.6}"))
        }
    }
}

/// A server compares thousandths, rounded up.
fn millis(amount: &Amount) -> i128 {
    amount.nanos().saturating_add(999_999).div_euclid(1_000_000)
}
