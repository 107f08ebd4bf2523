//! Priority: a Pod's priority comes from its class, and a cluster has one default class.

use super::kinds::{POD, PRIORITY_CLASS};
use super::places::in_spec;
use super::snapshot::system_priority_class;
use super::{Admission, Presence};
use crate::document::{Decoded, Map, Node, json};
use crate::error::Result;
use crate::path::{Printable, Quoted};

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.writes(POD) {
        return Ok(());
    }
    let Some(live) = admission.live else { return resolve(admission) };
    // A client that replaces a Pod need not know of what was filled in.
    let arena = admission.arena;
    for key in ["priority", "preemptionPolicy"] {
        if let Some(old) = live.get_at(&["spec", key]).filter(|old| !old.is_null()) {
            admission.edit_spec(|spec| spec.or_set(arena, key, old));
        }
    }
    Ok(())
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.writes(PRIORITY_CLASS) || !is_default(admission.object) {
        return Ok(());
    }
    // Its namesake in a snapshot is the object itself, as in a check of a whole deploy.
    let name = admission.name;
    let is_rival = |class: &Map<'_>| name_of(*class) != name;
    let Some(rival) = default_class(admission).filter(is_rival) else { return Ok(()) };
    let why = format!(
        "the PriorityClass {} is the default, and there can be only one",
        Quoted(name_of(rival))
    );
    Err(admission.forbidden(["globalDefault"].into_iter().collect(), why))
}

fn resolve(admission: &mut Admission<'_>) -> Result<()> {
    let arena = admission.arena;
    let named = admission.object.part(&["spec"]).text("priorityClassName");
    let class = match (named, system_priority_class(named)) {
        ("", _) => default_class(admission).unwrap_or(Map::EMPTY),
        (_, Some(known)) => json::parse(arena, known.text)?.as_map().unwrap_or(Map::EMPTY),
        _ => match admission.get(PRIORITY_CLASS, "", named) {
            Presence::Found(class) => class,
            Presence::Unknown => return Ok(()),
            Presence::Absent => {
                let why = format!("no PriorityClass with name {} was found", Printable(named));
                return Err(admission.forbidden(in_spec(&["priorityClassName"]), why));
            }
        },
    };
    if !class.is_empty() {
        admission.edit_spec(|spec| spec.with(arena, "priorityClassName", name_of(class)));
    }
    let policy = class.get_str("preemptionPolicy").unwrap_or("PreemptLowerPriority");
    for (key, value) in
        [("priority", Node::Int(class.number("value"))), ("preemptionPolicy", policy.into())]
    {
        if let Some(given) = admission.object.get_at(&["spec", key]).filter(|&given| given != value)
        {
            let source = match name_of(class) {
                "" => "a Pod with no PriorityClass has".to_owned(),
                name => format!("the PriorityClass {} gives", Quoted(name)),
            };
            let why =
                format!("{key} is {}, but {source} {}", json::write(given), json::write(value));
            return Err(admission.forbidden(in_spec(&[key]), Printable(&why)));
        }
        admission.edit_spec(|spec| spec.with(arena, key, value));
    }
    Ok(())
}

/// Where a race has left several, the lowest counts.
fn default_class<'a>(admission: &mut Admission<'a>) -> Option<Map<'a>> {
    let classes = admission.list(PRIORITY_CLASS, "").into_iter();
    classes.filter(|&class| is_default(class)).min_by_key(|class| class.number("value"))
}

fn is_default(class: Map<'_>) -> bool {
    class.get("globalDefault") == Some(Node::Bool(true))
}

fn name_of(class: Map<'_>) -> &str {
    class.part(&["metadata"]).text("name")
}
