//! One step of a path (`fieldpath.PathElement`), spelled as `SerializePathElement` spells it.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::document::{Arena, ArenaString, Map, Node, json, same_name, value};
use crate::path::Segment;
use crate::sort::Sort;

/// What an element names: `f:`, `k:`, `v:` or `i:` in FieldsV1. The server sorts them in this
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum ElementKind {
    Field,
    Key,
    Value,
    Index,
}

/// A field's name, or canonical JSON for a list item: equal elements have equal text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PathElement<'a> {
    pub(super) kind: ElementKind,
    pub(super) text: &'a str,
}

impl<'a> PathElement<'a> {
    pub(crate) const fn field(name: &'a str) -> Self {
        Self { kind: ElementKind::Field, text: name }
    }

    /// As `==`, but quicker.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is(self, other: PathElement<'_>) -> bool {
        self.kind == other.kind && same_name(self.text, other.text)
    }

    /// An item of a keyed list, from its key fields in sorted order. It needs at least one.
    #[inline]
    pub(super) fn key<'k>(
        arena: &'a Arena,
        fields: impl Iterator<Item = (&'k str, Node<'k>)>,
    ) -> Option<Self> {
        let mut text = arena.string(48);
        for (name, value) in fields {
            text.push(if text.is_empty() { '{' } else { ',' });
            push_string(&mut text, name, false);
            text.push(':');
            push_value(&mut text, value);
        }
        if text.is_empty() {
            return None;
        }
        text.push('}');
        Some(Self { kind: ElementKind::Key, text: text.leak() })
    }

    /// The same, from its key fields in any order.
    pub(crate) fn of_key_fields(arena: &'a Arena, fields: Map<'_>) -> Option<Self> {
        let mut fields = arena.collect(fields.into_iter().map(|field| (field.key, field.value)));
        fields.order_by_key(|field| field.0);
        Self::key(arena, fields.into_iter())
    }

    /// A member of a set.
    pub(super) fn value(arena: &'a Arena, value: Node<'_>) -> Self {
        Self::spelled(arena, ElementKind::Value, value)
    }

    pub(super) fn spelled(arena: &'a Arena, kind: ElementKind, value: Node<'_>) -> Self {
        let mut text = arena.string(48);
        push_value(&mut text, value);
        Self { kind, text: text.leak() }
    }

    /// `None` when the segment is a key with no fields, or holds an integer past 64 bits.
    pub(crate) fn from_segment(arena: &'a Arena, segment: &Segment) -> Option<Self> {
        Some(match segment {
            Segment::Field(name) => Self::field(arena.str(name)),
            Segment::Value(member) => Self::value(arena, value::read(arena, member).ok()?),
            Segment::Index(index) => {
                Self::spelled(arena, ElementKind::Index, Node::Int(i64::try_from(*index).ok()?))
            }
            Segment::Key(fields) => {
                let read = fields.iter().map(|(name, key)| Ok((&**name, value::read(arena, key)?)));
                let mut fields = arena.try_collect(read).ok()?;
                fields.order_by_key(|field| field.0);
                Self::key(arena, fields.into_iter())?
            }
        })
    }

    pub(crate) fn segment(self) -> Segment {
        let arena = Arena::new();
        let parsed = || json::parse(&arena, self.text).unwrap_or(Node::Null);
        match self.kind {
            ElementKind::Field => self.text.into(),
            ElementKind::Index => Segment::Index(self.text.parse().unwrap_or_default()),
            ElementKind::Value => Segment::Value(value::write(parsed())),
            ElementKind::Key => value::key_segment(parsed().as_map().unwrap_or(Map::EMPTY)),
        }
    }
}

#[inline]
fn push_value(text: &mut ArenaString<'_>, value: Node<'_>) {
    match value {
        Node::Str(string) => push_string(text, string, true),
        Node::Int(integer) => text.push_str(itoa::Buffer::new().format(integer)),
        _ => text.push_str(&json::write_like_go(value)),
    }
}

/// Whether the byte never needs an escape. 0xe2 may, as it is the first byte of U+2028 and U+2029.
#[inline]
pub(super) fn is_plain(byte: u8) -> bool {
    const PLAIN: [bool; 256] = {
        let mut plain = [false; 256];
        let mut byte = 0x20;
        while byte < 256 {
            plain[byte] = !matches!(byte as u8, b'"' | b'\\' | b'<' | b'>' | b'&' | 0xe2);
            byte += 1;
        }
        plain
    };
    PLAIN[usize::from(byte)]
}

/// The server escapes HTML in values but not in names, and has no short form for `\b` or `\f`.
#[inline]
fn push_string(text: &mut ArenaString<'_>, string: &str, escape_html: bool) {
    text.push('"');
    if string.bytes().all(is_plain) {
        text.push_str(string);
    } else {
        string.chars().for_each(|character| push_escaped(text, character, escape_html));
    }
    text.push('"');
}

#[cold]
fn push_escaped(text: &mut ArenaString<'_>, character: char, escape_html: bool) {
    let is_html = matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().for_each(|c| text.push(c)),
        _ if character < ' ' || (is_html && escape_html) => {
            let _ = write!(text, "\\u{:04x}", u32::from(character));
        }
        _ => text.push(character),
    }
}

/// The order of `PathElement.Compare`, in which the server lists conflicts. It compares values, not
/// their text, so port 80 comes before port 443.
impl Ord for PathElement<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        let (a, b) = (self.text, other.text);
        match (self.kind, other.kind) {
            // Sibling fields mostly differ in their first letter, and two sets mostly have the same ones.
            (ElementKind::Field, ElementKind::Field) => {
                let first = |name: &str| name.as_bytes().first().copied().unwrap_or(0);
                first(a).cmp(&first(b)).then_with(|| cmp_names(a, b))
            }
            (mine, theirs) => mine.cmp(&theirs).then_with(|| cmp_items(a, b)),
        }
    }
}

#[inline(never)]
fn cmp_names(a: &str, b: &str) -> Ordering {
    if same_name(a, b) { Ordering::Equal } else { a.cmp(b) }
}

#[inline(never)]
fn cmp_items(a: &str, b: &str) -> Ordering {
    if same_name(a, b) {
        return Ordering::Equal;
    }
    cmp_plain(a.as_bytes(), b.as_bytes()).unwrap_or_else(|| cmp_by_sort_keys(a, b))
}

#[cold]
fn cmp_by_sort_keys(a: &str, b: &str) -> Ordering {
    SortKeys::of(a).cmp(SortKeys::of(b)).then_with(|| a.cmp(b))
}

/// The order of two canonical texts that first differ inside a string or a key's small positive
/// integer, with no escape up to there.
fn cmp_plain(a: &[u8], b: &[u8]) -> Option<Ordering> {
    const BY_NAME: &[u8] = br#"{"name":""#;
    let mut in_string = a.starts_with(BY_NAME) && b.starts_with(BY_NAME);
    let start = if in_string { BY_NAME.len() } else { 0 };
    for at in start..a.len().min(b.len()) {
        let (mine, theirs) = (a[at], b[at]);
        if mine == b'\\' || theirs == b'\\' {
            break;
        }
        if mine != theirs && in_string {
            return Some((mine != b'"', mine).cmp(&(theirs != b'"', theirs)));
        }
        if mine != theirs {
            let colon = a[..at].iter().rposition(|byte| !byte.is_ascii_digit());
            let value = colon.filter(|&colon| a[colon] == b':')? + 1;
            return Some(small_integer(&a[value..])?.cmp(&small_integer(&b[value..])?))
                .filter(|order| order.is_ne());
        }
        in_string ^= mine == b'"';
    }
    None
}

/// The count and the digits of a leading integer with no sign, which together sort as its size does.
fn small_integer(text: &[u8]) -> Option<(usize, &[u8])> {
    let length = text.iter().position(|byte| !byte.is_ascii_digit())?;
    matches!((length, text[length]), (1..=15, b',' | b'}')).then(|| (length, &text[..length]))
}

impl PartialOrd for PathElement<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Reads canonical JSON as a series of sort keys, so that two texts can be compared without parsing
/// them. Strings then sort by their unescaped bytes, numbers by size, and a key with fewer fields
/// first.
struct SortKeys<'a> {
    rest: &'a [u8],
    in_string: bool,
}

impl<'a> SortKeys<'a> {
    fn of(text: &'a str) -> Self {
        Self { rest: text.as_bytes(), in_string: false }
    }

    fn number(&self) -> (i64, usize) {
        let length = self.rest.iter().take_while(|byte| !b",]}".contains(byte)).count();
        let text = str::from_utf8(&self.rest[..length]).unwrap_or_default();
        let size = text.parse().unwrap_or_else(|_| text.parse::<f64>().map_or(0, |n| n as i64));
        (size, length)
    }
}

impl Iterator for SortKeys<'_> {
    type Item = (u8, i64);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        const END: (u8, i64) = (0, 0);
        let text = |byte: u8| (2, i64::from(byte));
        let (unit, length) = match (self.in_string, self.rest) {
            (_, []) => return None,
            (was_in_string, [b'"', ..]) => {
                self.in_string = !was_in_string;
                (if was_in_string { END } else { text(b'"') }, 1)
            }
            (true, &[b'\\', b'u', _, _, high, low, ..]) => {
                let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or_default() as u8;
                (text(digit(high) * 16 + digit(low)), 6)
            }
            (true, [b'\\', b'n', ..]) => (text(b'\n'), 2),
            (true, [b'\\', b'r', ..]) => (text(b'\r'), 2),
            (true, [b'\\', b't', ..]) => (text(b'\t'), 2),
            (true, &[b'\\', byte, ..]) => (text(byte), 2),
            (false, [b'}' | b']', ..]) => (END, 1),
            (false, [b'-' | b'0'..=b'9', ..]) => {
                let (size, length) = self.number();
                ((1, size), length)
            }
            (_, &[byte, ..]) => (text(byte), 1),
        };
        self.rest = &self.rest[length..];
        Some(unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_order_of_keys_is_that_of_their_sort_keys() {
        let values = [
            "0",
            "9",
            "80",
            "443",
            "8080",
            "-1",
            "-20",
            "1.5",
            "1e+21",
            "9007199254740993",
            "true",
            r#""""#,
            r#""a""#,
            r#""a b""#,
            r#""a:1,""#,
            r#""a:20,""#,
            r#""a\"""#,
            "[1,2]",
            "[1,10]",
        ];
        let mut keys = Vec::new();
        for (name, first) in ["name", "port", "a:5,"].iter().flat_map(|it| values.map(|v| (it, v)))
        {
            keys.push(format!(r#"{{"{name}":{first}}}"#));
            keys.extend(values[..6].iter().map(|it| format!(r#"{{"{name}":{first},"z":{it}}}"#)));
        }
        for (a, b) in keys.iter().flat_map(|a| keys.iter().map(move |b| (a, b))) {
            assert_eq!(cmp_items(a, b), cmp_by_sort_keys(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn members_are_spelled_and_ordered_as_the_server_does() {
        let arena = Arena::new();
        let list = r#"[-1,9,80.0,443,"","\b","a","a b","a\"","a<","ab","é",false,true]"#;
        let list = json::parse(&arena, list).ok().and_then(Node::as_list).expect("a list");
        let elements: Vec<_> =
            list.into_iter().map(|item| PathElement::value(&arena, item)).collect();
        assert!(elements.is_sorted());
        let texts: Vec<_> = elements.iter().map(|element| element.text).collect();
        let expected = r#"-1 9 80 443 "" "\u0008" "a" "a b" "a\"" "a\u003c" "ab" "é" false true"#;
        assert_eq!(texts.join(" "), expected);
    }
}
