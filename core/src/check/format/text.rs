//! Each object that has news, and then the summary.

use super::news::{self, News};
use crate::check::CheckReport;
use crate::preview::print::Line;

/// Besides those of a preview, the kinds of line are `heading` and `notice`.
pub(in crate::check) fn lines(report: &CheckReport) -> impl Iterator<Item = Line> {
    let kinds = news::kinds_without_schema(report);
    let gap = (!kinds.is_empty()).then(|| ("plain", String::new()));
    news::of(report)
        .flat_map(|news| section(&news))
        .chain(kinds.into_iter().map(|finding| ("notice", finding.to_string())))
        .chain(gap)
        .chain([("plain", report.summary.clone())])
}

fn section(news: &News<'_>) -> Vec<Line> {
    let outcome = news.outcome;
    let place = outcome.place().map(|place| format!(" ({place})")).unwrap_or_default();
    let mut lines = vec![("heading", format!("{}: {}{place}", outcome.title(), outcome.words()))];
    if outcome.exists {
        lines.extend(news.diff());
    }
    lines.extend(news.findings.iter().map(|it| (it.severity.as_str(), it.to_string())));
    lines.push(("plain", String::new()));
    lines
}
