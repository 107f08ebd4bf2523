//! Where the walk stands in the schema, and what a patch may hold there.

use super::{OverlayOptions, Placeholders, UnkeyedLists};
use crate::apiserver::stored::{check_scalar, wrong_type};
use crate::document::{Arena, List, Map, Node, value};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::strategic::directive::is_deletion;
use crate::path::{Path, Segment};
use crate::schema::{Field, Lookup, ObjectType, Scalar, Schema, Shape, Type, TypeId};
use crate::validation::guesses::Surroundings;

/// From a value to one inside it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Field(&'a str),
    Key(Map<'a>),
    Index(usize),
}

impl Step<'_> {
    pub(super) fn segment(self) -> Segment {
        match self {
            Self::Field(name) => name.into(),
            Self::Key(keys) => value::key_segment(keys),
            Self::Index(index) => index.into(),
        }
    }
}

pub(super) struct Walk<'a> {
    pub(super) arena: &'a Arena,
    pub(super) schema: &'a Schema,
    pub(super) unkeyed_lists: UnkeyedLists,
    pub(super) placeholders: Option<Placeholders<'a>>,
    /// From the root to the value in hand.
    steps: Vec<Step<'a>>,
    /// The type of the root, and the type after each step. `None` where anything goes.
    types: Vec<Option<&'a Type>>,
    /// Memory spent on items that the patch names more than once.
    pub(super) remerged_bytes: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        options: &OverlayOptions<'a>,
        root: Option<TypeId>,
    ) -> Self {
        let schema = options.subject.schema();
        Self {
            arena,
            schema,
            unkeyed_lists: options.unkeyed_lists,
            placeholders: options.placeholders,
            steps: Vec::new(),
            types: vec![root.map(|id| schema.ty(id))],
            remerged_bytes: 0,
        }
    }

    pub(super) fn is_at_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// The name of the innermost field on the way to the value in hand.
    pub(super) fn field_name(&self) -> &'a str {
        let name = |step: &Step<'a>| if let Step::Field(name) = *step { Some(name) } else { None };
        self.steps.iter().rev().find_map(name).unwrap_or_default()
    }

    pub(super) fn ty(&self) -> Option<&'a Type> {
        self.types.last().copied().flatten()
    }

    /// Runs `work` one step further in, and puts that step before the path of its error.
    pub(super) fn inside<T>(
        &mut self,
        step: Step<'a>,
        ty: Option<TypeId>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.steps.push(step);
        self.types.push(ty.map(|id| self.schema.ty(id)));
        let result = work(self);
        self.steps.pop();
        self.types.pop();
        result.map_err(|error| error.within(step.segment()))
    }

    /// `live` with `patch` laid over it, or `None` if it is gone. `field` declares the value.
    pub(super) fn value(
        &mut self,
        live: Option<Node<'a>>,
        patch: Node<'a>,
        field: Option<&'a Field>,
    ) -> Result<Option<Node<'a>>> {
        if patch.is_null() {
            return Ok(None);
        }
        self.check_type(patch)?;
        Ok(match (live.and_then(Node::as_map), patch) {
            (None, _) if is_deletion(patch) => None,
            (live, Node::Map(patch)) => {
                Some(self.object(live.unwrap_or(Map::EMPTY), patch)?.into())
            }
            (_, Node::List(patch)) => {
                let live = live.and_then(Node::as_list).unwrap_or(List::EMPTY);
                Some(self.list(live, patch, field)?.into())
            }
            (_, scalar) => Some(scalar),
        })
    }

    pub(super) fn check_type(&self, patch: Node<'a>) -> Result<()> {
        let Some(ty) = self.ty().filter(|_| !self.is_placeholder(patch)) else { return Ok(()) };
        match (&ty.shape, patch) {
            (Shape::Any { .. }, _)
            | (Shape::List(_), Node::List(_))
            | (Shape::Object(_), Node::Map(_)) => Ok(()),
            // Only Go's own type is held to 32 bits.
            (Shape::Scalar(Scalar::IntOrString), Node::Int(_)) if ty.lookup == Lookup::Custom => {
                Ok(())
            }
            (Shape::Scalar(scalar), _) => check_scalar(self.arena, *scalar, patch),
            (Shape::List(_), _) => Err(wrong_type("a list", patch)),
            (Shape::Object(_), _) => Err(wrong_type("an object", patch)),
        }
    }

    fn is_placeholder(&self, node: Node<'_>) -> bool {
        self.placeholders.is_some_and(|placeholders| placeholders.include(node))
    }

    /// The error for a member that the object in hand may not have.
    #[cold]
    pub(super) fn unknown_field(&self, name: &str, value: Node<'_>) -> Error {
        let path = |levels_out: usize| -> Path {
            self.steps[..self.steps.len() - levels_out].iter().map(|step| step.segment()).collect()
        };
        let types = self.types.iter().rev().map(|&ty| object_type(ty)).collect();
        let cure = Surroundings { schema: self.schema, types, path: &path }.cure(name, value);
        Error::new(ErrorKind::UnknownField, format!("the schema has no such field; {cure}"))
    }
}

pub(super) fn object_type(ty: Option<&Type>) -> Option<&ObjectType> {
    if let Shape::Object(object) = &ty?.shape { Some(object) } else { None }
}
