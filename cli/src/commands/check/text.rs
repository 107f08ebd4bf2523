//! `-o text`: each object that has news, and then the summary.

use std::fmt::Write;

use anstyle::Style;
use anyhow::Result;

use super::deploy::Previous;
use super::outcome::{Finding, Outcome, Verdict};
use crate::commands::preview::style_of;
use crate::output::Output;

pub fn print(
    output: &mut Output,
    outcomes: &[Outcome<'_>],
    previous: Previous,
    summary: &str,
) -> Result<()> {
    for outcome in outcomes {
        let is_news = previous != Previous::Unknown && outcome.verdict != Verdict::Unchanged;
        if is_news || !outcome.findings.is_empty() {
            output.text(&printed(output, outcome)?)?;
        }
    }
    output.text(&format!("{summary}\n"))
}

fn printed(output: &Output, outcome: &Outcome<'_>) -> Result<String> {
    let Outcome { identity, file, line, verdict, .. } = outcome;
    let bold = output.style(Style::new().bold());
    let mut printed = format!("{bold}{identity}: {verdict}{bold:#} ({file}:{line})\n");
    for (kind, text) in &outcome.diff {
        let style = output.style(style_of(kind));
        writeln!(printed, "{style}{text}{style:#}")?;
    }
    for finding in &outcome.findings {
        let style = output.style(style_of(finding.severity.as_str()));
        writeln!(printed, "{style}{}{style:#}", finding_line(file, finding))?;
    }
    Ok(printed + "\n")
}

/// In a compiler's form, which editors and terminals turn into a link.
pub fn finding_line(file: &str, Finding { severity, code, line, message }: &Finding) -> String {
    format!("{file}:{line}: {}[{code}]: {message}", severity.as_str())
}
