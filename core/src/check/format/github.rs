//! A workflow command for each finding, which GitHub shows beside its line.

use std::fmt::Write;

use super::news;
use crate::check::{CheckReport, Finding, Severity, counted};
use crate::sort::Sort;

/// GitHub drops those past this many in a step, and says nothing.
const MOST_OF_A_LEVEL: usize = 10;

pub(super) fn annotations(report: &CheckReport) -> String {
    let mut news = Vec::from_iter(news::of(report));
    news.order_by_key(|it| it.rank);
    let mut text = String::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Notice] {
        let mut all = Vec::new();
        for it in &news {
            let findings = it.findings.iter().filter(|finding| finding.severity == severity);
            all.extend(findings.map(|finding| annotation(&it.outcome.title(), finding)));
        }
        if severity == Severity::Notice {
            let kinds = news::kinds_without_schema(report).into_iter();
            all.extend(kinds.map(|it| annotation("no schema", &it)));
        }
        let left_out = all.len().saturating_sub(MOST_OF_A_LEVEL);
        text.extend(all.into_iter().take(MOST_OF_A_LEVEL));
        if left_out > 0 {
            let more = counted(left_out, &format!("more {}", severity.as_str()));
            let _ =
                writeln!(text, "{more} left out, as GitHub shows {MOST_OF_A_LEVEL} of each level");
        }
    }
    text + &report.summary + "\n"
}

fn annotation(object: &str, finding: &Finding) -> String {
    let file = finding.file_in_repository().map(|file| format!("file={},", property(file)));
    let line = finding.line.filter(|_| file.is_some()).map(|line| format!("line={line},"));
    let place = file.unwrap_or_default() + &line.unwrap_or_default();
    let title = property(&format!("{object}: {}", finding.code));
    // A log shows only the message.
    let start = finding.place().map(|place| place + ": ").unwrap_or_default();
    let message = data(&format!("{start}{object}: {}", finding.sentence()));
    format!("::{} {place}title={title}::{message}\n", finding.severity.as_str())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
