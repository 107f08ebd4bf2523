//! A pull-request comment.
//!
//! Users' text stands only in code, where it can be no markup, link or mention.

use std::fmt::Write;

use super::excerpt::{excerpt, shortened};
use super::news::{self, News, Rank};
use crate::check::{Before, CheckReport, counted};
use crate::sort::Sort;

/// GitHub's limit is in characters, so bytes are on the safe side.
const LONGEST_COMMENT: usize = 65_536;
/// Kept free for the note about what is cut.
const NOTE_BYTES: usize = 400;
/// The table leaves the first screen to the changes.
const MOST_ROWS: usize = 6;
/// The objects share these lines, so that none crowds out the others.
const SHARED_LINES: usize = 48;
const LEAST_SHARE: usize = 12;
const LONE_SHARE: usize = 150;
const MOST_FINDINGS: usize = 10;
/// Of each list at the end: the notes, the kinds with no schema, and the warnings about what is unchanged.
const MOST_LISTED: usize = 15;
const LONGEST_LINE: usize = 1_000;

pub(super) fn comment(report: &CheckReport) -> String {
    let (unchanged, mut news): (Vec<_>, Vec<_>) =
        news::of(report).partition(|it| it.rank == Rank::Unchanged);
    // The worst come first, so they are the last to be cut.
    news.order_by_key(|it| (it.rank, it.outcome.findings.is_empty()));
    let mut comment = format!("### {}\n\n{}\n", title(report), report.summary) + &table(&news);
    let ending = ending(report, &unchanged);

    let share = if news.len() == 1 { LONE_SHARE } else { SHARED_LINES / news.len().max(1) };
    let sections = news.iter().map(|it| section(report, it, share.max(LEAST_SHARE)));
    let room = LONGEST_COMMENT.saturating_sub(NOTE_BYTES + ending.len());
    let left_out = append(&mut comment, sections, room);
    if left_out > 0 {
        let _ = writeln!(
            comment,
            "\nThis comment was cut to fit: it leaves out {}. Run `kubepatch check` to see everything.",
            counted(left_out, "object"),
        );
    }
    comment + &ending
}

fn title(report: &CheckReport) -> String {
    if report.outcomes.iter().any(|outcome| outcome.fails()) {
        return "This deploy would fail".to_owned();
    }
    if report.outcomes.iter().any(|outcome| outcome.verdict.fails()) {
        return "Every failure is waived".to_owned();
    }
    match report.unchecked_count() {
        0 => "This deploy would succeed".to_owned(),
        count => format!("No failure found, with {} unchecked", counted(count, "object")),
    }
}

fn table(news: &[News<'_>]) -> String {
    if news.is_empty() {
        return String::new();
    }
    let mut table = "\n| Object | Verdict | Findings | File |\n|---|---|--:|---|\n".to_owned();
    table.extend(news.iter().take(MOST_ROWS).map(row));
    if news.len() > MOST_ROWS {
        let _ = writeln!(table, "| and {} more | | | |", news.len() - MOST_ROWS);
    }
    table
}

/// What is no news of this deploy.
fn ending(report: &CheckReport, unchanged: &[News<'_>]) -> String {
    let old_findings = unchanged.iter().flat_map(|news| {
        news.findings.iter().map(|finding| format!("{}: {finding}", news.outcome.title()))
    });
    let kinds = news::kinds_without_schema(report);
    let lists = [
        ("Findings in unchanged objects", Vec::from_iter(old_findings)),
        ("Kinds with no schema", Vec::from_iter(kinds.iter().map(ToString::to_string))),
        ("Notes", report.notes.clone()),
    ];
    let mut ending = String::new();
    for (name, sentences) in lists.into_iter().filter(|(_, sentences)| !sentences.is_empty()) {
        let lines = Vec::from_iter(sentences.into_iter().map(|sentence| ("notice", sentence)));
        let summary = format!("{name}: {}", lines.len());
        ending += &details("", &summary, &excerpt(&lines, MOST_LISTED));
    }
    ending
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

fn row(news: &News<'_>) -> String {
    let outcome = news.outcome;
    let cell = |text: String| code(&text).replace('|', "\\|");
    let object = cell(outcome.title());
    let place = outcome.place().map(cell).unwrap_or_default();
    format!("| {object} | {} | {} | {place} |\n", outcome.words(), news.findings.len())
}

fn section(report: &CheckReport, news: &News<'_>, most_lines: usize) -> String {
    let findings = news.findings.iter().take(MOST_FINDINGS);
    let mut lines = Vec::from_iter(findings.map(|it| shortened(&it.to_string(), LONGEST_LINE)));
    if news.findings.len() > MOST_FINDINGS {
        lines.push(format!("… {} cut", counted(news.findings.len() - MOST_FINDINGS, "finding")));
    }
    if report.before != Before::Unknown {
        lines.extend(excerpt(&news.diff(), most_lines));
    }
    let outcome = news.outcome;
    let title = html(&shortened(&outcome.title(), LONGEST_LINE));
    let summary = format!("<code>{title}</code>: {}", outcome.words());
    match news.rank {
        _ if lines.is_empty() => format!("\n<p>{summary}</p>\n"),
        Rank::Failure | Rank::ChangedWorkload => details(" open", &summary, &lines),
        _ => details("", &summary, &lines),
    }
}

fn details(attribute: &str, summary: &str, lines: &[String]) -> String {
    let text = lines.join("\n");
    let fence = "`".repeat(longest_run_of_backticks(&text).max(2) + 1);
    format!(
        "\n<details{attribute}><summary>{summary}</summary>\n\n{fence}diff\n{text}\n{fence}\n\n</details>\n"
    )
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
