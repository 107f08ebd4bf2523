//! One case, with Go as its judge.

use kubepatch::PatchType;
use kubepatch_conformance::case::{Answer, Case, Op};
use kubepatch_conformance::promises::{self, Finding, require};
use serde_json::Value;

use crate::causes::has_duplicates;
use crate::excuses;
use crate::judge::Judge;

/// How a case passed, or why it did not.
pub(crate) type Verdict = Result<&'static str, String>;

pub(crate) const SAME_RESULT: &str = "same result";
pub(crate) const SAME_CONFLICT: &str = "both report a conflict";
pub(crate) const BOTH_REFUSE: &str = "both refuse";
const INVALID_REFUSED: &str = "invalid objects, refused";
const KEEPS_VERSION: &str = "excused: we never delete resourceVersion";

pub(crate) fn check(judge: &mut Judge, case: &Case) -> Verdict {
    let mut ours = promises::answer_in_every_form(case)?;
    if let Some(spoiled) = judge.fault.and_then(|fault| fault(case, &ours)) {
        ours = spoiled;
    }
    if case.op == Op::Patch || case.faithful {
        return predicts_go(judge, case, &ours);
    }
    is_right_patch(judge, case, &ours).map_err(|what| format!("{what}\nours: {}", show(&ours)))
}

fn show(answer: &Answer) -> String {
    answer.document().map_or_else(|| format!("{answer:?}"), Value::to_string)
}

fn predicts_go(judge: &mut Judge, case: &Case, ours: &Answer) -> Verdict {
    let theirs = judge.answer(case);
    if !ours.agrees_with(&theirs) {
        let difference =
            || format!("the answers differ\nours: {}\nGo's: {}", show(ours), show(&theirs));
        return excuses::find(judge, case, ours, &theirs).ok_or_else(difference);
    }
    Ok(match theirs {
        Answer::Document(_) => SAME_RESULT,
        Answer::Conflict => SAME_CONFLICT,
        Answer::Refusal(..) => BOTH_REFUSE,
        Answer::Panic(_) => "excused: Go panics, and we return an error",
    })
}

/// Go's apply of our patch gives what was asked for, and where Go's own patch does, it is ours.
fn is_right_patch(judge: &mut Judge, case: &Case, ours: &Answer) -> Verdict {
    if case.op == Op::Diff3 && !case.overwrite {
        return only_adds_conflicts(judge, case, ours);
    }
    let result = match ours.document() {
        Some(patch) => match right_result(judge, case, patch) {
            Err(_)
                if case.op == Op::Diff3
                    && case.oddities.faults
                    && faithful_answer(judge, case).is_some_and(|it| it.agrees_with(ours)) =>
            {
                return Ok("invalid objects, Go's patch although it is wrong");
            }
            result => Some(result?),
        },
        None => require(case.oddities.faults, "valid objects are refused").map(|()| None)?,
    };
    let passed = if result.is_some() { "right patch" } else { INVALID_REFUSED };
    if case.patch_type == PatchType::Json {
        return Ok(passed);
    }

    let theirs = judge.answer(case);
    if result.is_some() && ours.agrees_with(&theirs) {
        return Ok("right patch, same as Go's");
    }
    let their_result = theirs.document().and_then(|patch| right_result(judge, case, patch).ok());
    // Among duplicates, a three-way result can pass the check and still have lost an item.
    let is_unclear = case.op == Op::Diff3 && has_duplicates(case, 0);
    let is_as_good = their_result.is_some_and(|theirs| {
        !is_unclear || result.is_some_and(|ours| promises::equivalent(&ours, &theirs))
    });
    match is_as_good {
        false if ours.document().is_some() => Ok("right patch, where Go's is wrong or missing"),
        false => Ok(passed),
        true if promises::drops_version(&case.documents) => Ok(KEEPS_VERSION),
        true => excuses::by_cause(judge, case, ours)
            .or_else(|| ours.document().and_then(|_| excuses::for_another_right_patch(judge, case)))
            .ok_or_else(|| {
                format!("Go's patch is right, and ours is another\nGo's: {}", show(&theirs))
            }),
    }
}

/// The answer of a faithful diff, provided that it is Go's.
fn faithful_answer(judge: &mut Judge, case: &Case) -> Option<Answer> {
    let faithful = Case { faithful: true, ..case.clone() };
    let answer = faithful.answer();
    predicts_go(judge, &faithful, &answer).is_ok().then_some(answer)
}

fn right_result(judge: &mut Judge, case: &Case, patch: &Value) -> Result<Value, String> {
    match judge.answer(&case.with(Op::Patch, &[promises::target(case), patch])) {
        Answer::Document(result) => match promises::is_right(case, &result) {
            Ok(()) => Ok(result),
            Err(what) => Err(format!("after Go's apply, {what}\nresult: {result}")),
        },
        failure => Err(format!("Go does not apply the patch\n{failure:?}")),
    }
}

/// Without `overwrite`, the answer is the same patch or a conflict, and a conflict where Go has one.
fn only_adds_conflicts(judge: &mut Judge, case: &Case, ours: &Answer) -> Verdict {
    // The search for conflicts reads parts of an invalid object that the patch does not need.
    if case.oddities.faults
        && matches!(ours, Answer::Refusal(..))
        && matches!(faithful_answer(judge, case), Some(Answer::Refusal(..)))
    {
        return Ok(INVALID_REFUSED);
    }
    let overwriting = Case { overwrite: true, ..case.clone() };
    let patch = overwriting.answer();
    let is_conflict = matches!(ours, Answer::Conflict);
    require(is_conflict || ours.agrees_with(&patch), "overwrite changes the patch")?;
    if !has_duplicates(case, 0) && patch.agrees_with(&judge.answer(&overwriting)) {
        match conflicts_as_go(judge, case, is_conflict) {
            Err(_) if excuses::is_about_version(judge, case) => return Ok(KEEPS_VERSION),
            finding => finding?,
        }
    }
    if is_conflict {
        return Ok("conflict");
    }
    is_right_patch(judge, &overwriting, ours)
}

fn conflicts_as_go(judge: &mut Judge, case: &Case, is_conflict: bool) -> Finding {
    match judge.answer(case) {
        Answer::Conflict => require(is_conflict, "only Go reports a conflict"),
        Answer::Document(_) => require(!is_conflict, "only we report a conflict"),
        _ => Ok(()),
    }
}
