//! The one JSON form of a report and its outcomes.

use crate::check::outcome::read_back;
use crate::check::{CheckReport, Code, Finding, Outcome, Verdict};
use crate::document::{Arena, Map, Member, Node};
use crate::preview::json;

pub(in crate::check) fn report<'a>(arena: &'a Arena, report: &'a CheckReport) -> Map<'a> {
    arena.map([
        ("ok", Node::Bool(report.ok)),
        ("summary", report.summary.as_str().into()),
        ("notes", arena.list(report.notes.iter().map(String::as_str)).into()),
        ("outcomes", entries(arena, report)),
    ])
}

pub(super) fn entries<'a>(arena: &'a Arena, report: &'a CheckReport) -> Node<'a> {
    arena.list(report.outcomes.iter().map(|outcome| entry(arena, outcome))).into()
}

/// It has each finding twice: in `findings`, and where a preview's report has it.
pub(in crate::check) fn entry<'a>(arena: &'a Arena, outcome: &'a Outcome) -> Node<'a> {
    let listed = |is_wanted: fn(Code) -> bool| {
        let wanted = outcome.findings.iter().filter(|finding| is_wanted(finding.code));
        Node::List(arena.list(wanted.map(|it| finding(arena, it))))
    };
    let members = [
        ("verdict", Node::Str(outcome.verdict.as_str())),
        ("exists", outcome.exists.into()),
        ("changed", outcome.changed.into()),
        ("needsWrite", outcome.needs_write.into()),
        ("needsReplace", (outcome.verdict == Verdict::NeedsReplace).into()),
        ("changes", json::changes(arena, &outcome.change_trees(arena))),
        ("findings", listed(|_| true)),
        ("conflicts", listed(|code| code == Code::Conflict)),
        ("errors", listed(|code| matches!(code, Code::Refusal(_) | Code::Unreadable))),
        ("warnings", listed(|code| matches!(code, Code::Warning(_)))),
    ];
    let object = outcome.object.as_ref().map(|text| ("object", read_back(arena, text)));
    let all = place(outcome.file.as_deref(), outcome.line).chain(members).chain(object);
    outcome.identity().entry(arena, all.map(Member::from))
}

fn finding<'a>(arena: &'a Arena, finding: &'a Finding) -> Map<'a> {
    let reason = matches!(finding.code, Code::Refusal(_)).then(|| finding.code.as_str());
    let texts = [
        ("severity", Some(finding.severity.as_str())),
        ("code", Some(finding.code.as_str())),
        ("reason", reason),
        ("field", finding.field.as_deref()),
        ("manager", finding.manager.as_deref()),
        ("message", Some(finding.message.as_str())),
        ("cure", finding.cure.as_deref()),
        ("template", finding.template.as_deref()),
        ("waiver", finding.waiver.as_deref()),
    ];
    let texts = texts.into_iter().filter_map(|(key, text)| Some((key, Node::Str(text?))));
    json::at(arena, &finding.path, texts.chain(place(finding.file.as_deref(), finding.line)))
}

fn place(file: Option<&str>, line: Option<usize>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let file = file.map(|file| ("file", Node::Str(file)));
    file.into_iter().chain(line.map(|line| ("line", Node::Int(line as i64))))
}
