//! A long diff cut down, so that each change still shows its new value.

use crate::check::counted;
use crate::preview::print::Line;

const LONGEST_LINE: usize = 400;
/// What is kept of the start that a long line shares with the one that replaces it.
const CONTEXT_BYTES: usize = 60;
/// Of removed lines in a row, since the added ones come after them.
const MOST_REMOVED: usize = 4;

/// At most `most` lines, and one that counts the others.
pub(super) fn excerpt(lines: &[Line], most: usize) -> Vec<String> {
    let mut lines = lines.to_vec();
    for position in 1..lines.len() {
        if let [("removed", old), ("added", new)] = &mut lines[position - 1..=position] {
            skip_shared_start(old, new);
        }
    }
    let total = lines.len();
    if total > most {
        // Context goes first, and then the ends of what is removed.
        lines.retain(|(kind, _)| *kind != "plain");
    }
    if lines.len() > most {
        let runs = lines.chunk_by(|a, b| a.0 == b.0);
        let kept = |run: &[Line]| if run[0].0 == "removed" { MOST_REMOVED } else { run.len() };
        lines = runs.flat_map(|run| run.iter().take(kept(run)).cloned()).take(most).collect();
    }
    let cut =
        (total > lines.len()).then(|| format!("… {} cut", counted(total - lines.len(), "line")));
    lines.iter().map(|(_, text)| shortened(text, LONGEST_LINE)).chain(cut).collect()
}

fn skip_shared_start(old: &mut String, new: &mut String) {
    // Each starts with its sign and a space.
    let pairs = old[2..].char_indices().zip(new[2..].chars());
    let shared = pairs.take_while(|((_, a), b)| a == b).last().map_or(0, |((at, _), _)| at);
    if old.len().max(new.len()) <= LONGEST_LINE || shared <= 2 * CONTEXT_BYTES {
        return;
    }
    let end = (0..=2 + shared - CONTEXT_BYTES).rev().find(|&at| old.is_char_boundary(at));
    for line in [old, new] {
        line.replace_range(2..end.unwrap_or(2), "…");
    }
}

pub(super) fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
