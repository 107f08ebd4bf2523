//! Parsing only the parts of a text that differ from a similar document's, and sharing the rest.
//!
//! Skipped bytes equal bytes that were parsed at the same depth, so they are known to be valid.

use super::parse::{Parsed, Parser};
use super::scan::common_prefix;
use crate::document::hash::SCAN_LIMIT;
use crate::document::node::Block;
use crate::document::{List, Map, Member, Node, position_near, same_name};

/// Once two texts order their keys differently, a smaller object that differs at all has too little
/// in common with its twin to pay for the search.
const LEAST_REORDERED_BYTES: usize = 2048;

/// The latest run of bytes that both texts have, up to one that differs. Every object around that
/// byte asks where it is.
#[derive(Default)]
pub(super) struct Match {
    /// From an address in this text to its twin's.
    distance: usize,
    addresses: std::ops::Range<usize>,
}

impl<'a> Parser<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn map_like(&mut self, rest: &'a str, similar: Map<'a>) -> Parsed<'a, Map<'a>> {
        match self.after_text_of(rest, similar.0) {
            Some(rest) => Ok((similar, rest)),
            None if self.has_other_order && similar.0.source.len() < LEAST_REORDERED_BYTES => {
                self.map(rest)
            }
            None => self.changed_map(rest, similar),
        }
    }

    fn changed_map(&mut self, rest: &'a str, similar: Map<'a>) -> Parsed<'a, Map<'a>> {
        let (opening, mut more, mut rest) = self.open_map(rest)?;
        // While keys follow the order of `similar`, none can repeat.
        let (mut next, mut distinct_keys) = (0, Some(similar.0.keys));
        while more {
            rest = self.skip_white_space(rest);
            let shared;
            (shared, rest) = self.shared_members(rest, similar, next);
            next += shared;
            if shared > 0 && next == similar.len() {
                break;
            }
            let (key, value);
            (key, rest) = self.key(rest)?;
            let position = match similar.members().get(next) {
                Some(twin) if same_name(twin.key, key) => Some(next),
                _ if !similar.0.keys.may_hold(key) => None,
                _ => position_near(&similar, next, 2 * SCAN_LIMIT, key),
            };
            if position.is_none_or(|position| position < next) {
                distinct_keys = None;
                self.has_other_order |= position.is_some() && similar.len() <= 2 * SCAN_LIMIT;
            }
            let twin = position.map_or(Node::Null, |at| similar[at].value);
            (value, rest) = self.member_value(key, rest, twin)?;
            self.scratch.members.push(Member { key, value });
            next = position.map_or(next, |position| position + 1);
            (more, rest) = self.continues(rest, "}")?;
        }
        Ok((self.close_map(opening, rest, distinct_keys, false), rest))
    }

    pub(super) fn list_like(&mut self, rest: &'a str, similar: List<'a>) -> Parsed<'a, List<'a>> {
        if let Some(rest) = self.after_text_of(rest, similar.0) {
            return Ok((similar, rest));
        }
        let (opening, mut more, mut rest) = self.open_list(rest)?;
        // After items that differ, the text may go on with the item at `next` if they were edits,
        // at `resume` if they were insertions, or at `next + 1` if one was deleted.
        let (mut next, mut resume) = (0, 0);
        while more {
            rest = self.skip_white_space(rest);
            let repeat = |at: usize| {
                Some((at, self.after_text_of(rest, similar.items().get(at)?.as_map()?.0)?))
            };
            if let Some((at, after)) = [next, resume, next + 1].into_iter().find_map(repeat) {
                let shared;
                (shared, rest) = self.shared_items_after(after, similar, at);
                next = at + 1 + shared;
                resume = next;
                self.scratch.items.extend_from_slice(&similar[at..next]);
            } else {
                let twin = similar.get(next).copied().unwrap_or(Node::Null);
                let item;
                (item, rest) = self.value(rest, twin)?;
                self.scratch.items.push(item);
                next += 1;
            }
            (more, rest) = self.continues(rest, "]")?;
        }
        Ok((self.close_list(opening, rest, false), rest))
    }

    /// How many bytes `rest` repeats of `source`, which is a part of the similar text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeated_length(&mut self, rest: &str, source: &[u8]) -> usize {
        let start = rest.as_ptr().addr();
        let distance = source.as_ptr().addr().wrapping_sub(start);
        let Match { distance: known, addresses } = &self.last_match;
        if distance == *known && addresses.contains(&start) {
            return source.len().min(addresses.end - start);
        }
        let length = common_prefix(rest.as_bytes(), source);
        if length < source.len() {
            self.last_match = Match { distance, addresses: start..start + length };
        }
        length
    }

    /// What follows the text of `block`, if that comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after_text_of<T>(&mut self, rest: &'a str, block: &Block<'a, T>) -> Option<&'a str> {
        let source = block.own_text()?.as_bytes();
        // Most texts that differ do so in their length.
        let ends_alike = source.last()? == rest.as_bytes().get(source.len() - 1)?;
        if !ends_alike || self.repeated_length(rest, source) < source.len() {
            return None;
        }
        self.respellings += usize::from(!block.verbatim);
        rest.get(source.len()..)
    }

    /// Takes over the members of `similar`, from `next` on, whose text comes next, and counts them. A
    /// member's text runs to the following key, or through the closing brace.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shared_members(&mut self, rest: &'a str, similar: Map<'a>, next: usize) -> (usize, &'a str) {
        let (source, members) = (similar.0.source.as_bytes(), &similar[next..]);
        let start_of = |member| similar.start_of(member);
        let Some(start) = members.first().and_then(start_of) else { return (0, rest) };
        let equal_until = start + self.repeated_length(rest, &source[start..]);
        let (mut end, mut count) = (start, 0);
        if equal_until == source.len() {
            (end, count) = (equal_until, members.len());
        } else {
            let starts = members[1..].iter().map_while(start_of);
            for following in starts.take_while(|&following| following <= equal_until) {
                (end, count) = (following, count + 1);
            }
        }
        if count == 0 {
            return (0, rest);
        }
        self.scratch.members.extend_from_slice(&members[..count]);
        self.respellings += usize::from(!similar.0.verbatim);
        (count, &rest[end - start..])
    }

    /// Counts the items that follow the one at `at` here as in `similar`, up to the end of an object.
    fn shared_items_after(
        &mut self,
        rest: &'a str,
        similar: List<'a>,
        at: usize,
    ) -> (usize, &'a str) {
        let source = similar.0.source.as_bytes();
        let end_of = |item: Node<'_>| {
            let end = item.as_map()?.0.own_text()?.as_bytes().as_ptr_range().end;
            similar.0.laid_out.then(|| end.addr() - source.as_ptr().addr())
        };
        let Some(start) = end_of(similar[at]) else { return (0, rest) };
        let equal_until = start + self.repeated_length(rest, &source[start..]);
        let ends = similar[at..].iter().zip(0..).filter_map(|(&item, n)| Some((end_of(item)?, n)));
        let (end, count) =
            ends.take_while(|&(end, _)| end <= equal_until).last().unwrap_or((start, 0));
        self.respellings += usize::from(count > 0 && !similar.0.verbatim);
        (count, &rest[end - start..])
    }
}
