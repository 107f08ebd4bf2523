//! The differences from Go that docs/compatibility.md lists.
//!
//! An excuse needs evidence: Go itself gives our answer under other luck, or the difference is gone
//! once the listed cause, and nothing else, is taken out of the case.

use kubepatch::PatchType;
use kubepatch_conformance::case::{Answer, Case, Op};
use kubepatch_conformance::types::Field;
use serde_json::Value;

use crate::check::check;
use crate::judge::Judge;

/// Go sorts lists of up to this length by insertion, which is stable.
const STABLE_SORT_LENGTH: usize = 12;
/// Go starts on a small map at one of eight places, so even its rarest order shows in this many tries.
const TRIES: usize = 300;

pub(crate) fn find(
    judge: &mut Judge,
    case: &Case,
    ours: &Answer,
    theirs: &Answer,
) -> Option<&'static str> {
    let is_strategic = case.patch_type == PatchType::Strategic;
    if is_strategic && case.op == Op::Patch && depends_on_capacity(judge, case, ours) {
        return Some("excused: Go's order depends on spare capacity");
    }
    if case.op == Op::Diff3 && !case.overwrite && sorts_atomic_list(judge, case, ours, theirs) {
        return Some("excused: Go sorts an atomic list");
    }
    if is_strategic
        && matches!(ours, Answer::Refusal(_))
        && passes_after(judge, case, misspell_upper_case)
    {
        return Some("excused: Go matches a field name in the wrong case");
    }
    for_another_right_patch(judge, case).or_else(|| {
        let is_random = (0..TRIES).any(|_| judge.answer(case).agrees_with(ours));
        is_random.then_some("excused: Go's answer is random, and ours is one of them")
    })
}

/// The excuses that also hold when both patches are right.
pub(crate) fn for_another_right_patch(judge: &mut Judge, case: &Case) -> Option<&'static str> {
    match (case.patch_type, case.op) {
        (_, Op::Patch) => None,
        (PatchType::Merge, _) => passes_after(judge, case, shrink_big_integers)
            .then_some("excused: Go rounds an integer"),
        _ => (has_duplicates(case, STABLE_SORT_LENGTH)
            && passes_after(judge, case, |document| shorten_lists(document, &case.root)))
        .then_some("excused: Go pairs duplicates by an unstable sort"),
    }
}

fn passes_after(judge: &mut Judge, case: &Case, repair: impl Fn(&mut Value)) -> bool {
    let mut repaired = case.clone();
    repaired.documents.iter_mut().for_each(repair);
    repaired.documents != case.documents && check(judge, &repaired).is_ok()
}

fn depends_on_capacity(judge: &mut Judge, case: &Case, ours: &Answer) -> bool {
    [0, 1000]
        .into_iter()
        .any(|spare| judge.answer_with_spare_capacity(case, spare).agrees_with(ours))
}

/// The sort is a side effect of Go's search for conflicts, so with `overwrite` it gives our patch.
fn sorts_atomic_list(judge: &mut Judge, case: &Case, ours: &Answer, theirs: &Answer) -> bool {
    let overwriting = Case { overwrite: true, ..case.clone() };
    theirs.document().is_some()
        && ours.document().is_some()
        && judge.answer(&overwriting).agrees_with(ours)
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

fn shorten_lists(value: &mut Value, field: &Field) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                shorten_lists(member, field.member(name));
            }
        }
        Value::Array(items) => {
            if field.merge_key.is_some() && repeats_key(items, field) {
                items.truncate(STABLE_SORT_LENGTH);
            }
            for item in items {
                shorten_lists(item, field.item());
            }
        }
        _ => {}
    }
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
        if name.len() > 1
            && name.starts_with(char::is_uppercase)
            && !name.contains(|c: char| c.is_lowercase() || c == '_')
        {
            text.push('_');
        }
    };
    match value {
        Value::Object(members) => {
            for (mut name, mut member) in std::mem::take(members) {
                misspell(&mut name);
                if name != "kind" {
                    misspell_upper_case(&mut member);
                }
                members.insert(name, member);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(misspell_upper_case),
        Value::String(text) => misspell(text),
        _ => {}
    }
}
