//! How often each known difference from Go may occur in the default run.

use std::collections::BTreeMap;

use crate::Result;

const CEILINGS: &str = include_str!("../../../ceilings.txt");

fn ceiling(outcome: &str) -> usize {
    let mut lines = CEILINGS.lines().filter_map(|line| line.split_once(' '));
    lines.find(|(_, name)| *name == outcome).and_then(|(count, _)| count.parse().ok()).unwrap_or(0)
}

fn is_difference(outcome: &str) -> bool {
    ["excused", "invalid objects", "right patch, where"].iter().any(|it| outcome.starts_with(it))
}

/// Whether the default run can pass with a case that has this outcome.
pub(crate) fn allow(outcome: &str) -> bool {
    !is_difference(outcome) || ceiling(outcome) > 0
}

/// Fails with the lines that would make these counts pass.
pub(crate) fn check(totals: &BTreeMap<&str, usize>) -> Result<()> {
    let over = totals.iter().filter(|(it, count)| is_difference(it) && **count > ceiling(it));
    let lines: Vec<_> = over.map(|(outcome, count)| format!("{count} {outcome}")).collect();
    if lines.is_empty() {
        return Ok(());
    }
    println!("\n{}", lines.join("\n"));
    Err("these counts are over their ceilings in conformance/runner/ceilings.txt".into())
}
