//! Block-style YAML that kubectl reads back as the same value.

use std::fmt::Write;

use super::scalar::Scalar;
use crate::document::{Node, json};

/// A parser looks only 1,024 characters ahead for the `:` after a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// One YAML document, with keys in the tree's order and a final newline.
pub fn write(node: Node<'_>) -> String {
    write_with_offsets(node).0
}

/// A string of one line as it stands in a list, with quotes only if it needs them.
pub(crate) fn write_item(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    write_string(&mut out, text);
    out
}

/// Several documents with `---` between them. A null one is left out, as a reader would drop it.
pub fn write_stream(documents: &[Node<'_>]) -> String {
    let texts = documents.iter().filter(|document| !document.is_null()).map(|&it| write(it));
    texts.collect::<Vec<_>>().join("---\n")
}

/// As [`write()`], with the offset at which each member and item starts, parents first.
pub fn write_with_offsets(node: Node<'_>) -> (String, Vec<usize>) {
    let (mut out, mut offsets) = (String::new(), Vec::new());
    match node {
        Node::Str(text) => write_quoted(&mut out, text),
        _ => write_node(&mut out, &mut offsets, node, 0),
    }
    out.push('\n');
    (out, offsets)
}

/// Writes `node` from the current column on. Its further lines start at `indent`.
fn write_node(out: &mut String, offsets: &mut Vec<usize>, node: Node<'_>, indent: usize) {
    match node {
        Node::Map(map) if !map.is_empty() => {
            for (index, member) in map.iter().enumerate() {
                if index > 0 {
                    new_line(out, indent);
                }
                offsets.push(out.len());
                write_key(out, member.key, indent);
                let inner = match member.value {
                    Node::List(list) if !list.is_empty() => Some(indent),
                    Node::Map(map) if !map.is_empty() => Some(indent + 2),
                    _ => None,
                };
                match inner {
                    Some(inner) => new_line(out, inner),
                    None => out.push(' '),
                }
                write_node(out, offsets, member.value, inner.unwrap_or(indent + 2));
            }
        }
        Node::List(list) if !list.is_empty() => {
            for (index, item) in list.into_iter().enumerate() {
                if index > 0 {
                    new_line(out, indent);
                }
                offsets.push(out.len());
                out.push_str("- ");
                write_node(out, offsets, item, indent + 2);
            }
        }
        Node::Str(text) if suits_a_block(text) => write_block(out, text, indent),
        Node::Str(text) => write_string(out, text),
        Node::Map(_) => out.push_str("{}"),
        Node::List(_) => out.push_str("[]"),
        _ => json::write_into(out, node),
    }
}

fn new_line(out: &mut String, indent: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', indent));
}

fn write_key(out: &mut String, key: &str, indent: usize) {
    let start = out.len();
    write_string(out, key);
    if out.len() - start > LONGEST_SIMPLE_KEY {
        out.insert_str(start, "? ");
        new_line(out, indent);
    }
    out.push(':');
}

fn write_string(out: &mut String, text: &str) {
    if needs_no_quotes(text) { out.push_str(text) } else { write_quoted(out, text) }
}

fn needs_no_quotes(text: &str) -> bool {
    let starts_safely = match text.as_bytes() {
        // Other readers see dates, times and huge numbers where kubectl sees text: `100m` is safe.
        [b'0'..=b'9', ..] => {
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.')
                && text.ends_with(|last: char| last.is_ascii_alphabetic())
                && !text.starts_with("0x")
        }
        [b'-', b'-', letter, ..] | [b'-', letter, ..] if letter.is_ascii_alphabetic() => true,
        [first, ..] => first.is_ascii_alphabetic() || matches!(first, b'/' | b'$' | b'_'),
        [] => false,
    };
    starts_safely
        && text.chars().all(is_printable)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && matches!(Scalar::plain(text), Scalar::Str(_))
}

/// Whether a character may stand for itself, both in YAML and on a terminal.
fn is_printable(character: char) -> bool {
    !matches!(character,
        '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202f}'
        | '\u{2060}'..='\u{206f}' | '\u{61c}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            _ if is_printable(character) => out.push(character),
            _ => _ = write!(out, "\\u{:04x}", u32::from(character)),
        }
    }
    out.push('"');
}

/// Several lines, with no white space at either end that a block would need indicators for.
fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.strip_suffix('\n').unwrap_or(text).ends_with([' ', '\t', '\n'])
        && text.chars().all(|character| matches!(character, '\n' | '\t') || is_printable(character))
}

fn write_block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
    for line in text.lines() {
        new_line(out, if line.is_empty() { 0 } else { indent });
        out.push_str(line);
    }
}
