//! Writes generated cases down with Go's answers, for all three languages to run.

use kubepatch::PatchType;
use kubepatch_conformance::case::{Answer, Case, Op};
use serde_json::Value;

use crate::judge::Judge;

/// The line for a case on which we agree with Go, unless it is long or its answer might vary.
pub(crate) fn line(judge: &mut Judge, seed: u64, case: &Case) -> Option<Value> {
    let answer = judge.answer(case);
    let mut others: Vec<_> = (0..50).map(|_| judge.answer(case)).collect();
    if (case.op, case.patch_type) == (Op::Patch, PatchType::Strategic) {
        others.extend([0, 1000].map(|spare| judge.answer_with_spare_capacity(case, spare)));
    }
    let is_fixed = others.iter().all(|other| other.agrees_with(&answer));

    let mut line = case.to_json();
    line["name"] = format!("{} {seed}", case.label()).into();
    if case.definition.api_version.is_some() || case.patch_type != PatchType::Strategic {
        line.as_object_mut()?.remove("kind");
    }
    match answer {
        Answer::Document(expected) => line["expect"] = expected,
        Answer::Conflict => (line["error"], line["conflict"]) = (true.into(), true.into()),
        _ => line["error"] = true.into(),
    }
    (is_fixed && is_portable(&line) && (250..2000).contains(&line.to_string().len()))
        .then_some(line)
}

/// JavaScript's `JSON.parse` rounds large integers, and makes 7.0 an integer.
fn is_portable(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.values().all(is_portable),
        Value::Array(items) => items.iter().all(is_portable),
        Value::Number(number) => number
            .as_f64()
            .is_some_and(|float| float.abs() < 1e15 && (!number.is_f64() || float.fract() != 0.0)),
        _ => true,
    }
}
