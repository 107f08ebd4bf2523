//! Checking `metadata.managedFields` without building it.
//!
//! It is half of a live object's text and most of its nodes, and a diff or a patch seldom looks
//! inside. A skimmed list has one item, its own text, and is written as that text.

use super::parse::{Parser, parse};
use super::scan::plain_length;
use crate::document::hash::has_repeats;
use crate::document::limits::MAX_DEPTH;
use crate::document::node::Block;
use crate::document::{Arena, List, Map, Node};
use crate::error::Result;

pub(super) const SKIMMED: [&str; 2] = ["metadata", "managedFields"];

/// Deeper entries are left to the parser, which knows the limit.
const MAX_LEVELS: usize = MAX_DEPTH / 4;

impl<'a> Parser<'a> {
    /// The value of `metadata`, or of its `managedFields`.
    #[inline(never)]
    pub(super) fn skim_value(&mut self, similar: Node<'a>) -> Result<Node<'a>> {
        if self.depth == 1 {
            self.skims_to_depth = 2;
            let metadata = self.value(similar);
            self.skims_to_depth = 1;
            return metadata;
        }
        if similar.is_null()
            && let Some(length) = entries_length(self.rest.as_bytes())
        {
            let source = self.take(length);
            let text = Block::built(self.arena.alloc([Node::Str(source)]));
            let block = Block { source, verbatim: true, skimmed: true, ..text };
            return Ok(Node::List(List(self.arena.alloc(block))));
        }
        self.value(similar)
    }
}

impl<'a> Map<'a> {
    /// This object with its `managedFields` built, if they were skimmed.
    pub(crate) fn fully_read(self, arena: &'a Arena) -> Result<Self> {
        let Some(list) = self.skimmed() else { return Ok(self) };
        Ok(self.with_at(arena, &SKIMMED, parse(arena, list.0.source)?))
    }

    /// The same, but only if `other` has `managedFields` of its own or a directive for them.
    pub(crate) fn read_for(self, arena: &'a Arena, other: Map<'a>) -> Result<Self> {
        let Some(list) = self.skimmed() else { return Ok(self) };
        let metadata = other.iter().filter(|it| it.key.ends_with(SKIMMED[0]));
        let mut members = metadata.filter_map(|it| it.value.as_map()).flatten();
        match members.any(|it| it.key.ends_with(SKIMMED[1]) && !it.value.same(list.into())) {
            true => self.fully_read(arena),
            false => Ok(self),
        }
    }

    fn skimmed(self) -> Option<List<'a>> {
        self.get_map(SKIMMED[0])?.get_list(SKIMMED[1]).filter(|list| list.0.skimmed)
    }
}

/// The length of a leading list as a server writes it: compact, only of objects and strings, and with
/// no key twice in one object. Anything else, valid or not, is left to the parser.
fn entries_length(text: &[u8]) -> Option<usize> {
    // The keys of the open objects, and where those of each begin.
    let (mut keys, mut firsts) = (Vec::with_capacity(64), [0; MAX_LEVELS]);
    let (mut rest, mut depth) = (text.strip_prefix(b"[{\"")?, 1);
    loop {
        let key;
        (key, rest) = until_quote(rest)?;
        keys.push(key);
        let (next, more) = rest.split_first_chunk()?;
        rest = match next {
            b"\":{}" => more,
            b"\":{\"" => {
                *firsts.get_mut(depth)? = keys.len();
                (rest, depth) = (more, depth + 1);
                continue;
            }
            [b'"', b':', b'"', _] => until_quote(&rest[3..])?.1.strip_prefix(b"\"")?,
            _ => return None,
        };
        while let (Some(more), 1..) = (rest.strip_prefix(b"}"), depth) {
            (rest, depth) = (more, depth - 1);
            let own = &keys[firsts[depth]..];
            if own.len() > 1 && has_repeats(own, |key| *key) {
                return None;
            }
            keys.truncate(firsts[depth]);
        }
        (rest, depth) = match (depth, rest) {
            (1.., _) => (rest.strip_prefix(b",\"")?, depth),
            (0, [b']', more @ ..]) => return Some(text.len() - more.len()),
            (0, _) => (rest.strip_prefix(b",{\"")?, 1),
        };
    }
}

/// Splits `text`, which starts inside a string, at the first byte that is neither plain nor part of
/// an escaped quote.
#[inline(always)]
fn until_quote(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut length = plain_length(text);
    while let [b'\\', b'"', more @ ..] = text.get(length..)? {
        length += 2 + plain_length(more);
    }
    text.split_at_checked(length)
}
