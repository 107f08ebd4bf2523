//! Writing an edited map by copying what is left of the text that it was parsed from.

use std::ops::Range;

use super::write::{write_member, write_node};
use crate::document::node::Block;
use crate::document::{List, Map, Member, Node};

/// Writes a map of which many members still stand in its source, each run of those in one piece.
#[inline(never)]
pub(super) fn write_edit(out: &mut String, map: Map<'_>) {
    let source = map.0.source;
    // What is still to be copied. It is not empty only if it ends with a member.
    let mut run = 0..0;
    out.push('{');
    for (index, member) in map.iter().enumerate() {
        let place = place_in(source, member);
        let is_next = |place: &Place| place.start == run.end + 1 && !run.is_empty();
        if !place.as_ref().is_some_and(is_next) || source.as_bytes()[run.end] != b',' {
            copy(out, source, &mut run);
            if index > 0 {
                out.push(',');
            }
            run.start = place.as_ref().map_or(0, |place| place.start);
        }
        match place {
            Some(Place { end, has_value, .. }) => {
                run.end = end;
                if !has_value {
                    copy(out, source, &mut run);
                    write_node::<false>(out, member.value);
                }
            }
            None => write_member::<false>(out, member),
        }
    }
    copy(out, source, &mut run);
    out.push('}');
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn copy(out: &mut String, source: &str, run: &mut Range<usize>) {
    if run.start < run.end {
        out.push_str(&source[std::mem::take(run)]);
    }
}

/// Where a text spells a key with its colon, or a whole member, as the writer would.
struct Place {
    start: usize,
    end: usize,
    has_value: bool,
}

/// A string that the parser has left in its source has no escape, so its address tells the rest.
#[cfg_attr(not(debug_assertions), inline(always))]
fn place_in(source: &str, member: &Member<'_>) -> Option<Place> {
    let offset = |part: &str| part.as_ptr().addr().wrapping_sub(source.as_ptr().addr());
    let (bytes, start) = (source.as_bytes(), offset(member.key).wrapping_sub(1));
    if bytes.get(start) != Some(&b'"') {
        return None;
    }
    let value_start = start + member.key.len() + 3;
    let &[b'"', b':', first, ..] = bytes.get(value_start - 2..)? else { return None };
    let value_length = match member.value {
        Node::Str(text) if offset(text) == value_start + 1 && first == b'"' => {
            Some(text.len() + 2).filter(|length| bytes.get(value_start + length - 1) == Some(&b'"'))
        }
        Node::Map(Map(Block { source, verbatim: true, .. }))
        | Node::List(List(Block { source, verbatim: true, .. })) => {
            (offset(source) == value_start).then_some(source.len())
        }
        _ => None,
    };
    let end = value_start + value_length.unwrap_or(0);
    Some(Place { start, end, has_value: value_length.is_some() })
}

#[cfg(test)]
mod tests {
    use crate::document::{Arena, Member, Node, json};

    const TEXTS: [&str; 4] = [
        r#"{"a":"x","b":{"a":"x"},"c":[1],"":"","f:d":7,"e":"y","g":{}}"#,
        r#"{"a":"x", "b" :{"a": "x"},"c":[1] ,"d": "y","e":"z"}"#,
        r#"{"a\n":"x","b":"\u0041","c":"é","d":[1.0],"e":"\"","f":"y"}"#,
        r#"{"a":"x","b":"y","a":"z","c":"w"}"#,
    ];

    #[test]
    fn any_edit_is_written_as_a_new_map_of_its_members_is() {
        let (arena, mut random) = (&Arena::new(), fastrand::Rng::with_seed(1));
        for text in TEXTS.iter().cycle().take(4000) {
            let map = json::parse(arena, text).unwrap().as_map().unwrap();
            let mut members = arena.collect(map);
            for _ in 0..random.usize(..3) {
                let (at, other) = (random.usize(..members.len()), random.usize(..members.len()));
                let Member { key, value } = members[at];
                match random.u8(..6) {
                    0 => members.swap(at, other),
                    1 => drop(members.remove(at)),
                    2 => members[other].value = value,
                    3 => members[at].key = key.get(1..).unwrap_or(key),
                    4 => members[at].key = key.get(..1).unwrap_or(key),
                    _ => members[at].value = value.as_str().map_or(Node::Null, |it| it[..0].into()),
                }
            }
            let new = arena.finish_map(members.clone());
            assert_eq!(
                json::write(arena.finish_edit(map, members).into()),
                json::write(new.into())
            );
        }
    }
}
