//! Applying a JSON patch.

use super::draft::{Container, Draft, Slot};
use crate::document::limits::MAX_COPIED_BYTES;
use crate::document::{Arena, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Path, Segment};

pub(crate) fn apply<'a>(arena: &'a Arena, object: Node<'a>, patch: Node<'a>) -> Result<Node<'a>> {
    Editor::new(arena, object).run_all(object, patch)
}

/// As [`apply`], but a `test` that finds another value gives `None`, and not an error.
pub(crate) fn apply_if_tests_pass<'a>(
    arena: &'a Arena,
    object: Node<'a>,
    patch: Node<'a>,
) -> Result<Option<Node<'a>>> {
    let mut editor = Editor::new(arena, object);
    let patched = editor.run_all(object, patch);
    if editor.has_failed_test { Ok(None) } else { patched.map(Some) }
}

struct Editor<'a> {
    draft: Draft<'a>,
    root: Slot<'a>,
    copied_bytes: usize,
    has_failed_test: bool,
}

/// What a pointer names: a key or an index, which need not exist, in a container that does.
#[derive(Clone, Copy)]
struct Place<'a> {
    container: usize,
    token: &'a str,
}

const NULL: Slot<'static> = Slot::Untouched(Node::Null);
const MISSING: &str = "there is nothing here";

impl<'a> Editor<'a> {
    fn new(arena: &'a Arena, object: Node<'a>) -> Self {
        let draft = Draft { arena, containers: Vec::new() };
        Self { draft, root: Slot::Untouched(object), copied_bytes: 0, has_failed_test: false }
    }

    fn run_all(&mut self, object: Node<'a>, patch: Node<'a>) -> Result<Node<'a>> {
        let operations = match patch {
            Node::List(operations) => operations.items(),
            Node::Null => &[],
            _ => {
                return Err(invalid(format!(
                    "a JSON patch is a list of operations, not {}",
                    patch.type_name()
                )));
            }
        };
        if !object.is_container() {
            let message = format!("expected an object to patch, found {}", object.type_name());
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        for (index, operation) in operations.iter().enumerate() {
            self.run(operation.as_map().unwrap_or(Map::EMPTY)).map_err(|error| {
                error.in_context(format_args!("operation {index} of the JSON patch"))
            })?;
        }
        self.draft.freeze(self.root)
    }

    fn run(&mut self, operation: Map<'a>) -> Result<()> {
        let pointer = |name: &str| {
            operation
                .get_str(name)
                .ok_or_else(|| invalid(format!("expected a JSON pointer in `{name}`")))
        };
        let value = operation.get("value").unwrap_or(Node::Null);
        match operation.get_str("op") {
            Some("add") => {
                self.at(pointer("path")?, |this, place| this.add(place, Slot::Untouched(value)))
            }
            Some("remove") => self.at(pointer("path")?, Self::remove).map(drop),
            Some("replace") if pointer("path")?.is_empty() => {
                if !value.is_container() {
                    return Err(invalid("only an object or a list can replace the whole document"));
                }
                self.root = Slot::Untouched(value);
                Ok(())
            }
            Some("replace") => {
                self.at(pointer("path")?, |this, place| this.set(place, Slot::Untouched(value)))
            }
            Some("move") => {
                let moved = self.at(pointer("from")?, Self::remove)?;
                self.at(pointer("path")?, |this, place| this.add(place, moved))
            }
            Some("copy") => {
                let copy = self.at(pointer("from")?, Self::copy)?;
                self.at(pointer("path")?, |this, place| this.add(place, copy))
            }
            Some("test") if pointer("path")?.is_empty() => self.test(self.root, value),
            Some("test") => self.at(pointer("path")?, |this, place| {
                let found = this.get(place)?.unwrap_or(NULL);
                this.test(found, value)
            }),
            _ => Err(invalid(
                "expected an object whose `op` is add, remove, replace, move, copy or test",
            )),
        }
    }

    /// Follows `pointer` and acts there. An error gets the path as far as it was followed.
    fn at<T>(
        &mut self,
        pointer: &'a str,
        act: impl FnOnce(&mut Self, Place<'a>) -> Result<T>,
    ) -> Result<T> {
        // The server's `findObject` ignores whatever stands before the first slash.
        let Some((_, tokens)) = pointer.split_once('/') else {
            return Err(invalid("a pointer starts with `/`, as in /spec/replicas"));
        };
        let mut trail = Vec::new();
        let outcome = self.follow(tokens, &mut trail).and_then(|place| act(self, place));
        outcome.map_err(|error| error.at(self.path_of(&trail)))
    }

    fn follow(&mut self, tokens: &'a str, trail: &mut Vec<Place<'a>>) -> Result<Place<'a>> {
        let no_container = || {
            invalid(
                "there is no object or list here; add it first, or write a `/` in a key as `~1`",
            )
        };
        let mut container = self.draft.open(self.root).ok_or_else(no_container)?;
        self.root = Slot::Open(container);
        for token in tokens.split('/') {
            if let Some(&parent) = trail.last() {
                container = self
                    .get(parent)?
                    .and_then(|slot| self.draft.open(slot))
                    .ok_or_else(no_container)?;
                self.set(parent, Slot::Open(container))?;
            }
            let token = match token.contains('~') {
                true => self.draft.arena.str(&token.replace("~1", "/").replace("~0", "~")),
                false => token,
            };
            trail.push(Place { container, token });
        }
        trail.last().copied().ok_or_else(no_container)
    }

    fn path_of(&self, trail: &[Place<'a>]) -> Path {
        let segment = |place: &Place<'a>| match (
            &self.draft.containers[place.container],
            place.token.parse(),
        ) {
            (Container::List(_), Ok(index)) => Segment::Index(index),
            _ => place.token.into(),
        };
        trail.iter().map(segment).collect()
    }

    fn get(&mut self, place: Place<'a>) -> Result<Option<Slot<'a>>> {
        match &mut self.draft.containers[place.container] {
            Container::Map(map) => Ok(map.get(place.token)),
            Container::List(list) => Ok(Some(*list.get_mut(index(place.token, list.len())?))),
        }
    }

    fn set(&mut self, place: Place<'a>, slot: Slot<'a>) -> Result<()> {
        match &mut self.draft.containers[place.container] {
            Container::Map(map) => map.set(place.token, slot),
            Container::List(list) => *list.get_mut(index(place.token, list.len())?) = slot,
        }
        Ok(())
    }

    fn add(&mut self, place: Place<'a>, slot: Slot<'a>) -> Result<()> {
        match &mut self.draft.containers[place.container] {
            Container::Map(map) => map.set(place.token, slot),
            Container::List(list) if place.token == "-" => list.insert(list.len(), slot),
            Container::List(list) => list.insert(index(place.token, list.len() + 1)?, slot),
        }
        Ok(())
    }

    fn remove(&mut self, place: Place<'a>) -> Result<Slot<'a>> {
        match &mut self.draft.containers[place.container] {
            Container::Map(map) => map.remove(place.token).ok_or_else(|| invalid(MISSING)),
            Container::List(list) => Ok(list.remove(index(place.token, list.len())?)),
        }
    }

    fn copy(&mut self, place: Place<'a>) -> Result<Slot<'a>> {
        let source = self.get(place)?.unwrap_or(NULL);
        let copy = self.draft.freeze(source)?;
        self.copied_bytes += json::write(copy).len();
        if self.copied_bytes > MAX_COPIED_BYTES {
            let message =
                format!("the copies add more than the limit of {} MiB", MAX_COPIED_BYTES >> 20);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(Slot::Untouched(copy))
    }

    fn test(&mut self, found: Slot<'a>, expected: Node<'a>) -> Result<()> {
        if holds_null_item(expected) {
            return Err(invalid("a server cannot test a list that holds null; test its items"));
        }
        if self.draft.freeze(found)? == expected {
            return Ok(());
        }
        self.has_failed_test = true;
        Err(invalid("the test failed, as the object holds another value; read it again"))
    }
}

/// The server's `lazyNode.equal` panics when it compares such a list.
fn holds_null_item(node: Node<'_>) -> bool {
    match node {
        Node::List(list) => list.into_iter().any(|item| item.is_null() || holds_null_item(item)),
        Node::Map(map) => map.iter().any(|member| holds_null_item(member.value)),
        _ => false,
    }
}

/// One of `count` positions. A negative one counts from the end.
fn index(token: &str, count: usize) -> Result<usize> {
    let index: i64 = token.parse().map_err(|_| invalid("this is a list, so expected an index"))?;
    let index = usize::try_from(if index < 0 { index + count as i64 } else { index });
    index
        .ok()
        .filter(|&index| index < count)
        .ok_or_else(|| invalid("the index is outside the list"))
}

#[cold]
fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidPatch, message)
}
