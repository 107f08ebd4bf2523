//! What becomes of one object, with the line and the cure of each finding.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Context, Result};
use kubepatch::Via;
use kubepatch::internal::{Arena, Map, Member, Node, json};

use crate::engine::{items, text};
use crate::input::Object;
use crate::output::printable;
use crate::pairing::Identity;

pub const UNCHECKED: &str = "unchecked";

/// In the order of the summary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Refused,
    NeedsReplace,
    Removed,
    Changed,
    Created,
    Unchecked,
    Unchanged,
}

impl Verdict {
    const ALL: [Self; 7] = [
        Self::Refused,
        Self::NeedsReplace,
        Self::Removed,
        Self::Changed,
        Self::Created,
        Self::Unchecked,
        Self::Unchanged,
    ];

    pub fn of(report: Map<'_>) -> Result<Self> {
        let name = text(report.into(), "verdict");
        Self::ALL.into_iter().find(|verdict| verdict.as_str() == name).context("an unknown verdict")
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::NeedsReplace => "needs-replace",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Created => "created",
            Self::Unchecked => UNCHECKED,
            Self::Unchanged => "unchanged",
        }
    }

    pub fn fails(self) -> bool {
        matches!(self, Self::Refused | Self::NeedsReplace)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::NeedsReplace {
            "in need of replacing"
        } else {
            self.as_str()
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Why a whole object is unchecked.
    Notice,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }
}

/// Its texts are printable, and so each is one line.
pub struct Finding {
    pub severity: Severity,
    /// An error's reason, `conflict`, or a warning's code.
    pub code: String,
    pub line: usize,
    /// The path, the problem and the cure.
    pub message: String,
}

pub struct Outcome<'a> {
    pub identity: Identity<'a>,
    pub file: &'a str,
    pub line: usize,
    pub verdict: Verdict,
    /// The deploy creates, changes or removes it.
    pub is_changed: bool,
    pub findings: Vec<Finding>,
    /// The kind and the text of each printed line of the changes.
    pub diff: Vec<(String, String)>,
    /// Its entry in `-o json`, if that is wanted.
    pub entry: String,
}

impl<'a> Outcome<'a> {
    pub fn new<'r>(
        arena: &'r Arena,
        Object { map, origin }: Object<'a>,
        mut report: Map<'r>,
        ignored: &[String],
        wants_entry: bool,
    ) -> Result<Self>
    where
        'a: 'r,
    {
        let (verdict, diff) = (Verdict::of(report)?, items(report.get("lines")));
        let mut outcome = Self {
            identity: Identity::of(map),
            file: origin.file,
            line: origin.line(map.into(), &[]),
            verdict,
            is_changed: report.get("changed") == Some(true.into()),
            findings: Vec::new(),
            diff: diff
                .iter()
                .map(|&line| (text(line, "kind").into(), text(line, "text").into()))
                .collect(),
            entry: String::new(),
        };
        let cures = Cures::of(map, report, verdict);
        for member in ["errors", "conflicts", "warnings"] {
            let mut placed = Vec::new();
            for &found in items(report.get(member)) {
                let (severity, code) = match (member, text(found, "code")) {
                    ("errors", _) => (Severity::Error, text(found, "reason")),
                    ("conflicts", _) => (Severity::Error, "conflict"),
                    (_, code) if ignored.iter().any(|ignored| ignored == code) => continue,
                    (_, UNCHECKED) if verdict == Verdict::Unchecked => {
                        (Severity::Notice, UNCHECKED)
                    }
                    (_, code) => (Severity::Warning, code),
                };
                let line = origin.line(map.into(), items(found.get("segments")));
                let cure = cures.for_finding(severity, code, found);
                if !cures.repeats_an_error(code, found) {
                    let message = sentence(text(found, "path"), text(found, "message"), cure);
                    outcome.findings.push(Finding { severity, code: code.into(), line, message });
                }
                let place = [("file", origin.file.into()), ("line", Node::Int(line as i64))];
                let added = place.into_iter().chain(cure.map(|cure| ("cure", cure.into())));
                placed.push(
                    arena.map(found.as_map().into_iter().flatten().chain(added.map(Member::from))),
                );
            }
            if wants_entry {
                report = report.with(arena, member, arena.list(placed));
            }
        }
        outcome.findings.sort_by_key(|finding| (finding.severity, finding.line));
        if wants_entry {
            let place = [("file", origin.file.into()), ("line", Node::Int(outcome.line as i64))];
            let members = place.into_iter().map(Member::from).chain(report);
            outcome.entry = json::write(outcome.identity.entry(arena, members));
        }
        Ok(outcome)
    }
}

fn sentence(path: &str, problem: &str, cure: Option<&str>) -> String {
    let colon = if path.is_empty() { "" } else { ": " };
    let cure = cure.map(|cure| format!("; {cure}")).unwrap_or_default();
    printable(&format!("{path}{colon}{problem}{cure}"))
}

/// The words with which the library's messages start a cure.
const ADVICE: [&str; 5] =
    ["did you mean", "; use ", "; quote ", "; to change it", "(unknown-field: "];

/// What to do about the findings of one report. A warning's message already ends with its cure.
struct Cures<'r> {
    verdict: Verdict,
    is_hook: bool,
    /// The cure that an `unknown-field` warning has for an error, by their path.
    unknown_fields: HashMap<&'r str, &'r str>,
}

impl<'r> Cures<'r> {
    fn of(manifest: Map<'_>, report: Map<'r>, verdict: Verdict) -> Self {
        let mut unknown_fields: HashMap<_, _> = items(report.get("errors"))
            .iter()
            .filter(|&&error| text(error, "message").contains("unknown field"))
            .map(|&error| (text(error, "path"), "remove it"))
            .collect();
        for &warning in items(report.get("warnings")) {
            if let (Some(cure), "unknown-field", Some((_, better))) = (
                unknown_fields.get_mut(text(warning, "path")),
                text(warning, "code"),
                text(warning, "message").split_once("; "),
            ) {
                *cure = better;
            }
        }
        let is_hook = manifest.get_at(&["metadata", "annotations", "helm.sh/hook"]).is_some();
        Self { verdict, is_hook, unknown_fields }
    }

    fn repeats_an_error(&self, code: &str, finding: Node<'_>) -> bool {
        code == "unknown-field" && self.unknown_fields.contains_key(text(finding, "path"))
    }

    /// `None` where the message has a cure of its own.
    fn for_finding(&self, severity: Severity, code: &str, finding: Node<'_>) -> Option<&'r str> {
        let (path, message) = (text(finding, "path"), text(finding, "message"));
        let has_advice = ADVICE.iter().any(|words| message.contains(words));
        Some(match (severity, code) {
            (Severity::Notice, _) if message.contains("no schema") => {
                "put its CustomResourceDefinition among the manifests, or name it with --crd"
            }
            (Severity::Notice | Severity::Warning, _) => return None,
            (_, "conflict") => {
                "drop the field from the manifest, or take it with --force-conflicts"
            }
            _ if self.verdict == Verdict::NeedsReplace && self.is_hook => {
                "delete the object first, or if Helm deploys it, check `helm template --no-hooks`"
            }
            _ if has_advice => return None,
            _ if self.verdict == Verdict::NeedsReplace => {
                "undo this change, or delete the object and create it again"
            }
            _ if path == ".kind" && code == "FieldValueNotSupported" => {
                "correct the kind, or remove the object"
            }
            _ if self.unknown_fields.contains_key(path) => self.unknown_fields[path],
            (_, "FieldValueRequired") => "set it",
            (_, "FieldValueForbidden") => "remove it, or what rules it out",
            (_, "FieldValueDuplicate") => "remove or rename one of the two",
            (_, "FieldValueNotFound") => "correct the name, or add what it names",
            (_, "FieldValueTooLong" | "FieldValueTooMany") => "shorten it",
            _ => "correct the value",
        })
    }
}

/// The number of objects that have each verdict, if any has.
fn counts(outcomes: &[Outcome<'_>]) -> impl Iterator<Item = (Verdict, usize)> {
    let count = |verdict| outcomes.iter().filter(|outcome| outcome.verdict == verdict).count();
    Verdict::ALL
        .map(|verdict| (verdict, count(verdict)))
        .into_iter()
        .filter(|&(_, count)| count > 0)
}

/// `3 objects: 1 refused, 2 unchanged; 1 warning (client-side)`
pub fn summary(outcomes: &[Outcome<'_>], via: Via) -> String {
    let verdicts = counts(outcomes).map(|(verdict, count)| format!("{count} {verdict}"));
    let findings = outcomes.iter().flat_map(|outcome| &outcome.findings);
    let warnings = match findings.filter(|it| it.severity == Severity::Warning).count() {
        0 => String::new(),
        count => format!("; {}", counted(count, "warning")),
    };
    // This is kubectl's own name for what it does.
    let way = if via == Via::ClientSide { via } else { Via::ServerSide };
    let (total, verdicts) =
        (counted(outcomes.len(), "object"), Vec::from_iter(verdicts).join(", "));
    format!("{total}: {verdicts}{warnings} ({way})")
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
