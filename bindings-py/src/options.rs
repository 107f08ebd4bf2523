//! Python's keyword arguments as the options of a call.

use kubepatch::internal::call::options::{
    FIELD_MANAGER, FROM_MANAGERS, OptionSpec, TO_MANAGER, Takes,
};
use kubepatch::internal::call::{OperationSpec, operations};
use kubepatch::internal::{Arena, Map, Member, Node};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::call::{Any, items_of};
use crate::error::{Failure, Outcome, invalid_value};
use crate::package;

/// `values` are in the order of the operation's options. `None` leaves one out.
pub(crate) fn read<'a>(
    arena: &'a Arena,
    operation: &OperationSpec,
    values: &[Option<&Any<'_>>],
) -> Outcome<Map<'a>> {
    let mut options = arena.vec(values.len());
    for (spec, value) in operation.options.iter().zip(values) {
        let is_given = |value: &&Any<'_>| !value.is_none() || is_required_manager(operation, spec);
        let Some(value) = value.filter(is_given) else { continue };
        let node = convert(arena, spec.takes, value)
            .map_err(|failure| named(value.py(), spec, failure))?;
        options.push(Member { key: spec.name, value: node });
    }
    Ok(arena.finish_map(options))
}

/// `None` for one of these is a `TypeError`, which has the name as Python spells it.
fn is_required_manager(operation: &OperationSpec, spec: &OptionSpec) -> bool {
    let has_default = [
        &operations::PREVIEW,
        &operations::NEEDS_WRITE,
        &operations::NEEDS_WRITE_AND_COPIES,
        &operations::CHECK,
    ];
    [FIELD_MANAGER, FROM_MANAGERS, TO_MANAGER].iter().any(|it| it.name == spec.name)
        && !has_default.iter().any(|it| it.name == operation.name)
}

fn convert<'a>(arena: &'a Arena, takes: Takes, value: &Any<'_>) -> Outcome<Node<'a>> {
    let text = |value: &Any<'_>| PyResult::Ok(Node::Str(arena.str(value.extract()?)));
    Ok(match takes {
        Takes::Flag => Node::Bool(value.extract()?),
        Takes::Text => text(value)?,
        Takes::TextList => {
            let items = items_of(value)?.unwrap_or_else(|| vec![value.clone()]);
            arena.list(items.iter().map(text).collect::<PyResult<Vec<_>>>()?).into()
        }
        Takes::Time => {
            let plain = if value.is_instance_of::<PyString>() {
                Ok(value.clone())
            } else {
                package::plain(value)
            };
            let not_a_time = |_| invalid_value("`now` must be RFC 3339 text or a datetime");
            plain.and_then(|plain| text(&plain)).map_err(not_a_time)?
        }
    })
}

/// Puts the argument's name in a `TypeError`.
#[cold]
fn named(py: Python<'_>, spec: &OptionSpec, failure: Failure) -> Failure {
    match failure {
        Failure::Exception(error) if error.is_instance_of::<PyTypeError>(py) => {
            let snake_case =
                |c: char| c.is_ascii_uppercase().then_some('_').into_iter().chain(c.to_lowercase());
            let name: String = spec.name.chars().flat_map(snake_case).collect();
            PyTypeError::new_err(format!("argument '{name}': {}", error.value(py))).into()
        }
        other => other,
    }
}
