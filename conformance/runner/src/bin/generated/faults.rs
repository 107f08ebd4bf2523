//! Wrong answers, which the checks and their excuses must not let through.

use std::ops::Range;

use kubepatch::{ErrorKind, PatchType};
use kubepatch_conformance::case::{Answer, Case, Op};
use kubepatch_conformance::generate::{Dice, Generator};
use serde_json::{Value, json};

use crate::Result;
use crate::causes::{STABLE_SORT_LENGTH, has_duplicates};
use crate::check::check;
use crate::judge::Judge;

/// Makes a right answer wrong, or gives `None` where the fault does not show.
pub(crate) type Fault = fn(&Case, &Answer) -> Option<Answer>;

/// How many spoiled answers are tried for each fault.
const TRIALS: usize = 25;

const FAULTS: [(&str, Fault); 8] = [
    ("a result has a member too many", |_, ours| with_member(ours, json!("stray"))),
    ("a patch leaves a null", |case, ours| {
        let operation = json!({"op": "add", "path": "/stray", "value": null});
        let operations = ours.document()?.as_array()?.iter().cloned().chain([operation]);
        (case.op == Op::Diff).then(|| Answer::Document(operations.collect()))
    }),
    ("only long lists with duplicates go wrong", |case, ours| {
        let shows = case.faithful
            && case.patch_type == PatchType::Strategic
            && has_duplicates(case, STABLE_SORT_LENGTH);
        with_member(ours, json!("stray")).filter(|_| shows)
    }),
    ("only three-way diffs of invalid objects go wrong", |case, ours| {
        let shows = case.op == Op::Diff3 && !case.faithful && case.oddities.faults;
        with_member(ours, json!("stray")).filter(|_| shows)
    }),
    ("an error is of the wrong kind", |case, ours| {
        let shows = (case.op == Op::Patch || case.faithful) && matches!(ours, Answer::Refusal(..));
        shows.then(|| Answer::Refusal(vec![ErrorKind::Stale], String::new()))
    }),
    ("an error becomes a conflict", |case, ours| {
        (case.op == Op::Patch && matches!(ours, Answer::Refusal(..))).then_some(Answer::Conflict)
    }),
    ("a conflict is missed", |case, ours| {
        let is_missed = case.faithful && !case.oddities.faults && matches!(ours, Answer::Conflict);
        is_missed.then(|| Case { overwrite: true, ..case.clone() }.answer())
    }),
    ("valid objects are refused", |case, ours| {
        let shows = !case.oddities.faults && ours.document().is_some();
        shows.then(|| Answer::Refusal(vec![ErrorKind::InvalidValue], String::new()))
    }),
];

fn with_member(answer: &Answer, value: Value) -> Option<Answer> {
    let mut document = answer.document()?.clone();
    document.as_object_mut()?.insert("stray".into(), value);
    Some(Answer::Document(document))
}

/// Then any error of ours will do. Go computes no JSON patch.
fn go_panics(judge: &mut Judge, case: &Case) -> bool {
    (case.op == Op::Patch || case.patch_type != PatchType::Json)
        && matches!(judge.answer(case), Answer::Panic(_))
}

/// Fails unless every spoiled answer is a difference, or has an excuse whose ceiling is zero.
pub(crate) fn are_noticed(judge: &mut Judge, seeds: Range<u64>) -> Result<()> {
    let mut left = [TRIALS; FAULTS.len()];
    for seed in seeds {
        let case = Case::generate(&mut Generator::new(Dice::seeded(seed)));
        let ours = case.answer();
        for ((name, fault), left) in FAULTS.iter().zip(&mut left) {
            if *left == 0 || fault(&case, &ours).is_none() || go_panics(judge, &case) {
                continue;
            }
            judge.fault = Some(*fault);
            if let Ok(outcome) = check(judge, &case)
                && crate::ceilings::allow(outcome)
            {
                return Err(format!("seed {seed} passes as \"{outcome}\" although {name}").into());
            }
            *left -= 1;
        }
        if left == [0; FAULTS.len()] {
            println!("the judge notices {TRIALS} wrong answers of each of {} sorts", FAULTS.len());
            return Ok(());
        }
    }
    Err(format!("too few cases show the faults; still to try: {left:?}").into())
}
