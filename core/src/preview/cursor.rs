//! One place in several versions of an object at once, with list items paired by their keys.

use std::num::NonZeroU32;

use crate::document::hash::KeyIndex;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Map, Member, Node, json, same_name, value};
use crate::error::Result;
use crate::fieldmanager::PathElement;
use crate::patch::list_keys::default_value;
use crate::path::{Path, Segment};
use crate::schema::{Field, ListKind, ObjectType, Schema, Shape, Strategy, Type, TypeId};

const VERSION_COUNT: usize = 8;

/// What each document holds at one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Sides<'a> {
    /// The live object.
    pub(super) before: Option<Node<'a>>,
    /// The object that would be stored.
    pub(super) after: Option<Node<'a>>,
    /// The manifest, object or patch as its author wrote it. For a JSON patch, its raw result.
    pub(super) body: Option<Node<'a>>,
    /// The strategic patch that the server gets.
    pub(super) strategic: Option<Node<'a>>,
    /// The manifest as it would be stored with nothing to merge into.
    pub(super) decoded_body: Option<Node<'a>>,
    /// The manifest in kubectl's last-applied annotation.
    pub(super) last_applied: Option<Node<'a>>,
    /// What the live object would be if kubectl were its only writer.
    pub(super) kubectl_only: Option<Node<'a>>,
    /// What would be stored if kubectl sent this server-side apply, with its migration.
    pub(super) migrated: Option<Node<'a>>,
}

impl<'a> Sides<'a> {
    pub(super) fn map(mut self, change: impl Fn(Node<'a>) -> Node<'a>) -> Self {
        self.each().into_iter().for_each(|version| *version = version.map(&change));
        self
    }

    fn each(&mut self) -> [&mut Option<Node<'a>>; VERSION_COUNT] {
        let Self {
            before,
            after,
            body,
            strategic,
            decoded_body,
            last_applied,
            kubectl_only,
            migrated,
        } = self;
        [after, before, body, strategic, decoded_body, last_applied, kubectl_only, migrated]
    }
}

/// How a place is reached from its parent.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Member(&'a str),
    /// The key fields of a list item.
    Key(Map<'a>),
    Value(Node<'a>),
    Index(usize),
}

impl Step<'_> {
    pub(super) fn segment(self) -> Segment {
        match self {
            Self::Member(name) => name.into(),
            Self::Key(fields) => value::key_segment(fields),
            Self::Value(member) => Segment::Value(value::write(member)),
            Self::Index(index) => index.into(),
        }
    }
}

/// What tells the items of a list apart.
enum Identity<'a> {
    Keys(Vec<(&'a str, Option<Node<'a>>)>),
    Value,
    Position,
}

/// One place in the object: its type, its parents, and what each version holds there.
pub(super) struct Cursor<'p, 'a> {
    pub(super) arena: &'a Arena,
    pub(super) schema: &'a Schema,
    pub(super) parent: Option<&'p Cursor<'p, 'a>>,
    pub(super) step: Step<'a>,
    /// `None` where the schema says nothing.
    pub(super) ty: Option<&'a Type>,
    /// The declared field that this is the value of.
    pub(super) field: Option<&'a Field>,
    /// Some value above this one is owned and replaced whole.
    pub(super) inside_atomic: bool,
    pub(super) values: Sides<'a>,
}

/// A child's step and values, and where it stood in the live object.
pub(super) struct Child<'a> {
    pub(super) step: Step<'a>,
    pub(super) values: Sides<'a>,
    pub(super) position_before: Option<usize>,
}

/// Holds positions and not values, which would take five times the memory.
pub(super) struct Children<'a> {
    /// In the order of [`Sides::each`].
    nodes: [Node<'a>; VERSION_COUNT],
    places: Vec<(Step<'a>, Positions)>,
}

/// A child's position in each version, counted from one.
type Positions = [Option<NonZeroU32>; VERSION_COUNT];

impl<'a> Children<'a> {
    /// Pairs the children where no version is a list, so that no key comes twice in one.
    fn pair_members(&mut self, longest: usize) {
        let mut names = KeyIndex::with_capacity(longest);
        for version in 0..VERSION_COUNT {
            let Node::Map(map) = self.nodes[version] else { continue };
            if self.pair_as_twin(version) {
                continue;
            }
            let mut next = 0;
            for (member, place) in map.iter().zip(1..) {
                // The versions mostly have their keys in one order.
                let is_next = next < names.len() && same_name(names.key(next), member.key);
                let child = if is_next { next } else { names.insert(member.key) };
                next = child + 1;
                if child == self.places.len() {
                    self.places.push((Step::Member(member.key), Default::default()));
                }
                self.places[child].1[version] = NonZeroU32::new(place);
            }
        }
    }

    /// Gives a version the positions of an earlier one that is the same node, if there is one.
    fn pair_as_twin(&mut self, version: usize) -> bool {
        let node = self.nodes[version];
        let Some(twin) = self.nodes[..version].iter().position(|earlier| earlier.same(node)) else {
            return false;
        };
        self.places.iter_mut().for_each(|place| place.1[version] = place.1[twin]);
        true
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Child<'a>> {
        self.places.iter().map(|(step, places)| self.child(*step, places))
    }

    /// Leaves out those that are one node before and after.
    pub(super) fn changed(&self) -> impl Iterator<Item = Child<'a>> {
        let changed = self.places.iter().filter(|(_, places)| {
            let [after, before] = [0, 1].map(|version| self.value(version, places));
            !before.zip(after).is_some_and(|(before, after)| before.same(after))
        });
        changed.map(|(step, places)| self.child(*step, places))
    }

    #[inline]
    fn child(&self, step: Step<'a>, places: &Positions) -> Child<'a> {
        let mut values = Sides::default();
        for (version, value) in values.each().into_iter().enumerate() {
            *value = self.value(version, places);
        }
        let before = places[1].filter(|_| step.name().is_none());
        Child { step, values, position_before: before.map(|place| place.get() as usize - 1) }
    }

    #[inline]
    fn value(&self, version: usize, places: &Positions) -> Option<Node<'a>> {
        let at = places[version]?.get() as usize - 1;
        Some(match self.nodes[version] {
            Node::Map(map) => map[at].value,
            node => items(Some(node))[at],
        })
    }
}

impl<'p, 'a> Cursor<'p, 'a> {
    pub(super) fn root(
        arena: &'a Arena,
        schema: &'a Schema,
        ty: Option<TypeId>,
        values: Sides<'a>,
    ) -> Self {
        let (step, ty) = (Step::Member(""), ty.map(|id| schema.ty(id)));
        Self { arena, schema, parent: None, step, ty, field: None, inside_atomic: false, values }
    }

    pub(super) fn enter(&'p self, child: &Child<'a>) -> Self {
        let field = self.object().zip(child.step.name()).and_then(|(ty, name)| ty.field(name));
        let id = match self.shape() {
            Some(Shape::List(list)) => Some(list.item),
            Some(Shape::Object(object)) => field.map(|field| field.ty).or(object.values),
            _ => None,
        };
        Self {
            parent: Some(self),
            step: child.step,
            ty: id.map(|id| self.schema.ty(id)),
            field,
            inside_atomic: self.inside_atomic || self.is_atomic(),
            values: child.values,
            ..*self
        }
    }

    /// This place and those above it, less the root.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = &Cursor<'p, 'a>> {
        std::iter::successors(Some(self), |cursor| cursor.parent)
            .filter(|cursor| cursor.parent.is_some())
    }

    /// The way from the root to this place.
    pub(super) fn steps(&self) -> Vec<Step<'a>> {
        let mut steps: Vec<_> = self.ancestors().map(|cursor| cursor.step).collect();
        steps.reverse();
        steps
    }

    pub(super) fn path(&self) -> Path {
        self.steps().into_iter().map(Step::segment).collect()
    }

    /// The path for a report, in which every path repeats the names of its parents.
    pub(super) fn charged_path(&self, budget: &ResultBudget) -> Result<Path> {
        budget.charge(self.ancestors().map(|cursor| cursor.step.text_bytes()).sum())?;
        Ok(self.path())
    }

    pub(super) fn shape(&self) -> Option<&'a Shape> {
        self.ty.map(|ty| &ty.shape)
    }

    pub(super) fn object(&self) -> Option<&'a ObjectType> {
        if let Shape::Object(object) = self.shape()? { Some(object) } else { None }
    }

    /// The last part of the type's name, such as `EnvVar`, if it is one of Kubernetes' own.
    pub(super) fn type_name(&self) -> &'a str {
        self.ty.map_or("", |ty| ty.builtin_name())
    }

    pub(super) fn is_item(&self) -> bool {
        self.step.name().is_none()
    }

    /// Whether a strategic patch merges this list.
    pub(super) fn is_merged(&self) -> bool {
        self.field.is_some_and(|field| field.strategy == Strategy::Merge)
    }

    /// Whether the schema tells this list's items apart.
    pub(super) fn has_keys(&self) -> bool {
        !matches!(self.declared_identity(), Identity::Position)
    }

    /// Whether the value is owned whole: a scalar, or a list or object that the schema calls so.
    pub(super) fn is_atomic(&self) -> bool {
        match self.shape() {
            Some(Shape::Object(object)) => object.atomic,
            Some(Shape::List(list)) => matches!(list.kind, ListKind::Atomic),
            Some(Shape::Scalar(_) | Shape::Any { atomic: true }) => true,
            _ => !matches!(self.values.before.or(self.values.after), Some(Node::Map(_))),
        }
    }

    /// The members or items of every version, in the order of the stored object. The second item
    /// with some key is paired with the second of each other version.
    pub(super) fn children(&self) -> Children<'a> {
        let mut values = self.values;
        let nodes = values.each().map(|node| node.unwrap_or(Node::Null));
        let lengths =
            nodes.map(|node| node.as_map().map_or(items(Some(node)).len(), |map| map.len()));
        let longest = lengths.into_iter().max().unwrap_or(0);
        let mut children = Children { nodes, places: Vec::with_capacity(longest) };
        if longest == 0 {
            return children;
        }
        if nodes.iter().all(|node| node.as_list().is_none()) {
            children.pair_members(longest);
            return children;
        }
        let identity = self.identity(&nodes);
        let mut keys = KeyIndex::with_capacity(longest);
        // The first child with each key, and for each child the next with its key.
        let (mut firsts, mut nexts) = (Vec::with_capacity(longest), Vec::with_capacity(longest));
        let mut steps = Vec::with_capacity(longest);
        for (version, node) in nodes.into_iter().enumerate().filter(|&(at, _)| lengths[at] > 0) {
            if children.pair_as_twin(version) {
                continue;
            }
            let members =
                node.as_map().into_iter().flatten().map(|member| Step::Member(member.key));
            let items = items(Some(node)).iter().enumerate();
            let items = items.map(|(at, &item)| identity.step(self.arena, item, at));
            steps.clear();
            steps.extend(members.chain(items).map(|step| (step, step.text(self.arena))));
            let mut latest = vec![None; keys.len()];
            let texts = steps.iter().map(|&(_, text)| text);
            keys.insert_all(texts, |position, key| {
                if key == firsts.len() {
                    firsts.push(None);
                    latest.push(None);
                }
                let link =
                    latest[key].map_or(&mut firsts[key], |child: u32| &mut nexts[child as usize]);
                let child = *link.get_or_insert(children.places.len() as u32);
                latest[key] = Some(child);
                if child as usize == children.places.len() {
                    children.places.push((steps[position].0, Default::default()));
                    nexts.push(None);
                }
                children.places[child as usize].1[version] = NonZeroU32::new(position as u32 + 1);
            });
        }
        children
    }

    /// The declared identity. Failing that, items that all have a `name` are paired by it.
    fn identity(&self, nodes: &[Node<'a>]) -> Identity<'a> {
        let mut items = nodes.iter().filter_map(|node| node.as_list()).flatten();
        match self.declared_identity() {
            Identity::Position if items.all(|item| item.get("name").is_some()) => {
                Identity::Keys(vec![("name", None)])
            }
            identity => identity,
        }
    }

    fn declared_identity(&self) -> Identity<'a> {
        let Some(Shape::List(list)) = self.shape() else { return Identity::Position };
        let keys = match (&list.kind, self.field.filter(|_| self.is_merged())) {
            (ListKind::Map(keys), _) => keys,
            (ListKind::Atomic, Some(field)) if !field.merge_keys.is_empty() => &field.merge_keys,
            (ListKind::Atomic, None) => return Identity::Position,
            _ => return Identity::Value,
        };
        let default = |key: &str| default_value(self.arena, &self.schema.ty(list.item).shape, key);
        Identity::Keys(keys.iter().map(|key| (&**key, default(key))).collect())
    }
}

impl<'a> Identity<'a> {
    fn step(&self, arena: &'a Arena, item: Node<'a>, index: usize) -> Step<'a> {
        match self {
            Self::Keys(keys) if keys.iter().any(|(key, _)| item.get(key).is_some()) => {
                let field =
                    |&(key, default): &(&'a str, _)| Some((key, item.get(key).or(default)?));
                Step::Key(arena.map(keys.iter().filter_map(field)))
            }
            Self::Value => Step::Value(item),
            _ => Step::Index(index),
        }
    }
}

impl<'a> Step<'a> {
    pub(super) fn name(self) -> Option<&'a str> {
        if let Self::Member(name) = self { Some(name) } else { None }
    }

    /// The step as `managedFields` has it.
    pub(super) fn element(self, arena: &'a Arena) -> Option<PathElement<'a>> {
        match self {
            Self::Member(name) => Some(PathElement::field(name)),
            Self::Key(fields) => PathElement::of_key_fields(arena, fields),
            _ => PathElement::from_segment(arena, &self.segment()),
        }
    }

    /// Whether both are one step of one walk. It never compares keys, which may be long.
    pub(super) fn same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Member(a), Self::Member(b)) => std::ptr::eq(a, b),
            (Self::Key(a), Self::Key(b)) => a.same(b),
            (Self::Value(a), Self::Value(b)) => a.same(b),
            (Self::Index(a), Self::Index(b)) => a == b,
            _ => false,
        }
    }

    fn text_bytes(self) -> usize {
        match self {
            Self::Member(name) => name.len(),
            Self::Key(fields) => json::write(fields.into()).len(),
            Self::Value(member) => json::write(member).len(),
            Self::Index(_) => 1,
        }
    }

    /// Equal for children that are paired. Positions need none: they are counted as repeats.
    fn text(self, arena: &'a Arena) -> (Text, &'a str) {
        match self {
            Self::Key(fields) => match *fields {
                [Member { key: "name", value: Node::Str(name) }] => (Text::ItemName, name),
                _ => (Text::Json, canonical(arena, fields.into())),
            },
            Self::Value(member) => (Text::Json, canonical(arena, member)),
            Self::Member(name) => (Text::MemberName, name),
            Self::Index(_) => (Text::Json, ""),
        }
    }
}

/// What the text of a step is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Text {
    MemberName,
    /// The commonest key, which needs no spelling out.
    ItemName,
    Json,
}

/// A text that equal values share.
pub(super) fn canonical<'a>(arena: &'a Arena, node: Node<'_>) -> &'a str {
    arena.str(&json::write_like_go(node))
}

/// Whether there is a value, other than null or an empty string, list or object.
pub(super) fn is_filled(node: Option<Node<'_>>) -> bool {
    match node {
        None | Some(Node::Null | Node::Str("")) => false,
        Some(Node::List(list)) => !list.is_empty(),
        Some(Node::Map(map)) => !map.is_empty(),
        Some(_) => true,
    }
}

/// The items of a list, or none for any other value.
pub(super) fn items<'a>(node: Option<Node<'a>>) -> &'a [Node<'a>] {
    node.and_then(Node::as_list).map_or(&[], |list| list.items())
}
