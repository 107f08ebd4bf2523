//! A document in block style, read line by line, which is several times faster than by events.
//!
//! This knows only indentation, and values that stand on one line as they are meant. For any other
//! value the [`Loader`] gets that member's or item's lines. Where that is not enough, as with an
//! anchor or a mistake, the answer is `None`, and the loader reads the whole document.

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
    /// Before the line break.
    line_end: usize,
}

/// What stands at the start of some text.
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
        while line_start < bytes.len() {
            let indentation = bytes[line_start..].iter().take_while(|&&byte| byte == b' ').count();
            let at = line_start + indentation;
            let line_end =
                memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |n| at + n);
            if at < line_end && bytes[at] != b'#' {
                self.place = Place { line_start, at, line_end };
                return;
            }
            line_start = line_end + 1;
        }
        self.place = Place { line_start: bytes.len(), at: bytes.len(), line_end: bytes.len() };
    }

    fn next_line(&mut self) {
        self.go_to_line(self.place.line_end + 1);
    }

    /// `None` at the end of the document, which so counts as less indented than any line.
    fn column(&self) -> Option<usize> {
        (self.place.at < self.source.len()).then(|| self.place.at - self.place.line_start)
    }

    fn rest_of_line(&self) -> &'a str {
        &self.source[self.place.at..self.place.line_end]
    }

    fn is_at_dash(&self) -> bool {
        matches!(self.rest_of_line().as_bytes(), b"-" | [b'-', b' ', ..])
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
        let Word { scalar, rest } = key(self.rest_of_line())?;
        let key = scalar.to_key(self.arena).ok()?;
        let value = if is_blank(rest) {
            self.next_line();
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
        let rest = &self.rest_of_line()[1..];
        if is_blank(rest) {
            self.next_line();
            return if self.column() > column {
                self.collection(depth + 1)
            } else {
                Some(Node::Null)
            };
        }
        self.place.at = self.place.line_end - rest.trim_start_matches(' ').len();
        if self.is_at_dash() || key(self.rest_of_line()).is_some() {
            return self.collection(depth + 1);
        }
        self.one_line_value(rest, column).or_else(|| only_item(self.by_loader(start, depth)?))
    }

    /// The value that `text` ends its line with, unless a line that is indented past `column` goes on.
    fn one_line_value(&mut self, text: &'a str, column: Option<usize>) -> Option<Node<'a>> {
        let text = text.trim_start_matches(' ');
        let (value, rest) = match text.split_at_checked(2) {
            Some(("{}", rest)) => (Map::EMPTY.into(), rest),
            Some(("[]", rest)) => (List::EMPTY.into(), rest),
            _ => word(text).and_then(|it| Some((it.scalar.to_value().ok()?, it.rest)))?,
        };
        self.next_line();
        (is_blank(rest) && self.column() <= column).then_some(value)
    }

    /// The collection that has only the member or item at `start`.
    fn by_loader(&mut self, start: Place, depth: usize) -> Option<Node<'a>> {
        self.place = start;
        let column = self.column();
        self.next_line();
        while self.column() > column {
            self.next_line();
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
    let trimmed = rest.trim_start_matches(' ');
    trimmed.is_empty() || trimmed.starts_with('#') && trimmed.len() < rest.len()
}

/// A key, with what follows its colon.
fn key(line: &str) -> Option<Word<'_>> {
    let Word { scalar, rest } = word(line)?;
    let rest = rest.strip_prefix(':').filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
    (line.len() - rest.len() <= MAX_KEY_BYTES).then_some(Word { scalar, rest })
}

/// A scalar that has no escape, and ends on this line.
fn word(text: &str) -> Option<Word<'_>> {
    let bytes = text.as_bytes();
    match bytes {
        &[quote @ (b'"' | b'\''), ..] => {
            let end = 1 + memchr::memchr2(quote, b'\\', &bytes[1..])?;
            let content = &text[1..end];
            let word = Word { scalar: Scalar::Str(content), rest: &text[end + 1..] };
            (bytes[end] == quote).then_some(word)
        }
        [b'.', b'.', b'.', ..] | [b'-'] | [b'-', b' ', ..] => None,
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'_' | b'$' | b'-', ..] => {
            let content = text[..plain_length(bytes)].trim_end_matches(' ');
            Some(Word { scalar: Scalar::plain(content), rest: &text[content.len()..] })
        }
        _ => None,
    }
}

/// How far a scalar with no quotes runs: to a key's colon, a comment or the end.
fn plain_length(bytes: &[u8]) -> usize {
    let ends = |&at: &usize| match bytes[at] {
        b':' => matches!(bytes.get(at + 1), None | Some(b' ')),
        _ => bytes[at - 1] == b' ',
    };
    memchr::memchr2_iter(b':', b'#', bytes).find(ends).unwrap_or(bytes.len())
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
