//! Why `kubectl create` would be refused.

use crate::apiserver::admission::Lookup;
use crate::apiserver::{Request, Validation, Verb, WriteOptions};
use crate::document::{Arena, Node};
use crate::error::{ErrorKind, FieldError, Reason, Result};
use crate::schema::Schema;

/// No rule depends on the time, and `wasm32` has no clock.
const ANY_TIME: &str = "2000-01-01T00:00:00Z";

pub(crate) fn validate<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    objects: Option<&'a dyn Lookup>,
    object: Node<'a>,
) -> Result<Vec<FieldError>> {
    let options = WriteOptions {
        schema: Some(schema),
        objects,
        now: Some(ANY_TIME.into()),
        validate: true,
        ..WriteOptions::default()
    };
    let request = Request { strict_fields: true, ..options.request(arena, Verb::Create)? };
    // kubectl clears the version, so that a dump can be created again.
    let unversioned =
        object.as_map().map(|object| object.without_at(arena, &["metadata", "resourceVersion"]));
    let body = unversioned.map_or(object, Node::Map);
    match request.send(None, body) {
        Ok(_) => Ok(Vec::new()),
        Err(error) if !error.causes().is_empty() => Ok(error.causes().to_vec()),
        // A server stops at the first value that it cannot decode.
        Err(error) if error.kind() == ErrorKind::InvalidValue && !error.path().is_empty() => {
            Ok(vec![FieldError::of_error(&error, Reason::TypeInvalid)])
        }
        // Admission's refusal has no causes, but a report lists it as one.
        Err(error) => {
            match (Request { validation: Validation::Report, ..request }).send(None, body) {
                Ok(outcome) if outcome.findings.denial.is_some() => Ok(outcome.findings.errors),
                _ => Err(error),
            }
        }
    }
}
