//! The structure of JSON: objects and lists.

use super::scalar::plain_string;
use super::scan::{after, white_space_length};
use super::skim::SKIMMED;
use crate::document::hash::has_repeats;
use crate::document::key_filter::{KeyFilter, SeenKeys};
use crate::document::limits::{MAX_DEPTH, check_text_length, too_deep};
use crate::document::node::Block;
use crate::document::{Arena, List, Map, Member, Node, same_name};
use crate::error::{Error, ErrorKind, Result};

/// Reads JSON as Kubernetes does: the last duplicate key wins, and an integer that does not fit 64
/// bits becomes a float. A byte order mark is skipped.
pub fn parse<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    parse_like(arena, text, Node::Null)
}

/// As [`parse`]. Where the text repeats the text of `similar`, the result shares its nodes.
pub fn parse_like<'a>(arena: &'a Arena, text: &'a str, similar: Node<'a>) -> Result<Node<'a>> {
    whole_text(arena, text, similar, false)
}

/// As [`parse_like`], but `metadata.managedFields` may be checked and not built. The result is only
/// for the object that a diff or a patch starts from, and only to be written as JSON.
pub fn skim_like<'a>(arena: &'a Arena, text: &'a str, similar: Node<'a>) -> Result<Node<'a>> {
    whole_text(arena, text, similar, true)
}

fn whole_text<'a>(
    arena: &'a Arena,
    text: &'a str,
    similar: Node<'a>,
    skims: bool,
) -> Result<Node<'a>> {
    check_text_length(text.len())?;
    let mut parser = Parser::new(arena, text.strip_prefix('\u{feff}').unwrap_or(text), 0);
    parser.skims_to_depth = usize::from(skims);
    let node = parser.value(similar)?;
    parser.skip_white_space();
    match parser.rest {
        "" => Ok(node),
        _ => Err(parser.syntax_error("expected the end of the text")),
    }
}

/// Reads the value at the offset `at` of a stream of values, and moves `at` past it.
pub(crate) fn parse_next<'a>(arena: &'a Arena, text: &'a str, at: &mut usize) -> Result<Node<'a>> {
    let mut parser = Parser::new(arena, text, *at);
    let node = parser.value(Node::Null)?;
    *at = text.len() - parser.rest.len();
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
) -> Result<Node<'a>> {
    skim_like(arena, utf8(bytes)?, similar)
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

pub(super) struct Parser<'a> {
    pub(super) arena: &'a Arena,
    text: &'a str,
    /// The end of `text` that is still to be read.
    pub(super) rest: &'a str,
    pub(super) depth: usize,
    /// The members down to this depth may lead to `managedFields` that are to be skimmed.
    pub(super) skims_to_depth: usize,
    /// Counts what the writer would spell otherwise: white space, floats and unusual escapes. An
    /// object or list in which the count does not grow can be copied out as it is.
    pub(super) respellings: usize,
    /// Some object had its keys in another order than its twin in the similar document.
    pub(super) has_other_order: bool,
    /// The members so far of every open object, and the items of every open list.
    pub(super) members: Vec<Member<'a>>,
    pub(super) items: Vec<Node<'a>>,
    pub(super) unescaped: String,
}

/// Where an object or list began.
pub(super) struct Opening<'a> {
    rest: &'a str,
    respellings: usize,
    /// Where its contents begin in the parser's `members` or `items`.
    first: usize,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn new(arena: &'a Arena, text: &'a str, at: usize) -> Self {
        Self {
            arena,
            text,
            rest: &text[at..],
            depth: 0,
            skims_to_depth: 0,
            respellings: 0,
            has_other_order: false,
            // As many as fit the allocator's cache of small blocks.
            members: Vec::with_capacity(25),
            items: Vec::new(),
            unescaped: String::new(),
        }
    }

    #[cold]
    pub(super) fn syntax_error(&self, problem: &str) -> Error {
        let before = &self.text.as_bytes()[..self.text.len() - self.rest.len()];
        syntax_error(before, if self.rest.is_empty() { "the text ends too early" } else { problem })
    }

    /// Takes the next `length` bytes.
    #[inline(always)]
    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// What was taken since `earlier` was the rest.
    #[inline(always)]
    pub(super) fn taken_since(&self, earlier: &'a str) -> &'a str {
        &earlier[..earlier.len() - self.rest.len()]
    }

    /// Takes `token`, which is one byte, if it comes at once.
    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = after(self.rest, token) else { return false };
        self.rest = rest;
        true
    }

    /// The same for two bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat_pair(&mut self, [first, second]: [u8; 2]) -> bool {
        let is_next = matches!(*self.rest.as_bytes(), [a, b, ..] if a == first && b == second);
        if is_next {
            self.take(2);
        }
        is_next
    }

    /// Takes `token` if it comes next, or after white space.
    #[inline(always)]
    pub(super) fn eat_token(&mut self, token: &str) -> bool {
        self.eat(token) || (self.skip_white_space() && self.eat(token))
    }

    /// Whether there was any.
    #[inline(always)]
    pub(super) fn skip_white_space(&mut self) -> bool {
        self.rest.as_bytes().first().is_some_and(|&byte| byte <= b' ') && self.take_white_space()
    }

    #[inline(never)]
    fn take_white_space(&mut self) -> bool {
        self.respellings += 1;
        !self.take(white_space_length(self.rest.as_bytes())).is_empty()
    }

    #[inline(always)]
    pub(super) fn value(&mut self, similar: Node<'a>) -> Result<Node<'a>> {
        if self.eat_token("\"") {
            return self.string().map(Node::Str);
        }
        match (self.rest.as_bytes().first(), similar) {
            (Some(b'{'), Node::Map(map)) if map.0.laid_out => self.map_like(map).map(Node::Map),
            (Some(b'{'), _) => self.map().map(Node::Map),
            (Some(b'['), Node::List(list)) => self.list_like(list).map(Node::List),
            (Some(b'['), _) => self.list().map(Node::List),
            _ => self.number_or_literal(),
        }
    }

    #[inline(always)]
    pub(super) fn member_value(&mut self, key: &str, similar: Node<'a>) -> Result<Node<'a>> {
        if self.depth <= self.skims_to_depth && same_name(key, SKIMMED[self.depth - 1]) {
            return self.skim_value(similar);
        }
        // Most of the values in `managedFields`.
        if self.depth < MAX_DEPTH && self.eat_pair(*b"{}") {
            return Ok(Node::Map(Map::EMPTY));
        }
        self.value(similar)
    }

    #[inline(always)]
    pub(super) fn open(&mut self, opener: &str, first: usize) -> Result<Opening<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        let opening = Opening { rest: self.rest, respellings: self.respellings, first };
        self.depth += 1;
        self.eat(opener);
        Ok(opening)
    }

    #[inline(always)]
    fn close<T>(
        &mut self,
        opening: Opening<'a>,
        contents: &'a [T],
        keys: KeyFilter,
        laid_out: bool,
    ) -> &'a Block<'a, T> {
        self.depth -= 1;
        let source = self.taken_since(opening.rest);
        let verbatim = opening.respellings == self.respellings;
        self.arena.alloc(Block { source, keys, verbatim, laid_out, ..Block::built(contents) })
    }

    /// After a member or item: whether another follows before `closer`.
    #[inline(always)]
    pub(super) fn continues(&mut self, closer: &str) -> Result<bool> {
        loop {
            if self.eat(",") {
                return Ok(true);
            }
            if self.eat(closer) {
                return Ok(false);
            }
            if !self.skip_white_space() {
                return Err(self.unclosed(closer));
            }
        }
    }

    #[cold]
    fn unclosed(&self, closer: &str) -> Error {
        self.syntax_error(&format!("expected `,` or `{closer}`"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn key(&mut self) -> Result<&'a str> {
        if let Some(text) = after(self.rest, "\"")
            && let Ok((key, rest)) = plain_string(text)
            && let Some(rest) = after(rest, ":")
        {
            self.rest = rest;
            return Ok(key);
        }
        self.any_key()
    }

    #[inline(never)]
    fn any_key(&mut self) -> Result<&'a str> {
        if !self.eat_token("\"") {
            return Err(self.syntax_error("expected a key in double quotes"));
        }
        let key = self.string()?;
        if self.eat_token(":") { Ok(key) } else { Err(self.syntax_error("expected `:`")) }
    }

    pub(super) fn map(&mut self) -> Result<Map<'a>> {
        let opening = self.open("{", self.members.len())?;
        let mut seen = SeenKeys::default();
        let mut more = !self.eat_token("}");
        while more {
            let key = self.key()?;
            seen.add(key);
            // Strings are the commonest values, and a branch of their own keeps them in registers.
            if self.eat_token("\"") {
                let value = Node::Str(self.string()?);
                self.members.push(Member { key, value });
            } else {
                let value = self.member_value(key, Node::Null)?;
                self.members.push(Member { key, value });
            }
            more = self.continues("}")?;
        }
        Ok(self.close_map(opening, seen.filter(), seen.may_repeat(), true))
    }

    #[inline(always)]
    pub(super) fn close_map(
        &mut self,
        opening: Opening<'a>,
        keys: KeyFilter,
        may_repeat: bool,
        laid_out: bool,
    ) -> Map<'a> {
        let mut members = self.arena.slice(&self.members[opening.first..]);
        self.members.truncate(opening.first);
        let repeats = may_repeat && has_repeats(members, |member| member.key.as_bytes());
        if repeats {
            self.respellings += 1;
            members = self.arena.map_last_wins(members).members();
        }
        Map(self.close(opening, members, keys, laid_out && !repeats))
    }

    fn list(&mut self) -> Result<List<'a>> {
        let opening = self.open("[", self.items.len())?;
        let mut more = !self.eat_token("]");
        while more {
            let item = self.value(Node::Null)?;
            self.items.push(item);
            more = self.continues("]")?;
        }
        Ok(self.close_list(opening, true))
    }

    #[inline(always)]
    pub(super) fn close_list(&mut self, opening: Opening<'a>, laid_out: bool) -> List<'a> {
        let items = self.arena.slice(&self.items[opening.first..]);
        self.items.truncate(opening.first);
        List(self.close(opening, items, KeyFilter::ANY, laid_out))
    }
}
