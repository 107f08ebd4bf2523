//! A quick pass that follows only the outline of a YAML text, to refuse one that is past a limit.
//!
//! The parser is many times slower and builds a tree, so it would take many seconds to reach an
//! excess at the end of a long text. Syntax is left to it, and it checks the limits again.

use super::size::{Aliased, Size, check_depth};
use crate::document::hash::HashMap;
use crate::error::Result;

/// An index into `anchored`.
type Anchor = Option<usize>;

#[derive(Default)]
pub(super) struct Survey<'t> {
    text: &'t [u8],
    at: usize,
    line_start: usize,
    /// The innermost open collection, and those around it.
    inner: Collection,
    outer: Vec<Collection>,
    /// The latest anchor of each name.
    anchors: HashMap<&'t [u8], usize>,
    anchored: Vec<Size>,
    /// An anchor whose node has not begun.
    pending: Anchor,
    aliased: Aliased,
}

#[derive(Clone, Copy, Default)]
struct Collection {
    style: Style,
    /// What belongs to a block collection stands in this column or further right, counted from one.
    column: usize,
    anchor: Anchor,
    size: Size,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Document,
    BlockList,
    BlockMap,
    Brackets,
    Braces,
    /// The map without braces in `[key: value]`.
    Pair,
}

impl<'t> Survey<'t> {
    /// The size of one more document.
    #[inline(never)]
    pub(super) fn document(&mut self, text: &'t str) -> Result<Size> {
        (self.text, self.at, self.line_start) = (text.as_bytes(), 0, 0);
        (self.inner, self.pending) = (Collection::default(), None);
        if !self.anchors.is_empty() {
            self.anchors = HashMap::default();
        }
        while let Some(byte) = self.next_token() {
            let column = self.at - self.line_start + 1;
            let indicator = self.is_blank(self.at + 1).then_some(byte);
            while self.inner.column > column
                || (self.is_in(Style::BlockList, column) && indicator != Some(b'-'))
            {
                self.end();
            }
            match indicator {
                Some(b'-') => self.entry(Style::BlockList, column, 1)?,
                Some(b'?') => self.entry(Style::BlockMap, column, 2)?,
                Some(b':') => self.entry(Style::BlockMap, column, 0)?,
                _ => self.block_node(column)?,
            }
        }
        while !self.outer.is_empty() {
            self.end();
        }
        Ok(Size { height: self.inner.size.height.saturating_sub(1), ..self.inner.size })
    }

    /// Where in the document a limit was passed.
    pub(super) fn offset(&self) -> usize {
        self.at
    }

    fn is_in(&self, style: Style, column: usize) -> bool {
        self.inner.style == style && self.inner.column == column
    }

    /// Takes the indicator of an item or a member, which may be the first of its collection.
    #[inline(always)]
    fn entry(&mut self, style: Style, column: usize, parts: usize) -> Result<()> {
        if !self.is_in(style, column) {
            self.begin(style, column)?;
        }
        self.inner.size.parts += parts;
        self.pending = None;
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, style: Style, column: usize) -> Result<()> {
        check_depth(self.outer.len() + 1)?;
        let new = Collection { style, column, anchor: self.pending.take(), size: Size::COLLECTION };
        self.outer.push(std::mem::replace(&mut self.inner, new));
        Ok(())
    }

    #[inline(always)]
    fn end(&mut self) {
        let outer = self.outer.pop().unwrap_or_default();
        let Collection { anchor, size, .. } = std::mem::replace(&mut self.inner, outer);
        self.add(size, anchor);
    }

    #[inline(always)]
    fn add(&mut self, size: Size, anchor: Anchor) {
        self.inner.size.include(size);
        self.pending = None;
        if let Some(anchor) = anchor {
            self.anchored[anchor] = size;
        }
    }

    /// A key or a value outside brackets. An anchor on a line of its own is the map's, not the key's.
    fn block_node(&mut self, column: usize) -> Result<()> {
        let mut own = None;
        while let Some(b'&' | b'!') = self.peek() {
            own = self.property()?.or(own);
            self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
        }
        let start = self.at;
        let mut size = match self.peek() {
            None | Some(b'\n' | b'\r' | b'#') => {
                self.pending = own.or(self.pending);
                return Ok(());
            }
            Some(b'[' | b'{') => {
                self.pending = own.or(self.pending);
                return self.flow();
            }
            Some(b'*') => self.alias()?,
            Some(quote @ (b'"' | b'\'')) => self.quoted(quote),
            Some(b'|' | b'>') => {
                self.skip_while(|byte| !is_break(byte));
                Size::default()
            }
            Some(_) => self.plain::<false>(),
        };
        self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
        if self.peek() == Some(b':') {
            self.entry(Style::BlockMap, column, 2)?;
        } else {
            own = own.or(self.pending);
            if !matches!(self.text[start], b'*' | b'"' | b'\'') {
                size.bytes += self.deeper_lines(matches!(self.text[start], b'|' | b'>'));
            }
        }
        self.add(size, own);
        Ok(())
    }

    /// From an opening bracket through the one that closes it.
    fn flow(&mut self) -> Result<()> {
        let depth = self.outer.len();
        // What the next token adds, if it is the first of an item or a member.
        let mut parts = 0;
        while let Some(byte) = self.next_token() {
            if let b',' | b']' | b'}' = byte {
                if self.inner.style == Style::Pair {
                    self.end();
                }
                if byte != b',' {
                    self.end();
                }
                (self.at, self.pending) = (self.at + 1, None);
                if self.outer.len() <= depth {
                    break;
                }
                parts = if byte == b',' { self.parts_of_entry() } else { 0 };
                continue;
            }
            self.inner.size.parts += std::mem::take(&mut parts);
            let size = match byte {
                b'[' | b'{' => {
                    self.begin(if byte == b'[' { Style::Brackets } else { Style::Braces }, 0)?;
                    (self.at, parts) = (self.at + 1, self.parts_of_entry());
                    continue;
                }
                b':' | b'?' => {
                    (self.at, self.pending) = (self.at + 1, None);
                    if self.inner.style == Style::Brackets {
                        self.begin(Style::Pair, 0)?;
                        self.inner.size.parts = 2;
                    }
                    continue;
                }
                b'&' | b'!' => {
                    self.pending = self.property()?.or(self.pending);
                    continue;
                }
                b'*' => self.alias()?,
                b'"' | b'\'' => self.quoted(byte),
                _ => self.plain::<true>(),
            };
            self.add(size, self.pending);
        }
        Ok(())
    }

    fn parts_of_entry(&self) -> usize {
        1 + usize::from(self.inner.style == Style::Braces)
    }

    /// Takes a tag or an anchor, which stands for null until its node ends.
    fn property(&mut self) -> Result<Anchor> {
        if self.peek() == Some(b'!') {
            let is_verbatim = self.text.get(self.at + 1) == Some(&b'<');
            self.skip_while(|byte| byte > b' ' && (is_verbatim || !is_flow_indicator(byte)));
            return Ok(None);
        }
        self.aliased.add_anchor()?;
        let (name, anchor) = (self.name(), self.anchored.len());
        self.anchors.insert(name, anchor);
        self.anchored.push(Size::default());
        Ok(Some(anchor))
    }

    fn alias(&mut self) -> Result<Size> {
        let start = self.at;
        let name = self.name();
        let size = self.anchors.get(name).map(|&anchor| self.anchored[anchor]).unwrap_or_default();
        self.aliased.add_alias(size, self.outer.len()).inspect_err(|_| self.at = start)?;
        Ok(size)
    }

    fn name(&mut self) -> &'t [u8] {
        let start = self.at + 1;
        self.skip_while(|byte| byte > b' ' && !is_flow_indicator(byte));
        &self.text[start..self.at]
    }

    /// A doubled `'` reads as two strings in a row.
    fn quoted(&mut self, quote: u8) -> Size {
        let start = self.at;
        while self.peek() == Some(quote) && (quote == b'\'' || self.at == start) {
            self.at += 1;
            while let Some(byte) = self.peek() {
                self.at += 1 + usize::from(byte == b'\\' && quote == b'"');
                if byte == quote {
                    break;
                }
            }
        }
        self.at = self.at.min(self.text.len());
        Size::scalar(self.at - start)
    }

    /// An unquoted scalar. Outside brackets, only its first line.
    #[inline(always)]
    fn plain<const IN_FLOW: bool>(&mut self) -> Size {
        let rest = &self.text[self.at..];
        let ends_key = |&next: &u8| next <= b' ' || (IN_FLOW && is_flow_indicator(next));
        let (mut at, mut length) = (0, 0);
        while let Some(&byte) = rest.get(at) {
            match byte {
                b'-'..=b'9' | b'a'..=b'z' => length = at + 1,
                b',' | b'[' | b']' | b'{' | b'}' if IN_FLOW => break,
                b'\n' | b'\r' if !IN_FLOW => break,
                b':' if rest.get(at + 1).is_none_or(ends_key) => break,
                b'#' if length < at => break,
                ..=b' ' => {}
                _ => length = at + 1,
            }
            at += 1;
        }
        self.at += at;
        Size::scalar(length)
    }

    /// Takes the lines that continue a scalar, whatever they hold, and counts their text.
    #[inline(always)]
    fn deeper_lines(&mut self, is_block_scalar: bool) -> usize {
        let mut bytes = 0;
        loop {
            let rest = self.at;
            self.skip_while(|byte| !is_break(byte));
            if is_block_scalar {
                bytes += self.at - rest;
            }
            while self.peek().is_some_and(is_break) {
                self.at += 1;
                self.line_start = self.at;
                self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
            }
            match self.peek() {
                Some(b'#') if !is_block_scalar => {}
                None => return bytes,
                _ if self.at - self.line_start < self.inner.column => return bytes,
                _ if is_block_scalar => {}
                _ => bytes += self.plain::<false>().bytes,
            }
        }
    }

    /// The first byte after white space and comments.
    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b'\n' | b'\r' => (self.at, self.line_start) = (self.at + 1, self.at + 1),
                ..=b' ' => self.at += 1,
                b'#' => self.skip_while(|byte| !is_break(byte)),
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    #[inline(always)]
    fn is_blank(&self, at: usize) -> bool {
        self.text.get(at).is_none_or(|&byte| byte <= b' ')
    }

    #[inline(always)]
    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        let mut at = self.at;
        while self.text.get(at).is_some_and(|&byte| skips(byte)) {
            at += 1;
        }
        self.at = at;
    }
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

#[cfg(test)]
mod tests {
    use super::super::load::Loader;
    use super::Survey;
    use crate::document::Arena;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "\n", "\n", "\n ", "\n  ", "\n  ", "\n    ", "\r\n", " ", "\t", "- ", "- ", "-", "? ", ": ", ":",
        "a: ", "b:", "k:\n", "k:\n  ", "c", "d e", "é", "[", "[", "]", "]", "{", "}", ", ", ",", "[]", "{}",
        "[a: ", "&x ", "&y", "*x", "*y ", "!t ", "!!str", "!<a,[> ", "\"", "\"[\\\"\"", "\\", "'", "'[''{'",
        "|\n  ", ">-\n ", "|2", " #", "#", " # [", "<<: ",
    ];

    /// If the survey saw more than there is, it could refuse a good text. If less, it would be late.
    #[test]
    fn it_finds_the_size_that_the_parser_finds() {
        let (mut rng, mut valid) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            // Growing a text that is still valid reaches deeper than choosing one blindly.
            let mut text = String::new();
            for _ in 0..100 {
                let mut grown = text.clone();
                for _ in 0..rng.usize(1..4) {
                    let at = grown.floor_char_boundary(rng.usize(..=2 * grown.len()));
                    grown.insert_str(at, PIECES[rng.usize(..PIECES.len())]);
                }
                let seen = Survey::default().document(&grown).unwrap();
                let arena = Arena::new();
                let Ok((_, real)) = Loader::new(&arena).document(&grown, 0) else { continue };
                // A document never holds `---`, and the parser sees `\'` respelled.
                if grown.contains("---") || grown.contains("\\'") {
                    continue;
                }
                assert_eq!((seen.height, seen.parts), (real.height, real.parts), "{grown:?}");
                // The survey counts the comments that end a block scalar as its text.
                assert!(seen.bytes <= real.bytes || grown.contains('#'), "{grown:?}");
                (text, valid) = (grown, valid + 1);
            }
        }
        assert!(valid > 5000, "{valid}");
    }
}
