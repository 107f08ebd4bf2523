//! `unknown-field`, with what was probably meant.

use super::Site;
use crate::patch::strategic::directive;
use crate::path::Printable;
use crate::preview::spot::Spot;
use crate::schema::{ObjectType, Shape};

/// Longer names are no slip of the fingers, and comparing them would be slow.
const LONGEST_NAME: usize = 64;

pub(super) fn unknown_field(Site { spot, .. }: &Site<'_, '_>) -> Option<String> {
    let (parent, name) = (spot.parent?, spot.step.name()?);
    let object = parent.object().filter(|object| object.values.is_none() || object.prunes)?;
    if spot.field.is_some() || spot.values.body.is_none() || spot.values.after.is_some() {
        return None;
    }
    let cure = if directive::is_directive(name) {
        "only a strategic patch reads directives".to_owned()
    } else if let Some(similar) = similar_name(object, name) {
        format!("did you mean `{}`?", Printable(similar))
    } else if let Some(home) = home(parent, name) {
        format!("did you mean to indent it under {home}?")
    } else {
        "remove it, or load a schema that has it".to_owned()
    };
    Some(format!("the schema has no such field, so it is not stored; {cure}"))
}

/// The nearest declared name, whatever its case and separators, within one slip in four letters.
fn similar_name<'a>(object: &'a ObjectType, name: &str) -> Option<&'a str> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    let name = letters(Some(name).filter(|name| name.len() <= LONGEST_NAME)?);
    let candidates = object.fields.iter().filter(|field| field.name.len() <= LONGEST_NAME);
    let distances = candidates.map(|f| (strsim::osa_distance(&name, &letters(&f.name)), &*f.name));
    distances.min().filter(|&(distance, _)| distance <= name.len().div_ceil(4)).map(|found| found.1)
}

/// The place of a field of this name, one level in or further out.
fn home(parent: &Spot<'_, '_>, name: &str) -> Option<String> {
    let declares = |object: Option<&ObjectType>| object.is_some_and(|o| o.field(name).is_some());
    let inner = parent.object()?.fields.iter().find_map(|field| {
        let (shape, item) = match &parent.schema.ty(field.ty).shape {
            Shape::List(list) => (&parent.schema.ty(list.item).shape, "an item of "),
            shape => (shape, ""),
        };
        let Shape::Object(object) = shape else { return None };
        declares(Some(object))
            .then(|| format!("{item}{}.{}", parent.path(), Printable(&field.name)))
    });
    let outer = || parent.lineage().find(|spot| declares(spot.object()));
    inner.or_else(|| Some(outer()?.path().to_string()))
}
