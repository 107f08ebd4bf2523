//! The form in which JavaScript's values cross, both ways: a word for each key and value, and the text
//! of all the strings end to end. Nothing is quoted or escaped, so neither side looks at a letter.
//!
//! A word has a tag in its low bits, and a number above them. `../../js/tape` is the other side.

mod inbox;
mod keys;
mod read;
mod write;

pub(crate) use inbox::Inbox;
pub(crate) use keys::Keys;
pub(crate) use read::Request;
pub(crate) use write::Answer;

const TAG_BITS: u32 = 3;

/// The next so many UTF-16 units of the text.
const STRING: i32 = 0;
/// The same, to be read as JSON: a float, a large integer, or anything that was JSON already.
const JSON: i32 = 1;
const INTEGER: i32 = 2;
/// 0 is null, 1 is false and 2 is true.
const LITERAL: i32 = 3;
/// So many items. In a request, the first word after it is about the list's length as JSON.
const LIST: i32 = 4;
/// So many keys, each before its value. In a request it has a length too.
const MAP: i32 = 5;
/// Only in an answer: the request's string with this number, which JavaScript still has.
const KNOWN_STRING: i32 = 6;
/// The one of the [`Keys`] with this number.
const KEY: i32 = 7;

#[inline(always)]
fn tag_of(word: i32) -> i32 {
    word & ((1 << TAG_BITS) - 1)
}

#[inline(always)]
fn number_of(word: i32) -> usize {
    (word >> TAG_BITS) as usize
}

/// A string of the request, and how many came before it.
#[derive(Clone, Copy)]
struct NumberedString<'a> {
    text: &'a str,
    number: usize,
}
