//! Evidence that a faithful patch differs from Go's only in how an unstable sort pairs duplicates.
//!
//! kubepatch is never asked about a shorter list, so a fault that only long lists have still shows.

use std::cell::RefCell;
use std::collections::BTreeSet;

use kubepatch_conformance::case::{Answer, Case};
use kubepatch_conformance::promises::equal;
use kubepatch_conformance::types::Field;
use serde_json::{Value, json};

use crate::causes::{STABLE_SORT_LENGTH, each_list, printed_key};
use crate::judge::Judge;

const ORDER: &str = "$setElementOrder/";

/// A list field, and a key that several items share in a long list of that field.
type Twins = (*const Field, String);

/// Items that share a key are patched as Go patches them in a short list, and all else as Go does.
pub(crate) fn are_paired_as_in_a_short_list(judge: &mut Judge, case: &Case, ours: &Answer) -> bool {
    let all = twins_in(case);
    let alone: Vec<_> = all.iter().map(|twins| judge.answer(&only(case, twins))).collect();
    let Some(ours) = ours.document() else {
        return alone.iter().any(|answer| answer.agrees_with(ours));
    };
    let Answer::Document(theirs) = judge.answer(&Case { overwrite: true, ..case.clone() }) else {
        return false;
    };
    let is_paired_alike = |(twins, alone): (&Twins, &Answer)| {
        let items = |patch| items_of(patch, &case.root, twins, &all);
        alone.document().is_some_and(|alone| equal(&items(alone), &items(ours)))
    };
    all.iter().zip(&alone).all(is_paired_alike)
        && equal(&without(ours, &case.root, &all), &without(&theirs, &case.root, &all))
}

/// One such list may be inside another, and then neither can be shortened alone.
pub(crate) fn are_in_several_lists(case: &Case) -> bool {
    twins_in(case).iter().map(|(list, _)| list).collect::<BTreeSet<_>>().len() > 1
}

fn twins_in(case: &Case) -> BTreeSet<Twins> {
    let found = RefCell::new(BTreeSet::new());
    // A key that repeats in a short list counts too, when another document's list is long.
    let long = RefCell::new(BTreeSet::new());
    for document in &mut case.documents.clone() {
        each_list(document, &case.root, &|items, list| {
            let mut seen = BTreeSet::new();
            let keys = items.iter().map(|item| printed_key(item, list));
            let repeats = keys.filter(|key| list.merge && !seen.insert(key.clone()));
            found.borrow_mut().extend(repeats.map(|key| (std::ptr::from_ref(list), key)));
            if items.len() > STABLE_SORT_LENGTH {
                long.borrow_mut().insert(std::ptr::from_ref(list));
            }
        });
    }
    found.into_inner().into_iter().filter(|(list, _)| long.borrow().contains(list)).collect()
}

/// The case with these twins and one other item in each list. Go does not sort beside an empty list.
fn only(case: &Case, (field, key): &Twins) -> Case {
    let mut short = case.clone();
    for document in &mut short.documents {
        each_list(document, &case.root, &|items, list| {
            if std::ptr::eq(list, *field) {
                let other = items.iter().find(|item| printed_key(item, list) != *key).cloned();
                items.retain(|item| printed_key(item, list) == *key);
                items.extend(other.filter(|_| items.is_empty()));
            }
        });
    }
    short
}

/// These twins, without the twins of lists inside them.
fn items_of(patch: &Value, root: &Field, (field, key): &Twins, all: &BTreeSet<Twins>) -> Value {
    let found = RefCell::new(Vec::new());
    let mut patch = patch.clone();
    drop_orders(&mut patch, *field, root);
    each_list(&mut patch, root, &|items, list| {
        let is_twin = |item: &&Value| std::ptr::eq(list, *field) && printed_key(item, list) == *key;
        found
            .borrow_mut()
            .extend(items.iter().filter(is_twin).map(|it| without(it, list.item(), all)));
    });
    found.into_inner().into()
}

/// Takes out the `$setElementOrder` of one list field, which has the same keys as the list.
fn drop_orders(value: &mut Value, list: *const Field, field: &Field) {
    match value {
        Value::Object(members) => members.retain(|name, member| {
            drop_orders(member, list, field.member(name));
            !name.strip_prefix(ORDER).is_some_and(|name| std::ptr::eq(field.member(name), list))
        }),
        Value::Array(items) => items.iter_mut().for_each(|it| drop_orders(it, list, field.item())),
        _ => {}
    }
}

/// The patch without the twins, and without lists that held nothing else. Orders stay whole.
fn without(patch: &Value, field: &Field, all: &BTreeSet<Twins>) -> Value {
    match patch {
        Value::Object(members) => {
            let kept = members.iter().filter_map(|(name, member)| {
                let rest = without(member, field.member(name), all);
                (rest != json!([]) || rest == *member).then(|| (name.clone(), rest))
            });
            Value::Object(kept.collect())
        }
        Value::Array(items) => {
            let is_twin =
                |item| all.contains(&(std::ptr::from_ref(field), printed_key(item, field)));
            items
                .iter()
                .filter(|item| !is_twin(item))
                .map(|item| without(item, field.item(), all))
                .collect()
        }
        _ => patch.clone(),
    }
}
