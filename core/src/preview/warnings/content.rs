//! `null-not-stored`, `env-order` and `one-of`. None warns about a fault that was already there.

use std::cell::LazyCell;

use super::{Advice, Context};
use crate::document::Node;
use crate::document::hash::{HashMap, HashSet};
use crate::document::limits::ResultBudget;
use crate::error::Result;
use crate::path::{Printable, Segment};
use crate::preview::cursor::{Cursor, Sides, is_filled, items};
use crate::preview::{Via, Warning, WarningCode};
use crate::validation::exclusive::Exclusive;

pub(super) fn null_not_stored(Context { write, cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let Sides { before, after, body, last_applied, .. } = cursor.values;
    // In a patch, null is the way to delete.
    let is_manifest = write.via.is_apply() || write.via == Via::Update;
    if !is_manifest || !body?.is_null() || after.is_some_and(Node::is_null) {
        return None;
    }
    let is_old_news =
        before == after && (before.is_some() || last_applied.is_some_and(Node::is_null));
    let in_metadata = cursor.parent?.type_name() == "ObjectMeta";
    // Templates leave `annotations:` and the like blank to say that there are none.
    let means_absent = cursor.field.is_some()
        && (in_metadata || !write.custom_resource)
        && after.is_none_or(Node::is_container);
    if is_old_news || means_absent {
        return None;
    }
    let outcome = match after {
        None if before.is_some() => "the key is deleted",
        None => "the key is left out",
        Some(Node::Str("")) => "it becomes an empty string",
        Some(_) => "the field gets another value",
    };
    let cure = if write.custom_resource && write.via == Via::ClientSide {
        "give a value, or store null in a nullable field with server-side apply"
    } else {
        "give a value, such as \"\", or leave the key out"
    };
    Some(Advice::new(format!("null is not stored here: {outcome}"), cure))
}

pub(super) fn env_order(
    cursor: &Cursor<'_, '_>,
    budget: &ResultBudget,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let Sides { before, after, .. } = cursor.values;
    if cursor.step.name() != Some("env") || before == after {
        return Ok(());
    }
    let mut known: HashSet<_> = early_references(items(before)).into_iter().collect();
    for (user, name) in early_references(items(after)) {
        if known.insert((user, name)) {
            let item = Segment::Key(vec![("name".into(), user.into())]);
            let name = Printable(name);
            let advice = Advice::new(
                format!("$({name}) is not expanded, as {name} is defined later in the list"),
                format!("put {name} first, in a strategic patch by naming it before this item"),
            );
            budget.charge(user.len() + advice.problem.len() + advice.cure.len())?;
            let path =
                cursor.charged_path(budget)?.segments().iter().cloned().chain([item]).collect();
            warnings.push(advice.at(WarningCode::EnvOrder, path));
        }
    }
    Ok(())
}

/// Each variable that refers to one which is defined only after it, with that one's name.
fn early_references<'a>(env: &[Node<'a>]) -> Vec<(&'a str, &'a str)> {
    let text = |item: &Node<'a>, key| item.get(key).and_then(Node::as_str).unwrap_or_default();
    let first_places: LazyCell<HashMap<_, _>, _> = LazyCell::new(|| {
        env.iter().enumerate().rev().map(|(place, item)| (text(item, "name"), place)).collect()
    });
    let mut early = Vec::new();
    for (place, item) in env.iter().enumerate() {
        let names = references(text(item, "value"));
        let later = names.filter(|name| first_places.get(name).is_some_and(|&at| at > place));
        early.extend(later.map(|name| (text(item, "name"), name)));
    }
    early
}

/// The names in `$(NAME)`, where `$$` is a plain dollar sign.
fn references(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.split_once('$')?.1;
            if let Some(inner) = rest.strip_prefix('(') {
                let name;
                (name, rest) = inner.split_once(')')?;
                return Some(name);
            }
            rest = rest.strip_prefix('$').unwrap_or(rest);
        }
    })
}

pub(super) fn one_of(Context { write, cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let rule = Exclusive::refused_in(cursor.type_name())?;
    let rivals = |object: Option<Node<'_>>| -> Vec<String> {
        let members = object.and_then(Node::as_map).into_iter().flatten();
        let set = members.filter(|member| !member.value.is_null() && member.value != "".into());
        set.filter(|&member| rule.includes(member))
            .map(|member| match (member.key, member.value) {
                ("type", Node::Str(tag)) => format!("type: {tag}"),
                (key, _) => key.to_owned(),
            })
            .collect()
    };
    let set = rivals(cursor.values.after);
    if set.len() < 2 || rivals(cursor.values.before) == set {
        return None;
    }
    let cure = match write.via {
        via if via.is_server_side() && is_filled(cursor.values.before) => {
            "an apply leaves what it does not own, so remove the old one with a patch first"
        }
        Via::ServerSide | Via::KubectlServerSide | Via::Update | Via::Json => "keep only one",
        _ => "set the old one to null",
    };
    let set = set.join("` and `");
    let problem = format!("the result has `{}`, which a server refuses together", Printable(&set));
    Some(Advice::new(problem, cure))
}
