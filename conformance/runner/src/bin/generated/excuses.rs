//! The differences from Go that docs/compatibility.md lists.
//!
//! An excuse needs evidence: Go itself gives our answer under other luck, or the difference is gone
//! once the listed cause, and nothing else, is taken out of the case.

use kubepatch::PatchType;
use kubepatch_conformance::case::{Answer, Case, Op};
use kubepatch_conformance::promises::{drops_version, equal, forget_version};
use serde_json::{Value, json};

use crate::causes::{
    STABLE_SORT_LENGTH, drop_empty_orders, drop_nulls, each_list, each_merged_list, flatten_keys,
    has_duplicates, keep_only_scalars, misspell_upper_case, print_patch_values, shorten_lists,
    shrink_big_integers,
};
use crate::check::check;
use crate::judge::Judge;
use crate::shrink::shrink;
use crate::twins;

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
    if matches!((ours, theirs), (Answer::Conflict, Answer::Panic(_)))
        && conflicts_without_repeats(judge, case)
    {
        return Some("excused: Go panics, and we report a conflict");
    }
    if matches!(theirs, Answer::Refusal(_, message) if message.contains("special key"))
        && passes_after(judge, case, print_patch_values)
    {
        return Some("excused: Go refuses an unchanged `$patch` that is no string");
    }
    if case.patch_type == PatchType::Json
        && matches!(theirs, Answer::Refusal(_, message) if message.contains("test failed"))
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
    if matches!((ours, theirs), (Answer::Refusal(..), Answer::Refusal(..)))
        && has_several_faults(judge, case, ours)
    {
        return Some("excused: of several faults, Go reports another");
    }
    if matches!((ours, theirs), (Answer::Refusal(..), Answer::Refusal(..)))
        && passes_after(judge, case, |document| keep_only_scalars(document, &case.root))
    {
        return Some("excused: both refuse an object among scalars, with other errors");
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
    if matches!(ours, Answer::Refusal(_, message) if message.contains("expected a string or a number"))
        && passes_after(judge, case, |document| flatten_keys(document, root))
    {
        return Some("excused: a merge key is an object or a list");
    }
    // Go has already applied a default patch to the long list, and the result was right.
    let is_unstable = is_diff
        && has_duplicates(case, STABLE_SORT_LENGTH)
        && if case.faithful {
            twins::are_paired_as_in_a_short_list(judge, case, ours)
                || passes_in_halves(judge, case)
                    && passes_after(judge, case, |document| shorten_lists(document, root))
        } else {
            passes_after(judge, case, |document| shorten_lists(document, root))
        };
    if is_unstable {
        return Some("excused: Go pairs duplicates by an unstable sort");
    }
    // This evidence is weaker, since it asks kubepatch only about short lists. It has a count of its own.
    (is_diff
        && twins::are_in_several_lists(case)
        && passes_after(judge, case, |document| shorten_lists(document, root)))
    .then_some("excused: Go pairs duplicates by an unstable sort, in several long lists")
}

/// For a three-way patch that is right, where Go's is right too, and is another.
pub(crate) fn for_another_right_patch(judge: &mut Judge, case: &Case) -> Option<&'static str> {
    if (case.op, case.patch_type) != (Op::Diff3, PatchType::Strategic) {
        return None;
    }
    if passes_after(judge, case, |document| flatten_keys(document, &case.root)) {
        return Some("excused: another right patch, where a merge key is an object or a list");
    }
    (has_duplicates(case, 0) && passes_after(judge, case, drop_nulls))
        .then_some("excused: another right patch, where items that share a key hold nulls")
}

/// A three-way diff merges two diffs, and how it does depends on the whole list. Each must pass alone.
fn passes_in_halves(judge: &mut Judge, case: &Case) -> bool {
    let [original, modified, current] = &case.documents[..] else { return false };
    [original, current].iter().all(|from| {
        check(judge, &case.with(Op::Diff, &[from, modified])).is_ok_and(crate::ceilings::allow)
    })
}

pub(crate) fn is_about_version(judge: &mut Judge, case: &Case) -> bool {
    drops_version(&case.documents) && passes_after(judge, case, forget_version)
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

/// Go's comparison of two atomic lists runs past the end of the one that has more repeats.
fn conflicts_without_repeats(judge: &mut Judge, case: &Case) -> bool {
    let mut distinct = case.clone();
    for document in &mut distinct.documents {
        each_list(document, &case.root, &|items, list| {
            for index in (0..items.len()).rev().filter(|_| !list.merge) {
                if !items[index].is_object() && items[..index].contains(&items[index]) {
                    items[index] =
                        items[index].as_str().map_or(json!(-1000 - index.cast_signed()), |text| {
                            json!(format!("{text}~{index}"))
                        });
                }
            }
        });
    }
    distinct.documents != case.documents
        && (0..TRIES).any(|_| matches!(judge.answer(&distinct), Answer::Conflict))
}

/// Cut down to what gives our error, the case makes Go give an error of that kind too.
fn has_several_faults(judge: &mut Judge, case: &Case, ours: &Answer) -> bool {
    let small = shrink(case.clone(), |smaller| smaller.answer().agrees_with(ours));
    small.documents != case.documents
        && ((0..TRIES).any(|_| judge.answer(&small).agrees_with(ours))
            || by_cause(judge, &small, &small.answer()).is_some())
}

fn edited(answer: &Answer, edit: impl Fn(&mut Value)) -> Answer {
    let mut answer = answer.clone();
    if let Answer::Document(document) = &mut answer {
        edit(document);
    }
    answer
}

/// The sort is a side effect of Go's search for conflicts, so with `overwrite` it gives our patch.
fn sorts_atomic_list(judge: &mut Judge, case: &Case, ours: &Answer, theirs: &Answer) -> bool {
    let overwriting = Case { overwrite: true, ..case.clone() };
    // Go also writes over repeats as it sorts, so only the set of values is left to compare.
    let as_sets = |answer: &Answer| {
        edited(answer, |patch| {
            each_list(patch, &case.root, &|items, list| {
                if !list.merge && !items.iter().any(Value::is_object) {
                    items.sort_by_key(Value::to_string);
                    items.dedup();
                }
            });
        })
    };
    ours.document().is_some()
        && as_sets(ours).agrees_with(&as_sets(theirs))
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
