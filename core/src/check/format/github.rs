//! A workflow command for each finding, which GitHub shows beside its line.

use crate::check::{CheckReport, Finding, Outcome, Source};

pub(super) fn annotations(report: &CheckReport) -> String {
    let mut text = String::new();
    for outcome in &report.outcomes {
        text.extend(outcome.findings.iter().map(|finding| annotation(outcome, finding)));
    }
    text + &report.summary + "\n"
}

fn annotation(outcome: &Outcome, finding: &Finding) -> String {
    let identity = outcome.identity();
    let place = match (finding.file.as_deref(), finding.line) {
        (Some(file), Some(line)) if file != Source::STANDARD_INPUT => {
            // GitHub matches the name with the files of the change, which have no `./`.
            format!("file={},line={line},", property(file.trim_start_matches("./")))
        }
        _ => String::new(),
    };
    let title = property(&format!("{identity}: {}", finding.code));
    // A log shows only the message.
    let start = finding.place().map(|place| place + ": ").unwrap_or_default();
    let message = data(&format!("{start}{identity}: {}", finding.sentence()));
    format!("::{} {place}title={title}::{message}\n", finding.severity.as_str())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
