//! All the requests of `kubectl apply --server-side`.
//!
//! After its apply, kubectl hands what client-side apply owned to the applier, and applies again.
//! Only that second apply removes the fields that the manifest has dropped since.

use super::migrate;
use crate::apiserver::last_applied::{LAST_APPLIED, UPGRADING_MANAGER};
use crate::apiserver::{Effect, OnConflict, Outcome, Request, Validation, Verb};
use crate::document::{Arena, Map, Node};
use crate::error::Result;
use crate::fieldmanager::{FieldSet, ManagedFields};
use crate::operation::Operation;
use crate::patch::PatchType;

/// The field manager of `kubectl apply --server-side`.
pub(crate) const SERVER_SIDE_MANAGER: &str = UPGRADING_MANAGER;
/// Keeps the annotation, which the second apply would otherwise prune.
const ANNOTATION_MANAGER: &str = "kubectl-last-applied";
const ANNOTATION: [&str; 3] = ["metadata", "annotations", LAST_APPLIED];

pub(crate) fn apply_server_side<'a>(
    request: Request<'a>,
    live: Option<Node<'a>>,
    manifest: Node<'a>,
) -> Result<Outcome<'a>> {
    let request = Request { verb: Verb::Apply, ..request };
    let mut outcome = request.send(live, manifest)?;
    if request.subresource.is_empty() && outcome.object.get_at(&ANNOTATION).is_some() {
        // If a later request fails, kubectl only warns, and what the earlier ones stored stays.
        let _ = migrate_and_reapply(request, manifest, &mut outcome);
    }
    Ok(outcome)
}

fn migrate_and_reapply<'a>(
    first: Request<'a>,
    manifest: Node<'a>,
    outcome: &mut Outcome<'a>,
) -> Result<()> {
    let Request { arena, schema, manager, .. } = first;
    // A report on a refused or conflicting apply goes on as if that had been stored.
    let is_validated = first.validation != Validation::Skip && outcome.findings.errors.is_empty();
    let is_forced = first.on_conflict == OnConflict::Force || !outcome.conflicts.is_empty();
    let reapply = Request {
        validation: if is_validated { Validation::Refuse } else { Validation::Skip },
        on_conflict: if is_forced { OnConflict::Force } else { OnConflict::Refuse },
        ..first
    };
    let bookkeeping =
        Request { validation: Validation::Skip, on_conflict: OnConflict::Refuse, ..first };

    if manager == SERVER_SIDE_MANAGER
        && annotation_owners(arena, outcome.object, Operation::Apply)?.is_empty()
    {
        let annotation = only_annotation(arena, outcome.object);
        follow_up(
            Request { manager: ANNOTATION_MANAGER, ..bookkeeping },
            annotation.into(),
            outcome,
        )?;
    }
    let client_side = annotation_owners(arena, outcome.object, Operation::Update)?;
    let hand_over = migrate(arena, schema, outcome.object.into(), &client_side, manager)?;
    if hand_over.as_list().is_some_and(|operations| !operations.is_empty()) {
        follow_up(
            Request { verb: Verb::Patch(PatchType::Json), ..bookkeeping },
            hand_over,
            outcome,
        )?;
        follow_up(reapply, manifest, outcome)?;
    }
    Ok(())
}

fn follow_up<'a>(request: Request<'a>, body: Node<'a>, outcome: &mut Outcome<'a>) -> Result<()> {
    let Outcome { object, effect, .. } = request.send(Some(outcome.object.into()), body)?;
    outcome.object = object;
    if outcome.effect == Effect::Unchanged {
        outcome.effect = effect;
    }
    Ok(())
}

/// The managers that own the last-applied annotation. Whoever updated it applied client-side.
fn annotation_owners<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    operation: Operation,
) -> Result<Vec<&'a str>> {
    let annotation = FieldSet::of_fields(arena, &ANNOTATION);
    let entries = ManagedFields::of(arena, object.into())?;
    let owners = entries.iter().filter(|entry| {
        entry.operation == operation && !entry.fields.intersection(arena, annotation).is_empty()
    });
    Ok(owners.map(|entry| entry.manager).collect())
}

fn only_annotation<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    let kept: [&[&str]; 5] = [
        &["apiVersion"],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
        &ANNOTATION,
    ];
    let values = kept.into_iter().filter_map(|keys| Some((keys, object.get_at(keys)?)));
    values.fold(Map::EMPTY, |manifest, (keys, value)| manifest.with_at(arena, keys, value))
}
