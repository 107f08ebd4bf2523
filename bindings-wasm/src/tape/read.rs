//! A tape as trees. Only our own JavaScript writes one, and it has checked the limits.

use kubepatch::Result;
use kubepatch::internal::call::framing::{Failure, Given};
use kubepatch::internal::{Arena, ArenaVec, Map, Member, Node, json, same_name};

use super::{
    INTEGER, Inbox, JSON, KEY, Keys, LIST, MAP, NumberedString, STRING, TAG_BITS, number_of, tag_of,
};

/// The first word of a document: a value follows, or it is JSON, as the user gave it.
const DATA: i32 = 0;
const JSON_BYTES: i32 = 1;

/// How many of the latest lists and maps are remembered.
const SEEN_SLOTS: usize = 256;

/// The documents and options of one call.
pub(crate) struct Request<'a> {
    pub(crate) documents: &'a [Given<'a>],
    pub(crate) options: Given<'a>,
    pub(super) keys: &'a Keys,
    /// In the order of their addresses.
    pub(super) strings: &'a [NumberedString<'a>],
}

impl<'a> Request<'a> {
    /// The first three words count all words, and the bytes and the UTF-16 units of the strings. The
    /// documents that are JSON lie after those bytes, and each has a word that counts its own. The last
    /// document holds the options.
    pub(crate) fn read(
        arena: &'a Arena,
        keys: &'a Keys,
        inbox: &'a Inbox,
    ) -> Result<Self, Failure> {
        let [word_count, byte_count, unit_count] = [0, 1, 2].map(|at| inbox.words[at] as usize);
        let (strings, mut texts) = inbox.bytes.split_at(byte_count);
        let words = &inbox.words[3..word_count];
        arena.reserve_for_text(byte_count + 2 * size_of_val(words));
        let mut reader = Reader::new(arena, keys, words, encoded_text(strings), unit_count);
        let (mut documents, mut json_bytes) = (arena.vec(4), 0);
        while !reader.words.is_empty() {
            let document = match reader.word() {
                DATA => reader.value().map(Given::Tree),
                form => {
                    let own;
                    (own, texts) = texts.split_at(reader.word() as usize);
                    json_bytes += own.len();
                    Ok(if form == JSON_BYTES {
                        Given::Bytes(own)
                    } else {
                        Given::Text(encoded_text(own))
                    })
                }
            };
            let position = Some(documents.len());
            documents.push(document.map_err(|error| Failure { error, document: position })?);
        }
        arena.reserve_for_text(json_bytes);
        let (options, documents) = documents.leak().split_last().expect("a call has its options");
        Ok(Self { documents, options: *options, keys, strings: reader.strings.leak() })
    }
}

/// A list or a map that was read. One that repeats it shares its node, which the engine then skips.
struct Seen<'a> {
    node: Node<'a>,
    words: &'a [i32],
    text: &'a str,
    string_count: usize,
}

struct Reader<'a> {
    arena: &'a Arena,
    keys: &'a Keys,
    /// What is still to be read, as is `text`.
    words: &'a [i32],
    text: &'a str,
    is_ascii: bool,
    strings: ArenaVec<'a, NumberedString<'a>>,
    /// It also counts those that were stepped over.
    string_count: usize,
    /// By their length as JSON.
    seen: &'a mut [Option<&'a Seen<'a>>],
}

impl<'a> Reader<'a> {
    fn new(
        arena: &'a Arena,
        keys: &'a Keys,
        words: &'a [i32],
        text: &'a str,
        units: usize,
    ) -> Self {
        let slots = words.len().next_power_of_two().min(SEEN_SLOTS);
        Self {
            arena,
            keys,
            words,
            text,
            is_ascii: text.len() == units,
            strings: arena.vec(words.len() / 2),
            string_count: 0,
            seen: arena.repeat(None, slots).leak(),
        }
    }

    #[inline(always)]
    fn word(&mut self) -> i32 {
        let word = self.words[0];
        self.words = &self.words[1..];
        word
    }

    #[inline(always)]
    fn take_text(&mut self, units: usize) -> &'a str {
        let length = if self.is_ascii { units } else { utf8_length(self.text, units) };
        let taken;
        (taken, self.text) = self.text.split_at_checked(length).expect("the text has every string");
        taken
    }

    #[inline(always)]
    fn string(&mut self) -> &'a str {
        let word = self.word();
        self.string_of(word)
    }

    #[inline(always)]
    fn string_of(&mut self, word: i32) -> &'a str {
        let text = self.take_text(number_of(word));
        self.strings.push(NumberedString { text, number: self.string_count });
        self.string_count += 1;
        text
    }

    #[inline(always)]
    fn value(&mut self) -> Result<Node<'a>> {
        match *self.words {
            [word, ..] if tag_of(word) == STRING => Ok(Node::Str(self.string())),
            [word, length, ..] if matches!(tag_of(word), LIST | MAP) => self.container(length),
            _ => self.scalar(),
        }
    }

    fn scalar(&mut self) -> Result<Node<'a>> {
        let word = self.word();
        match (tag_of(word), number_of(word)) {
            (INTEGER, _) => Ok(Node::Int((word >> TAG_BITS).into())),
            (JSON, units) => json::parse(self.arena, self.take_text(units)),
            (_, 0) => Ok(Node::Null),
            (_, literal) => Ok(Node::Bool(literal == 2)),
        }
    }

    fn container(&mut self, json_length: i32) -> Result<Node<'a>> {
        let Self { arena, words, text, string_count, .. } = *self;
        let slot = json_length as usize & (self.seen.len() - 1);
        if let Some(seen) = self.seen[slot]
            && seen.words[..2] == words[..2]
            && text.get(..seen.text.len()).is_some_and(|start| same_name(start, seen.text))
            && starts_with_words(words, seen.words)
        {
            self.words = &words[seen.words.len()..];
            self.text = &text[seen.text.len()..];
            self.string_count += seen.string_count;
            return Ok(seen.node);
        }
        self.words = &words[2..];
        let count = number_of(words[0]);
        let node = if tag_of(words[0]) == LIST { self.list(count)? } else { self.map(count)? };
        self.seen[slot] = Some(arena.alloc(Seen {
            node,
            words: &words[..words.len() - self.words.len()],
            text: &text[..text.len() - self.text.len()],
            string_count: self.string_count - string_count,
        }));
        Ok(node)
    }

    #[inline(always)]
    fn list(&mut self, count: usize) -> Result<Node<'a>> {
        let mut items = self.arena.vec(count);
        for _ in 0..count {
            items.push(self.value()?);
        }
        Ok(self.arena.finish_list(items).into())
    }

    #[inline(always)]
    fn map(&mut self, count: usize) -> Result<Node<'a>> {
        let mut members = self.arena.vec(count);
        for _ in 0..count {
            // Branches of their own keep the commonest members in registers.
            let key = match *self.words {
                [key, word, ref rest @ ..] if tag_of(key) == KEY && tag_of(word) == STRING => {
                    self.words = rest;
                    let (key, text) = (self.keys.get(number_of(key)), self.string_of(word));
                    members.push(Member { key, value: Node::Str(text) });
                    continue;
                }
                // Most of those in `managedFields`.
                [key, MAP, _, ref rest @ ..] if tag_of(key) == KEY => {
                    self.words = rest;
                    members.push(Member {
                        key: self.keys.get(number_of(key)),
                        value: Map::EMPTY.into(),
                    });
                    continue;
                }
                [key, ref rest @ ..] if tag_of(key) == KEY => {
                    self.words = rest;
                    self.keys.get(number_of(key))
                }
                _ => self.string(),
            };
            members.push(Member { key, value: self.value()? });
        }
        Ok(self.arena.finish_map(members).into())
    }
}

/// What `TextEncoder` wrote for one document, or for the strings. Checking it again takes 2% of a diff.
#[allow(unsafe_code)]
fn encoded_text(bytes: &[u8]) -> &str {
    // SAFETY: `TextEncoder` writes only whole UTF-8 characters, and `inbox.ts` counts what it wrote.
    // A user's own bytes are marked `JSON_BYTES`, and never come here.
    unsafe { str::from_utf8_unchecked(bytes) }
}

/// The slice's own method calls `memcmp`, which takes a byte at a time in WebAssembly.
fn starts_with_words(words: &[i32], start: &[i32]) -> bool {
    start.len() <= words.len() && words.iter().zip(start).all(|(word, other)| word == other)
}

/// How many bytes the first so many UTF-16 units of `text` take.
#[inline(never)]
fn utf8_length(text: &str, units: usize) -> usize {
    if text.as_bytes()[..units].is_ascii() {
        return units;
    }
    let mut remaining = units;
    for (at, letter) in text.char_indices() {
        if remaining == 0 {
            return at;
        }
        remaining -= letter.len_utf16();
    }
    text.len()
}
