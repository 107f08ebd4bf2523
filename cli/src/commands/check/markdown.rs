//! `-o markdown`: a pull-request comment.
//!
//! Users' text stands only in code, where it can be no markup, link or mention.

use std::fmt::Write;

use super::outcome::{Outcome, Verdict, counted};
use super::text::finding_line;

/// GitHub's limit is in characters, so bytes are on the safe side.
const LONGEST_COMMENT: usize = 65_536;
/// Kept free for the notes about what is cut.
const NOTES_BYTES: usize = 400;
/// The table leaves most of the room to the findings and diffs.
const LONGEST_TABLE: usize = 20_000;
/// No one object crowds out the others, unless there is room for everything.
const LONGEST_SECTION: usize = 8_000;
const LONGEST_LINE: usize = 1_000;

pub fn comment(outcomes: &[Outcome<'_>], summary: &str) -> String {
    let fails = outcomes.iter().any(|outcome| outcome.verdict.fails());
    let heading =
        format!("### This deploy would {}\n\n{summary}\n", if fails { "fail" } else { "succeed" });
    // The worst come first, so they are the last to be cut.
    let is_news = |it: &&Outcome<'_>| it.verdict != Verdict::Unchanged || !it.findings.is_empty();
    let mut news: Vec<_> = outcomes.iter().filter(is_news).collect();
    news.sort_by_key(|outcome| (outcome.findings.is_empty(), outcome.verdict));
    let whole = body(&heading, &news, None);
    if whole.len() <= LONGEST_COMMENT {
        return whole;
    }
    body(&heading, &news, Some(LONGEST_COMMENT - NOTES_BYTES))
}

fn body(heading: &str, news: &[&Outcome<'_>], limit: Option<usize>) -> String {
    let within = |bytes| limit.map_or(usize::MAX, |_| bytes);
    let mut comment = heading.to_owned();
    if !news.is_empty() {
        comment += "\n| Object | Verdict | Findings | File |\n|---|---|--:|---|\n";
    }
    let rows = news.iter().map(|outcome| row(outcome));
    let cut_rows = append(&mut comment, rows, within(LONGEST_TABLE));
    let detailed = news.iter().filter(|it| !it.findings.is_empty() || !it.diff.is_empty());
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

fn row(Outcome { identity, file, line, verdict, findings, .. }: &Outcome<'_>) -> String {
    let cell = |text: String| code(&text).replace('|', "\\|");
    let (object, place) = (cell(identity.to_string()), cell(format!("{file}:{line}")));
    format!("| {object} | {verdict} | {} | {place} |\n", findings.len())
}

fn section(outcome: &Outcome<'_>, longest: usize, longest_line: usize) -> String {
    let findings = outcome.findings.iter().map(|finding| finding_line(outcome.file, finding));
    let lines = findings.chain(outcome.diff.iter().map(|(_, text)| text.clone()));
    let mut text = String::new();
    let cut = append(&mut text, lines.map(|line| shortened(&line, longest_line) + "\n"), longest);
    if cut > 0 {
        let _ = writeln!(text, "… {} cut", counted(cut, "line"));
    }
    let fence = "`".repeat(longest_run_of_backticks(&text).max(2) + 1);
    let open = if outcome.verdict.fails() { " open" } else { "" };
    format!(
        "\n<details{open}><summary><code>{}</code>: {}</summary>\n\n{fence}diff\n{text}{fence}\n\n</details>\n",
        html(&shortened(&outcome.identity.to_string(), LONGEST_LINE)),
        outcome.verdict,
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
