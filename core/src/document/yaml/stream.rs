//! From a file to its documents. kubectl cuts at every `---` line before it parses anything.

use std::borrow::Cow;
use std::ops::Range;

use super::Lines;
use super::load::Loader;
use super::outline::OutlineReader;
use super::size::Aliased;
use crate::document::limits::check_text_length;
use crate::document::{Arena, Node, json};
use crate::error::{Error, ErrorKind, Result};

/// The text of a file: UTF-8, or UTF-16 after a byte order mark.
pub fn decode_text<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<&'a str> {
    check_text_length(bytes.len())?;
    decode_file(arena, bytes)
}

/// [`decode_text`] for a text of any length.
pub fn decode_file<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<&'a str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (Cow::Borrowed(text), _, false) => Ok(text),
        (Cow::Owned(text), _, false) => Ok(arena.str(&text)),
        (text, encoding, true) => {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let problem = format!("the text is not {}; save the file as UTF-8", encoding.name());
            Err(syntax_error(&text[..at], &problem))
        }
    }
}

/// [`load_yaml`](super::load_yaml) over the document tree.
#[doc(hidden)]
pub fn load_yaml_nodes<'a>(arena: &'a Arena, text: &'a str) -> Result<Vec<Node<'a>>> {
    load_with_lines(arena, text).map(|(documents, _)| documents)
}

/// The documents, and a way to find the lines of their parts.
#[doc(hidden)]
pub fn load_with_lines<'a>(arena: &'a Arena, text: &'a str) -> Result<(Vec<Node<'a>>, Lines<'a>)> {
    check_text_length(text.len())?;
    load_whole(arena, text)
}

pub(super) fn load_whole<'a>(
    arena: &'a Arena,
    text: &'a str,
) -> Result<(Vec<Node<'a>>, Lines<'a>)> {
    let text = text.trim_start_matches('\u{feff}');
    let (mut documents, mut lines) = (Vec::new(), Lines::default());
    let (mut at, mut json_error) = (0, None);
    if text.trim_start().starts_with(['{', '[']) {
        while json_error.is_none() && !text[at..].trim_start().is_empty() {
            match json::parse_next(arena, text, &mut at) {
                Ok(document) => documents.push(document),
                // Two values in a row make it a JSON stream for good.
                Err(error) if documents.len() > 1 => return Err(error),
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) => json_error = Some(error),
            }
        }
    }
    if let Err(yaml_error) = load_stream(arena, text, at, &mut documents, &mut lines) {
        let is_punctuation = |c: char| c.is_whitespace() || matches!(c, '{' | '[');
        let meant_as_json = text[at..].trim_start_matches(is_punctuation).starts_with('"');
        let is_syntax = yaml_error.kind() == ErrorKind::Syntax;
        return Err(json_error.filter(|_| meant_as_json && is_syntax).unwrap_or(yaml_error));
    }
    documents.retain(|document| !document.is_null());
    Ok((documents, lines))
}

/// Reads the YAML documents of `text` from the offset `from` on.
fn load_stream<'a>(
    arena: &'a Arena,
    text: &'a str,
    from: usize,
    documents: &mut Vec<Node<'a>>,
    lines: &mut Lines<'a>,
) -> Result<()> {
    let text = checked_characters(arena, text, from)?;
    let mut loader = Loader::new(arena, Aliased::default());
    load_documents(&mut loader, text, from, documents)?;
    *lines = Lines::new(arena, text, loader.respelled);
    Ok(())
}

pub(super) fn load_documents<'a>(
    loader: &mut Loader<'a>,
    text: &'a str,
    from: usize,
    documents: &mut Vec<Node<'a>>,
) -> Result<()> {
    let mut outline = OutlineReader::new(loader.arena);
    for Range { start, end } in document_ranges(text, from) {
        let rest = text[end..].get(3..).unwrap_or_default();
        let next = rest.chars().find(|&c| matches!(c, '\n' | '\r') || !c.is_whitespace());
        if !matches!(next, None | Some('\n' | '\r' | '#')) {
            return Err(syntax_error(&text[..end], "only a comment may follow `---` on its line"));
        }
        // A file that was joined to this one may bring its byte order mark.
        let end = start + text[start..end].trim_end_matches('\u{feff}').len();
        documents.push(match outline.document(&text[start..end]) {
            Some(document) => document,
            None => loader.document(&text[..end], start)?,
        });
    }
    Ok(())
}

/// What lies between the `---` lines of `text`, from the offset `from` on.
pub(super) fn document_ranges(text: &str, from: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = Some(from);
    let separator = memchr::memmem::Finder::new("---");
    std::iter::from_fn(move || {
        let (bytes, first) = (text.as_bytes(), start?);
        let starts_line = |&at: &usize| {
            let before = text[first..at].trim_end_matches('\u{feff}');
            before.is_empty() || before.ends_with(['\n', '\r'])
        };
        let dashes = separator.find_iter(&bytes[first..]);
        let end = dashes.map(|offset| first + offset).find(starts_line);
        start = end.map(|end| {
            let length = bytes[end..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            length.map_or(bytes.len(), |length| end + length + 1)
        });
        let end = end.unwrap_or(bytes.len());
        Some(first..end)
    })
}

/// Refuses what YAML cannot hold unescaped, and ends a line at U+0085 as YAML 1.1 does.
pub(super) fn checked_characters<'a>(
    arena: &'a Arena,
    text: &'a str,
    from: usize,
) -> Result<&'a str> {
    // With no early exit, this loop takes many bytes at a time.
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    if text.as_bytes()[from..].iter().fold(true, |all, byte| all & is_plain(byte)) {
        return Ok(text);
    }
    let mut has_next_line = false;
    for (offset, character) in text[from..].char_indices() {
        let at = from + offset;
        let problem = match character {
            '\t' | '\n' | '\r' | ' '..='~' => continue,
            '\u{85}' => {
                has_next_line = true;
                continue;
            }
            '\0' => {
                "a NUL character; if the file is UTF-16 with no byte order mark, save it as UTF-8"
            }
            '\0'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                "a control character; write it as an escape in double quotes"
            }
            // kubectl ends a line here and drops the white space around it. Our parser would not.
            '\u{2028}' | '\u{2029}'
                if text[..at].ends_with([' ', '\t', '\n', '\r'])
                    || text[at + character.len_utf8()..].starts_with([' ', '\t', '\n', '\r']) =>
            {
                "a Unicode line separator; write it as \\u2028 or \\u2029 in double quotes"
            }
            _ => continue,
        };
        return Err(syntax_error(&text[..at], problem));
    }
    if !has_next_line {
        return Ok(text);
    }
    Ok(arena.str(&[&text[..from], &text[from..].replace('\u{85}', "\n")].concat()))
}

#[cold]
pub(super) fn syntax_error(before: &str, problem: &str) -> Error {
    Error::new(ErrorKind::Syntax, format!("invalid YAML at {}: {problem}", place(before)))
        .on_line(line_after(before))
}

#[cold]
pub(super) fn limit_error(before: &str, error: Error) -> Error {
    error.in_context(format_args!("at {}", place(before))).on_line(line_after(before))
}

fn line_after(before: &str) -> usize {
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// The line and column that follow the text `before`.
fn place(before: &str) -> String {
    let line = line_after(before);
    let column = 1 + before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
    format!("line {line}, column {column}")
}
