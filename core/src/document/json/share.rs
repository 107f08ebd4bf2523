//! Parsing only the parts of a text that differ from a similar document's, and sharing the rest.
//!
//! Skipped bytes equal bytes that were parsed at the same depth, so they are known to be valid.

use super::parse::Parser;
use super::scan::common_prefix;
use crate::document::hash::SCAN_LIMIT;
use crate::document::node::Block;
use crate::document::{List, Map, Member, Node, same_name};
use crate::error::Result;

/// Once two texts order their keys differently, a smaller object that differs at all has too little
/// in common with its twin to pay for the search.
const LEAST_REORDERED_BYTES: usize = 2048;

impl<'a> Parser<'a> {
    pub(super) fn map_like(&mut self, similar: Map<'a>) -> Result<Map<'a>> {
        if self.skip(similar.0) {
            return Ok(similar);
        }
        if self.has_other_order && similar.0.source.len() < LEAST_REORDERED_BYTES {
            return self.map();
        }
        let opening = self.open("{", self.members.len())?;
        // While keys follow the order of `similar`, none can repeat.
        let (mut next, mut may_repeat) = (0, false);
        // Texts with their keys in different orders share few members, though they may share values.
        let mut is_reordered = false;
        let mut keys = similar.0.keys;
        let mut more = !self.eat_token("}");
        while more {
            self.skip_white_space();
            let shared = if is_reordered { 0 } else { self.skip_members(similar, next) };
            if shared > 0 {
                self.members.extend_from_slice(&similar[next..next + shared]);
                next += shared;
                if next == similar.len() {
                    break;
                }
            }
            let key = self.key()?;
            keys = keys.with(key);
            if is_reordered && self.eat_token("\"") {
                let value = Node::Str(self.string()?);
                self.members.push(Member { key, value });
                more = self.continues("}")?;
                continue;
            }
            let position = position_near(similar, next, key);
            is_reordered |= position.is_some_and(|at| at < next) && similar.len() <= 2 * SCAN_LIMIT;
            self.has_other_order |= is_reordered;
            may_repeat |= position.is_none_or(|position| position < next);
            let value =
                self.member_value(key, position.map_or(Node::Null, |at| similar[at].value))?;
            self.members.push(Member { key, value });
            next = position.map_or(next, |position| position + 1);
            more = self.continues("}")?;
        }
        Ok(self.close_map(opening, keys, may_repeat, false))
    }

    pub(super) fn list_like(&mut self, similar: List<'a>) -> Result<List<'a>> {
        if self.skip(similar.0) {
            return Ok(similar);
        }
        let opening = self.open("[", self.items.len())?;
        // After items that differ, the text may go on with the item at `next` if they were edits,
        // at `resume` if they were insertions, or at `next + 1` if one was deleted.
        let (mut next, mut resume) = (0, 0);
        let mut more = !self.eat_token("]");
        while more {
            self.skip_white_space();
            let mut repeats = |&at: &usize| match similar.get(at) {
                Some(Node::Map(item)) => self.skip(item.0),
                _ => false,
            };
            if let Some(at) = [next, resume, next + 1].into_iter().find(&mut repeats) {
                next = at + 1 + self.skip_items_after(similar, at);
                resume = next;
                self.items.extend_from_slice(&similar[at..next]);
            } else {
                let item = self.value(similar.get(next).copied().unwrap_or(Node::Null))?;
                self.items.push(item);
                next += 1;
            }
            more = self.continues("]")?;
        }
        Ok(self.close_list(opening, false))
    }

    /// Steps over the text of `block` if it comes next.
    #[inline(always)]
    fn skip<T>(&mut self, block: &Block<'a, T>) -> bool {
        let (source, rest) = (block.source.as_bytes(), self.rest.as_bytes());
        // Most texts that differ do so in their length, and `memcmp` is slow in WebAssembly.
        let ends_alike = source.last().is_some_and(|last| rest.get(source.len() - 1) == Some(last));
        let found = ends_alike && !block.braceless && common_prefix(rest, source) == source.len();
        if found {
            self.take(source.len());
            self.respellings += usize::from(!block.verbatim);
        }
        found
    }

    /// Steps over the members of `similar`, from `next` on, whose text comes next, and counts them. A
    /// member's text runs to the following key, or through the closing brace.
    fn skip_members(&mut self, similar: Map<'a>, next: usize) -> usize {
        let source = similar.0.source.as_bytes();
        let start_of = |member| similar.start_of(member);
        let Some(start) = similar.members().get(next).and_then(start_of) else { return 0 };
        let equal_until = start + common_prefix(self.rest.as_bytes(), &source[start..]);
        let (mut end, mut count) = (start, 0);
        if equal_until == source.len() {
            (end, count) = (equal_until, similar.len() - next);
        } else {
            let starts = similar[next + 1..].iter().map_while(start_of);
            for following in starts.take_while(|&following| following <= equal_until) {
                (end, count) = (following, count + 1);
            }
        }
        self.take(end - start);
        self.respellings += usize::from(count > 0 && !similar.0.verbatim);
        count
    }

    /// Steps over the items that follow the one at `at` here as in `similar`, up to the end of an
    /// object, and counts them.
    fn skip_items_after(&mut self, similar: List<'a>, at: usize) -> usize {
        let source = similar.0.source.as_bytes();
        let end_of = |item: Node<'_>| {
            let end = item.as_map()?.0.source.as_bytes().as_ptr_range().end;
            similar.0.laid_out.then(|| end.addr() - source.as_ptr().addr())
        };
        let Some(start) = end_of(similar[at]) else { return 0 };
        let equal_until = start + common_prefix(self.rest.as_bytes(), &source[start..]);
        let ends = similar[at..].iter().zip(0..).filter_map(|(&item, n)| Some((end_of(item)?, n)));
        let (end, count) =
            ends.take_while(|&(end, _)| end <= equal_until).last().unwrap_or((start, 0));
        self.take(end - start);
        self.respellings += usize::from(count > 0 && !similar.0.verbatim);
        count
    }
}

/// Where `key` stands in `map`, looking only near `expected` so that large maps stay linear.
fn position_near(map: Map<'_>, expected: usize, key: &str) -> Option<usize> {
    let after = expected..map.len().min(expected + 2 * SCAN_LIMIT);
    after
        .chain(expected.saturating_sub(2 * SCAN_LIMIT)..expected)
        .find(|&at| same_name(map[at].key, key))
}
