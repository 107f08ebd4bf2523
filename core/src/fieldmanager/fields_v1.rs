//! FieldsV1, the JSON form of a field set.

use super::path_element::{ElementKind, is_plain};
use super::set::Branch;
use super::{FieldSet, PathElement};
use crate::document::{Arena, Map, Member, Node, json};
use crate::error::{Error, ErrorKind, Result};

/// Marks a path that is in the set and has others below it.
const ITSELF: &str = ".";

pub(super) fn decode<'a>(arena: &'a Arena, fields: Node<'a>) -> Result<FieldSet<'a>> {
    Ok(decode_level(arena, fields)?.children)
}

struct DecodedLevel<'a> {
    member: bool,
    children: FieldSet<'a>,
    /// Encoding `member` and `children` would give the input back, apart from the order of keys.
    canonical: bool,
}

fn decode_level<'a>(arena: &'a Arena, node: Node<'a>) -> Result<DecodedLevel<'a>> {
    let members = match node {
        Node::Map(map) => map.members(),
        Node::Null => &[],
        _ => return Err(damaged(format!("expected an object, got {}", node.type_name()))),
    };
    let mut branches = arena.vec::<Branch<'a>>(members.len());
    let (mut marked, mut canonical, mut ordered) = (false, !node.is_null(), true);
    for member in members {
        let is_leaf = member.value.as_map().is_some_and(|map| map.is_empty());
        if member.key == ITSELF {
            marked = true;
            canonical &= is_leaf && members.len() > 1;
            continue;
        }
        let within = |error: Error| error.within(member.key);
        // `readIterV1` drops an element with an unknown prefix, which a later version may have
        // introduced.
        let Some(element) = decode_element(arena, member.key).map_err(within)? else {
            canonical = false;
            continue;
        };
        let below = match is_leaf {
            true => DecodedLevel { member: true, children: FieldSet::EMPTY, canonical: true },
            false => decode_level(arena, member.value).map_err(within)?,
        };
        let unchanged = below.canonical && std::ptr::eq(element.text, &member.key[2..]);
        canonical &= unchanged;
        ordered &= branches.last().is_none_or(|last| last.element < element);
        let encoded = unchanged.then_some(member);
        branches.push(Branch { element, member: below.member, children: below.children, encoded });
    }
    let member = marked || branches.is_empty();
    let children = match (ordered, canonical) {
        (true, _) => FieldSet::sorted(branches.leak()),
        (false, true) => FieldSet::unsorted(branches),
        // Two spellings may name one element.
        (false, false) => {
            let each = branches.leak().chunks(1).map(FieldSet::sorted);
            FieldSet::union_of(arena, &arena.collect(each))
        }
    };
    Ok(DecodedLevel { member, children, canonical })
}

#[inline]
fn decode_element<'a>(arena: &'a Arena, key: &'a str) -> Result<Option<PathElement<'a>>> {
    let kind = match key.as_bytes() {
        [b'f', b':', ..] => return Ok(Some(PathElement::field(&key[2..]))),
        [b'k', b':', ..] => ElementKind::Key,
        [b'v', b':', ..] => ElementKind::Value,
        [b'i', b':', ..] => ElementKind::Index,
        [_, b':', ..] => return Ok(None),
        _ => return Err(damaged("a key must start with f:, k:, v: or i:")),
    };
    let written = PathElement { kind, text: &key[2..] };
    if kind == ElementKind::Key && is_everyday_key(written.text.as_bytes()) {
        return Ok(Some(written));
    }
    let respelled = respell(arena, written).ok_or_else(|| damaged("the key is malformed"))?;
    Ok(Some(if respelled == written { written } else { respelled }))
}

fn respell<'a>(arena: &'a Arena, written: PathElement<'a>) -> Option<PathElement<'a>> {
    match (written.kind, json::parse(arena, written.text).ok()?) {
        (ElementKind::Key, Node::Map(map)) if !map.is_empty() => {
            PathElement::of_key_fields(arena, map)
        }
        (ElementKind::Key, value @ Node::Map(_))
        | (ElementKind::Index, value @ Node::Int(_))
        | (ElementKind::Value, value) => Some(PathElement::spelled(arena, written.kind, value)),
        _ => None,
    }
}

/// Whether this is a key such as `{"name":"app"}` or `{"port":80}`: sorted fields, plain strings
/// and small positive integers. Those are canonical already, so they need not be parsed.
fn is_everyday_key(text: &[u8]) -> bool {
    fn string(text: &[u8]) -> Option<(&[u8], &[u8])> {
        let text = text.strip_prefix(b"\"")?;
        let (string, rest) = text.split_at(text.iter().position(|&byte| !is_plain(byte))?);
        Some((string, rest.strip_prefix(b"\"")?))
    }
    fn after_value(text: &[u8]) -> Option<&[u8]> {
        match text.iter().position(|byte| !byte.is_ascii_digit())? {
            digits @ 1..=15 if text[0] != b'0' => Some(&text[digits..]),
            _ => Some(string(text)?.1),
        }
    }
    let check = || {
        let (mut rest, mut previous) = (text.strip_prefix(b"{")?, None);
        loop {
            let (name, after_name) = string(rest).filter(|field| previous < Some(field.0))?;
            match after_value(after_name.strip_prefix(b":")?)? {
                b"}" => return Some(()),
                more => (rest, previous) = (more.strip_prefix(b",")?, Some(name)),
            }
        }
    };
    check().is_some()
}

#[cold]
fn damaged(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}

pub(super) fn encode<'a>(arena: &'a Arena, set: FieldSet<'a>) -> Map<'a> {
    encode_level(arena, false, set)
}

fn encode_level<'a>(arena: &'a Arena, member: bool, children: FieldSet<'a>) -> Map<'a> {
    if children.is_empty() {
        return Map::EMPTY;
    }
    let mut members = arena.vec(children.branches().len() + 1);
    if member {
        members.push(Member::from((ITSELF, Map::EMPTY)));
    }
    for branch in children.branches() {
        members.push(branch.encoded.copied().unwrap_or_else(|| {
            let below = encode_level(arena, branch.member, branch.children);
            (encode_element(arena, branch.element), below).into()
        }));
    }
    arena.finish_map(members)
}

fn encode_element<'a>(arena: &'a Arena, element: PathElement<'_>) -> &'a str {
    let mut key = arena.string(element.text.len() + 2);
    key.push_str(match element.kind {
        ElementKind::Field => "f:",
        ElementKind::Key => "k:",
        ElementKind::Value => "v:",
        ElementKind::Index => "i:",
    });
    key.push_str(element.text);
    key.leak()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(text: &str) -> Result<String> {
        let arena = Arena::new();
        let set = decode(&arena, json::parse(&arena, text)?)?;
        Ok(json::write(encode(&arena, set).into()))
    }

    #[test]
    fn other_spellings_become_the_servers() -> Result<()> {
        let written = r#"{"f:b": {".": {}}, "x:later": {}, "f:a": {
            "k:{\"port\":443}": null, "k:{\"z\": \"<\", \"port\": 80.0}": {"f:x": {}},
            "k:{\"port\":80,\"z\":\"<\"}": {}}}"#;
        let canonical = r#"{"f:a":{"k:{\"port\":80,\"z\":\"\\u003c\"}":{".":{},"f:x":{}},"k:{\"port\":443}":{}},"f:b":{}}"#;
        assert_eq!(round_trip(written)?, canonical);
        assert_eq!(round_trip(canonical)?, canonical);
        Ok(())
    }

    #[test]
    fn damage_is_reported_with_its_path() {
        for key in ["", "f", "spec", "k:1", r#"k:{\"a\":01}"#, "v:{", "i:x", "é"] {
            let error = round_trip(&format!(r#"{{"f:a":{{"{key}":{{}}}}}}"#)).expect_err(key);
            assert_eq!(error.path().to_string(), format!(".f:a.{}", key.replace('\\', "")));
        }
    }
}
