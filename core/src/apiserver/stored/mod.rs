//! The stored form: what a server makes of an object between receiving it and returning it.

mod custom;
mod meaning;
mod plan;
mod scalar;
mod spelling;
mod structs;
mod table;

use std::cell::Cell;

use self::plan::Plans;
pub(super) use self::plan::TypeName;
pub(crate) use self::scalar::{BASE64, check_scalar, wrong_type};
pub(crate) use self::spelling::Comparison;
use self::structs::{Findings, RoundTrip, Stage};
use super::features::Gates;
use crate::document::{Arena, Map, Node};
use crate::error::Result;
use crate::schema::{Kind, Schema};

const STORED_AS_JSON: [&str; 2] = ["apiextensions.k8s.io", "apiregistration.k8s.io"];

/// The steps of one write to one kind.
pub(crate) struct StoredForm<'a> {
    arena: &'a Arena,
    schema: &'a Schema,
    kind: &'a Kind,
    /// What decoding left for storage to change. Mostly nothing, which saves a second walk.
    findings: Cell<Findings>,
    last_decoded: Cell<Option<Map<'a>>>,
    /// The last object of a built-in kind in which decoding met no unknown field.
    last_fully_known: Cell<Option<Map<'a>>>,
    /// The live object as validation decoded it.
    pub(super) decoded_live: Cell<Option<Map<'a>>>,
}

impl<'a> StoredForm<'a> {
    pub(crate) fn new(arena: &'a Arena, schema: &'a Schema, kind: &'a Kind) -> Self {
        Self {
            arena,
            schema,
            kind,
            findings: Cell::default(),
            last_decoded: Cell::default(),
            last_fully_known: Cell::default(),
            decoded_live: Cell::default(),
        }
    }

    /// The object as the server has read it: typed, canonical and defaulted.
    pub(crate) fn decode(&self, object: Map<'a>) -> Result<Map<'a>> {
        let (decoded, findings) = self.walk(object, Stage::Decoded)?;
        self.findings.set(self.findings.get().and(findings));
        self.last_decoded.set(Some(decoded));
        Ok(decoded)
    }

    /// False if decoding has shown that the type has every field of `object`.
    pub(crate) fn may_have_unknown_fields(&self, object: Map<'a>) -> bool {
        self.last_fully_known.get().is_none_or(|known| !known.same(object))
    }

    /// The object as its type holds it: canonical and pruned, but with no new defaults.
    pub(crate) fn without_defaults(&self, object: Map<'a>) -> Result<Map<'a>> {
        self.walk(object, Stage::Bare).map(|(bare, _)| bare)
    }

    /// The kind's zero value in Go, without defaults.
    pub(crate) fn empty(&self) -> Map<'a> {
        if self.kind.custom {
            return Map::EMPTY;
        }
        self.walk(Map::EMPTY, Stage::Bare).map_or(Map::EMPTY, |(empty, _)| empty)
    }

    /// The `status` of [`empty`](Self::empty), without the work for the rest.
    pub(crate) fn empty_status(&self) -> Option<Node<'a>> {
        if self.kind.custom {
            return None;
        }
        let mut round_trip =
            RoundTrip::new(self.arena, self.schema, Plans::of(self.schema), Stage::Bare);
        round_trip.unset_field(self.kind.ty, "status")
    }

    /// What storage makes of `prepared`: without disabled features, and through its encoding.
    ///
    /// `only_decoded` says that it is just what `decode` returned, which often needs no second walk.
    pub(crate) fn store(
        &self,
        live: Option<Map<'a>>,
        prepared: Map<'a>,
        only_decoded: bool,
    ) -> Map<'a> {
        let Findings { gates, empty_values } = self.findings.get();
        let stores_as_decoded = gates == Gates::NONE && !empty_values;
        if only_decoded && stores_as_decoded {
            return prepared;
        }
        // A disabled feature stays usable for an object that already uses it.
        let in_use = live
            .filter(|_| gates != Gates::NONE)
            .and_then(|live| self.walk(live, Stage::Decoded).ok())
            .map_or(Gates::NONE, |(_, findings)| findings.gates);
        let as_protobuf = !STORED_AS_JSON.contains(&self.kind.group());
        // Only a part that was copied from an ill-typed `live` can fail here. It stays as it was.
        let stage = Stage::Stored { disabled: gates.without(in_use), as_protobuf };
        let stored =
            |settled| self.walk_beside(prepared, stage, settled).map_or(prepared, |it| it.0);
        let settled = self.last_decoded.get().filter(|_| stores_as_decoded && !self.kind.custom);
        debug_assert!(stored(settled) == stored(None), "{} changes in storage", self.kind.name);
        stored(settled)
    }

    /// Whether one top-level member means the same in both objects, however it is spelled.
    pub(crate) fn same_meaning(&self, a: Map<'a>, b: Map<'a>, member: &str) -> bool {
        let a = a.get(member).unwrap_or(Node::Null);
        let b = b.get(member).unwrap_or(Node::Null);
        if self.kind.custom {
            return a == b;
        }
        meaning::same(self.schema, meaning::member_type(self.schema, self.kind.ty, member), a, b)
    }

    /// Whether the server can tell `given` from its round trip `decoded` until it is stored.
    pub(crate) fn shows_spelling(
        &self,
        comparison: Comparison,
        given: Map<'a>,
        decoded: Map<'a>,
    ) -> bool {
        let given = given.without(self.arena, "metadata");
        if self.kind.custom {
            spelling::keeps_whole_float(given, decoded)
        } else {
            comparison.shows(self.schema, self.kind.ty, given.into(), decoded.into())
        }
    }

    /// `decoded`, with its atomic lists spelled as in `given`. The server compares those as written,
    /// so an update that says `1024Mi` for `1Gi` inside one takes the whole list from its owner.
    pub(crate) fn as_compared(&self, given: Map<'a>, decoded: Map<'a>) -> Map<'a> {
        if self.kind.custom {
            return decoded;
        }
        let Self { arena, schema, kind, .. } = *self;
        let kept =
            spelling::kept_in_atomic_lists(arena, schema, kind.ty, given.into(), decoded.into());
        kept.as_map().unwrap_or(decoded)
    }

    fn walk(&self, object: Map<'a>, stage: Stage) -> Result<(Map<'a>, Findings)> {
        self.walk_beside(object, stage, None)
    }

    /// It skips the parts that `object` shares with `settled`.
    fn walk_beside(
        &self,
        object: Map<'a>,
        stage: Stage,
        settled: Option<Map<'a>>,
    ) -> Result<(Map<'a>, Findings)> {
        let mut round_trip = RoundTrip::new(self.arena, self.schema, Plans::of(self.schema), stage);
        round_trip.settled = settled.map(Node::Map);
        let walked = if self.kind.custom {
            custom::coerce(&mut round_trip, self.kind.ty, Node::Map(object))?
        } else {
            round_trip.value(self.kind.ty, Node::Map(object))?
        };
        if stage == Stage::Decoded && !self.kind.custom && !round_trip.has_pruned {
            self.last_fully_known.set(Some(object));
        }
        Ok((walked.as_map().unwrap_or(object), round_trip.findings))
    }
}
