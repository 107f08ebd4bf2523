//! The two variables of a policy that have declared fields.

use std::sync::{Arc, LazyLock};

use super::types::Type;
use super::types::short::*;
use super::{Declaration, ListType, Shape};

pub(super) static REQUEST: LazyLock<Arc<Declaration>> = LazyLock::new(|| {
    let kind = object(&[("group", STRING), ("version", STRING), ("kind", STRING)], []);
    let resource = object(&[("group", STRING), ("version", STRING), ("resource", STRING)], []);
    let user = [
        ("username", STRING),
        ("uid", STRING),
        ("groups", STRINGS),
        ("extra", Type::Map(&STRING, &STRINGS)),
    ];
    object(
        &[
            ("subResource", STRING),
            ("requestSubResource", STRING),
            ("name", STRING),
            ("namespace", STRING),
            ("operation", STRING),
            ("dryRun", BOOL),
            ("options", DYN),
        ],
        [
            ("kind", kind.clone()),
            ("requestKind", kind),
            ("resource", resource.clone()),
            ("requestResource", resource),
            ("userInfo", object(&user, [])),
        ],
    )
});

pub(super) static NAMESPACE: LazyLock<Arc<Declaration>> = LazyLock::new(|| {
    let metadata = [
        ("name", STRING),
        ("generateName", STRING),
        ("namespace", STRING),
        ("labels", Type::Map(&STRING, &STRING)),
        ("annotations", Type::Map(&STRING, &STRING)),
        // A server declares it in capitals, so no expression can read the `uid`.
        ("UID", STRING),
        ("creationTimestamp", TIMESTAMP),
        ("deletionGracePeriodSeconds", INT),
        ("deletionTimestamp", TIMESTAMP),
        ("generation", INT),
        ("resourceVersion", STRING),
        ("finalizers", STRINGS),
    ];
    let condition = [
        ("status", STRING),
        ("type", STRING),
        ("lastTransitionTime", TIMESTAMP),
        ("message", STRING),
        ("reason", STRING),
    ];
    let conditions = Shape::List { items: object(&condition, []), list_type: ListType::Atomic };
    let conditions = Arc::new(Declaration::of(conditions));
    object(
        &[],
        [
            ("metadata", object(&metadata, [])),
            ("spec", object(&[("finalizers", STRINGS)], [])),
            ("status", object(&[("phase", STRING)], [("conditions", conditions)])),
        ],
    )
});

fn object<const N: usize>(
    plain: &[(&'static str, Type<'_>)],
    nested: [(&'static str, Arc<Declaration>); N],
) -> Arc<Declaration> {
    let plain = plain.iter().map(|&(name, ty)| (name, Declaration::of_type(ty)));
    Arc::new(Declaration::of(Shape::object(plain.chain(nested))))
}
