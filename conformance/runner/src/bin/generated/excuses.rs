//! The differences from Go that docs/compatibility.md lists.
//!
//! An excuse needs evidence: Go itself gives our answer under other luck, or the difference is gone
//! once the listed cause, and nothing else, is taken out of the case.

use kubepatch::PatchType;
use kubepatch_conformance::case::{Answer, Case, Op};
use kubepatch_conformance::promises::{drops_version, equal, forget_version};
use kubepatch_conformance::types::Field;
use serde_json::{Map, Value, json};

use crate::check::check;
use crate::judge::Judge;

/// Go sorts lists of up to this length by insertion, which is stable.
const STABLE_SORT_LENGTH: usize = 12;
/// Its stable sort goes by insertion up to this length, and merges such blocks beyond it.
const SORT_BLOCK_LENGTH: usize = 20;
/// Go starts on a small map at one of eight places, so even its rarest order shows in this many tries.
const TRIES: usize = 300;

pub(crate) fn find(
    judge: &mut Judge,
    case: &Case,
    ours: &Answer,
    theirs: &Answer,
) -> Option<&'static str> {
    let is_strategic_patch = (case.patch_type, case.op) == (PatchType::Strategic, Op::Patch);
    if case.op == Op::Diff3 && !case.overwrite && sorts_atomic_list(judge, case, ours, theirs) {
        return Some("excused: Go sorts an atomic list");
    }
    // Go's comparison of two atomic lists runs past the end of the one that has more repeats.
    if matches!((ours, theirs), (Answer::Conflict, Answer::Panic(cause)) if cause.contains("index"))
    {
        return Some("excused: Go panics, and we report a conflict");
    }
    if matches!(theirs, Answer::Refusal(message) if message.contains("special key"))
        && passes_after(judge, case, print_patch_values)
    {
        return Some("excused: Go refuses an unchanged `$patch` that is no string");
    }
    if case.patch_type == PatchType::Json
        && matches!(theirs, Answer::Refusal(message) if message.contains("test failed"))
        && one_at_a_time(judge, case).is_some_and(|answer| answer.agrees_with(ours))
    {
        return Some("excused: Go's test misses a null that the patch added");
    }
    if let Some(excuse) = by_cause(judge, case, ours) {
        return Some(excuse);
    }
    if is_strategic_patch && sorts_without_order(judge, case, ours) {
        return Some("excused: Go sorts a long list by an empty order");
    }
    if (0..TRIES).any(|_| judge.answer(case).agrees_with(ours)) {
        return Some("excused: Go's answer is random, and ours is one of them");
    }
    (is_strategic_patch && (0..TRIES).any(|_| depends_on_capacity(judge, case, ours)))
        .then_some("excused: Go's order depends on spare capacity")
}

/// The excuses whose cause can be taken out of the case.
pub(crate) fn by_cause(judge: &mut Judge, case: &Case, ours: &Answer) -> Option<&'static str> {
    let (is_diff, root) = (case.op != Op::Patch, &case.root);
    if case.patch_type != PatchType::Strategic {
        let rounds = is_diff && passes_after(judge, case, shrink_big_integers);
        return rounds.then_some("excused: Go rounds an integer");
    }
    if passes_after(judge, case, misspell_upper_case) {
        return Some("excused: Go matches a field name in the wrong case");
    }
    if matches!(ours, Answer::Refusal(message) if message.contains("expected a string or a number"))
        && passes_after(judge, case, |document| flatten_keys(document, root))
    {
        return Some("excused: a merge key is an object or a list");
    }
    let is_unstable = is_diff
        && has_duplicates(case, STABLE_SORT_LENGTH)
        && passes_after(judge, case, |document| shorten_lists(document, root));
    is_unstable.then_some("excused: Go pairs duplicates by an unstable sort")
}

pub(crate) fn is_about_version(judge: &mut Judge, case: &Case) -> bool {
    drops_version(case) && passes_after(judge, case, forget_version)
}

fn passes_after(judge: &mut Judge, case: &Case, repair: impl Fn(&mut Value)) -> bool {
    let mut repaired = case.clone();
    repaired.documents.iter_mut().for_each(repair);
    repaired.documents != case.documents && check(judge, &repaired).is_ok()
}

/// Go's answer when each operation of a JSON patch is a patch of its own.
fn one_at_a_time(judge: &mut Judge, case: &Case) -> Option<Answer> {
    let start = Answer::Document(case.documents[0].clone());
    case.documents[1].as_array()?.iter().try_fold(start, |answer, operation| {
        Some(judge.answer(&case.with(Op::Patch, &[answer.document()?, &json!([operation])])))
    })
}

/// A server's lists have no spare capacity, and lists decoded from JSON mostly have some.
fn depends_on_capacity(judge: &mut Judge, case: &Case, ours: &Answer) -> bool {
    judge.answer_with_spare_capacity(case, 0).agrees_with(ours)
}

/// The sort is a side effect of Go's search for conflicts, so with `overwrite` it gives our patch.
fn sorts_atomic_list(judge: &mut Judge, case: &Case, ours: &Answer, theirs: &Answer) -> bool {
    let overwriting = Case { overwrite: true, ..case.clone() };
    theirs.document().is_some()
        && ours.document().is_some()
        && judge.answer(&overwriting).agrees_with(ours)
}

/// Both answers are the same but for the order of long lists, and an empty order is the cause.
fn sorts_without_order(judge: &mut Judge, case: &Case, ours: &Answer) -> bool {
    let unordered = |answer: &Answer| {
        let mut document = answer.document()?.clone();
        each_merged_list(&mut document, &case.root, |items, list| {
            if items.len() > SORT_BLOCK_LENGTH {
                items.sort_by_key(|item| list.key_of(item).to_string());
            }
        });
        Some(document)
    };
    unordered(ours).zip(unordered(&judge.answer(case))).is_some_and(|(a, b)| equal(&a, &b))
        && passes_after(judge, case, drop_empty_orders)
}

fn each_object(value: &mut Value, visit: fn(&mut Map<String, Value>)) {
    match value {
        Value::Object(members) => {
            visit(members);
            members.values_mut().for_each(|member| each_object(member, visit));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| each_object(item, visit)),
        _ => {}
    }
}

fn drop_empty_orders(document: &mut Value) {
    each_object(document, |members| {
        members.retain(|name, it| !(name.starts_with("$setElementOrder/") && *it == json!([])));
    });
}

fn print_patch_values(document: &mut Value) {
    each_object(document, |members| {
        if let Some(value) = members.get_mut("$patch").filter(|value| !value.is_string()) {
            *value = value.to_string().into();
        }
    });
}

/// Whether two items of a merged list of more than `length` have keys that print alike.
pub(crate) fn has_duplicates(case: &Case, length: usize) -> bool {
    fn inside(value: &Value, field: &Field, length: usize) -> bool {
        match value {
            Value::Object(members) => {
                members.iter().any(|(name, member)| inside(member, field.member(name), length))
            }
            Value::Array(items) => {
                items.len() > length && repeats_key(items, field)
                    || items.iter().any(|item| inside(item, field.item(), length))
            }
            _ => false,
        }
    }
    case.documents.iter().any(|document| inside(document, &case.root, length))
}

fn repeats_key(items: &[Value], list: &Field) -> bool {
    let print = |item| list.key_of(item).to_string().replace('"', "").replace(".0", "");
    let mut seen = std::collections::HashSet::new();
    list.merge && !items.iter().all(|item| seen.insert(print(item)))
}

/// Visits every merged list, and every `$setElementOrder` of one.
fn each_merged_list(value: &mut Value, field: &Field, visit: fn(&mut Vec<Value>, &Field)) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                let directive = name.split_once('/').filter(|_| name.starts_with('$'));
                let name = directive.map_or(name.as_str(), |(_, list)| list);
                each_merged_list(member, field.member(name), visit);
            }
        }
        Value::Array(items) => {
            if field.merge {
                visit(items, field);
            }
            for item in items {
                each_merged_list(item, field.item(), visit);
            }
        }
        _ => {}
    }
}

fn shorten_lists(document: &mut Value, root: &Field) {
    each_merged_list(document, root, |items, list| {
        if list.merge_key.is_some() && repeats_key(items, list) {
            items.truncate(STABLE_SORT_LENGTH);
        }
    });
}

/// Turns each merge key that is an object or a list into its text.
fn flatten_keys(document: &mut Value, root: &Field) {
    each_merged_list(document, root, |items, list| {
        let keys = items.iter_mut().filter_map(|item| item.get_mut(list.merge_key.as_ref()?));
        for key in keys.filter(|key| key.is_object() || key.is_array()) {
            *key = key.to_string().into();
        }
    });
}

fn shrink_big_integers(value: &mut Value) {
    match value {
        Value::Object(members) => members.values_mut().for_each(shrink_big_integers),
        Value::Array(items) => items.iter_mut().for_each(shrink_big_integers),
        _ => {
            if let Some(big) = value.as_i64().filter(|number| number.unsigned_abs() >= 1 << 53) {
                *value = Value::from(big % 1_000_000);
            }
        }
    }
}

/// Makes each name in capitals unknown in any case, in keys and in the directives that name them.
fn misspell_upper_case(value: &mut Value) {
    let misspell = |text: &mut String| {
        let name = text.rsplit('/').next().unwrap_or_default();
        let is_capitals =
            name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-');
        if is_capitals && name.len() > 1 && name.starts_with(char::is_uppercase) {
            text.push('_');
        }
    };
    match value {
        Value::Object(members) => {
            for (mut name, mut member) in std::mem::take(members) {
                misspell(&mut name);
                if let ("$retainKeys", Value::Array(names)) = (name.as_str(), &mut member) {
                    for name in names {
                        if let Value::String(name) = name {
                            misspell(name);
                        }
                    }
                }
                misspell_upper_case(&mut member);
                members.insert(name, member);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(misspell_upper_case),
        _ => {}
    }
}
