//! The line on which a part of a document stands.
//!
//! The parsers keep no positions. They borrow keys and strings from the text, so the address of one
//! tells where it was written. Only one with an escape in it is a copy, and then its parent counts.

use std::ops::Range;

use crate::document::{Arena, Member, Node};
use crate::sort::Sort;

const BLOCK_BYTES: usize = 512;

/// The text that some documents were read from.
#[derive(Default)]
pub struct Lines<'a> {
    text: &'a str,
    /// The documents that were read from a respelled copy, each with its offset in `text`. They are
    /// in the order of their addresses.
    respelled: &'a [(&'a str, usize)],
    /// The line on which each block of the text starts, once [`indexed`](Self::indexed) has counted.
    block_lines: &'a [usize],
}

impl<'a> Lines<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        text: &'a str,
        mut respelled: Vec<(&'a str, usize)>,
    ) -> Self {
        respelled.order_by_key(|(copy, _)| copy.as_ptr());
        Self { text, respelled: arena.slice(&respelled), ..Self::default() }
    }

    /// The comment lines that stand right above a document's first key, from the nearest.
    pub(crate) fn comments_above(&self, document: Node<'_>) -> impl Iterator<Item = &'a str> {
        let first = document.as_map().and_then(|map| map.first().copied());
        let start = first.and_then(|member| offset_in(self.text, member.key)).unwrap_or(0);
        let before = self.text[..start].trim_end_matches(['{', '"', ' ']).strip_suffix('\n');
        let above = before.unwrap_or_default().rsplit('\n').map(str::trim);
        above.filter(|line| !line.is_empty()).take_while(|line| line.starts_with('#'))
    }

    /// The line, from one, of the deepest part of a path that `object` has. `segments` are in their
    /// JSON form.
    pub fn find(&self, object: Node<'_>, segments: &[Node<'_>]) -> usize {
        let (mut node, mut line) = (object, self.first_of(object));
        for &segment in segments {
            let Some(Member { key, value }) = step(node, segment) else { break };
            node = value;
            line = self.of(key).or_else(|| self.first_of(value)).or(line);
        }
        line.unwrap_or(1)
    }

    fn first_of(&self, node: Node<'_>) -> Option<usize> {
        match node {
            Node::Str(text) => self.of(text),
            Node::Map(map) => map.iter().find_map(|member| self.of(member.key)),
            _ => None,
        }
    }

    fn of(&self, piece: &str) -> Option<usize> {
        if let Some(offset) = offset_in(self.text, piece) {
            return Some(self.at(offset));
        }
        let after = self.respelled.partition_point(|(copy, _)| copy.as_ptr() <= piece.as_ptr());
        let (copy, start) = self.respelled[after.checked_sub(1)?];
        Some(self.at(start) + line_breaks(copy, 0..offset_in(copy, piece)?))
    }

    fn at(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        let first = self.block_lines.get(block);
        first.map_or(1, |line| line + line_breaks(self.text, block * BLOCK_BYTES..offset))
    }
}

impl<'a> Lines<'a> {
    /// Ready to [`find`](Self::find) lines. An arena runs no destructors, so the index lies in it too.
    pub(crate) fn indexed(self, arena: &'a Arena) -> &'a Self {
        let length = self.text.len();
        let mut block_lines = arena.vec(length / BLOCK_BYTES + 1);
        let mut line = 1;
        for start in (0..=length).step_by(BLOCK_BYTES) {
            block_lines.push(line);
            line += line_breaks(self.text, start..length.min(start + BLOCK_BYTES));
        }
        arena.alloc(Self { block_lines: block_lines.leak(), ..self })
    }
}

fn offset_in(text: &str, piece: &str) -> Option<usize> {
    let offset = piece.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    (offset < text.len() && !piece.is_empty()).then_some(offset)
}

/// How many lines end in a part of `text`.
fn line_breaks(text: &str, part: Range<usize>) -> usize {
    let bytes = text.as_bytes();
    let find = |byte| memchr::memchr_iter(byte, &bytes[part.clone()]);
    let stands_alone = |at: &usize| bytes.get(part.start + at + 1) != Some(&b'\n');
    find(b'\n').count() + find(b'\r').filter(stands_alone).count()
}

/// The value at a path, whose `segments` are in their JSON form.
pub(crate) fn part_at<'a>(object: Node<'a>, segments: &[Node<'_>]) -> Option<Node<'a>> {
    segments.iter().try_fold(object, |parent, &segment| Some(step(parent, segment)?.value))
}

/// The member or item that one segment names. An item has no key.
fn step<'a>(parent: Node<'a>, segment: Node<'_>) -> Option<Member<'a>> {
    let item = match (parent, segment) {
        (Node::Map(map), Node::Str(name)) => return map.into_iter().find(|it| it.key == name),
        (Node::List(list), Node::Int(index)) => list.items().get(usize::try_from(index).ok()?),
        (Node::List(list), Node::Map(keys)) => {
            let has = |item: &Node<'_>, key: &Member<'_>| match key.key {
                "=" => *item == key.value,
                name => item.get(name) == Some(key.value),
            };
            // A manifest may leave a key to its default, as it does a port's protocol.
            let may_have =
                |item: &Node<'_>, key: &Member<'_>| has(item, key) || item.get(key.key).is_none();
            let items = || list.items().iter();
            items().find(|item| keys.iter().all(|key| has(item, key))).or_else(|| {
                items().find(|item| {
                    keys.iter().any(|key| has(item, key))
                        && keys.iter().all(|key| may_have(item, key))
                })
            })
        }
        _ => None,
    };
    Some(Member { key: "", value: *item? })
}

#[cfg(test)]
mod tests {
    use crate::document::yaml::load_with_lines;
    use crate::document::{Arena, json};
    use crate::error::Result;

    /// The line of `path` in the last document of `text`.
    fn line(text: &str, path: &str) -> Result<usize> {
        let arena = &Arena::new();
        let (documents, lines) = load_with_lines(arena, text)?;
        let segments = json::parse(arena, path)?.as_list().expect("a list").items();
        Ok(lines.indexed(arena).find(documents[documents.len() - 1], segments))
    }

    #[test]
    fn finds_the_deepest_part_that_is_written() -> Result<()> {
        let text = "a: 1\n---\n# note\nkind: é\n\"spec\":\n  'ports':\n  - {port: 53, protocol: UDP}\n  \
                    - name: b\n    port: 53\n  args:\n  - x\n  - z\n";
        for (path, expected) in [
            ("[]", 4),
            (r#"["spec", "missing", "deeper"]"#, 5),
            (r#"["spec", "ports", {"port": 53, "protocol": "UDP"}]"#, 7),
            (r#"["spec", "ports", {"port": 53, "protocol": "TCP"}, "port"]"#, 9),
            (r#"["spec", "ports", {"port": 80}]"#, 6),
            (r#"["spec", "args", 1]"#, 12),
            (r#"["spec", "args", {"=": "x"}]"#, 11),
        ] {
            for line_break in ["\n", "\r\n", "\r"] {
                assert_eq!(line(&text.replace('\n', line_break), path)?, expected, "{path}");
            }
        }
        Ok(())
    }

    #[test]
    fn counts_a_line_break_once_wherever_a_block_ends() -> Result<()> {
        for padding in super::BLOCK_BYTES - 8..super::BLOCK_BYTES + 2 {
            for line_break in ["\n", "\r\n", "\r"] {
                let text = format!("a: {}\nb: 1\nc: 2", "x".repeat(padding));
                assert_eq!(line(&text.replace('\n', line_break), r#"["c"]"#)?, 3, "{padding}");
            }
        }
        Ok(())
    }

    #[test]
    fn finds_lines_in_json_and_in_respelled_documents() -> Result<()> {
        assert_eq!(line("{}\n{\n\"a\": {\n\"b\": 1}}", r#"["a", "b"]"#)?, 4);
        assert_eq!(line("a: \"b\"#c\n---\nd: \"e\"#f\ng:\n  h: 1\n", r#"["g", "h"]"#)?, 5);
        Ok(())
    }
}
