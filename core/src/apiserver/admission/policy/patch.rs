//! One mutation: evaluating its patch, and applying that to the object.

use super::definition::Mutation;
use crate::apiserver::admission::Admission;
use crate::apiserver::admission::matching::{Expression, Inputs, Trouble, View};
use crate::apiserver::refusal::internal_error;
use crate::cel::MAX_REQUEST_BYTES;
use crate::document::limits::MAX_DEPTH;
use crate::document::{Arena, Decoded, Map, Node, json};
use crate::error::{Error, ErrorKind};
use crate::fieldmanager::{Leniency, TypeRef, check, merge_mutation};
use crate::patch::json::apply_if_tests_pass;
use crate::schema::Kind;

const UNCONVERTIBLE: &str =
    "cannot convert the result: name this version of the resource in the policy's rules";

pub(super) enum PatchTrouble {
    Policy(Trouble),
    /// It refuses the write, whatever the `failurePolicy` is.
    Fatal(Error),
}

impl From<Trouble> for PatchTrouble {
    fn from(trouble: Trouble) -> Self {
        Self::Policy(trouble)
    }
}

/// `inputs` are those of `view`.
pub(super) fn apply<'a>(
    admission: &mut Admission<'a>,
    mutation: &Mutation,
    inputs: Inputs<'_>,
    view: View<'a>,
) -> Result<(), PatchTrouble> {
    let Admission { arena, schema, .. } = *admission;
    let object = view.object.unwrap_or(Map::EMPTY);
    let kind = schema.kind_of(object).map_err(|error| Trouble::Unknown(error.to_string()))?;
    let type_ref = TypeRef::root(schema, kind.ty);
    // The path of an error may be made of a value.
    let describe = |error: Error| match inputs.sees_secret() {
        true => error.kind().to_string(),
        false => error.to_string(),
    };
    let failed = |start, error| Trouble::Failed(format!("{start}: {}", describe(error)));
    // A server tries to convert the result straight back, which only a custom resource allows.
    let is_convertible =
        kind.custom || object.get("apiVersion") == admission.object.get("apiVersion");
    let check_version = || match is_convertible {
        true => Ok(()),
        false => Err(Trouble::Failed(UNCONVERTIBLE.to_owned())),
    };
    match mutation {
        Mutation::ApplyConfiguration(expression) => {
            let patch = evaluate(arena, expression, inputs)?.as_map().unwrap_or(Map::EMPTY);
            let merged = merge_mutation(arena, type_ref, object, typed(arena, patch, kind));
            let merged = merged.map_err(|error| failed("error applying patch", error))?;
            // A server cannot merge into an object to which a JSON patch has added an undeclared field.
            if admission.unpruned_object().is_some()
                && let Err(error) = check(arena, type_ref, object, Leniency::None)
                && error.kind() == ErrorKind::UnknownField
            {
                return Err(failed("error applying patch", error).into());
            }
            check_size(merged.into())?;
            check_version()?;
            admission
                .replace_converted(merged)
                .map_err(|it| failed("error applying patch", it).into())
        }
        Mutation::JsonPatch(expression) => {
            let patch = evaluate(arena, expression, inputs)?;
            let patched = match apply_if_tests_pass(arena, object.into(), patch) {
                Ok(None) => return Ok(check_version()?),
                Ok(Some(patched)) => patched,
                Err(error) if error.kind() == ErrorKind::Limit => return Err(too_large().into()),
                Err(error) => return Err(failed("JSON Patch", error).into()),
            };
            check_size(patched)?;
            let patched = typed(arena, patched.as_map().unwrap_or(Map::EMPTY), kind);
            let fatal = |error| PatchTrouble::Fatal(internal_error(&describe(error)));
            // A server first decodes the result, strictly unless it is a custom resource.
            match check(arena, type_ref, patched, Leniency::None) {
                Err(error) if !is_convertible => return Err(fatal(error)),
                Err(error) if error.kind() == ErrorKind::UnknownField && !kind.custom => {
                    return Err(fatal(error));
                }
                _ => check_version()?,
            }
            admission.replace_converted(patched).map_err(fatal)
        }
    }
}

/// Only the result is copied to `arena`, so the memory of the evaluation is freed at once.
fn evaluate<'a>(
    arena: &'a Arena,
    expression: &Expression,
    inputs: Inputs<'_>,
) -> Result<Node<'a>, Trouble> {
    let scratch = &Arena::new();
    let patch = expression.run(&mut inputs.evaluation(scratch), inputs.sees_secret())?;
    check_size(patch)?;
    json::parse(arena, arena.str(&json::write(patch))).map_err(|_| too_large())
}

fn typed<'a>(arena: &'a Arena, object: Map<'a>, kind: &'a Kind) -> Map<'a> {
    let api_version = Some(Node::Str(&kind.api_version));
    object.set(arena, "apiVersion", api_version).set(arena, "kind", Some(Node::Str(&kind.name)))
}

/// A patch can name one value many times, so a small tree may stand for a huge document.
fn check_size(node: Node<'_>) -> Result<(), Trouble> {
    fn remainder(node: Node<'_>, bytes: usize, depth: usize) -> Option<usize> {
        let bytes = bytes.checked_sub(1)?;
        match node {
            Node::Str(text) => bytes.checked_sub(text.len()),
            Node::List(list) => {
                let depth = depth.checked_sub(1)?;
                list.into_iter().try_fold(bytes, |bytes, item| remainder(item, bytes, depth))
            }
            Node::Map(map) => {
                let depth = depth.checked_sub(1)?;
                map.into_iter().try_fold(bytes, |bytes, member| {
                    remainder(member.value, bytes.checked_sub(member.key.len())?, depth)
                })
            }
            _ => Some(bytes),
        }
    }
    remainder(node, MAX_REQUEST_BYTES as usize, MAX_DEPTH).map(drop).ok_or_else(too_large)
}

fn too_large() -> Trouble {
    Trouble::Unknown("its patch or the result is larger or deeper than a request may be".into())
}
