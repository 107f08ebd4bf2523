//! Regular expressions.

use std::sync::Arc;

use super::prelude::*;
use crate::text::pattern::{Pattern, Problem};

pub(super) static OVERLOADS: &[Overload] = &[
    method("matches", &[STRING, STRING], BOOL, matches).with_pattern().cost(search_cost),
    // Earlier servers forget to estimate this spelling.
    function("matches", &[STRING, STRING], BOOL, matches)
        .with_pattern()
        .cost(|call| if call.release >= 37 { search_cost(call) } else { Estimate::of(1) }),
    method("find", &[STRING, STRING], STRING, find).with_pattern().cost(find_cost),
    method("findAll", &[STRING, STRING], STRINGS, find_all).with_pattern().cost(find_cost),
    method("findAll", &[STRING, STRING, INT], STRINGS, find_all).with_pattern().cost(find_cost),
];

/// A server takes every four characters of the pattern for one pass over the text.
fn search_cost(call: &Costed<'_>) -> Estimate {
    let pass = call.size(0).plus(Size::exactly(1)).scan();
    Estimate::of(pass.saturating_mul(call.size(1).cost(0.25)))
}

fn find_cost(call: &Costed<'_>) -> Estimate {
    search_cost(call).giving(Size::up_to(call.size(0).max))
}

/// The pattern, with one search through the text paid for.
fn pattern<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Outcome<Arc<Pattern>> {
    let text = args[0].text()?;
    let patterns = &mut machine.budget.patterns;
    let pattern = match args.pattern {
        Some(literal) => patterns.of_literal(literal, &mut machine.steps),
        None => patterns.of_source(args[1].text()?, &mut machine.steps),
    };
    let pattern = pattern.map_err(|problem| match problem {
        Problem::Invalid(why) => failed(format!("error parsing regexp: {why}")),
        Problem::Unsupported(why) => Stop::Unknown(why),
    })?;
    pattern.can_judge(text).map_err(Stop::Unknown)?;
    machine.spend(pattern.steps(text.len()))?;
    Ok(pattern)
}

fn matches<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Bool(pattern(machine, args)?.regex.is_match(args[0].text()?)))
}

fn find<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let found = pattern(machine, args)?.regex.find(args[0].text()?);
    Ok(Str(found.map_or("", |found| found.as_str())))
}

fn find_all<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let pattern = pattern(machine, args)?;
    let text = args[0].text()?;
    let mut all = Vec::new();
    for found in pattern.regex.find_iter(text).take(args.limit(2)?) {
        // Each further search may read to the end.
        machine.spend(pattern.steps(text.len() - found.end()))?;
        all.push(Str(found.as_str()));
    }
    machine.list(&all)
}
