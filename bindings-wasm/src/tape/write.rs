//! A tree as a tape.

use kubepatch::internal::{Node, json};

use super::{
    INTEGER, JSON, KEY, KNOWN_STRING, Keys, LIST, LITERAL, MAP, NumberedString, Request, STRING,
    TAG_BITS,
};

/// The integers that fit a word.
const SMALL_INTEGERS: std::ops::Range<i64> = -(1 << (31 - TAG_BITS))..1 << (31 - TAG_BITS);

const USUAL_WORDS: usize = 512;

pub(crate) struct Answer<'a> {
    pub(crate) words: Vec<i32>,
    /// Only of the strings that the request does not have.
    pub(crate) text: String,
    keys: &'a Keys,
    known: &'a [NumberedString<'a>],
    /// An answer mostly repeats strings in their order, so this one of `known` is tried first.
    expected: usize,
}

impl<'a> Answer<'a> {
    pub(crate) fn to(request: &Request<'a>, node: Node<'_>) -> Self {
        let mut answer = Self {
            words: Vec::with_capacity(USUAL_WORDS),
            text: String::new(),
            keys: request.keys,
            known: request.strings,
            expected: 0,
        };
        answer.value(node);
        answer
    }

    #[inline(always)]
    fn word(&mut self, tag: i32, number: usize) {
        self.words.push((number as i32) << TAG_BITS | tag);
    }

    fn value(&mut self, node: Node<'_>) {
        match node {
            Node::Null => self.word(LITERAL, 0),
            Node::Bool(flag) => self.word(LITERAL, 1 + usize::from(flag)),
            Node::Int(int) if SMALL_INTEGERS.contains(&int) => self.word(INTEGER, int as usize),
            Node::Int(_) | Node::Float(_) => self.new_text(JSON, &json::write(node)),
            Node::Str(text) => self.string(text),
            Node::List(items) => {
                self.word(LIST, items.len());
                items.into_iter().for_each(|item| self.value(item));
            }
            Node::Map(members) => {
                self.word(MAP, members.len());
                for member in members {
                    match self.keys.number_of(member.key) {
                        Some(number) => self.word(KEY, number),
                        None => self.unexpected_string(member.key),
                    }
                    match member.value {
                        Node::Str(text) => self.string(text),
                        value => self.value(value),
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn string(&mut self, text: &str) {
        match self.known.get(self.expected) {
            Some(known) if std::ptr::eq(known.text, text) => self.known_string(self.expected),
            _ => self.unexpected_string(text),
        }
    }

    #[inline(always)]
    fn known_string(&mut self, position: usize) {
        self.expected = position + 1;
        self.word(KNOWN_STRING, self.known[position].number);
    }

    fn unexpected_string(&mut self, text: &str) {
        let place = |text: &str| (text.as_ptr(), text.len());
        match self.known.binary_search_by_key(&place(text), |known| place(known.text)) {
            Ok(position) => self.known_string(position),
            Err(_) => self.new_text(STRING, text),
        }
    }

    fn new_text(&mut self, tag: i32, text: &str) {
        self.word(tag, if text.is_ascii() { text.len() } else { text.encode_utf16().count() });
        self.text.push_str(text);
    }
}
