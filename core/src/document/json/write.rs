//! Compact JSON out.

use std::fmt::Write;

use super::scan::{copy_plain, is_plain};
use super::write_edit::write_edit;
use crate::document::node::SourceIs;
use crate::document::{List, Map, Member, Node};
use crate::sort::Sort;

/// Up to here, a wrong guess of a result's length costs less than measuring it.
const MAX_GUESSED_BYTES: usize = 64 << 10;

/// Compact JSON, with keys in the tree's order.
pub fn write(node: Node<'_>) -> String {
    // An edit mostly stays about as long as it was.
    let unedited = node.as_map().filter(|map| map.0.source_is == SourceIs::Unedited);
    let length = match unedited.map(|map| map.0.source.len()) {
        Some(length @ 1..=MAX_GUESSED_BYTES) => length + length / 4 + 256,
        // The margin is for escapes.
        _ => rough_length(node) / 16 * 17 + 32,
    };
    let mut out = String::with_capacity(length);
    write_into(&mut out, node);
    out
}

/// Appends what [`write()`] returns.
pub fn write_into(out: &mut String, node: Node<'_>) {
    write_node::<false>(out, node);
}

/// The bytes that Go's encoder writes for a map: sorted keys, and `<`, `>` and `&` escaped.
pub(crate) fn write_like_go(node: Node<'_>) -> String {
    let mut sorted = String::with_capacity(rough_length(node) / 16 * 17 + 32);
    write_node::<true>(&mut sorted, node);
    // These stand only inside strings.
    if sorted.is_ascii() && memchr::memchr3(b'<', b'>', b'&', sorted.as_bytes()).is_none() {
        return sorted;
    }
    let mut escaped = String::with_capacity(sorted.len() + 32);
    for character in sorted.chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write_rare_escape(&mut escaped, character),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[inline]
fn rough_length(node: Node<'_>) -> usize {
    match node {
        Node::Str(text) => text.len() + 2,
        Node::List(list) if list.0.verbatim => list.0.source.len(),
        Node::Map(map) if map.0.verbatim => map.0.source.len(),
        Node::Map(map) if map.0.source_is == SourceIs::OnlyMember => map.0.source.len() + 2,
        Node::List(_) | Node::Map(_) => rough_length_of_parts(node),
        _ => 6,
    }
}

#[inline(never)]
fn rough_length_of_parts(node: Node<'_>) -> usize {
    let mut length = 2;
    for &item in node.as_list().map_or(&[][..], List::items) {
        length += rough_length(item) + 1;
    }
    for member in node.as_map().map_or(&[][..], Map::members) {
        length += member.key.len() + rough_length(member.value) + 4;
    }
    length
}

pub(super) fn write_node<const SORTED: bool>(out: &mut String, node: Node<'_>) {
    match node {
        Node::Null => out.push_str("null"),
        Node::Bool(value) => out.push_str(if value { "true" } else { "false" }),
        Node::Int(value) => out.push_str(itoa::Buffer::new().format(value)),
        Node::Float(value) => write_float(out, value),
        Node::Str(text) => write_string(out, text),
        Node::List(list) if !SORTED && list.0.verbatim => out.push_str(list.0.source),
        Node::Map(map) if !SORTED && map.0.verbatim => out.push_str(map.0.source),
        Node::List(list) => {
            out.push('[');
            for (index, item) in list.into_iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                match item {
                    Node::Map(map) if !SORTED && map.0.source_is == SourceIs::OnlyMember => {
                        out.push('{');
                        out.push_str(map.0.source);
                        out.push('}');
                    }
                    _ => write_node::<SORTED>(out, item),
                }
            }
            out.push(']');
        }
        Node::Map(map) if SORTED && !map.is_sorted_by_key(|member| member.key) => {
            let mut members = map.to_vec();
            members.order_by_key(|member| member.key);
            write_members::<SORTED>(out, &members);
        }
        Node::Map(map) if !SORTED && !map.0.source.is_empty() => write_edit(out, map),
        Node::Map(map) => write_members::<SORTED>(out, &map),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_members<const SORTED: bool>(out: &mut String, members: &[Member<'_>]) {
    out.push('{');
    for (index, member) in members.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_member::<SORTED>(out, member);
    }
    out.push('}');
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_member<const SORTED: bool>(out: &mut String, member: &Member<'_>) {
    write_string(out, member.key);
    out.push(':');
    match member.value {
        Node::Str(text) => write_string(out, text),
        Node::Map(map) if !SORTED && map.0.verbatim => out.push_str(map.0.source),
        Node::Map(map) if map.is_empty() => out.push_str("{}"),
        value => write_node::<SORTED>(out, value),
    }
}

/// Spells a float as Kubernetes does: `1`, `0.5`, `1e+21`, `1e-7`.
pub(crate) fn write_float(out: &mut String, value: f64) {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) {
        let _ = write!(out, "{value}");
    } else if value.abs() < 1.0 {
        let _ = write!(out, "{value:e}");
    } else {
        out.push_str(&format!("{value:e}").replace('e', "e+"));
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_string(out: &mut String, text: &str) {
    out.push('"');
    if is_plain(text.as_bytes()) {
        out.push_str(text);
    } else {
        write_escaped(out, text);
    }
    out.push('"');
}

fn write_escaped(out: &mut String, mut text: &str) {
    loop {
        let rest = copy_plain(out, text);
        let Some(&special) = rest.as_bytes().first() else { break };
        write_escape(out, char::from(special));
        text = &rest[1..];
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_escape(out: &mut String, character: char) {
    match character {
        '\n' => out.push_str("\\n"),
        '"' => out.push_str("\\\""),
        _ => write_rare_escape(out, character),
    }
}

#[inline(never)]
fn write_rare_escape(out: &mut String, character: char) {
    match character {
        '\\' => out.push_str("\\\\"),
        '\t' => out.push_str("\\t"),
        '\r' => out.push_str("\\r"),
        '\x08' => out.push_str("\\b"),
        '\x0c' => out.push_str("\\f"),
        _ => {
            let _ = write!(out, "\\u{:04x}", u32::from(character));
        }
    }
}
