//! Strict field validation, which kubectl asks for: a field that the schema lacks is an error.

use super::Field;
use crate::document::{Member, Node};
use crate::error::Reason;
use crate::path::Quoted;
use crate::schema::{ObjectType, Shape, TypeId};

/// Reports each member below `field` that a server would drop. `field` is not decoded yet.
pub(crate) fn check(field: Field<'_>, ty: TypeId) {
    if field.value.same(field.old) {
        return;
    }
    match &field.context().schema.ty(ty).shape {
        Shape::List(list) => field.items().for_each(|item| check(item, list.item)),
        Shape::Object(object) => {
            let may_be_faulty =
                |it: &Member<'_>| it.value.is_container() || object.kept_type(it.key).is_none();
            for (key, member) in field.members_if(may_be_faulty) {
                match object.kept_type(key) {
                    Some(ty) => check(member, ty),
                    // The server has stored it, so it knows more than the schema does.
                    None if member.old != Node::Null => {}
                    None => report(member.holding(key), object),
                }
            }
        }
        Shape::Any { .. } | Shape::Scalar(_) => {}
    }
}

#[cold]
fn report(member: Field<'_>, parent: &ObjectType) {
    if member.context().schema.release().is_past_newest() {
        return member.unchecked("this field is unknown here, but the chosen release may have it");
    }
    let known = parent.fields.names_like(member.text());
    let cure = crate::spelling::nearest(member.text(), known)
        .map_or("remove it".to_owned(), |name| format!("did you mean {}?", Quoted(name)));
    member.error_with_cure(Reason::NotSupported, "unknown field", cure);
}
