//! Lists whose items have neither keys nor names, which a server would replace whole.

use std::str::FromStr;

use super::items::text;
use super::walk::Walk;
use crate::document::hash::HashSet;
use crate::document::{Arena, List, Node};
use crate::error::{Error, ErrorKind, Hint, Result};
use crate::patch::merge::without_nulls;
use crate::patch::strategic::directive::invalid_patch;
use crate::path::{Printable, Quoted};

/// What an overlay does when its list leaves out an item of the object's, and neither keys nor
/// names tell the items apart, as in `tolerations`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnkeyedLists {
    /// It is an error. A list of scalars, such as `args`, is one value, and is replaced.
    #[default]
    Refuse,
    /// The patch's items are added, as with `$append`. That holds for scalars too.
    Append,
    /// The patch's list replaces the object's, as on a server.
    Replace,
}

impl FromStr for UnkeyedLists {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "refuse" => Ok(Self::Refuse),
            "append" => Ok(Self::Append),
            "replace" => Ok(Self::Replace),
            _ => {
                let choices = r#""refuse", "append" or "replace""#;
                let message = format!("for unkeyed lists choose {choices}, not {}", Quoted(text));
                Err(Error::new(ErrorKind::InvalidValue, message))
            }
        }
    }
}

impl<'a> Walk<'a> {
    /// `live` with the checked items of a patch's list laid over it.
    pub(super) fn unkeyed(&self, live: List<'a>, given: List<'a>) -> Result<List<'a>> {
        let arena = self.arena;
        if are_scalars(live) && are_scalars(given) {
            let appends = self.unkeyed_lists == UnkeyedLists::Append;
            return Ok(if appends { appended(arena, live, given) } else { given });
        }
        let listed: HashSet<_> = given.into_iter().map(|item| content(arena, item)).collect();
        let left_out = live.into_iter().position(|item| !listed.contains(content(arena, item)));
        match (left_out, self.unkeyed_lists) {
            (None, _) | (_, UnkeyedLists::Replace) => Ok(given),
            (_, UnkeyedLists::Append) => Ok(appended(arena, live, given)),
            (Some(position), UnkeyedLists::Refuse) => Err(self.would_lose(position)),
        }
    }

    #[cold]
    fn would_lose(&self, position: usize) -> Error {
        let message = format!(
            "this list has no keys, so the patch would drop the item at index {position}; to add \
             items write `$append/{}`, and to replace the list add the item {}",
            Printable(self.field_name()),
            r#"`{"$patch": "replace"}`"#,
        );
        let error = invalid_patch(message).with_hint(Hint::ChooseUnkeyedLists);
        if self.ty().is_some() { error } else { error.with_hint(Hint::LoadCrd) }
    }
}

/// `live` and then the additions that it does not hold yet, so that a second time changes nothing.
///
/// Scalars count only as a whole run, since `[--set, b=2]` adds a second `--set`.
pub(super) fn appended<'a>(arena: &'a Arena, live: List<'a>, additions: List<'a>) -> List<'a> {
    if !are_scalars(additions) {
        return united(arena, live, additions);
    }
    // JSON has no line break of its own, and a search of text takes linear time.
    let lines = |list: List<'a>| {
        list.into_iter().fold("\n".to_owned(), |lines, item| lines + text(arena, item) + "\n")
    };
    let is_held = lines(live).contains(&lines(additions));
    if is_held { live } else { arena.list(live.into_iter().chain(additions)) }
}

/// `live` and then each addition that it lacks.
pub(super) fn united<'a>(arena: &'a Arena, live: List<'a>, additions: List<'a>) -> List<'a> {
    let mut held: HashSet<_> = live.into_iter().map(|item| content(arena, item)).collect();
    let new = arena.collect(additions.into_iter().filter(|&it| held.insert(content(arena, it))));
    arena.list(live.into_iter().chain(new))
}

pub(super) fn are_scalars(list: List<'_>) -> bool {
    !list.into_iter().any(Node::is_container)
}

/// Templates leave nulls in an object, which a patch's item cannot repeat.
fn content<'a>(arena: &'a Arena, item: Node<'a>) -> &'a str {
    text(arena, without_nulls(arena, item))
}
