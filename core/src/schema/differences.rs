//! Makes the table of one release from the built-in one, which merges several.

use kubepatch_schemas::{DIFFERENCES, TABLE};

use super::table::cut_at;
use crate::document::hash::HashSet;
use crate::release::letter_of;
use crate::sort::Sort;

/// Stands for all lines of a definition.
const WHOLE: &str = "";

pub(super) fn table_of(minor: u8) -> String {
    let mut lines = Vec::new();
    let mut settled = HashSet::default();
    let mut definition = "";
    for row in DIFFERENCES.lines().skip(1) {
        let (states, mut line) = cut_at(row.trim_start(), b' ');
        let is_present = letter_of(states.as_bytes(), minor) == b'+';
        if !row.starts_with(' ') {
            definition = std::mem::replace(&mut line, WHOLE);
            if is_present {
                continue;
            }
        }
        settled.insert((definition, line));
        lines.extend(is_present.then_some((definition, line)));
    }
    for line in TABLE.lines().skip(1) {
        if !line.starts_with([' ', '@']) {
            definition = cut_at(line, b' ').0;
        }
        if !settled.contains(&(definition, WHOLE)) && !settled.contains(&(definition, line)) {
            lines.push((definition, line));
        }
    }
    lines.order_by_cached_key(|&(definition, line)| (definition, place_of(line)));
    // A table starts with a line that says nothing.
    lines.iter().fold("\n".to_owned(), |text, (_, line)| text + line + "\n")
}

/// The order within a definition: its name, its kind, then its fields with the shortest first.
fn place_of(line: &str) -> (usize, &str) {
    match line.strip_prefix(' ') {
        Some(field) => {
            let name = cut_at(field, b' ').0.trim_end_matches('?');
            (1 + name.len(), name)
        }
        None => (usize::from(line.starts_with('@')), ""),
    }
}
