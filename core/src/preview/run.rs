//! Runs the write, and lines up the documents that the report is made from.

use super::changes::{self, without_bookkeeping};
use super::cursor::{Cursor, Sides, items};
use super::warnings::{self, Managers, WriteFacts};
use super::{
    Change, PreviewOptions, Report, TreeReport, Via, Warning, WarningCode, data_loss, secret,
};
use crate::apiserver::stored::StoredForm;
use crate::apiserver::{
    Effect, OnConflict, Outcome, ReadLive, Request, Validation, Verb, WriteOptions, at_version_of,
    typed_like, writable_through,
};
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{FieldSet, ManagedFields};
use crate::kubectl::{self, ClientSideOptions};
use crate::patch::{PatchOptions, PatchType};
use crate::schema::{Kind, Schema};
use crate::validation::{ServerWarning, Unchecked};

/// One preview under way.
pub(super) struct Run<'a> {
    options: PreviewOptions<'a>,
    /// Unvalidated, unforced and for the object itself. Each write of the preview starts from it.
    plain: Request<'a>,
    arena: &'a Arena,
    schema: &'a Schema,
    /// `None` only when the write fails for that reason.
    kind: Option<&'a Kind>,
    /// At the API version of the body.
    live: Option<Node<'a>>,
    live_as_given: Option<Node<'a>>,
    body: Node<'a>,
    budget: ResultBudget,
}

/// What came of a write that got as far as an object.
#[derive(Clone, Copy)]
struct Stored<'a> {
    object: Map<'a>,
    /// The paths that the writer applied.
    applied: FieldSet<'a>,
    is_valid_create: bool,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        options: PreviewOptions<'a>,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<Self> {
        let PreviewOptions { schema, objects, now, subresource, .. } = options;
        let manager = options.manager().unwrap_or_default();
        let plain = WriteOptions { schema, objects, manager, now, ..WriteOptions::default() }
            .request(arena, Verb::Apply)?;
        let schema = plain.schema;
        let live = live
            .filter(|live| !live.is_null())
            .map(|live| typed_like(arena, live, body, subresource));
        let converted = |live: Node<'a>| at_version_of(arena, schema, live.as_map()?, body).ok();
        let (live_as_given, live) = (live, live.and_then(converted).map(Node::Map).or(live));
        let kind = live.unwrap_or(body).as_map().and_then(|object| schema.kind_of(object).ok());
        Ok(Self {
            options,
            plain,
            arena,
            schema,
            kind,
            live,
            live_as_given,
            body,
            budget: ResultBudget::default(),
        })
    }

    pub(super) fn report(&self) -> Result<TreeReport<'a>> {
        let (outcome, strategic) = self.send(self.live_as_given);
        let Outcome { effect, object, live, applied, conflicts, findings } =
            outcome.map_err(|error| {
                let warnings = self.warnings(self.live, None, strategic, None).unwrap_or_default();
                explained(error, &warnings)
            })?;
        // kubectl's later requests, and those to older releases, start from another object.
        let read = live.filter(|read| self.live.is_some_and(|live| live.same(read.given.into())));
        let before = self.live.map(|live| self.as_stored(live, read).unwrap_or(live));
        let omits_changes = self.live.is_none() && self.options.omits_new_fields;
        let changes = if omits_changes { Vec::new() } else { self.changes(before, object.into())? };
        let is_valid_create = self.live.is_none() && findings.errors.is_empty();
        let stored = Stored { object, applied, is_valid_create };
        let mut warnings =
            match is_valid_create && warnings::is_stored_as_written(self.body, object.into()) {
                true => Vec::new(),
                false => self.warnings(before, Some(stored), strategic, read)?,
            };
        let unchecked =
            |Unchecked { path, message }| Warning::new(WarningCode::Unchecked, path, message);
        warnings.extend(findings.unchecked.into_iter().map(unchecked));
        let of_server = |ServerWarning { path, message }| {
            Warning::new(WarningCode::ServerWarning, path, message)
        };
        warnings.extend(findings.warnings.into_iter().map(of_server));
        warnings.extend(warnings::unlisted_fields(
            self.schema,
            self.kind,
            object.into(),
            &self.budget,
        )?);
        let about_release = |kind| warnings::about_release(self.schema.release(), kind);
        warnings.extend(self.kind.map(about_release).into_iter().flatten());
        let needs_replace = !findings.errors.is_empty() && self.could_be_created_anew(object);
        let replaced = self.live.and_then(Node::as_map).filter(|_| needs_replace);
        warnings.extend(replaced.and_then(data_loss::of_replacing));
        Ok(Report {
            changed: omits_changes || !changes.is_empty(),
            needs_write: effect != Effect::Unchanged,
            needs_replace,
            object: object.into(),
            changes,
            conflicts,
            errors: findings.errors,
            warnings,
            field_manager: self.options.manager().map(str::to_owned),
        })
    }

    /// The report's `needs_write`, without the work for its other parts.
    pub(super) fn needs_write(&self) -> Result<bool> {
        match self.send(self.live_as_given).0 {
            Ok(outcome) => Ok(outcome.effect != Effect::Unchanged),
            // The report's error also tells what in the request may have caused it.
            Err(_) => self.report().map(|report| report.needs_write),
        }
    }

    /// Runs the write. The second part is the strategic patch that went over the wire, if one did.
    fn send(&self, live: Option<Node<'a>>) -> (Result<Outcome<'a>>, Option<Node<'a>>) {
        let PreviewOptions { via, force, subresource, new_owners, .. } = self.options;
        let on_conflict = if force { OnConflict::Force } else { OnConflict::Report };
        let request = Request {
            on_conflict,
            subresource,
            new_owners,
            validation: Validation::Report,
            ..self.plain
        };
        let verb = match via {
            Via::ServerSide => Verb::Apply,
            Via::Update if self.options.creates => Verb::Create,
            Via::Update => Verb::Update,
            Via::Strategic => Verb::Patch(PatchType::Strategic),
            Via::Merge => Verb::Patch(PatchType::Merge),
            Via::Json => Verb::Patch(PatchType::Json),
            Via::KubectlServerSide => {
                return (kubectl::apply_server_side(request, live, self.body), None);
            }
            Via::ClientSide => {
                let kubectl =
                    ClientSideOptions { schema: Some(self.schema), faithful: true, lock: None };
                return match kubectl.plan(self.arena, live, self.body) {
                    Ok(plan) => (
                        plan.send(request, live),
                        plan.patch.filter(|_| plan.patch_type == PatchType::Strategic),
                    ),
                    Err(error) => (Err(error), None),
                };
            }
        };
        (
            Request { verb, ..request }.send(live, self.body),
            (via == Via::Strategic).then_some(self.body),
        )
    }

    /// Whether a server would take what is wanted if the live object were deleted first. That is
    /// the manifest of an apply, and otherwise the object that was `refused`.
    fn could_be_created_anew(&self, refused: Map<'a>) -> bool {
        let is_being_deleted = refused.get_at(&["metadata", "deletionTimestamp"]).is_some();
        if self.live.is_none() || is_being_deleted || !self.options.subresource.is_empty() {
            return false;
        }
        let created = if self.options.via.is_apply() {
            self.send(None).0
        } else {
            let create =
                Request { verb: Verb::Create, validation: Validation::Report, ..self.plain };
            create.send(None, without_bookkeeping(self.arena, refused).into())
        };
        created.is_ok_and(|outcome| outcome.findings.errors.is_empty())
    }

    /// What a server would store for a write that is no part of the report.
    fn stored(&self, verb: Verb, live: Option<Node<'a>>, body: Node<'a>) -> Option<Map<'a>> {
        Some(Request { verb, ..self.plain }.send(live, body).ok()?.object)
    }

    /// A live object that was written by hand lacks what a server would have added to it.
    fn as_stored(&self, live: Node<'a>, read: Option<ReadLive<'a>>) -> Option<Node<'a>> {
        let is_from_a_server = live.as_map()?.get_at(&["metadata", "resourceVersion"]).is_some();
        let rewritten = || {
            self.stored(Verb::Patch(PatchType::Merge), Some(live), Map::EMPTY.into()).map(Node::Map)
        };
        let decoded = || read.map(|read| read.decoded.into()).or_else(|| self.decoded(live));
        if is_from_a_server { None } else { rewritten() }.or_else(decoded)
    }

    fn decoded(&self, object: Node<'a>) -> Option<Node<'a>> {
        let form = StoredForm::new(self.arena, self.schema, self.kind?);
        form.decode(object.as_map()?).ok().map(Node::Map)
    }

    fn changes(&self, before: Option<Node<'a>>, after: Node<'a>) -> Result<Vec<Change<Node<'a>>>> {
        let content = |object: Option<Node<'a>>| {
            without_bookkeeping(self.arena, object.and_then(Node::as_map).unwrap_or(Map::EMPTY))
        };
        let (mut before, mut after) = (content(before), content(Some(after)));
        // The empty status of a new object, or of one written by hand, is no news.
        let had_status = self.live.is_some_and(|live| live.get("status").is_some());
        if !had_status && self.ignores_status() {
            [before, after] = [before, after].map(|object| object.without(self.arena, "status"));
        }
        if !self.options.show_secrets && self.kind.is_some_and(secret::is_secret) {
            (before, after) = secret::masked_pair(self.arena, before, after);
        }
        let (before, after) = (Some(before.into()), Some(after.into()));
        let mut changes = Vec::new();
        let root = self.root(Sides { before, after, ..Sides::default() });
        changes::collect(&root, &self.budget, &mut changes)?;
        Ok(changes)
    }

    /// `stored` is `None` when the write is refused.
    fn warnings(
        &self,
        before: Option<Node<'a>>,
        stored: Option<Stored<'a>>,
        strategic: Option<Node<'a>>,
        read: Option<ReadLive<'a>>,
    ) -> Result<Vec<Warning>> {
        let (after, applied) = stored.map(|it| (it.object.into(), it.applied)).unzip();
        let PreviewOptions { via, subresource, .. } = self.options;
        let live = self.live.unwrap_or(Node::Null);
        let decode_entries = || Some(&*ManagedFields::of(self.arena, live).ok()?.0.leak());
        let entries = read.map(|read| read.entries).or_else(decode_entries).unwrap_or_default();
        let managers = Managers::of(entries, via, self.options.manager(), subresource);
        let last_applied =
            live.as_map().and_then(|live| kubectl::last_applied(self.arena, live).ok()?);
        let body = match via {
            // The body is a `Scale`, so its paths are not the object's.
            _ if subresource == "scale" => None,
            Via::Json => {
                PatchOptions::of_type(PatchType::Json).apply(self.arena, live, self.body).ok()
            }
            _ => Some(self.body),
        };
        let versions = Sides {
            before,
            after,
            body,
            strategic: strategic.filter(|_| body.is_some()),
            decoded_body: None,
            last_applied: last_applied.map(Node::Map),
            kubectl_only: last_applied
                .filter(|_| !managers.are_tracked())
                .and_then(|r| self.kubectl_only(r)),
            migrated: last_applied
                .and(after)
                .filter(|_| managers.are_tracked())
                .and_then(|_| self.migrated()),
        };
        let additions =
            items(Some(self.body)).iter().filter(|op| op.get("op") == Some("add".into()));
        let mut root = self.root(versions.map(|object| self.writable(object)));
        let status_is_new =
            last_applied.is_some_and(|old| old.get("status") != self.body.get("status"));
        let changes_the_rest = before.is_some() && root.values.before != root.values.after;
        let write = WriteFacts {
            status_is_incidental: via.is_apply() && changes_the_rest && !status_is_new,
            via,
            subresource,
            has_status_subresource: self.kind.is_some_and(|kind| kind.status),
            custom_resource: self.kind.is_some_and(|kind| kind.custom),
            has_migration: versions.migrated.is_some(),
            dropped: body
                .and(applied)
                .map(|applied| managers.previously_applied(&[]).difference(self.arena, applied)),
            managers,
            refused: after.is_none(),
            is_valid_create: stored.is_some_and(|it| it.is_valid_create),
            added_lists: additions.map(|op| items(op.get("value")).as_ptr().addr()).collect(),
        };
        if let Some(body) =
            body.filter(|_| via.is_apply() && warnings::need_decoded_body(&write, &root))
        {
            root.values.decoded_body = self.decoded(body).map(|decoded| self.writable(decoded));
        }
        let whole = warnings::may_be_partly_ignored(&write, &root, self.body)
            .then(|| self.root(self.as_requested(body, after)));
        warnings::find(&write, &root, whole.as_ref(), &self.budget)
    }

    /// The request beside the object, with the parts that the endpoint ignores.
    fn as_requested(&self, body: Option<Node<'a>>, after: Option<Node<'a>>) -> Sides<'a> {
        // Only a JSON patch cannot be read without the `Scale` that it is for.
        let body = body.or(self.body.as_map().map(Node::Map));
        let decoded_body = body.and_then(|body| self.decoded(body));
        let versions = Sides { before: self.live, after, body, decoded_body, ..Sides::default() };
        versions.map(|node| {
            node.as_map().map_or(node, |object| without_bookkeeping(self.arena, object).into())
        })
    }

    /// What kubectl's whole sequence would store, where only its first request is previewed.
    fn migrated(&self) -> Option<Node<'a>> {
        if self.options.via != Via::ServerSide || !self.options.subresource.is_empty() {
            return None;
        }
        let request = Request { on_conflict: OnConflict::Force, ..self.plain };
        Some(kubectl::apply_server_side(request, self.live_as_given, self.body).ok()?.object.into())
    }

    /// What kubectl last applied, with the defaults and additions that a server gives a new object
    /// and the allocations that it keeps when one is replaced.
    fn kubectl_only(&self, last_applied: Map<'a>) -> Option<Node<'a>> {
        let live = self.live?.as_map()?;
        let with_live = |object: Map<'a>, name| match live.get_at(&["metadata", name]) {
            Some(value) => object.with_at(self.arena, &["metadata", name], value),
            None => object,
        };
        let last_applied = ["name", "namespace", "uid"].into_iter().fold(last_applied, with_live);
        let created = self.stored(Verb::Create, None, last_applied.into());
        let object = created.unwrap_or(last_applied);
        let object = ["resourceVersion", "uid"].into_iter().fold(object, with_live).into();
        self.stored(Verb::Update, self.live, object).map(Node::Map).or_else(|| self.decoded(object))
    }

    /// The part of an object that this write can change.
    fn writable(&self, object: Node<'a>) -> Node<'a> {
        let Some(object) = object.as_map() else { return object };
        let object = without_bookkeeping(self.arena, object)
            .without_at(self.arena, &["metadata", "namespace"]);
        let subresource = self.options.subresource;
        if let Some(part) = self.kind.and_then(|it| {
            writable_through(self.arena, self.schema.release(), it, subresource, object)
        }) {
            // What is misplaced at the root stays, to be reported as an unknown field.
            let known = ["metadata", "spec", "status"];
            let rest = known.into_iter().fold(object, |rest, key| rest.without(self.arena, key));
            return part.filled_from(self.arena, rest).into();
        }
        match subresource {
            _ if self.ignores_status() => object.without(self.arena, "status"),
            "status" => object.without(self.arena, "spec"),
            _ => object,
        }
        .into()
    }

    fn ignores_status(&self) -> bool {
        !matches!(self.options.subresource, "status" | "approval")
            && self.kind.is_some_and(|kind| kind.status)
    }

    fn root(&self, versions: Sides<'a>) -> Cursor<'a, 'a> {
        Cursor::root(self.arena, self.schema, self.kind.map(|kind| kind.ty), versions)
    }
}

/// The refusal, with the warning about the same place, or else about a repeated key, as its cure.
fn explained(error: Error, warnings: &[Warning]) -> Error {
    let is_the_cause = |warning: &&Warning| match error.kind() {
        ErrorKind::UnknownField => warning.path.segments().last() == error.path().segments().last(),
        ErrorKind::InvalidPatch => warning.code == WarningCode::DuplicateMergeKey,
        _ => false,
    };
    let Some(warning) = warnings.iter().find(is_the_cause) else { return error };
    match error.kind() {
        ErrorKind::UnknownField => error.with_cure(warning.cure().unwrap_or(&warning.message)),
        _ => error.with_cure(format!("{}: {}", warning.code, warning.message)),
    }
}
