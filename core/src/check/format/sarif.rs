//! SARIF 2.1.0, which code scanning reads.

use std::fmt::Write;

use indexmap::IndexSet;

use crate::check::{CheckReport, Finding, Outcome, Severity};
use crate::document::{Arena, Map, Node, json};

pub(super) fn log(report: &CheckReport) -> String {
    let arena = &Arena::new();
    let findings = || {
        let outcomes = report.outcomes.iter();
        outcomes.flat_map(|outcome| outcome.findings.iter().map(move |it| (outcome, it)))
    };
    let codes: IndexSet<_> = findings().map(|(_, finding)| finding.code.as_str()).collect();
    let rules = arena.list(codes.into_iter().map(|code| arena.map([("id", code)])));
    let driver = arena.map([
        ("name", Node::Str("kubepatch")),
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("rules", rules.into()),
    ]);
    let results = arena.list(findings().map(|(outcome, it)| result(arena, outcome, it)));
    let run =
        Map::EMPTY.with_at(arena, &["tool", "driver"], driver).with(arena, "results", results);
    let log = arena.map([("version", Node::Str("2.1.0")), ("runs", arena.list([run]).into())]);
    json::write(log.into()) + "\n"
}

fn result<'a>(arena: &'a Arena, outcome: &Outcome, finding: &'a Finding) -> Map<'a> {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Notice => "note",
    };
    // Even plain text has links, as `[text](target)`.
    let text = format!("{}: {}", outcome.title(), finding.sentence()).replace("](", "] (");
    let mut result = arena.map([("ruleId", finding.code.as_str()), ("level", level)]);
    result = result.with_at(arena, &["message", "text"], arena.str(&text));
    if let Some(file) = finding.file_in_repository() {
        let mut place =
            Map::EMPTY.with_at(arena, &["artifactLocation", "uri"], arena.str(&uri(file)));
        if let Some(line) = finding.line {
            place = place.with_at(arena, &["region", "startLine"], Node::Int(line as i64));
        }
        result =
            result.with(arena, "locations", arena.list([arena.map([("physicalLocation", place)])]));
    }
    if let Some(reason) = &finding.waiver {
        let suppression = arena.map([("kind", "external"), ("justification", reason)]);
        result = result.with(arena, "suppressions", arena.list([suppression]));
    }
    result
}

fn uri(file: &str) -> String {
    let mut uri = String::new();
    for byte in file.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
