//! A place in the object under validation: moving about, reading and reporting.

use std::fmt::{Display, Write};

use super::findings::{Collector, Context, Unchecked};
use crate::document::value::key_segment;
use crate::document::{Map, Member, Node, is_secret_kind, json};
use crate::error::{FieldError, Reason};
use crate::path::{Path, Printable, Quoted, Segment};
use crate::schema::{ListKind, Schema, Shape, TypeId};

/// A message shows this much of a value.
const MAX_SHOWN_CHARACTERS: usize = 200;

/// A place in the new object, and the same place in the live one.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    /// Null when the field is absent.
    pub(crate) value: Node<'a>,
    /// Null when the live object lacks the field, or there is no live object.
    pub(crate) old: Node<'a>,
    place: Option<&'a Place<'a>>,
    collector: &'a Collector<'a>,
}

/// The last step to a field. The server's name for a place is not always its path, so a step has
/// a part for each.
struct Place<'a> {
    parent: Option<&'a Place<'a>>,
    name: Name<'a>,
    step: Step<'a>,
}

/// What a step adds to the server's name.
#[derive(Clone, Copy)]
enum Name<'a> {
    Child(&'a str),
    Key(&'a str),
    Index(usize),
    Nothing,
    /// The name starts again with this text.
    Whole(&'a str),
}

/// What a step adds to our path.
#[derive(Clone, Copy)]
enum Step<'a> {
    Member(&'a str),
    Item(usize, Node<'a>),
    Nothing,
}

/// Moving about.
impl<'a> Field<'a> {
    pub(super) fn root(collector: &'a Collector<'a>, object: Map<'a>) -> Self {
        let old = collector.context.live.map_or(Node::Null, Node::Map);
        Self { value: object.into(), old, place: None, collector }
    }

    fn then(self, name: Name<'a>, step: Step<'a>) -> Self {
        let place = self.context().arena.alloc(Place { parent: self.place, name, step });
        Self { place: Some(place), ..self }
    }

    fn member(self, key: &'a str, name: Name<'a>) -> Self {
        let value = self.value.get(key).unwrap_or(Node::Null);
        let old = self.old.get(key).unwrap_or(Node::Null);
        Self { value, old, ..self.then(name, Step::Member(key)) }
    }

    /// A field of a struct: `spec.replicas`.
    pub(crate) fn get(self, key: &'a str) -> Self {
        self.member(key, Name::Child(key))
    }

    /// A field of a struct, if it is set.
    pub(crate) fn optional(self, key: &'a str) -> Option<Self> {
        self.value.get(key).filter(|value| !value.is_null()).map(|_| self.get(key))
    }

    /// The field below a chain of keys.
    pub(crate) fn at(self, keys: &[&'a str]) -> Self {
        keys.iter().fold(self, |field, key| field.get(key))
    }

    /// A member of a map: `limits[cpu]`.
    pub(crate) fn key(self, key: &'a str) -> Self {
        self.member(key, Name::Key(key))
    }

    /// The members of a map, named as by [`key`](Self::key).
    pub(crate) fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.each_member(Name::Key)
    }

    /// The members of a map or struct, named as by [`get`](Self::get).
    pub(crate) fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.each_member(Name::Child)
    }

    /// The [`entries`](Self::entries) of a map, or else the [`members`](Self::members).
    pub(super) fn members_or_entries(self, is_map: bool) -> impl Iterator<Item = (&'a str, Self)> {
        self.each_member(if is_map { Name::Key } else { Name::Child })
    }

    /// Those of the [`members`](Self::members) that are wanted. The others cost next to nothing.
    pub(super) fn members_if(
        self,
        is_wanted: impl FnMut(&Member<'a>) -> bool,
    ) -> impl Iterator<Item = (&'a str, Self)> {
        self.fields_of(self.map().into_iter().filter(is_wanted), Name::Child)
    }

    fn each_member(self, name: fn(&'a str) -> Name<'a>) -> impl Iterator<Item = (&'a str, Self)> {
        self.fields_of(self.map().into_iter(), name)
    }

    fn fields_of(
        self,
        members: impl Iterator<Item = Member<'a>>,
        name: fn(&'a str) -> Name<'a>,
    ) -> impl Iterator<Item = (&'a str, Self)> {
        let mut old = self.old.as_map().unwrap_or(Map::EMPTY).lookup();
        members.map(move |Member { key, value }| {
            let old = old.get(key).unwrap_or(Node::Null);
            (key, Self { value, old, ..self.then(name(key), Step::Member(key)) })
        })
    }

    /// The members that only the live object has, named as by [`key`](Self::key).
    pub(crate) fn removed_entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let mut new = self.map().lookup();
        let removed = self.previous().map().into_iter().filter(move |it| new.get(it.key).is_none());
        removed.map(move |Member { key, value: old }| {
            (key, Self { value: Node::Null, old, ..self.then(Name::Key(key), Step::Member(key)) })
        })
    }

    /// The items of a list: `containers[0]`. Each is paired with the live item at its position.
    pub(crate) fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let old = self.old.as_list().map_or(&[][..], |list| list.items());
        self.list().iter().enumerate().map(move |(index, &value)| {
            let old = old.get(index).copied().unwrap_or(Node::Null);
            Self { value, old, ..self.then(Name::Index(index), Step::Item(index, value)) }
        })
    }

    /// This field, for which the server leaves the last step out of its name: it reports a bad
    /// label on `metadata.labels`.
    pub(crate) fn unnamed(self) -> Self {
        self.with_last_name(Name::Nothing)
    }

    /// This field, whose last step the server calls something else.
    pub(crate) fn renamed(self, name: &'a str) -> Self {
        self.with_last_name(Name::Child(name))
    }

    /// This field, with the server's whole name for it.
    pub(crate) fn reported_as(self, field: &'a str) -> Self {
        self.then(Name::Whole(field), Step::Nothing)
    }

    /// This field, where the server names none. It prints its empty path as `[]`.
    pub(crate) fn reported_without_name(self) -> Self {
        self.reported_as("[]")
    }

    /// This field, with `.name` added to the server's name for it.
    pub(crate) fn suffixed(self, name: &'a str) -> Self {
        self.then(Name::Child(name), Step::Nothing)
    }

    /// This field, with `[index]` added to the server's name for it.
    pub(crate) fn indexed(self, index: usize) -> Self {
        self.then(Name::Index(index), Step::Nothing)
    }

    /// This field under the server's name for `other`.
    pub(crate) fn reported_on(self, other: Self) -> Self {
        self.reported_as(self.context().arena.str(&other.server_name()))
    }

    fn with_last_name(self, name: Name<'a>) -> Self {
        let Some(last) = self.place else { return self };
        Self { place: last.parent, ..self }.then(name, last.step)
    }

    /// This place with another value to judge, such as a map's key.
    pub(crate) fn holding(self, value: impl Into<Node<'a>>) -> Self {
        Self { value: value.into(), ..self }
    }

    /// This place with another live value to compare with.
    pub(crate) fn replacing(self, old: impl Into<Node<'a>>) -> Self {
        Self { old: old.into(), ..self }
    }

    /// This place with the live object's value.
    pub(crate) fn previous(self) -> Self {
        self.holding(self.old)
    }

    /// This field, as an empty text if it is absent, so that checks do not pass over it.
    pub(crate) fn or_empty(self) -> Self {
        self.holding(self.text())
    }

    /// This field, as zero if it is absent.
    pub(crate) fn or_zero(self) -> Self {
        if self.is_set() { self } else { self.holding(0) }
    }

    /// This field, as an empty list if the request says so. The stored form has none, but a few
    /// rules tell it from an absent one.
    pub(crate) fn or_empty_list(self) -> Self {
        let given = self.as_sent().as_list();
        given.filter(|list| list.is_empty()).map_or(self, |it| self.holding(it))
    }

    /// This field in the request, before decoding drops what is empty. It is null if it is absent.
    pub(crate) fn as_sent(self) -> Node<'a> {
        let follow = |node: Node<'a>, place: &Place<'_>| match place.step {
            Step::Member(key) => node.get(key),
            Step::Item(index, _) => node.as_list()?.get(index).copied(),
            Step::Nothing => Some(node),
        };
        let body = self.context().undecoded.into();
        self.trail().into_iter().try_fold(body, follow).unwrap_or(Node::Null)
    }

    /// This field, as absent if it is an empty text.
    pub(crate) fn unless_empty(self) -> Self {
        if self.value == Node::Str("") { self.holding(Node::Null) } else { self }
    }
}

/// Reading. An absent field reads as Go's zero value.
impl<'a> Field<'a> {
    pub(crate) fn context(self) -> &'a Context<'a> {
        self.collector.context
    }

    pub(crate) fn is_update(self) -> bool {
        self.context().live.is_some()
    }

    pub(crate) fn is_root(self) -> bool {
        self.place.is_none()
    }

    pub(crate) fn is_set(self) -> bool {
        !self.value.is_null()
    }

    pub(crate) fn text(self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub(crate) fn int(self) -> i64 {
        self.value.as_int().unwrap_or_default()
    }

    pub(crate) fn is_true(self) -> bool {
        self.value.as_bool().unwrap_or_default()
    }

    pub(crate) fn list(self) -> &'a [Node<'a>] {
        self.value.as_list().map_or(&[], |list| list.items())
    }

    /// Whether a list holds this text.
    pub(crate) fn has(self, text: &str) -> bool {
        self.list().iter().any(|item| item.as_str() == Some(text))
    }

    pub(crate) fn map(self) -> Map<'a> {
        self.value.as_map().unwrap_or(Map::EMPTY)
    }
}

/// Reporting.
impl<'a> Field<'a> {
    /// Reports an error. The message starts with the server's words for the reason, and the value.
    #[cold]
    pub(crate) fn error(self, reason: Reason, detail: impl Display) {
        self.collector.add_error(|| self.field_error(reason, &detail));
    }

    /// As [`error`](Self::error), with advice that stays out of the server's message.
    #[cold]
    pub(crate) fn error_with_cure(self, reason: Reason, detail: impl Display, cure: impl Display) {
        self.collector.add_error(|| FieldError {
            cure: Some(cure.to_string()),
            ..self.field_error(reason, &detail)
        });
    }

    /// As [`error_with_cure`](Self::error_with_cure), with words after those of a server's `Status`.
    #[cold]
    pub(super) fn error_with_addition(
        self,
        reason: Reason,
        detail: impl Display,
        addition: &str,
        cure: &str,
    ) {
        self.collector.add_error(|| FieldError {
            cure: Some(cure.to_owned()),
            addition_length: addition.len(),
            ..self.field_error(reason, &format_args!("{detail}{addition}"))
        });
    }

    /// Reports an error whose message leaves the value out.
    #[cold]
    pub(super) fn error_without_value(self, reason: Reason, detail: impl Display) {
        self.collector.add_error(|| FieldError {
            message: reason.message(String::new, &detail.to_string()),
            ..self.holding(Node::Null).field_error(reason, &detail)
        });
    }

    fn field_error(self, reason: Reason, detail: &dyn Display) -> FieldError {
        FieldError {
            reason,
            field: self.server_name(),
            message: reason.message(|| self.shown(self.value), &detail.to_string()),
            path: self.path(),
            cure: None,
            addition_length: 0,
        }
    }

    pub(crate) fn invalid(self, detail: impl Display) {
        self.error(Reason::Invalid, detail);
    }

    pub(crate) fn forbidden(self, detail: impl Display) {
        self.error(Reason::Forbidden, detail);
    }

    pub(crate) fn missing(self, detail: impl Display) {
        self.error(Reason::Required, detail);
    }

    /// Runs `rules`, and tells whether they reported no error.
    pub(crate) fn passes<T>(self, rules: impl FnOnce(Self) -> T) -> bool {
        self.collector.passes(|| drop(rules(self)))
    }

    /// Whether the live object breaks `rules` here. Servers forgive an update much that it inherits.
    pub(crate) fn already_breaks(self, rules: impl FnOnce(Self)) -> bool {
        self.is_update() && !self.collector.would_pass(|| rules(self.previous()))
    }

    /// Runs `rules`, unless the live object breaks them too.
    pub(crate) fn ratcheted<T>(self, rules: impl Fn(Self) -> T) {
        let rules = |field| drop(rules(field));
        let is_fine = self.is_update() && self.collector.would_pass(|| rules(self));
        if !is_fine && !self.already_breaks(rules) {
            rules(self);
        }
    }

    /// The reason of each error that has been reported so far, anywhere in the object.
    pub(crate) fn reasons(self) -> Vec<Reason> {
        self.collector.errors().iter().map(|error| error.reason).collect()
    }

    /// Notes a rule that a server evaluates here and we cannot.
    #[cold]
    pub(crate) fn unchecked(self, message: impl Display) {
        self.collector
            .add_unchecked(|| Unchecked { path: self.path(), message: message.to_string() });
    }

    /// A server would take the write, and send `message` as a `Warning` header.
    #[allow(dead_code)]
    pub(crate) fn warn(self, message: impl Display) {
        let warning = || super::ServerWarning { path: self.path(), message: message.to_string() };
        self.collector.add_warning(warning);
    }

    /// A value of this place for a message: cut short, and hidden if it is a Secret's.
    pub(crate) fn shown(self, value: Node<'_>) -> String {
        let text = match value {
            _ if self.is_secret() => return "\"<secret contents redacted>\"".to_owned(),
            Node::Str(text) => {
                Quoted(&text.chars().take(MAX_SHOWN_CHARACTERS).collect::<String>()).to_string()
            }
            other => Printable(&json::write(other)).to_string(),
        };
        match text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    fn is_secret(self) -> bool {
        let kind = self.context().kind;
        let is_hidden = |place: &&Place<'_>| {
            matches!(place.step, Step::Member("data" | "stringData" | "annotations"))
        };
        is_secret_kind(&kind.name) && self.trail().iter().any(is_hidden)
    }

    /// The steps from the root.
    fn trail(self) -> Vec<&'a Place<'a>> {
        let mut trail: Vec<_> = std::iter::successors(self.place, |place| place.parent).collect();
        trail.reverse();
        trail
    }

    /// The place as the server names it, such as `spec.containers[0].image`.
    pub(crate) fn server_name(self) -> String {
        let mut field = String::new();
        for place in self.trail() {
            let _ = match place.name {
                Name::Child(name) if field.is_empty() => field.write_str(name),
                Name::Child(name) => write!(field, ".{name}"),
                Name::Key(key) => write!(field, "[{key}]"),
                Name::Index(index) => write!(field, "[{index}]"),
                Name::Nothing => Ok(()),
                Name::Whole(name) => {
                    field.clear();
                    field.write_str(name)
                }
            };
        }
        field
    }

    /// The place as we name it, such as `.spec.containers[name="app"].image`.
    pub(crate) fn path(self) -> Path {
        let Context { schema, kind, .. } = self.context();
        let mut ty = Some(kind.ty);
        let segment = |place: &Place<'_>| {
            let parent = ty;
            ty = place.step.below(schema, parent);
            match (place.step, parent.map(|id| &schema.ty(id).shape)) {
                (Step::Nothing, _) => None,
                (Step::Member(key), _) => Some(key.into()),
                (Step::Item(index, item), Some(Shape::List(list))) => {
                    item_key(&list.kind, item).or(Some(index.into()))
                }
                (Step::Item(index, _), _) => Some(index.into()),
            }
        };
        self.trail().into_iter().filter_map(segment).collect()
    }

    /// Whether this struct's type has such a field.
    pub(crate) fn declares(self, key: &str) -> bool {
        Step::Member(key).below(self.context().schema, self.ty()).is_some()
    }

    /// `None` where the schema does not know the place.
    pub(super) fn ty(self) -> Option<TypeId> {
        let Context { schema, kind, .. } = self.context();
        self.trail().into_iter().try_fold(kind.ty, |ty, place| place.step.below(schema, Some(ty)))
    }
}

impl Step<'_> {
    fn below(self, schema: &Schema, parent: Option<TypeId>) -> Option<TypeId> {
        match (self, &schema.ty(parent?).shape) {
            (Step::Nothing, _) => parent,
            (Step::Member(key), Shape::Object(object)) => {
                object.field(key).map(|field| field.ty).or(object.values)
            }
            (Step::Item(..), Shape::List(list)) => Some(list.item),
            _ => None,
        }
    }
}

/// `None` unless the list has keys and the item gives them all.
fn item_key(list: &ListKind, item: Node<'_>) -> Option<Segment> {
    let ListKind::Map(keys) = list else { return None };
    let members = keys.iter().map(|key| {
        let value = item.get(key).filter(|&value| value != "".into() && !value.is_null())?;
        Some(Member { key, value })
    });
    members.collect::<Option<Vec<_>>>().map(key_segment)
}
