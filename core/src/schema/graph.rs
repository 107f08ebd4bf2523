//! The types of one schema, and how loaders add to them.

use std::ops::Index;
use std::sync::Arc;

use super::table::Table;
use super::{Lookup, Name, Scalar, Shape, Strategy, Type, TypeId};
use crate::document::hash::HashMap;
use crate::sort::Sort;

const LOOKUPS: [Lookup; 3] = [Lookup::GoStruct, Lookup::OpenApi, Lookup::Custom];

const SCALARS: [Scalar; 12] = {
    use Scalar::*;
    [
        String,
        Bytes,
        Boolean,
        Int32,
        Int64,
        Number,
        IntOrString,
        Quantity,
        Time,
        MicroTime,
        Duration,
        Formatted,
    ]
};

/// Every graph starts with these types for each lookup: the scalars, then the two of any JSON.
const LEAVES: u32 = SCALARS.len() as u32 + 2;

impl TypeId {
    pub(super) const LEAF_COUNT: usize = LOOKUPS.len() * LEAVES as usize;

    pub(crate) const fn scalar(lookup: Lookup, scalar: Scalar) -> Self {
        Self(lookup as u32 * LEAVES + scalar as u32)
    }

    pub(crate) const fn any(lookup: Lookup, atomic: bool) -> Self {
        Self(lookup as u32 * LEAVES + SCALARS.len() as u32 + atomic as u32)
    }

    /// The type of an id that `scalar` or `any` gave.
    pub(super) fn leaf(self) -> Type {
        let any = Shape::Any { atomic: self.0 % LEAVES == LEAVES - 1 };
        let shape = SCALARS.get((self.0 % LEAVES) as usize).copied().map_or(any, Shape::Scalar);
        unsettled(Name::default(), shape, LOOKUPS[(self.0 / LEAVES) as usize])
    }
}

const CHUNK_LENGTH: usize = 1024;

/// A copy shares its types with the original, so extending a schema costs little.
#[derive(Clone)]
pub(super) struct Graph {
    /// Has the first ids, whether or not any kind here uses its types.
    pub(super) builtin: &'static Table,
    /// A change copies only its own chunk. Each but the last is full.
    chunks: Vec<Arc<Vec<Arc<Type>>>>,
    /// Places that a replaced CustomResourceDefinition has left.
    free: Vec<TypeId>,
}

impl Graph {
    pub(super) fn new(builtin: &'static Table) -> Self {
        Self { builtin, chunks: Vec::new(), free: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        let own =
            self.chunks.last().map(|last| (self.chunks.len() - 1) * CHUNK_LENGTH + last.len());
        self.builtin.len() + own.unwrap_or(0)
    }

    /// The full name of a definition.
    pub(super) fn name(&self, id: TypeId) -> &str {
        self.builtin.name(id).unwrap_or_else(|| &self[id].name)
    }

    /// Lets later types take these places. Nothing may refer to them any more.
    pub(super) fn release(&mut self, ids: &[TypeId]) {
        self.free.extend(ids);
    }

    /// The chunk of a type that is not built in, and its place there.
    #[inline]
    fn locate(&self, id: TypeId) -> (usize, usize) {
        let index = id.0 as usize - self.builtin.len();
        (index / CHUNK_LENGTH, index % CHUNK_LENGTH)
    }

    /// A type that is not built in. It stands apart, so that the commoner case can be inlined.
    #[inline(never)]
    fn own(&self, id: TypeId) -> &Type {
        let (chunk, at) = self.locate(id);
        &self.chunks[chunk][at]
    }

    fn get_mut(&mut self, id: TypeId) -> &mut Type {
        let (chunk, at) = self.locate(id);
        Arc::make_mut(&mut Arc::make_mut(&mut self.chunks[chunk])[at])
    }

    fn add(&mut self, ty: Type) -> TypeId {
        let id = self.free.pop().unwrap_or(TypeId(self.len() as u32));
        let (chunk, at) = self.locate(id);
        if chunk == self.chunks.len() {
            self.chunks.push(Arc::default());
        }
        let types = Arc::make_mut(&mut self.chunks[chunk]);
        match types.get_mut(at) {
            Some(place) => *place = ty.into(),
            None => types.push(ty.into()),
        }
        id
    }
}

impl Index<TypeId> for Graph {
    type Output = Type;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn index(&self, id: TypeId) -> &Type {
        self.builtin.get(id).unwrap_or_else(|| self.own(id))
    }
}

fn unsettled(name: Name, shape: Shape, lookup: Lookup) -> Type {
    Type { name, shape, lookup, inert: true }
}

/// Adds types that may refer to each other in any order. They are ready after `finish`.
pub(super) struct Builder<'g> {
    graph: &'g mut Graph,
    added: Vec<TypeId>,
    /// For a type and a map type, the copy that has that map type.
    overrides: HashMap<(TypeId, bool), TypeId>,
}

impl<'g> Builder<'g> {
    pub(super) fn new(graph: &'g mut Graph) -> Self {
        Self { graph, added: Vec::new(), overrides: HashMap::default() }
    }

    pub(super) fn object_meta(&self) -> TypeId {
        self.graph.builtin.object_meta()
    }

    pub(super) fn add(&mut self, name: Name, shape: Shape, lookup: Lookup) -> TypeId {
        let id = self.graph.add(unsettled(name, shape, lookup));
        self.added.push(id);
        id
    }

    /// A place for a type whose shape `define` gives later.
    pub(super) fn declare(&mut self, name: Name, lookup: Lookup) -> TypeId {
        self.add(name, Shape::Any { atomic: false }, lookup)
    }

    pub(super) fn define(&mut self, id: TypeId, shape: Shape) {
        self.graph.get_mut(id).shape = shape;
    }

    /// The type of a field that overrides the map type of the definition that it refers to.
    pub(super) fn with_map_type(&mut self, definition: TypeId, atomic: bool) -> TypeId {
        if let Some(&copy) = self.overrides.get(&(definition, atomic)) {
            return copy;
        }
        let Type { name, lookup, .. } = &self.graph[definition];
        let copy = self.declare(name.clone(), *lookup);
        self.overrides.insert((definition, atomic), copy);
        copy
    }

    /// Returns the types that were added.
    pub(super) fn finish(mut self) -> Vec<TypeId> {
        for ((definition, wanted), copy) in std::mem::take(&mut self.overrides) {
            let mut shape = self.graph[definition].shape.clone();
            shape.set_atomic(wanted);
            self.define(copy, shape);
        }
        self.settle_inert();
        self.added
    }

    /// Clears `inert` on each new type that reaches a patch strategy, from the strategies upwards.
    fn settle_inert(&mut self) {
        let mut pending = Vec::new();
        let mut child_and_parent = Vec::new();
        for &id in &self.added {
            let mut note = |child: TypeId, strategy| {
                let ty = &self.graph[child];
                if strategy != Strategy::Default || !ty.inert {
                    pending.push(id);
                } else if matches!(ty.shape, Shape::List(_) | Shape::Object(_)) {
                    child_and_parent.push((child.0, id));
                }
            };
            match &self.graph[id].shape {
                Shape::List(list) => note(list.item, Strategy::Default),
                Shape::Object(object) => {
                    object.fields.iter().for_each(|field| note(field.ty, field.strategy));
                    object.values.into_iter().for_each(|values| note(values, Strategy::Default));
                }
                Shape::Any { .. } | Shape::Scalar(_) => {}
            }
        }
        child_and_parent.order_by_key(|edge| edge.0);
        while let Some(id) = pending.pop() {
            if std::mem::take(&mut self.graph.get_mut(id).inert) {
                let first = child_and_parent.partition_point(|edge| edge.0 < id.0);
                let edges = child_and_parent[first..].iter().take_while(|edge| edge.0 == id.0);
                pending.extend(edges.map(|edge| edge.1));
            }
        }
    }
}
