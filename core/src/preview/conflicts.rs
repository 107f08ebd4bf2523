//! What to say of a conflict.

use crate::error::Conflict;
use crate::operation::Operation;
use crate::path::Quoted;

pub(crate) struct Explanation {
    /// It starts with `owned by`.
    pub(crate) problem: String,
    /// Only where there is more to say than to drop the field or force the apply.
    pub(crate) cure: Option<&'static str>,
}

pub(crate) fn explain(conflict: &Conflict, writer: Option<&str>) -> Explanation {
    let manager = conflict.manager.as_deref();
    let owned = format!("owned by {}", Quoted(manager.unwrap_or_default()));
    match conflict.subresource.as_deref() {
        Some("scale") => Explanation {
            problem: owned
                + ", which set it through the `scale` subresource, as autoscalers and \
                   `kubectl scale` do",
            cure: Some("leave it out of the manifest, or force the apply to undo the scaling"),
        },
        Some(name) => Explanation {
            problem: format!("{owned}, which set it through the subresource {}", Quoted(name)),
            cure: None,
        },
        None if manager == writer && conflict.operation == Some(Operation::Update) => Explanation {
            problem: owned
                + ", which is this writer, but through an Update, such as a create or a patch",
            cure: Some(
                "a server counts one name's Update and Apply as two managers, so force the apply \
                 once, or hand all the updated fields to the applier with `migrate`",
            ),
        },
        None => Explanation { problem: owned, cure: None },
    }
}
