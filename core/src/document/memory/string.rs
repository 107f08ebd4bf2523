//! Text that is built in a [`Memory`].

use std::fmt;

use super::{ArenaVec, Memory};

pub(crate) struct ArenaString<'a>(ArenaVec<'a, u8>);

impl<'a> ArenaString<'a> {
    #[inline]
    pub(in crate::document) fn new(memory: &'a Memory, capacity: usize) -> Self {
        Self(ArenaVec::new(memory, capacity))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn push(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte @ ..0x80) => self.0.push(byte),
            _ => self.push_str(character.encode_utf8(&mut [0; 4])),
        }
    }

    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// The text, for as long as the memory lives.
    #[inline]
    pub(crate) fn leak(self) -> &'a str {
        // SAFETY: only whole characters are pushed.
        unsafe { str::from_utf8_unchecked(self.0.leak()) }
    }
}

impl fmt::Write for ArenaString<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
