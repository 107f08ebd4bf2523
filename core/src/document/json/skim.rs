//! Checking `metadata.managedFields` without building it.
//!
//! It is half of a live object's text and most of its nodes, and a diff or a patch seldom looks
//! inside. A skimmed list has one item, its own text, and is written as that text.

use super::parse::{Parsed, Parser, parse};
use super::scan::{plain_length, short_length};
use crate::document::key_filter::SeenKeys;
use crate::document::limits::MAX_DEPTH;
use crate::document::node::{Block, SourceIs};
use crate::document::{Arena, ArenaVec, List, Map, Member, Node};
use crate::error::Result;

pub(super) const SKIMMED: [&str; 2] = ["metadata", "managedFields"];

/// Deeper entries are left to the parser, which knows the limit.
const MAX_LEVELS: usize = MAX_DEPTH / 4;
const USUAL_KEYS: usize = 64;

/// What a document is read for, if that lets its `managedFields` be skimmed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skim {
    /// All of it is built.
    Never,
    /// The object that a diff starts from. The entries are built if its patch repeats them.
    ForDiff,
    /// The object that is patched, if the result is only written as JSON. A key that came twice would
    /// go out twice, so entries that have one are built.
    ForPatch,
}

impl<'a> Parser<'a> {
    /// The value of `metadata`, or of its `managedFields`.
    #[inline(never)]
    pub(super) fn skim_value(&mut self, rest: &'a str, similar: Node<'a>) -> Parsed<'a, Node<'a>> {
        if self.depth == 1 {
            self.skims_to_depth = 2;
            let metadata = self.value(rest, similar);
            self.skims_to_depth = 1;
            return metadata;
        }
        let length = match self.skim {
            _ if !similar.is_null() => None,
            Skim::ForDiff => entries_length(rest.as_bytes(), AnyKeys),
            _ => entries_length(rest.as_bytes(), DistinctKeys::new(self.arena)),
        };
        if let Some(length) = length {
            let (source, rest) = rest.split_at(length);
            let text = Block::built(self.arena.alloc([Node::Str(source)]));
            let block = Block { source, verbatim: true, source_is: SourceIs::Skimmed, ..text };
            return Ok((Node::List(List(self.arena.alloc(block))), rest));
        }
        self.value(rest, similar)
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
        let names = |it: &Member<'_>| it.key.ends_with(SKIMMED[1]) && !it.value.same(list.into());
        let holds = |it: &Member<'_>| it.value.as_map().is_some_and(|map| map.iter().any(names));
        match other.iter().any(|it| it.key.ends_with(SKIMMED[0]) && holds(it)) {
            true => self.fully_read(arena),
            false => Ok(self),
        }
    }

    fn skimmed(self) -> Option<List<'a>> {
        let list = self.get_map(SKIMMED[0])?.get_list(SKIMMED[1])?;
        (list.0.source_is == SourceIs::Skimmed).then_some(list)
    }
}

/// The length of a leading list as a server writes it: compact, only of objects and strings, and with
/// keys that `check` accepts. Anything else, valid or not, is left to the parser.
#[inline(never)]
fn entries_length<'t>(text: &'t [u8], mut check: impl KeyCheck<'t>) -> Option<usize> {
    let (mut rest, mut depth) = (text.strip_prefix(b"[{\"")?, 1);
    check.open();
    loop {
        let key;
        (key, rest) = until_quote(rest)?;
        check.add(key);
        let (next, more) = rest.split_first_chunk()?;
        rest = match next {
            b"\":{}" => more,
            b"\":{\"" if depth < MAX_LEVELS => {
                check.open();
                (rest, depth) = (more, depth + 1);
                continue;
            }
            [b'"', b':', b'"', _] => until_quote(&rest[3..])?.1.strip_prefix(b"\"")?,
            _ => return None,
        };
        rest = loop {
            match (depth, rest) {
                (1.., [b',', b'"', more @ ..]) => break more,
                (1.., [b'}', more @ ..]) if check.close() => (rest, depth) = (more, depth - 1),
                (0, [b']', more @ ..]) => return Some(text.len() - more.len()),
                (0, [b',', b'{', b'"', more @ ..]) => {
                    check.open();
                    depth = 1;
                    break more;
                }
                _ => return None,
            }
        };
    }
}

/// Follows the keys of nested objects.
trait KeyCheck<'t> {
    fn open(&mut self) {}

    fn add(&mut self, _key: &'t [u8]) {}

    /// Whether the keys of the innermost object will do.
    fn close(&mut self) -> bool {
        true
    }
}

struct AnyKeys;

impl KeyCheck<'_> for AnyKeys {}

struct DistinctKeys<'t> {
    /// Those of all open objects.
    keys: ArenaVec<'t, &'t [u8]>,
    /// Those of the innermost one.
    seen: SeenKeys,
    /// For each open object, where its keys begin, and what had been seen of the object around it.
    levels: ArenaVec<'t, (usize, SeenKeys)>,
}

impl<'t> DistinctKeys<'t> {
    fn new(arena: &'t Arena) -> Self {
        Self {
            keys: arena.vec(USUAL_KEYS),
            seen: SeenKeys::default(),
            levels: arena.vec(MAX_LEVELS),
        }
    }
}

impl<'t> KeyCheck<'t> for DistinctKeys<'t> {
    #[inline(always)]
    fn open(&mut self) {
        self.levels.push((self.keys.len(), std::mem::take(&mut self.seen)));
    }

    #[inline(always)]
    fn add(&mut self, key: &'t [u8]) {
        self.keys.push(key);
        self.seen.add(key);
    }

    #[inline(always)]
    fn close(&mut self) -> bool {
        let Some((first, outer)) = self.levels.pop() else { return false };
        let repeats = self.seen.has_repeats(&self.keys[first..], |key| *key);
        self.keys.truncate(first);
        self.seen = outer;
        !repeats
    }
}

/// Splits `text`, which starts inside a string, at the first byte that is neither plain nor part of
/// an escaped quote.
#[inline(always)]
fn until_quote(text: &[u8]) -> Option<(&[u8], &[u8])> {
    match short_length(text) {
        Some(length) if text[length] == b'"' => text.split_at_checked(length),
        _ => text.split_at_checked(length_with_quotes(text)),
    }
}

#[inline(never)]
fn length_with_quotes(text: &[u8]) -> usize {
    let mut length = plain_length(text);
    while let Some([b'\\', b'"', more @ ..]) = text.get(length..) {
        length += 2 + plain_length(more);
    }
    length
}
