//! The structure of JSON: objects and lists.

use super::scalar::short_string;
use super::scan::{after, white_space_length};
use super::share::Match;
use super::skim::{SKIMMED, Skim};
use crate::document::key_filter::{KeyFilter, SeenKeys};
use crate::document::limits::{MAX_DEPTH, check_text_length, too_deep};
use crate::document::node::Block;
use crate::document::scratch::Scratch;
use crate::document::{Arena, List, Map, Member, Node, same_name};
use crate::error::{Error, ErrorKind, Result};

/// Reads JSON as Kubernetes does: the last duplicate key wins, and an integer that does not fit 64
/// bits becomes a float. A byte order mark is skipped.
pub fn parse<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    parse_like(arena, text, Node::Null)
}

/// As [`parse`]. Where the text repeats the text of `similar`, the result shares its nodes.
pub fn parse_like<'a>(arena: &'a Arena, text: &'a str, similar: Node<'a>) -> Result<Node<'a>> {
    skim_like(arena, text, similar, Skim::Never)
}

/// As [`parse_like`], but `metadata.managedFields` may be checked and not built.
pub fn skim_like<'a>(
    arena: &'a Arena,
    text: &'a str,
    similar: Node<'a>,
    skim: Skim,
) -> Result<Node<'a>> {
    check_text_length(text.len())?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut parser = Parser::new(arena, text);
    (parser.skim, parser.skims_to_depth) = (skim, usize::from(skim != Skim::Never));
    let (node, rest) = parser.value(text, similar)?;
    match parser.skip_white_space(rest) {
        "" => Ok(node),
        rest => Err(parser.syntax_error(rest, "expected the end of the text")),
    }
}

/// Reads the value at the offset `at` of a stream of values, and moves `at` past it.
pub(crate) fn parse_next<'a>(arena: &'a Arena, text: &'a str, at: &mut usize) -> Result<Node<'a>> {
    let (node, rest) = Parser::new(arena, text).value(&text[*at..], Node::Null)?;
    *at = text.len() - rest.len();
    Ok(node)
}

/// As [`parse_like`], for UTF-8 bytes.
pub fn parse_bytes_like<'a>(
    arena: &'a Arena,
    bytes: &'a [u8],
    similar: Node<'a>,
) -> Result<Node<'a>> {
    parse_like(arena, utf8(bytes)?, similar)
}

/// As [`skim_like`], for UTF-8 bytes.
pub fn skim_bytes_like<'a>(
    arena: &'a Arena,
    bytes: &'a [u8],
    similar: Node<'a>,
    skim: Skim,
) -> Result<Node<'a>> {
    skim_like(arena, utf8(bytes)?, similar, skim)
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    check_text_length(bytes.len())?;
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let problem = "the text is not UTF-8; if it is UTF-16 or Latin-1, decode it first";
        syntax_error(&bytes[..error.valid_up_to()], problem)
    })
}

#[cold]
fn syntax_error(before: &[u8], problem: &str) -> Error {
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    let line_so_far = before.iter().rev().take_while(|&&byte| byte != b'\n');
    let column = 1 + line_so_far.filter(|&&byte| byte & 0xc0 != 0x80).count();
    Error::new(
        ErrorKind::Syntax,
        format!("invalid JSON at line {line}, column {column}: {problem}"),
    )
    .on_line(line)
}

/// What was read, and the text after it. Passing that text along keeps it in registers.
pub(super) type Parsed<'a, T> = Result<(T, &'a str)>;

/// In each method, `rest` is the end of `text` that is still to be read.
pub(super) struct Parser<'a> {
    pub(super) arena: &'a Arena,
    text: &'a str,
    pub(super) depth: usize,
    pub(super) skim: Skim,
    /// The members down to this depth may lead to `managedFields` that are to be skimmed.
    pub(super) skims_to_depth: usize,
    /// Counts what the writer would spell otherwise: white space, floats and unusual escapes. An
    /// object or list in which the count does not grow can be copied out as it is.
    pub(super) respellings: usize,
    /// Some object had its keys in another order than its twin in the similar document.
    pub(super) has_other_order: bool,
    pub(super) last_match: Match,
    /// The members so far of every open object, and the items of every open list.
    pub(super) scratch: Scratch<'a>,
}

/// Where an object or list began.
pub(super) struct Opening<'a> {
    rest: &'a str,
    respellings: usize,
    /// Where its contents begin in the parser's members or items.
    first: usize,
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        self.arena.keep_scratch(std::mem::take(&mut self.scratch));
    }
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn new(arena: &'a Arena, text: &'a str) -> Self {
        Self {
            arena,
            text,
            depth: 0,
            skim: Skim::Never,
            skims_to_depth: 0,
            respellings: 0,
            has_other_order: false,
            last_match: Match::default(),
            scratch: arena.take_scratch(),
        }
    }

    #[cold]
    pub(super) fn syntax_error(&self, rest: &str, problem: &str) -> Error {
        let before = &self.text.as_bytes()[..self.text.len() - rest.len()];
        syntax_error(before, if rest.is_empty() { "the text ends too early" } else { problem })
    }

    #[inline(always)]
    pub(super) fn skip_white_space(&mut self, rest: &'a str) -> &'a str {
        match rest.as_bytes() {
            [..=b' ', ..] => self.after_white_space(rest),
            _ => rest,
        }
    }

    #[inline(never)]
    fn after_white_space(&mut self, rest: &'a str) -> &'a str {
        self.respellings += 1;
        &rest[white_space_length(rest.as_bytes())..]
    }

    #[inline(always)]
    pub(super) fn value(&mut self, rest: &'a str, similar: Node<'a>) -> Parsed<'a, Node<'a>> {
        let rest = self.skip_white_space(rest);
        if let Some(rest) = after(rest, "\"") {
            return self.string(rest).map(|(text, rest)| (Node::Str(text), rest));
        }
        let map = |(map, rest)| (Node::Map(map), rest);
        let list = |(list, rest)| (Node::List(list), rest);
        match (rest.as_bytes(), similar) {
            // Most of the values in `managedFields`.
            ([b'{', b'}', ..], _) if self.depth < MAX_DEPTH => Ok(map((Map::EMPTY, &rest[2..]))),
            ([b'{', ..], Node::Map(twin)) if twin.0.laid_out => self.map_like(rest, twin).map(map),
            ([b'{', ..], _) => self.map(rest).map(map),
            ([b'[', ..], Node::List(twin)) => self.list_like(rest, twin).map(list),
            ([b'[', ..], _) => self.list(rest).map(list),
            _ => self.number_or_literal(rest),
        }
    }

    #[inline(always)]
    pub(super) fn member_value(
        &mut self,
        key: &str,
        rest: &'a str,
        similar: Node<'a>,
    ) -> Parsed<'a, Node<'a>> {
        if self.depth <= self.skims_to_depth && same_name(key, SKIMMED[self.depth - 1]) {
            return self.skim_value(rest, similar);
        }
        self.value(rest, similar)
    }

    /// It also says whether a member follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_map(&mut self, rest: &'a str) -> Result<(Opening<'a>, bool, &'a str)> {
        self.open(rest, self.scratch.members.len(), "}")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_list(&mut self, rest: &'a str) -> Result<(Opening<'a>, bool, &'a str)> {
        self.open(rest, self.scratch.items.len(), "]")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(
        &mut self,
        rest: &'a str,
        first: usize,
        closer: &str,
    ) -> Result<(Opening<'a>, bool, &'a str)> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let opening = Opening { rest, respellings: self.respellings, first };
        let (more, rest) = self.begins(rest, closer);
        Ok((opening, more, rest))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close<T>(
        &mut self,
        opening: Opening<'a>,
        rest: &'a str,
        contents: Block<'a, T>,
    ) -> &'a Block<'a, T> {
        self.depth -= 1;
        let source = taken(opening.rest, rest);
        let verbatim = opening.respellings == self.respellings;
        self.arena.alloc(Block { source, verbatim, ..contents })
    }

    /// At an opening bracket: whether a member or an item comes before `closer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begins(&mut self, rest: &'a str, closer: &str) -> (bool, &'a str) {
        let rest = self.skip_white_space(&rest[1..]);
        after(rest, closer).map_or((true, rest), |rest| (false, rest))
    }

    /// After a member or item: whether another follows before `closer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn continues(&mut self, rest: &'a str, closer: &str) -> Parsed<'a, bool> {
        if let Some(rest) = after(rest, ",") {
            return Ok((true, rest));
        }
        if let Some(rest) = after(rest, closer) {
            return Ok((false, rest));
        }
        self.continues_after_white_space(rest, closer)
    }

    #[inline(never)]
    fn continues_after_white_space(&mut self, rest: &'a str, closer: &str) -> Parsed<'a, bool> {
        let rest = self.skip_white_space(rest);
        let next = after(rest, ",").map(|rest| (true, rest));
        next.or_else(|| Some((false, after(rest, closer)?)))
            .ok_or_else(|| self.syntax_error(rest, &format!("expected `,` or `{closer}`")))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn key(&mut self, rest: &'a str) -> Parsed<'a, &'a str> {
        if let Some(text) = after(rest, "\"")
            && let Some((key, rest)) = short_string(text)
            && let Some(rest) = after(rest, ":")
        {
            return Ok((key, rest));
        }
        self.any_key(rest)
    }

    #[inline(never)]
    fn any_key(&mut self, rest: &'a str) -> Parsed<'a, &'a str> {
        let rest = self.skip_white_space(rest);
        let Some(text) = after(rest, "\"") else {
            return Err(self.syntax_error(rest, "expected a key in double quotes"));
        };
        let (key, rest) = self.string(text)?;
        let rest = self.skip_white_space(rest);
        Ok((key, after(rest, ":").ok_or_else(|| self.syntax_error(rest, "expected `:`"))?))
    }

    pub(super) fn map(&mut self, rest: &'a str) -> Parsed<'a, Map<'a>> {
        let (opening, mut more, mut rest) = self.open_map(rest)?;
        while more {
            let (key, text, value);
            (key, rest) = self.key(rest)?;
            // Strings are the commonest values, and a branch of their own keeps them in registers.
            if let Some(inside) = after(rest, "\"") {
                (text, rest) = self.string(inside)?;
                self.scratch.members.push(Member { key, value: Node::Str(text) });
            } else {
                (value, rest) = self.member_value(key, rest, Node::Null)?;
                self.scratch.members.push(Member { key, value });
            }
            (more, rest) = self.continues(rest, "}")?;
        }
        Ok((self.close_map(opening, rest, None, true), rest))
    }

    /// `distinct_keys` are for a map in which no key can have come twice.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close_map(
        &mut self,
        opening: Opening<'a>,
        rest: &'a str,
        distinct_keys: Option<KeyFilter>,
        laid_out: bool,
    ) -> Map<'a> {
        let mut members = self.arena.slice(&self.scratch.members[opening.first..]);
        self.scratch.members.truncate(opening.first);
        let seen = SeenKeys::of(if distinct_keys.is_some() { &[] } else { members });
        let repeats = seen.has_repeats(members, |member| member.key.as_bytes());
        if repeats {
            self.respellings += 1;
            members = self.arena.map_last_wins(members).members();
        }
        let (keys, laid_out) = (distinct_keys.unwrap_or(seen.filter()), laid_out && !repeats);
        Map(self.close(opening, rest, Block { keys, laid_out, ..Block::built(members) }))
    }

    fn list(&mut self, rest: &'a str) -> Parsed<'a, List<'a>> {
        let (opening, mut more, mut rest) = self.open_list(rest)?;
        while more {
            let item;
            (item, rest) = self.value(rest, Node::Null)?;
            self.scratch.items.push(item);
            (more, rest) = self.continues(rest, "]")?;
        }
        Ok((self.close_list(opening, rest, true), rest))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close_list(
        &mut self,
        opening: Opening<'a>,
        rest: &'a str,
        laid_out: bool,
    ) -> List<'a> {
        let items = self.arena.slice(&self.scratch.items[opening.first..]);
        self.scratch.items.truncate(opening.first);
        List(self.close(opening, rest, Block { laid_out, ..Block::built(items) }))
    }
}

/// What lies between `earlier` and `rest`, which are ends of one text.
#[inline(always)]
pub(super) fn taken<'a>(earlier: &'a str, rest: &str) -> &'a str {
    &earlier[..earlier.len() - rest.len()]
}
