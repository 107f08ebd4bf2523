//! A pull-request comment.
//!
//! Users' text stands only in code, where it can be no markup, link or mention.

use std::fmt::Write;

use super::diff;
use crate::check::{Before, CheckReport, Outcome, Verdict, counted};
use crate::preview::print::Line;
use crate::sort::Sort;

/// GitHub's limit is in characters, so bytes are on the safe side.
const LONGEST_COMMENT: usize = 65_536;
/// Kept free for the notes about what is cut.
const NOTES_BYTES: usize = 400;
/// The table leaves most of the room to the findings and diffs.
const LONGEST_TABLE: usize = 20_000;
/// No one object crowds out the others, unless there is room for everything.
const LONGEST_SECTION: usize = 8_000;
const LONGEST_LINE: usize = 1_000;
const MOST_NOTES: usize = 3;

/// An object that has news, and the changes that are shown of it.
struct News<'r> {
    outcome: &'r Outcome,
    diff: Vec<Line>,
}

pub(super) fn comment(report: &CheckReport) -> String {
    let mut heading = format!("### {}\n\n{}\n", title(report), report.summary);
    for note in report.notes.iter().take(MOST_NOTES) {
        let _ = writeln!(heading, "\nNote: {}", code(note));
    }
    let has_news = |it: &&Outcome| it.verdict != Verdict::Unchanged || !it.findings.is_empty();
    let shown = |it| if report.before == Before::Unknown { Vec::new() } else { diff(it) };
    let news = report.outcomes.iter().filter(has_news);
    let mut news = Vec::from_iter(news.map(|outcome| News { outcome, diff: shown(outcome) }));
    // The worst come first, so they are the last to be cut.
    news.order_by_key(|News { outcome, .. }| (outcome.findings.is_empty(), outcome.verdict));
    let whole = body(&heading, &news, None);
    if whole.len() <= LONGEST_COMMENT {
        return whole;
    }
    body(&heading, &news, Some(LONGEST_COMMENT - NOTES_BYTES))
}

fn title(report: &CheckReport) -> String {
    if report.outcomes.iter().any(|outcome| outcome.verdict.fails()) {
        return "This deploy would fail".to_owned();
    }
    match report.unchecked_count() {
        0 => "This deploy would succeed".to_owned(),
        count => format!("No failure found, with {} unchecked", counted(count, "object")),
    }
}

fn body(heading: &str, news: &[News<'_>], limit: Option<usize>) -> String {
    let within = |bytes| limit.map_or(usize::MAX, |_| bytes);
    let mut comment = heading.to_owned();
    if !news.is_empty() {
        comment += "\n| Object | Verdict | Findings | File |\n|---|---|--:|---|\n";
    }
    let rows = news.iter().map(|it| row(it.outcome));
    let cut_rows = append(&mut comment, rows, within(LONGEST_TABLE));
    let detailed = news.iter().filter(|it| !it.outcome.findings.is_empty() || !it.diff.is_empty());
    let sections = detailed.map(|it| section(it, within(LONGEST_SECTION), within(LONGEST_LINE)));
    let cut_sections = append(&mut comment, sections, limit.unwrap_or(usize::MAX));
    if limit.is_some() {
        let _ = writeln!(
            comment,
            "\nThis comment was cut to fit: it leaves out {} of the table, the details of {}, and \
             what is marked with `…`. Run `kubepatch check` to see everything.",
            counted(cut_rows, "row"),
            counted(cut_sections, "object"),
        );
    }
    comment
}

/// Adds parts until one would take `text` past `limit`, and counts those that are left.
fn append(text: &mut String, mut parts: impl Iterator<Item = String>, limit: usize) -> usize {
    while let Some(part) = parts.next() {
        if text.len() + part.len() > limit {
            return 1 + parts.count();
        }
        *text += &part;
    }
    0
}

fn row(outcome: &Outcome) -> String {
    let cell = |text: String| code(&text).replace('|', "\\|");
    let object = cell(outcome.identity().to_string());
    let place = outcome.place().map(cell).unwrap_or_default();
    format!("| {object} | {} | {} | {place} |\n", outcome.verdict.words(), outcome.findings.len())
}

fn section(News { outcome, diff }: &News<'_>, longest: usize, longest_line: usize) -> String {
    let findings = outcome.findings.iter().map(ToString::to_string);
    let lines = findings.chain(diff.iter().map(|(_, text)| text.clone()));
    let mut text = String::new();
    let cut = append(&mut text, lines.map(|line| shortened(&line, longest_line) + "\n"), longest);
    if cut > 0 {
        let _ = writeln!(text, "… {} cut", counted(cut, "line"));
    }
    let fence = "`".repeat(longest_run_of_backticks(&text).max(2) + 1);
    let open = if outcome.verdict.fails() { " open" } else { "" };
    format!(
        "\n<details{open}><summary><code>{}</code>: {}</summary>\n\n{fence}diff\n{text}{fence}\n\n</details>\n",
        html(&shortened(&outcome.identity().to_string(), LONGEST_LINE)),
        outcome.verdict.words(),
    )
}

fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// A code span in a table's cell.
fn code(text: &str) -> String {
    // A backslash before the one that escapes a `|` would be read differently by each renderer.
    let text = shortened(text, LONGEST_LINE).replace("\\|", "\\ |");
    match longest_run_of_backticks(&text) {
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('`', "&#96;")
}
