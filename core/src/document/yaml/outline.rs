//! A document in block style, read line by line, which is several times faster than by events.
//!
//! This knows only indentation, and values that stand on one line as they are meant. For any other
//! value the [`Loader`] gets that member's or item's lines. Where that is not enough, as with an
//! anchor or a mistake, the answer is `None`, and the loader reads the whole document.

use wide::u8x16;

use super::load::Loader;
use super::scalar::Scalar;
use crate::document::limits::MAX_DEPTH;
use crate::document::{Arena, List, Map, Member, Node};

/// YAML allows a key 1,024 characters.
const MAX_KEY_BYTES: usize = 1000;

pub(super) struct OutlineReader<'a> {
    arena: &'a Arena,
    source: &'a str,
    place: Place,
    /// The members and items so far of every open collection. Items have no key.
    entries: Vec<Member<'a>>,
}

/// Something other than white space or a comment, or else the end of the document.
#[derive(Clone, Copy, Default)]
struct Place {
    line_start: usize,
    at: usize,
}

/// What stands at the start of some text, and the rest of the document.
struct Word<'a> {
    scalar: Scalar<'a>,
    rest: &'a str,
}

impl<'a> OutlineReader<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self { arena, source: "", place: Place::default(), entries: Vec::new() }
    }

    /// `source` has no control characters but tabs and line breaks.
    pub(super) fn document(&mut self, source: &'a str) -> Option<Node<'a>> {
        let bytes = source.as_bytes();
        let is_line_break = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) == Some(&b'\n');
        if !memchr::memchr2_iter(b'\t', b'\r', bytes).all(is_line_break)
            || source.contains('\u{feff}')
        {
            return None;
        }
        self.source = source;
        self.entries.clear();
        self.go_to_line(0);
        let root = if self.column().is_some() { self.collection(1)? } else { Node::Null };
        self.column().is_none().then_some(root)
    }

    fn go_to_line(&mut self, mut line_start: usize) {
        let bytes = self.source.as_bytes();
        while let Some(line) = bytes.get(line_start..) {
            let at = line_start + indentation(line);
            line_start = match bytes.get(at) {
                None => break,
                Some(b'\n' | b'\r' | b'#') => self.line_after(at),
                Some(_) => {
                    self.place = Place { line_start, at };
                    return;
                }
            };
        }
        self.place = Place { line_start: bytes.len(), at: bytes.len() };
    }

    fn line_after(&self, at: usize) -> usize {
        at + position_of(*b"\n\r", &self.source.as_bytes()[at..]) + 1
    }

    /// Leaves the line in which `rest` starts.
    fn next_line(&mut self, rest: &str) {
        self.go_to_line(self.line_after(self.source.len() - rest.len()));
    }

    /// `None` at the end of the document, which so counts as less indented than any line.
    fn column(&self) -> Option<usize> {
        (self.place.at < self.source.len()).then(|| self.place.at - self.place.line_start)
    }

    fn rest(&self) -> &'a str {
        &self.source[self.place.at..]
    }

    fn is_at_dash(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'-', after @ ..] if is_separated(after))
    }

    fn collection(&mut self, depth: usize) -> Option<Node<'a>> {
        // An empty collection may stand inside this one.
        if depth >= MAX_DEPTH {
            return None;
        }
        let first = self.entries.len();
        let column = self.column();
        let node = if self.is_at_dash() {
            while self.column() == column && self.is_at_dash() {
                let value = self.item(depth)?;
                self.entries.push(Member { key: "", value });
            }
            self.arena.list(self.entries[first..].iter().map(|entry| entry.value)).into()
        } else {
            while self.column() == column {
                let member = self.member(depth)?;
                self.entries.push(member);
            }
            self.arena.map_last_wins(&self.entries[first..]).into()
        };
        self.entries.truncate(first);
        (self.column() <= column).then_some(node)
    }

    fn member(&mut self, depth: usize) -> Option<Member<'a>> {
        let start = self.place;
        let column = self.column();
        let Word { scalar, rest } = key(self.rest())?;
        let key = scalar.to_key(self.arena).ok()?;
        let value = if is_blank(rest) {
            self.next_line(rest);
            // A list needs no indentation below its key.
            let is_filled = self.column() > column || self.column() == column && self.is_at_dash();
            if is_filled { self.collection(depth + 1)? } else { Node::Null }
        } else {
            match self.one_line_value(rest, column) {
                Some(value) => value,
                None => only_member(self.by_loader(start, depth)?)?,
            }
        };
        Some(Member { key, value })
    }

    fn item(&mut self, depth: usize) -> Option<Node<'a>> {
        let start = self.place;
        let column = self.column();
        let rest = &self.rest()[1..];
        if is_blank(rest) {
            self.next_line(rest);
            return if self.column() > column {
                self.collection(depth + 1)
            } else {
                Some(Node::Null)
            };
        }
        self.place.at = self.source.len() - without_spaces(rest).len();
        if self.is_at_dash() || key(self.rest()).is_some() {
            return self.collection(depth + 1);
        }
        self.one_line_value(rest, column).or_else(|| only_item(self.by_loader(start, depth)?))
    }

    /// The value that starts `text` and ends its line, unless a line that is indented past `column` goes on.
    fn one_line_value(&mut self, text: &'a str, column: Option<usize>) -> Option<Node<'a>> {
        let text = without_spaces(text);
        let (value, rest) = match text.as_bytes() {
            [b'{', b'}', ..] => (Map::EMPTY.into(), &text[2..]),
            [b'[', b']', ..] => (List::EMPTY.into(), &text[2..]),
            _ => word(text).and_then(|it| Some((it.scalar.to_value().ok()?, it.rest)))?,
        };
        self.next_line(rest);
        (is_blank(rest) && self.column() <= column).then_some(value)
    }

    /// The collection that has only the member or item at `start`.
    fn by_loader(&mut self, start: Place, depth: usize) -> Option<Node<'a>> {
        self.place = start;
        let column = self.column();
        self.next_line(self.rest());
        while self.column() > column {
            self.next_line(self.rest());
        }
        // The whole first line keeps the columns right, but brings the lists that it opens.
        let lines = &self.source[start.line_start..self.place.line_start];
        let lists = self.source[start.line_start..start.at].matches('-').count();
        let outermost = Loader::part(self.arena, lines, depth - 1 - lists)?;
        (0..lists).try_fold(outermost, |list, _| only_item(list))
    }
}

fn only_item(list: Node<'_>) -> Option<Node<'_>> {
    if let &[item] = list.as_list()?.items() { Some(item) } else { None }
}

fn only_member(map: Node<'_>) -> Option<Node<'_>> {
    if let &[member] = map.as_map()?.members() { Some(member.value) } else { None }
}

/// Whether the rest of a line is at most a comment.
fn is_blank(rest: &str) -> bool {
    match without_spaces(rest).as_bytes() {
        [] | [b'\n' | b'\r', ..] => true,
        comment @ [b'#', ..] => comment.len() < rest.len(),
        _ => false,
    }
}

/// Whether a colon or a dash that `after` follows is syntax, and no part of a scalar.
fn is_separated(after: &[u8]) -> bool {
    matches!(after, [] | [b' ' | b'\n' | b'\r', ..])
}

fn without_spaces(text: &str) -> &str {
    &text[text.bytes().take_while(|&byte| byte == b' ').count()..]
}

/// A key, with what follows its colon.
#[inline]
fn key(text: &str) -> Option<Word<'_>> {
    let Word { scalar, rest } = word(text)?;
    let rest = rest.strip_prefix(':').filter(|rest| is_separated(rest.as_bytes()))?;
    (text.len() - rest.len() <= MAX_KEY_BYTES).then_some(Word { scalar, rest })
}

/// A scalar that has no escape, and ends on this line.
fn word(text: &str) -> Option<Word<'_>> {
    let bytes = text.as_bytes();
    match bytes {
        &[quote @ (b'"' | b'\''), ..] => {
            let end = 1 + position_of([quote, b'\\', b'\n', b'\r'], &bytes[1..]);
            let word = || Word { scalar: Scalar::Str(&text[1..end]), rest: &text[end + 1..] };
            (bytes.get(end) == Some(&quote)).then(word)
        }
        [b'.', b'.', b'.', ..] => None,
        [b'-', after @ ..] if is_separated(after) => None,
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'_' | b'$' | b'-', ..] => {
            let (content, rest) = text.split_at(plain_length(bytes));
            Some(Word { scalar: Scalar::plain(content), rest })
        }
        _ => None,
    }
}

/// How far a scalar with no quotes runs: to the spaces before a key's colon, a comment or the line's end.
fn plain_length(bytes: &[u8]) -> usize {
    let mut end = 0;
    loop {
        end += position_of(*b":#\n\r", &bytes[end..]);
        match &bytes[end..] {
            [b':', after @ ..] if !is_separated(after) => end += 1,
            [b'#', ..] if bytes[end - 1] != b' ' => end += 1,
            _ => return end - bytes[..end].iter().rev().take_while(|&&byte| byte == b' ').count(),
        }
    }
}

#[inline]
fn indentation(line: &[u8]) -> usize {
    first_match(line, |chunk| !chunk.simd_eq(u8x16::splat(b' ')), |byte| byte != b' ')
}

/// Where the first of the `wanted` bytes stands, or else the end. Most words are so short that a
/// call of `memchr` would take several times as long.
#[cfg_attr(not(debug_assertions), inline(always))]
fn position_of<const N: usize>(wanted: [u8; N], bytes: &[u8]) -> usize {
    let in_chunk = |chunk: u8x16| {
        wanted.iter().fold(u8x16::ZERO, |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
    };
    first_match(bytes, in_chunk, |byte| wanted.contains(&byte))
}

/// The two tests must agree. The first marks the matches among sixteen bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
fn first_match(
    bytes: &[u8],
    in_chunk: impl Fn(u8x16) -> u8x16,
    is_match: impl Fn(u8) -> bool,
) -> usize {
    let mut rest = bytes;
    while let Some((&chunk, after)) = rest.split_first_chunk() {
        match in_chunk(u8x16::from_array(chunk)).to_bitmask() {
            0 => rest = after,
            matches => return bytes.len() - rest.len() + matches.trailing_zeros() as usize,
        }
    }
    bytes.len() - rest.len() + rest.iter().take_while(|&&byte| !is_match(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::json;
    use crate::document::yaml::size::Aliased;

    const KEYS: &[&str] = &[
        "a", "b", "c d", "'e'", "\"f\"", "1", "on", "0x1F", "g:h", "-i", "j#k", "l ", "\"\"",
        "null", "<<", "? m", "é", "...", "&x n", "\"o\" ", "'p''q'", ".", "[r]",
    ];
    const VALUES: &[&str] = &[
        "",
        "",
        "",
        "a",
        "b c",
        "1.0",
        "no",
        "~",
        "-1",
        "-",
        "--d=e",
        "f:g",
        "h: i",
        "j:",
        "k #l",
        "m#n",
        "# o",
        "\"p\"",
        "\"q\"#r",
        "\"s\" #t",
        "\"u\\n\"",
        "\"v\\/\"",
        "'w'",
        "'x''y'",
        "'\\'",
        "{}",
        "[]",
        "{} #",
        "[]a",
        "[b, c]",
        "{d: e}",
        "[f,",
        "g]",
        "\"h",
        "i\"",
        "'j",
        "k'",
        "|",
        "|-",
        "|+",
        "|2",
        "|1-",
        ">",
        ">+",
        "&x",
        "&x l",
        "*x",
        "!!str 1",
        "!!map",
        ".inf",
        "é",
        "${M}",
        "n  ",
        "<<",
        "%",
        "...",
        "o\tp",
        "q\rr",
        "\"a\" b",
        "\"a\": b",
        "a, b]",
        "\u{feff}",
        "a\u{a0}",
        "a\u{2028}b",
        "'\u{2028}'",
        "a\u{3000}#b",
    ];

    /// Lines that mostly fit together. The first choices of each list are the commonest.
    fn random_document(random: &mut fastrand::Rng) -> String {
        let pick = |random: &mut fastrand::Rng, all: &[&'static str]| {
            let among = if random.u8(..4) == 0 { all.len() } else { 6 };
            all[random.usize(..among)]
        };
        let line_break = if random.u8(..8) == 0 { "\r\n" } else { "\n" };
        let mut text = String::new();
        let mut columns = vec![random.usize(..2)];
        for _ in 0..random.usize(1..7) {
            match random.u8(..8) {
                0 | 1 => columns.push(columns[columns.len() - 1] + random.usize(1..4)),
                2 if columns.len() > 1 => columns.truncate(columns.len() - 1),
                3 => {
                    text += &[
                        " ".repeat(random.usize(..6)),
                        pick(random, VALUES).into(),
                        line_break.into(),
                    ]
                    .concat()
                }
                _ => {}
            }
            text += &" ".repeat(columns[columns.len() - 1]);
            while random.u8(..4) == 0 {
                text += "- ";
                columns.push(columns[columns.len() - 1] + 2);
            }
            if random.u8(..6) != 0 {
                text += &format!("{}: ", pick(random, KEYS));
            }
            text += pick(random, VALUES);
            if random.bool() {
                text.truncate(text.trim_end_matches(' ').len());
            }
            text += line_break;
        }
        if random.u8(..4) == 0 { text.trim_end().to_owned() } else { text }
    }

    /// Whether the outline could be read. If so, the loader must agree.
    fn is_read_alike(text: &str) -> bool {
        let arena = &Arena::new();
        let Some(outlined) = OutlineReader::new(arena).document(text) else { return false };
        let loaded = Loader::new(arena, Aliased::default()).document(text, 0);
        assert_eq!(loaded.map(json::write).ok(), Some(json::write(outlined)), "{text:?}");
        true
    }

    #[test]
    fn what_is_read_by_its_outline_is_what_the_loader_reads() {
        let cases = 30_000;
        let mut random = fastrand::Rng::with_seed(1);
        let read = (0..cases).filter(|_| is_read_alike(&random_document(&mut random))).count();
        assert!(read > cases / 10, "only {read} were read");
    }

    #[test]
    fn reads_what_kubectl_and_helm_print() {
        let text =
            "# Source: a\nb:\n- c: |2\n     d\n\n  e: [f, \"g\"]\n- - 'h\n    i'\nj: {} # k\n";
        assert!(is_read_alike(text));
        assert!(is_read_alike(&text.replace('\n', "\r\n")));
    }

    #[test]
    fn keeps_the_limit_on_nesting() {
        for depth in MAX_DEPTH - 3..MAX_DEPTH + 2 {
            for last in ["a", "[]", "[[a]]"] {
                let was_read = is_read_alike(&format!("{}{last}", "- ".repeat(depth)));
                assert!(was_read || depth > MAX_DEPTH - 3);
            }
        }
    }
}
