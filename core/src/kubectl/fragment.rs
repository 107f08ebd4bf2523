//! Validating a part of an object, such as a `PodSpec`. A server has rules only for whole objects,
//! so the part is put into the smallest one that can hold it.

use std::collections::VecDeque;

use super::validate;
use crate::apiserver::admission::Lookup;
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::patch::object_argument;
use crate::path::{Path, Quoted, Segment};
use crate::schema::{Kind, Schema, Shape, TypeId};

/// A kind, and the way from its top to the fragment. A list has the fragment as its only item.
#[derive(Clone)]
struct Host<'a> {
    kind: &'a Kind,
    place: Vec<Segment>,
}

/// The errors inside `fragment`, whose type is `definition`, with paths from its top.
pub(crate) fn validate_fragment<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    objects: Option<&'a dyn Lookup>,
    definition: &str,
    fragment: Node<'a>,
) -> Result<Vec<FieldError>> {
    let Some(host) = Host::of(schema, schema.definition(definition)?) else {
        let message = format!("no object holds a {}, so it has no rules", Quoted(definition));
        return Err(Error::new(ErrorKind::UnknownKind, message));
    };
    let object = host.holding(arena, object_argument("the fragment", fragment)?);
    let errors = validate(arena, schema, objects, object.into())?;
    Ok(errors.into_iter().filter_map(|error| host.own_error(error)).collect())
}

impl<'a> Host<'a> {
    /// The shallowest place of a type. Of several it is a Pod's, whose rules all workloads share.
    fn of(schema: &'a Schema, wanted: TypeId) -> Option<Self> {
        let pods = ["Pod", "PodTemplate"].into_iter().filter_map(|it| schema.find_kind("v1", it));
        let others = schema.base_kinds().iter().filter(|kind| !kind.plural.is_empty());
        let roots = pods.chain(others).map(|kind| (kind.ty, Self { kind, place: Vec::new() }));
        let mut queue = VecDeque::from_iter(roots);
        let mut seen = HashSet::default();
        while let Some((ty, host)) = queue.pop_front() {
            if ty == wanted {
                return Some(host);
            }
            let Shape::Object(object) = &schema.ty(ty).shape else { continue };
            // A create ignores the status.
            for field in object.fields.iter().filter(|field| field.name != "status") {
                let mut inner = host.clone();
                inner.place.push((&*field.name).into());
                let mut ty = field.ty;
                if let Shape::List(list) = &schema.ty(ty).shape {
                    inner.place.push(Segment::Index(0));
                    ty = list.item;
                }
                if seen.insert(ty) {
                    queue.push_back((ty, inner));
                }
            }
        }
        None
    }

    fn holding(&self, arena: &'a Arena, fragment: Map<'a>) -> Map<'a> {
        let around = |inner: Node<'a>, segment: &Segment| match segment {
            Segment::Field(name) => arena.map([(arena.str(name), inner)]).into(),
            _ => arena.list([inner]).into(),
        };
        let object = self.place.iter().rev().fold(fragment.into(), around).as_map();
        let object =
            object.unwrap_or(Map::EMPTY).or_set(arena, "apiVersion", &*self.kind.api_version);
        let object = object.or_set(arena, "kind", &*self.kind.name);
        if self.place.is_empty() {
            return object;
        }
        object.edit(arena, &["metadata"], |metadata| metadata.or_set(arena, "name", "fragment"))
    }

    /// `None` for an error that the rest of a real object might not have.
    fn own_error(&self, error: FieldError) -> Option<FieldError> {
        let (outer, inner) = error.path.segments().split_at_checked(self.place.len())?;
        let is_same =
            |(ours, theirs): (&Segment, &Segment)| ours == theirs || *ours == Segment::Index(0);
        // Below a `spec`, a name may refer to a sibling, as a container's mount does to a volume.
        let is_reference = error.reason == Reason::NotFound && self.place.len() > 1;
        if is_reference || !self.place.iter().zip(outer).all(is_same) {
            return None;
        }
        let place = Path::from_iter(self.place.iter().cloned()).to_string();
        let field = error.field.strip_prefix(place.trim_start_matches('.'));
        let field = field.map_or(&*error.field, |rest| rest.trim_start_matches('.')).to_owned();
        Some(FieldError { path: inner.iter().cloned().collect(), field, ..error })
    }
}
