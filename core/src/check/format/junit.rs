//! JUnit's XML, with a test case for each object.

use std::fmt::Write;

use crate::check::{CheckReport, Outcome, Verdict};

/// How a test case ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Passed,
    Failure,
    Error,
    Skipped,
}

pub(super) fn suites(report: &CheckReport) -> String {
    let count = |wanted| report.outcomes.iter().filter(|it| ending(it) == wanted).count();
    let counts = format!(
        r#"name="kubepatch check" tests="{}" failures="{}" errors="{}" skipped="{}""#,
        report.outcomes.len(),
        count(Ending::Failure),
        count(Ending::Error),
        count(Ending::Skipped),
    );
    let cases: String = report.outcomes.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n\
         {cases}  </testsuite>\n</testsuites>\n"
    )
}

fn ending(outcome: &Outcome) -> Ending {
    if outcome.is_unreadable() {
        Ending::Error
    } else if outcome.fails_the_check {
        Ending::Failure
    } else if outcome.verdict == Verdict::Unchecked {
        Ending::Skipped
    } else {
        Ending::Passed
    }
}

fn case(outcome: &Outcome) -> String {
    let class = xml(outcome.file.as_deref().unwrap_or("manifests"));
    let mut case =
        format!(r#"    <testcase classname="{class}" name="{}">"#, xml(&outcome.title()));
    let findings =
        Vec::from_iter(outcome.findings.iter().map(|it| xml(&it.to_string()))).join("\n");
    let element = match ending(outcome) {
        Ending::Passed if findings.is_empty() => return case + "</testcase>\n",
        Ending::Passed => return format!("{case}<system-out>{findings}</system-out></testcase>\n"),
        Ending::Failure => "failure",
        Ending::Error => "error",
        Ending::Skipped => "skipped",
    };
    let verdict = outcome.verdict;
    let _ = writeln!(case, r#"<{element} message="{verdict}">{findings}</{element}></testcase>"#);
    case
}

/// `text` is printable, so it has no control character. XML cannot hold two others either.
fn xml(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
