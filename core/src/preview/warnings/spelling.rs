//! `unknown-field`, with what was probably meant.

use super::{Advice, Context};
use crate::patch::strategic::directive;
use crate::validation::guesses::Surroundings;

pub(super) fn unknown_field(Context { cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let (parent, name) = (cursor.parent?, cursor.step.name()?);
    parent.object().filter(|object| object.values.is_none() || object.prunes)?;
    if cursor.field.is_some() || cursor.values.body.is_none() || cursor.values.after.is_some() {
        return None;
    }
    let cure = if directive::is_directive(name) {
        "only a strategic patch reads directives".to_owned()
    } else {
        let around = Vec::from_iter(std::iter::successors(Some(parent), |cursor| cursor.parent));
        let types = around.iter().map(|cursor| cursor.object()).collect();
        let path = &|levels_out: usize| around[levels_out].path();
        Surroundings { schema: parent.schema, types, path }.cure(name, cursor.values.body?)
    };
    Some(Advice::new("the schema has no such field, so it is not stored", cure))
}
