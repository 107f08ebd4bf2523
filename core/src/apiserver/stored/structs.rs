//! JSON into Go's structs and out again, with their defaults.

use super::custom::Defaults;
use super::plan::{FieldPlan, Fills, Holds, Plan, Plans, map_values};
use super::scalar::{self, wrong_type};
use crate::apiserver::features::{DroppedBy, Gates};
use crate::document::{Arena, List, Map, Node, is_zero};
use crate::error::Result;
use crate::quantity::Precision;
use crate::schema::{Field, ObjectType, Scalar, Schema, Shape, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Through the structs, and no more.
    Bare,
    /// Also defaulted and converted, as a request is before its ownership is recorded.
    Decoded,
    /// Also without the fields of `disabled` gates, and through storage's encoding.
    Stored { disabled: Gates, as_protobuf: bool },
}

/// What a walk met that [`Stage::Stored`] would change.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    pub(super) gates: Gates,
    /// Protobuf cannot tell an empty list, map or byte string from a nil one.
    pub(super) empty_values: bool,
}

impl Findings {
    pub(super) fn and(self, other: Self) -> Self {
        let empty_values = self.empty_values || other.empty_values;
        Self { gates: self.gates.with(other.gates), empty_values }
    }
}

pub(super) struct RoundTrip<'a> {
    pub(super) arena: &'a Arena,
    pub(super) schema: &'a Schema,
    plans: &'a Plans,
    pub(super) stage: Stage,
    pub(super) findings: Findings,
    /// It has met a member that the type lacks.
    pub(super) has_pruned: bool,
    pub(super) defaults: Defaults<'a>,
    /// For the value that is walked next, an earlier result whose parts would come through unchanged.
    pub(super) settled: Option<Node<'a>>,
}

impl<'a> RoundTrip<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        schema: &'a Schema,
        plans: &'a Plans,
        stage: Stage,
    ) -> Self {
        Self {
            arena,
            schema,
            plans,
            stage,
            findings: Findings::default(),
            has_pruned: false,
            defaults: Defaults::default(),
            settled: None,
        }
    }

    /// Null reads as the type's zero value. What does not change is returned as it is.
    #[inline]
    pub(super) fn value(&mut self, id: TypeId, node: Node<'a>) -> Result<Node<'a>> {
        let ty = self.schema.ty(id);
        match (&ty.shape, node) {
            (Shape::Scalar(Scalar::String), Node::Str(_)) => Ok(node),
            (Shape::Scalar(scalar), _) => scalar::canonical(self.arena, *scalar, node),
            _ => self.container(id, ty, node),
        }
    }

    /// What Go writes for a field of a struct when nothing sets it.
    pub(super) fn unset_field(&mut self, id: TypeId, name: &str) -> Option<Node<'a>> {
        let Shape::Object(object) = &self.schema.ty(id).shape else { return None };
        let (at, field) = object.fields.find(name)?;
        self.field(self.plans.get(self.schema, id, object).fields[at], field, Node::Null).ok()?
    }

    fn container(&mut self, id: TypeId, ty: &'a Type, node: Node<'a>) -> Result<Node<'a>> {
        match (&ty.shape, node) {
            (Shape::Object(object), Node::Map(map)) => self.object(id, object, map).map(Node::Map),
            (Shape::Object(object), Node::Null) if map_values(object).is_none() => {
                self.object(id, object, Map::EMPTY).map(Node::Map)
            }
            (Shape::List(shape), Node::List(list)) => self.list(shape.item, list).map(Node::List),
            (_, Node::Null) => Ok(node),
            (Shape::Object(_), _) => Err(wrong_type("an object", node)),
            (Shape::List(_), _) => Err(wrong_type("a list", node)),
            _ => self.free_form(ty, node),
        }
    }

    fn list(&mut self, item: TypeId, list: List<'a>) -> Result<List<'a>> {
        let settled = self.settled.take().and_then(Node::as_list).map_or(&[][..], List::items);
        self.arena.edit_list(list, |index, node| {
            if self.is_settled(node, settled.get(index).copied()) {
                return Ok(Some(node));
            }
            self.value(item, node).map(Some).map_err(|error| error.within(index))
        })
    }

    /// Whether `node` needs no walk. If it does, that skips the parts that it shares with `settled`.
    fn is_settled(&mut self, node: Node<'a>, settled: Option<Node<'a>>) -> bool {
        self.settled = settled;
        settled.is_some_and(|it| node.is_container() && it.same(node))
    }

    /// The schemas inside a CustomResourceDefinition nest through unions, which OpenAPI leaves open.
    #[cold]
    fn free_form(&mut self, ty: &Type, node: Node<'a>) -> Result<Node<'a>> {
        let endings = ["OrArray", "OrBool", "OrStringArray"];
        let union = endings.iter().find_map(|ending| ty.name.strip_suffix(ending));
        let props = union.filter(|name| name.ends_with(".JSONSchemaProps"));
        match (props.and_then(|name| self.schema.named(name)), node) {
            (Some(props), Node::Map(_)) => self.value(props, node),
            _ => Ok(scalar::with_whole_numbers(self.arena, node)),
        }
    }

    fn object(&mut self, id: TypeId, object: &'a ObjectType, given: Map<'a>) -> Result<Map<'a>> {
        let plan = self.plans.get(self.schema, id, object);
        let mut written = 0;
        let settled = self.settled.take().and_then(Node::as_map);
        let mut map = self.arena.edit_map(given, |key, node| {
            let member = match (object.fields.find(key), map_values(object)) {
                (Some((at, field)), _) => {
                    let plan = plan.fields[at];
                    written += usize::from(plan.is_always_written);
                    // The commonest value needs no more than its type.
                    if plan.holds == Holds::Scalar(Scalar::String)
                        && node.as_str().is_some_and(|text| !text.is_empty())
                    {
                        return Ok(Some(node));
                    }
                    if settled.is_some_and(|it| self.is_settled(node, it.get(key))) {
                        return Ok(Some(node));
                    }
                    self.field(plan, field, node)
                }
                (None, Some(values)) => self.map_value(values, node).map(Some),
                (None, None) => {
                    self.has_pruned = true;
                    Ok(None)
                }
            };
            member.map_err(|error| error.within(key))
        })?;
        self.settled = None;
        if written < plan.always_written.len() {
            map = self.with_zero_values(plan, object, map)?;
        }
        if self.stage == Stage::Bare {
            // A null in the table is no default, but a zero value that Go writes.
            let zeros = plan.constants.iter().filter(|(constant, _)| constant.value.is_null());
            return Ok(zeros.fold(map, |map, (it, _)| map.with_at(self.arena, &it.keys, it.value)));
        }
        let map = self.without_gated(plan, map);
        Ok(self.with_defaults(plan, given, map))
    }

    #[inline]
    fn field(
        &mut self,
        plan: FieldPlan,
        field: &Field,
        node: Node<'a>,
    ) -> Result<Option<Node<'a>>> {
        let always_written = plan.is_always_written;
        if node.is_null() && (field.pointer || !always_written) {
            return Ok(always_written.then_some(node));
        }
        let value = match (plan.holds, node) {
            (Holds::Scalar(scalar), _) => scalar::canonical(self.arena, scalar, node)?,
            (Holds::ResourceList, Node::Map(map)) => self.resource_list(map)?,
            _ => self.value(field.ty, node)?,
        };
        if field.pointer || !is_zero(value) {
            return Ok(Some(value));
        }
        Ok(always_written.then(|| self.zero_as_stored(field.ty, value)))
    }

    /// After storage, an empty list or map that Go always writes reads as null.
    fn zero_as_stored(&mut self, id: TypeId, zero: Node<'a>) -> Node<'a> {
        let can_be_nil = match &self.schema.ty(id).shape {
            Shape::Object(object) => map_values(object).is_some(),
            shape => matches!(shape, Shape::List(_)),
        };
        if can_be_nil && !zero.is_null() && self.loses_empty_values() { Node::Null } else { zero }
    }

    fn map_value(&mut self, id: TypeId, node: Node<'a>) -> Result<Node<'a>> {
        if node.is_null() && matches!(self.schema.ty(id).shape, Shape::Scalar(Scalar::Bytes)) {
            return Ok(if self.loses_empty_values() { "".into() } else { node });
        }
        self.value(id, node)
    }

    /// Notes an empty value, and says whether this walk confuses it with a nil one.
    fn loses_empty_values(&mut self) -> bool {
        self.findings.empty_values = true;
        matches!(self.stage, Stage::Stored { as_protobuf: true, .. })
    }

    /// Notes the use of a gated feature, and says whether this walk drops it.
    fn drops(&mut self, gate: Gates) -> bool {
        self.findings.gates = self.findings.gates.with(gate);
        matches!(self.stage, Stage::Stored { disabled, .. } if disabled.meets(gate))
    }

    fn resource_list(&self, map: Map<'a>) -> Result<Node<'a>> {
        let rounded = self.arena.edit_map(map, |key, node| {
            let quantity = scalar::quantity(self.arena, node, Precision::Milli);
            quantity.map(Some).map_err(|error| error.within(key))
        });
        rounded.map(Node::Map)
    }

    fn with_zero_values(
        &mut self,
        plan: &Plan,
        object: &'a ObjectType,
        mut map: Map<'a>,
    ) -> Result<Map<'a>> {
        for &at in &plan.always_written {
            let field = &object.fields[at];
            if map.get(&field.name).is_none() {
                let zero = self.field(plan.fields[at], field, Node::Null)?;
                map = map.with(self.arena, &field.name, zero.unwrap_or(Node::Null));
            }
        }
        Ok(map)
    }

    fn without_gated(&mut self, plan: &Plan, mut map: Map<'a>) -> Map<'a> {
        for &(gate, field) in &plan.gated {
            let is_disabled = map.get(field.key).is_some() && self.drops(gate);
            if is_disabled && field.dropped_by == DroppedBy::RemovingKey {
                map = map.without(self.arena, field.key);
            }
        }
        for &(gate, remove) in &plan.gated_features {
            let without = remove(self.arena, map);
            if !without.same(map) && self.drops(gate) {
                map = without;
            }
        }
        map
    }

    fn with_defaults(&mut self, plan: &Plan, given: Map<'a>, mut map: Map<'a>) -> Map<'a> {
        for &(constant, fills) in &plan.constants {
            let is_unset =
                |now: Node<'_>| now.is_null() || (fills == Fills::AbsentOrZero && is_zero(now));
            if map.get_at(&constant.keys).is_none_or(is_unset) && constant.applies_to(map) {
                map = map.with_at(self.arena, &constant.keys, constant.value);
            }
        }
        let is_empty = |key| given.get_map(key).is_some_and(|member| member.is_empty());
        if plan.waits_on_empty.is_some_and(is_empty) && !self.loses_empty_values() {
            return map;
        }
        if plan.defaulter_is_gated && self.stage == Stage::Decoded {
            return map;
        }
        plan.defaulters.iter().fold(map, |map, defaulter| defaulter(self.arena, map))
    }
}
