//! Each object that has news, and then the summary.

use super::diff;
use crate::check::{Before, CheckReport, Outcome, Verdict};
use crate::preview::print::Line;

/// Besides those of a preview, the kinds of line are `heading` and `notice`.
pub(in crate::check) fn lines(report: &CheckReport) -> impl Iterator<Item = Line> {
    let has_news = |outcome: &&Outcome| {
        !outcome.findings.is_empty()
            || report.before != Before::Unknown && outcome.verdict != Verdict::Unchanged
    };
    let sections = report.outcomes.iter().filter(has_news).flat_map(section);
    sections.chain([("plain", report.summary.clone())])
}

fn section(outcome: &Outcome) -> Vec<Line> {
    let place = outcome.place().map(|place| format!(" ({place})")).unwrap_or_default();
    let heading = format!("{}: {}{place}", outcome.identity(), outcome.verdict.words());
    let mut lines = vec![("heading", heading)];
    if outcome.exists {
        lines.extend(diff(outcome));
    }
    lines.extend(outcome.findings.iter().map(|it| (it.severity.as_str(), it.to_string())));
    lines.push(("plain", String::new()));
    lines
}
