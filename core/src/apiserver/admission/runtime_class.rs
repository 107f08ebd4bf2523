//! RuntimeClass: a new Pod gets the overhead of its class, and goes to the Nodes that have it.

use super::kinds::{POD, RUNTIME_CLASS};
use super::places::in_spec;
use super::{Admission, Presence};
use crate::apiserver::refusal::{Code, Refusal};
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Printable, Quoted};
use crate::quantity;

/// Comparing each toleration with each other would take too long past this many.
const MAX_MERGED_TOLERATIONS: usize = 1000;

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    let Some(class) = class_of(admission)? else { return Ok(()) };
    let arena = admission.arena;
    if class.get("overhead").is_some() {
        if !admission.object.part(&["spec", "overhead"]).is_empty() {
            check_overhead(admission, class)?;
        }
        let fixed = class.get_at(&["overhead", "podFixed"]);
        admission.edit_spec(|spec| spec.set(arena, "overhead", fixed));
    }
    let Some(scheduling) = class.get_map("scheduling") else { return Ok(()) };
    let selector = scheduling.part(&["nodeSelector"]);
    check_node_selector(admission, selector)?;
    admission.edit_spec(|spec| {
        spec.edit(arena, &["nodeSelector"], |own| own.filled_from(arena, selector))
    });

    let own = admission.object.part(&["spec"]).objects("tolerations");
    let mut tolerations: Vec<_> = own.chain(scheduling.objects("tolerations")).collect();
    if tolerations.len() <= MAX_MERGED_TOLERATIONS {
        tolerations = without_redundant(&tolerations);
    } else {
        let doubt = format!("a server drops the redundant ones of these {}", tolerations.len());
        admission.unchecked(in_spec(&["tolerations"]), doubt);
    }
    admission.edit_spec(|spec| with_tolerations(arena, spec, tolerations));
    Ok(())
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    class_of(admission)?.map_or(Ok(()), |class| check_overhead(admission, class))
}

/// The class of a new Pod, which is empty if it names none. `None` when there is nothing to do.
fn class_of<'a>(admission: &mut Admission<'a>) -> Result<Option<Map<'a>>> {
    if !admission.creates(POD) {
        return Ok(None);
    }
    let Some(name) = admission.object.part(&["spec"]).get_str("runtimeClassName") else {
        return Ok(Some(Map::EMPTY));
    };
    if let Some(why) = why_not_in_url(name) {
        // The server's own client refuses to look such a name up, and nothing classifies its error.
        let error = Error::new(ErrorKind::Rejected, "no RuntimeClass can have this name")
            .at(in_spec(&["runtimeClassName"]))
            .with_cure("name a class that exists, or leave the field out");
        return Err(error.answered_as(Code::Internal, why));
    }
    match admission.get(RUNTIME_CLASS, "", name) {
        Presence::Found(class) => Ok(Some(class)),
        Presence::Unknown => Ok(None),
        Presence::Absent => {
            let why = format!("pod rejected: RuntimeClass {} not found", Quoted(name));
            Err(admission.forbidden(in_spec(&["runtimeClassName"]), why))
        }
    }
}

/// In client-go's words.
fn why_not_in_url(name: &str) -> Option<String> {
    let faults = match name {
        "" => return Some("resource name may not be empty".to_owned()),
        "." | ".." => vec![format!("may not be '{name}'")],
        _ => {
            let held = ['/', '%'].into_iter().filter(|&it| name.contains(it));
            held.map(|it| format!("may not contain '{it}'")).collect()
        }
    };
    (!faults.is_empty())
        .then(|| format!("invalid resource name {}: [{}]", Quoted(name), faults.join(" ")))
}

fn check_overhead(admission: &Admission<'_>, class: Map<'_>) -> Result<()> {
    let own = admission.object.part(&["spec", "overhead"]);
    let fixed = class.part(&["overhead", "podFixed"]);
    let mut in_fixed = fixed.lookup();
    let mut is_fixed = |name, amount: Node<'_>| {
        let pair = in_fixed.get(name).and_then(Node::as_str).zip(amount.as_str());
        pair.is_some_and(|(a, b)| quantity::equal(a, b))
    };
    if own.len() == fixed.len() && own.into_iter().all(|it| is_fixed(it.key, it.value)) {
        return Ok(());
    }
    let why = match fixed.is_empty() {
        true => "the Pod has an overhead, which only a RuntimeClass can give it",
        false => "the Pod's overhead differs from that of its RuntimeClass",
    };
    Err(admission.forbidden(in_spec(&["overhead"]), why))
}

fn check_node_selector(admission: &Admission<'_>, of_class: Map<'_>) -> Result<()> {
    let mut own = admission.object.part(&["spec", "nodeSelector"]).lookup();
    let Some(label) = of_class.iter().find(|it| own.get(it.key).is_some_and(|own| own != it.value))
    else {
        return Ok(());
    };
    let value = label.value.as_str().unwrap_or_default();
    let why = format!(
        "the Pod's RuntimeClass needs Nodes with {}={}",
        Printable(label.key),
        Printable(value)
    );
    Err(admission.forbidden(in_spec(&["nodeSelector", label.key]), why))
}

fn with_tolerations<'a>(arena: &'a Arena, spec: Map<'a>, tolerations: Vec<Map<'a>>) -> Map<'a> {
    if tolerations.is_empty() {
        spec
    } else {
        spec.with(arena, "tolerations", arena.list(tolerations))
    }
}

/// Drops each toleration that another covers. Of equal ones, the first stays.
fn without_redundant<'a>(all: &[Map<'a>]) -> Vec<Map<'a>> {
    let mut kept: Vec<Map<'a>> = Vec::new();
    for (index, &toleration) in all.iter().enumerate() {
        let later = all[index + 1..].iter().filter(|&&other| other != toleration);
        if !kept.iter().chain(later).any(|&other| covers(other, toleration)) {
            kept.push(toleration);
        }
    }
    kept
}

/// Whether `wide` tolerates every taint that `narrow` does, for at least as long.
fn covers(wide: Map<'_>, narrow: Map<'_>) -> bool {
    let seconds = |it: Map<'_>| it.get("tolerationSeconds").and_then(Node::as_int);
    let agree = |key| wide.text(key) == narrow.text(key);
    let has_key =
        agree("key") || (wide.text("key").is_empty() && wide.text("operator") == "Exists");
    let has_effect = agree("effect") || wide.text("effect").is_empty();
    let lasts = wide.text("effect") != "NoExecute"
        || seconds(wide).is_none_or(|long| seconds(narrow).is_some_and(|short| short <= long));
    let has_value = match wide.text("operator") {
        "Exists" => true,
        // A server does not take the narrow one's empty operator for `Equal`.
        "Equal" | "" => narrow.text("operator") == "Equal" && agree("value"),
        _ => false,
    };
    wide == narrow || (has_key && has_effect && lasts && has_value)
}
