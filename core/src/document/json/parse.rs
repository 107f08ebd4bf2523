//! The structure of JSON: objects and lists, and sharing them with a similar document.

use super::scan::{common_prefix, white_space_end};
use crate::document::hash::{Numbering, SCAN_LIMIT};
use crate::document::limits::{MAX_DEPTH, check_text_length, too_deep};
use crate::document::node::Block;
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};

/// Reads JSON as Kubernetes does: the last duplicate key wins, and an integer that does not fit 64
/// bits becomes a float. A byte order mark is skipped.
pub fn parse<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    parse_like(arena, text, Node::Null)
}

/// As [`parse`]. Where the text repeats the text of `similar`, the result shares its nodes.
pub fn parse_like<'a>(arena: &'a Arena, text: &'a str, similar: Node<'a>) -> Result<Node<'a>> {
    check_text_length(text.len())?;
    let mut parser = Parser::new(arena, text.strip_prefix('\u{feff}').unwrap_or(text), 0);
    let node = parser.value(similar)?;
    match parser.peek_token() {
        None => Ok(node),
        Some(_) => Err(parser.syntax_error("expected the end of the text")),
    }
}

/// Reads the value at the offset `at` of a stream of values, and moves `at` past it.
pub(crate) fn parse_next<'a>(arena: &'a Arena, text: &'a str, at: &mut usize) -> Result<Node<'a>> {
    let mut parser = Parser::new(arena, text, *at);
    let node = parser.value(Node::Null)?;
    *at = parser.at;
    Ok(node)
}

/// As [`parse_like`], for UTF-8 bytes.
pub fn parse_bytes_like<'a>(
    arena: &'a Arena,
    bytes: &'a [u8],
    similar: Node<'a>,
) -> Result<Node<'a>> {
    check_text_length(bytes.len())?;
    let text = simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let problem = "the text is not UTF-8; if it is UTF-16 or Latin-1, decode it first";
        syntax_error(&bytes[..error.valid_up_to()], problem)
    })?;
    parse_like(arena, text, similar)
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
}

pub(super) struct Parser<'a> {
    pub(super) arena: &'a Arena,
    pub(super) text: &'a str,
    pub(super) at: usize,
    depth: usize,
    /// Counts what the writer would spell otherwise: white space, floats, odd escapes.
    pub(super) respellings: usize,
    /// The members and items so far of every open object and list.
    members: Vec<Member<'a>>,
    items: Vec<Node<'a>>,
    pub(super) unescaped: String,
}

/// Where an object or list began.
struct Opening {
    at: usize,
    respellings: usize,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn new(arena: &'a Arena, text: &'a str, at: usize) -> Self {
        let (members, items, unescaped) = (Vec::with_capacity(24), Vec::new(), String::new());
        Self { arena, text, at, depth: 0, respellings: 0, members, items, unescaped }
    }

    #[cold]
    pub(super) fn syntax_error(&self, problem: &str) -> Error {
        match self.text.as_bytes().split_at_checked(self.at) {
            Some((before, [_, ..])) => syntax_error(before, problem),
            _ => syntax_error(self.text.as_bytes(), "the text ends too early"),
        }
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek_token(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        if byte > b' ' {
            return Some(byte);
        }
        self.respellings += 1;
        self.at = white_space_end(self.text.as_bytes(), self.at);
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, token: u8) -> bool {
        let found = self.peek_token() == Some(token);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn value(&mut self, similar: Node<'a>) -> Result<Node<'a>> {
        match self.peek_token() {
            Some(b'"') => self.string().map(Node::Str),
            Some(b'{') => match similar {
                Node::Map(similar) if similar.0.laid_out => self.map_like(similar).map(Node::Map),
                _ => self.map().map(Node::Map),
            },
            Some(b'[') => self.list_like(similar.as_list().unwrap_or(List::EMPTY)).map(Node::List),
            _ => self.number_or_literal(),
        }
    }

    #[inline(always)]
    fn open(&mut self) -> Result<Opening> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        let opening = Opening { at: self.at, respellings: self.respellings };
        self.depth += 1;
        self.at += 1;
        Ok(opening)
    }

    #[inline(always)]
    fn close<T>(
        &mut self,
        opening: Opening,
        contents: &'a [T],
        laid_out: bool,
    ) -> &'a Block<'a, T> {
        self.depth -= 1;
        let source = &self.text[opening.at..self.at];
        let verbatim = opening.respellings == self.respellings;
        self.arena.alloc(Block { contents, source, verbatim, laid_out })
    }

    /// After a member or item: whether another follows before `closer`.
    #[inline(always)]
    fn continues(&mut self, closer: u8) -> Result<bool> {
        match self.peek_token() {
            Some(token) if token == b',' || token == closer => {
                self.at += 1;
                Ok(token == b',')
            }
            _ if closer == b'}' => Err(self.syntax_error("expected `,` or `}`")),
            _ => Err(self.syntax_error("expected `,` or `]`")),
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<&'a str> {
        if self.peek_token() != Some(b'"') {
            return Err(self.syntax_error("expected a key in double quotes"));
        }
        let key = self.string()?;
        if self.eat(b':') { Ok(key) } else { Err(self.syntax_error("expected `:`")) }
    }

    fn map(&mut self) -> Result<Map<'a>> {
        let opening = self.open()?;
        let first = self.members.len();
        // Keys with distinct fingerprints are distinct, which spares most maps a real check.
        let (mut fingerprints, mut may_repeat) = (0, false);
        let mut more = !self.eat(b'}');
        while more {
            let key = self.key()?;
            let fingerprint = fingerprint(key);
            may_repeat |= fingerprints & fingerprint != 0;
            fingerprints |= fingerprint;
            let value = self.value(Node::Null)?;
            self.members.push(Member { key, value });
            more = self.continues(b'}')?;
        }
        Ok(self.close_map(opening, first, may_repeat, true))
    }

    /// Parses only the members whose text differs from that of `similar`.
    fn map_like(&mut self, similar: Map<'a>) -> Result<Map<'a>> {
        if self.skip(similar.0) {
            return Ok(similar);
        }
        let opening = self.open()?;
        let first = self.members.len();
        // While keys follow the order of `similar`, none can repeat.
        let (mut next, mut may_repeat) = (0, false);
        let mut more = !self.eat(b'}');
        while more {
            self.peek_token();
            let shared = self.skip_members(similar, next);
            next += shared;
            if shared > 0 && next == similar.len() {
                break;
            }
            let key = self.key()?;
            let position = position_near(similar, next, key);
            may_repeat |= position.is_none_or(|position| position < next);
            let value = self.value(position.map_or(Node::Null, |at| similar[at].value))?;
            self.members.push(Member { key, value });
            next = position.map_or(next, |position| position + 1);
            more = self.continues(b'}')?;
        }
        Ok(self.close_map(opening, first, may_repeat, false))
    }

    #[inline(always)]
    fn close_map(
        &mut self,
        opening: Opening,
        first: usize,
        may_repeat: bool,
        laid_out: bool,
    ) -> Map<'a> {
        let members = &self.members[first..];
        let repeats = may_repeat && has_repeated_key(self.arena, members);
        let members = if repeats {
            self.respellings += 1;
            self.arena.map_last_wins(members).members()
        } else {
            self.arena.0.alloc_slice_copy(members)
        };
        self.members.truncate(first);
        Map(self.close(opening, members, laid_out && !repeats))
    }

    fn list_like(&mut self, similar: List<'a>) -> Result<List<'a>> {
        if self.skip(similar.0) {
            return Ok(similar);
        }
        let opening = self.open()?;
        let first = self.items.len();
        // `next` lines up if the items since the last shared one were edits, `resume` if insertions.
        let (mut next, mut resume) = (0, 0);
        let mut more = !self.eat(b']');
        while more {
            self.peek_token();
            let mut repeats = |&at: &usize| match similar.get(at) {
                Some(Node::Map(item)) => self.skip(item.0),
                _ => false,
            };
            let item = if let Some(at) = [next, resume, next + 1].into_iter().find(&mut repeats) {
                (next, resume) = (at + 1, at + 1);
                similar[at]
            } else {
                next += 1;
                self.value(similar.get(next - 1).copied().unwrap_or(Node::Null))?
            };
            self.items.push(item);
            more = self.continues(b']')?;
        }
        let items = self.arena.0.alloc_slice_copy(&self.items[first..]);
        self.items.truncate(first);
        Ok(List(self.close(opening, items, false)))
    }

    /// Steps over the text of `block` if it comes next. It was validated when it was parsed.
    #[inline(always)]
    fn skip<T>(&mut self, block: &Block<'a, T>) -> bool {
        let found = !block.source.is_empty() && self.rest().starts_with(block.source.as_bytes());
        if found {
            self.at += block.source.len();
            self.respellings += usize::from(!block.verbatim);
        }
        found
    }

    /// Takes the members of `similar`, from `next` on, whose text comes next, and counts them. A
    /// member's text runs to the following key, or through the closing brace.
    fn skip_members(&mut self, similar: Map<'a>, next: usize) -> usize {
        let source = similar.0.source.as_bytes();
        let start_of = |member: &Member<'_>| {
            let offset = member.key.as_ptr().addr().wrapping_sub(source.as_ptr().addr() + 1);
            (offset < source.len()).then_some(offset)
        };
        let Some(start) = similar.members().get(next).and_then(start_of) else { return 0 };
        let equal_until = start + common_prefix(self.rest(), &source[start..]);
        let (mut end, mut count) = (start, 0);
        if equal_until == source.len() {
            (end, count) = (equal_until, similar.len() - next);
        } else {
            let starts = similar[next + 1..].iter().map_while(start_of);
            for following in starts.take_while(|&following| following <= equal_until) {
                (end, count) = (following, count + 1);
            }
        }
        self.members.extend_from_slice(&similar[next..next + count]);
        self.at += end - start;
        self.respellings += usize::from(count > 0 && !similar.0.verbatim);
        count
    }
}

#[inline(always)]
fn fingerprint(key: &str) -> u64 {
    let last = key.as_bytes().last().copied().unwrap_or(0);
    1 << ((key.len() * 7 + usize::from(last)) % 64)
}

fn has_repeated_key(arena: &Arena, members: &[Member<'_>]) -> bool {
    if members.len() <= SCAN_LIMIT {
        let repeats =
            |at: usize| members[..at].iter().any(|earlier| earlier.key == members[at].key);
        return (1..members.len()).any(repeats);
    }
    let mut keys = Numbering::new(arena, members.len());
    members.iter().enumerate().any(|(at, member)| keys.insert(member.key) != at)
}

/// Where `key` stands in `map`, looking only near `expected` so that large maps stay linear.
fn position_near(map: Map<'_>, expected: usize, key: &str) -> Option<usize> {
    let after = expected..map.len().min(expected + 2 * SCAN_LIMIT);
    after.chain(expected.saturating_sub(2 * SCAN_LIMIT)..expected).find(|&at| map[at].key == key)
}
