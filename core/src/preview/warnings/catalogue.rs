//! The fields that a catalogue's schema does not list. It may be older than the cluster's
//! definition, so they are kept, and only draw a warning.

use crate::document::limits::ResultBudget;
use crate::document::{Member, Node};
use crate::error::Result;
use crate::path::{Quoted, Segment};
use crate::preview::{Warning, WarningCode};
use crate::schema::{Kind, ObjectType, Schema, Shape, TypeId};
use crate::spelling::nearest;

struct Walk<'a> {
    schema: &'a Schema,
    budget: &'a ResultBudget,
    place: Vec<Segment>,
    warnings: Vec<Warning>,
}

pub(in crate::preview) fn unlisted_fields(
    schema: &Schema,
    kind: Option<&Kind>,
    object: Node<'_>,
    budget: &ResultBudget,
) -> Result<Vec<Warning>> {
    let mut walk = Walk { schema, budget, place: Vec::new(), warnings: Vec::new() };
    if let Some(listed) = kind.and_then(|kind| kind.catalogued) {
        walk.through(object, listed)?;
    }
    Ok(walk.warnings)
}

impl Walk<'_> {
    fn through(&mut self, value: Node<'_>, ty: TypeId) -> Result<()> {
        match (value, &self.schema.ty(ty).shape) {
            (Node::List(items), Shape::List(list)) => {
                for (index, item) in items.into_iter().enumerate() {
                    self.place.push(Segment::Index(index));
                    self.through(item, list.item)?;
                    self.place.pop();
                }
            }
            (Node::Map(members), Shape::Object(object)) => {
                for Member { key, value } in members {
                    self.place.push(key.into());
                    match object.kept_type(key) {
                        Some(ty) => self.through(value, ty)?,
                        None => self.warn(key, object)?,
                    }
                    self.place.pop();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn warn(&mut self, key: &str, parent: &ObjectType) -> Result<()> {
        let path: crate::path::Path = self.place.iter().cloned().collect();
        self.budget.charge(path.to_string().len())?;
        let cure = match nearest(key, parent.fields.names_like(key)) {
            Some(name) => format!("did you mean {}?", Quoted(name)),
            None => "remove it, or update the catalogue".to_owned(),
        };
        let problem = "the catalogue's schema has no such field";
        self.warnings.push(Warning::new(WarningCode::UnknownField, path, problem).with_cure(cure));
        Ok(())
    }
}
