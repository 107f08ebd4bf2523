//! A long text, cut into pieces that several threads can read.
//!
//! A piece is a run of documents, or of the items of a `List` as kubectl prints one. A cut in the
//! wrong place leaves a quote or a bracket open, or an alias without its anchor. So if any piece
//! cannot be read, the text is read again whole, which also gives an error its right line.

use std::ops::Range;

use super::Lines;
use super::load::Loader;
use super::size::Aliased;
use super::stream::{checked_characters, document_ranges, load_documents, load_whole};
use crate::document::{Arena, Node};
use crate::error::Result;

const PIECE_BYTES: usize = 64 << 10;

/// What one thread reads.
pub struct Piece<'a> {
    text: &'a str,
    range: Range<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Documents,
    /// What stands before a `List`'s items, with the `items:` line.
    ListStart,
    Items,
    ListEnd,
}

/// What a [`Piece`] holds.
pub struct Loaded<'a> {
    documents: Vec<Node<'a>>,
    respelled: Vec<(&'a str, usize)>,
}

impl<'a> Piece<'a> {
    /// `None` if it cannot be read by itself.
    pub fn load(&self, arena: &'a Arena) -> Option<Loaded<'a>> {
        let Range { start, end } = self.range;
        let text = &self.text[..end];
        // Lines are found by address, so a text that needs mending is read whole.
        if !std::ptr::eq(checked_characters(arena, text, start).ok()?, text) {
            return None;
        }
        let mut loader = Loader::new(arena, Aliased::with_share(end - start, self.text.len()));
        let mut documents = Vec::new();
        load_documents(&mut loader, text, start, &mut documents).ok()?;
        Some(Loaded { documents, respelled: loader.respelled })
    }
}

/// As [`load_with_lines`](super::load_with_lines), for a text of any length. `load_all` is to
/// `load` each piece, and keep their order.
pub fn load_in_pieces<'a>(
    arena: &'a Arena,
    text: &'a str,
    load_all: impl FnOnce(&[Piece<'a>]) -> Option<Vec<Loaded<'a>>>,
) -> Result<(Vec<Node<'a>>, Lines<'a>)> {
    let text = text.trim_start_matches('\u{feff}');
    let may_be_json = text.trim_start().starts_with(['{', '[']);
    if text.len() < 2 * PIECE_BYTES || may_be_json {
        return load_whole(arena, text);
    }
    let pieces = cut(text);
    match load_all(&pieces).and_then(|loaded| join(arena, text, &pieces, loaded)) {
        Some(joined) => Ok(joined),
        None => load_whole(arena, text),
    }
}

fn cut(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut end_piece = |end: usize, role| {
        pieces.push(Piece { text, range: start..end, role });
        start = end;
        end
    };
    let mut last_cut = 0;
    for document in document_ranges(text, 0) {
        if document.len() > PIECE_BYTES
            && let Some(items) = items_of_list(text, document.clone())
        {
            end_piece(document.start, Role::Documents);
            last_cut = end_piece(items.start, Role::ListStart);
            while let Some(next) = item_after(text, last_cut + PIECE_BYTES..items.end) {
                last_cut = end_piece(next, Role::Items);
            }
            end_piece(items.end, Role::Items);
            last_cut = end_piece(document.end, Role::ListEnd);
        } else if document.end - last_cut > PIECE_BYTES {
            last_cut = end_piece(document.end, Role::Documents);
        }
    }
    end_piece(text.len(), Role::Documents);
    pieces
}

/// The lines below an `items:` that has no indentation, if they have none either.
fn items_of_list(text: &str, document: Range<usize>) -> Option<Range<usize>> {
    let mut lines = text[document.clone()].split_inclusive('\n');
    let mut at = document.start;
    // kubectl writes only the `apiVersion` before it.
    lines.by_ref().take(8).find(|line| {
        at += line.len();
        line.trim_end() == "items:"
    })?;
    let is_inside =
        |line: &&str| line.starts_with("- ") || line.starts_with([' ', '\r', '\n', '#']);
    let length: usize = lines.take_while(is_inside).map(str::len).sum();
    text[at..].starts_with("- ").then_some(at..at + length)
}

/// Where the first item starts in this range.
fn item_after(text: &str, range: Range<usize>) -> Option<usize> {
    let bytes = text.as_bytes().get(range.clone())?;
    bytes.windows(3).position(|it| it == b"\n- ").map(|at| range.start + at + 1)
}

fn join<'a>(
    arena: &'a Arena,
    text: &'a str,
    pieces: &[Piece<'a>],
    loaded: Vec<Loaded<'a>>,
) -> Option<(Vec<Node<'a>>, Lines<'a>)> {
    let mut documents = Vec::new();
    let mut respelled = Vec::new();
    let mut list = None;
    let mut items = Vec::new();
    for (piece, loaded) in pieces.iter().zip(loaded) {
        respelled.extend(loaded.respelled);
        match (piece.role, &loaded.documents[..]) {
            (Role::Documents, all) => documents.extend(all.iter().filter(|it| !it.is_null())),
            (Role::ListStart, [Node::Map(start)]) => list = Some(*start),
            (Role::Items, [Node::List(run)]) => items.extend_from_slice(run),
            (Role::ListEnd, [end @ (Node::Map(_) | Node::Null)]) => {
                let start = list.take()?.with(arena, "items", arena.list(items.drain(..)));
                let members = start.into_iter().chain(end.as_map().into_iter().flatten());
                documents.push(arena.map_last_wins(&Vec::from_iter(members)).into());
            }
            _ => return None,
        }
    }
    Some((documents, Lines::new(arena, text, respelled)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::json;

    /// What reading in pieces gives, and whether the pieces could be read. It must be what reading
    /// whole gives.
    fn is_read_in_pieces(text: &str) -> bool {
        let arena = &Arena::new();
        let mut was_cut = false;
        let in_pieces = load_in_pieces(arena, text, |pieces| {
            let loaded: Option<Vec<_>> = pieces.iter().map(|piece| piece.load(arena)).collect();
            was_cut = pieces.len() > 2 && loaded.is_some();
            loaded
        });
        let described = |read: Result<(Vec<_>, _)>| {
            let (documents, lines) = read.map_err(|error| error.to_string())?;
            let lines = Lines::indexed(lines, arena);
            let described = documents.iter().map(|&it| (lines.find(it, &[]), json::write(it)));
            Ok::<_, String>(Vec::from_iter(described))
        };
        assert_eq!(described(in_pieces), described(load_whole(arena, text)));
        was_cut
    }

    #[test]
    fn pieces_give_what_the_whole_text_gives() {
        let padding = "x".repeat(1000);
        let documents = format!("--- # a\na: \"b\"#c\nd: {padding}\n---\n").repeat(200);
        let items = format!("- a: {padding}\n  b:\n  - c\n\n").repeat(200);
        let list = format!("apiVersion: v1\nitems:\n{items}kind: List\n");
        for text in [&documents, &list, &format!("{documents}{list}---\n{list}{documents}")] {
            assert!(is_read_in_pieces(text));
            assert!(is_read_in_pieces(&text.replace('\n', "\r\n")));
        }
        for text in [
            format!("items:\n- &first a\n{items}- *first\n"),
            format!("items:\n- \"open\n{items}  closed\"\n"),
            format!("{documents}a: [\n{documents}"),
            format!("{documents}--- a\n{documents}"),
            format!("{documents}a: b\u{85}c: d\n"),
        ] {
            assert!(!is_read_in_pieces(&text));
        }
    }
}
