//! Runs the write, and lines up the documents that the report is made from.

use super::changes::{self, without_bookkeeping};
use super::spot::{Spot, Versions, items};
use super::warnings::{self, Scene, Writers};
use super::{Change, Preview, Report, Via, Warning, WarningCode, secret};
use crate::api::last_applied;
use crate::apiserver::stored::StoredForm;
use crate::apiserver::{Outcome, Verb};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Kind, Schema};
use crate::{ClientSideApply, Patch, PatchType, Write};

/// One preview under way.
pub(super) struct Run<'a> {
    options: Preview<'a>,
    arena: &'a Arena,
    schema: &'a Schema,
    /// `None` only when the write fails for that reason.
    kind: Option<&'a Kind>,
    live: Option<Node<'a>>,
    body: Node<'a>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        options: Preview<'a>,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Self {
        let schema = options.schema.unwrap_or_else(|| Schema::shared_builtin());
        let live = live.filter(|live| !live.is_null());
        let kind = live.unwrap_or(body).as_map().and_then(|object| schema.kind_of(object).ok());
        Self { options, arena, schema, kind, live, body }
    }

    pub(super) fn report(&self) -> Result<Report<Node<'a>>> {
        let (verb, sent) = self.request()?;
        let strategic = (verb == Verb::Patch(PatchType::Strategic)).then_some(sent);
        let Outcome { object, conflicts } = self.send(verb, sent).map_err(|error| {
            let warnings = self.warnings(self.live, None, strategic);
            explained(error, &warnings)
        })?;
        let before = self.live.map(|live| self.as_stored(live).unwrap_or(live));
        let changes = self.changes(before, object);
        let warnings = self.warnings(before, Some(object), strategic);
        Ok(Report { changed: !changes.is_empty(), object, changes, conflicts, warnings })
    }

    /// What goes over the wire.
    fn request(&self) -> Result<(Verb, Node<'a>)> {
        let verb = match self.options.via {
            Via::ServerSide => Verb::Apply,
            Via::Update => Verb::Update,
            Via::Strategic => Verb::Patch(PatchType::Strategic),
            Via::Merge => Verb::Patch(PatchType::Merge),
            Via::Json => Verb::Patch(PatchType::Json),
            Via::ClientSide => {
                let kubectl = ClientSideApply::new().schema(self.schema).faithful(true);
                let plan = kubectl.plan_nodes(self.arena, self.live, self.body)?;
                let patched = plan.patch.map(|patch| (Verb::Patch(plan.patch_type), patch));
                return Ok(patched.unwrap_or((Verb::Create, plan.manifest)));
            }
        };
        Ok((verb, self.body))
    }

    fn manager(&self) -> Option<&'a str> {
        let kubectl = (self.options.via == Via::ClientSide).then_some("kubectl-client-side-apply");
        self.options.field_manager.or(kubectl)
    }

    fn write(&self) -> Write<'a> {
        let write = Write::by(self.manager().unwrap_or_default()).schema(self.schema);
        self.options.now.map_or(write, |now| write.now(now))
    }

    fn send(&self, verb: Verb, sent: Node<'a>) -> Result<Outcome<'a>> {
        let Preview { via, force, subresource, .. } = self.options;
        match self.live {
            // kubectl does not send an empty patch.
            Some(object)
                if via == Via::ClientSide && sent == Map::EMPTY.into() && self.kind.is_some() =>
            {
                Ok(Outcome { object, conflicts: Vec::new() })
            }
            live => self
                .write()
                .force(force)
                .subresource(subresource)
                .outcome(self.arena, live, sent, verb),
        }
    }

    /// A live object that was written by hand lacks what a server would have added to it.
    fn as_stored(&self, live: Node<'a>) -> Option<Node<'a>> {
        let is_from_a_server = live.as_map()?.get_at(&["metadata", "resourceVersion"]).is_some();
        let rewritten = || {
            let (write, nothing) = (self.write(), Map::EMPTY.into());
            write.patch_nodes(self.arena, Some(live), nothing, PatchType::Merge).ok()
        };
        if is_from_a_server { None } else { rewritten() }.or_else(|| self.decoded(live))
    }

    fn decoded(&self, object: Node<'a>) -> Option<Node<'a>> {
        let form = StoredForm::new(self.arena, self.schema, self.kind?);
        form.decode(object.as_map()?).ok().map(Node::Map)
    }

    fn changes(&self, before: Option<Node<'a>>, after: Node<'a>) -> Vec<Change> {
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
            (before, after) = (
                secret::masked(self.arena, before, after, "*** (before)"),
                secret::masked(self.arena, after, before, "*** (after)"),
            );
        }
        let (before, after) = (Some(before.into()), Some(after.into()));
        let mut changes = Vec::new();
        changes::collect(
            &self.root(Versions { before, after, ..Versions::default() }),
            &mut changes,
        );
        changes
    }

    /// `after` is `None` when the write is refused.
    fn warnings(
        &self,
        before: Option<Node<'a>>,
        after: Option<Node<'a>>,
        strategic: Option<Node<'a>>,
    ) -> Vec<Warning> {
        let Preview { via, subresource, .. } = self.options;
        let live = self.live.unwrap_or(Node::Null);
        let writers = Writers::of(self.arena, live, via, self.manager(), subresource);
        let recorded = live.as_map().and_then(|live| last_applied(self.arena, live).ok()?);
        let body = match via {
            // The body is a `Scale`, so its paths are not the object's.
            _ if subresource == "scale" => None,
            Via::Json => Patch::new()
                .patch_type(PatchType::Json)
                .apply_nodes(self.arena, live, self.body)
                .ok(),
            _ => Some(self.body),
        };
        let versions = Versions {
            before,
            after,
            body,
            strategic: strategic.filter(|_| body.is_some()),
            alone: body.filter(|_| via.is_apply()).and_then(|body| self.decoded(body)),
            recorded: recorded.map(Node::Map),
            undisturbed: recorded
                .filter(|_| !writers.are_tracked())
                .and_then(|r| self.undisturbed(r)),
        };
        let additions =
            items(Some(self.body)).iter().filter(|op| op.get("op") == Some("add".into()));
        let scene = Scene {
            via,
            custom_resource: self.kind.is_some_and(|kind| kind.custom),
            writers,
            refused: after.is_none(),
            added_lists: additions.map(|op| items(op.get("value")).as_ptr().addr()).collect(),
        };
        warnings::find(&scene, &self.root(versions.map(|object| self.writable(object))))
    }

    /// What kubectl last applied, with the defaults and additions that a server gives a new object
    /// and the allocations that it keeps when one is replaced.
    fn undisturbed(&self, recorded: Map<'a>) -> Option<Node<'a>> {
        let (live, write) = (self.live?.as_map()?, self.write());
        let with_live = |object: Map<'a>, name| match live.get_at(&["metadata", name]) {
            Some(value) => object.with_at(self.arena, &["metadata", name], value),
            None => object,
        };
        let recorded = ["name", "namespace", "uid"].into_iter().fold(recorded, with_live);
        let created = write.create_nodes(self.arena, recorded.into()).ok().and_then(Node::as_map);
        let object = created.unwrap_or(recorded);
        let object = ["resourceVersion", "uid"].into_iter().fold(object, with_live).into();
        write.update_nodes(self.arena, self.live, object).ok().or_else(|| self.decoded(object))
    }

    /// The part of an object that this write can change.
    fn writable(&self, object: Node<'a>) -> Node<'a> {
        let Some(object) = object.as_map() else { return object };
        let object = without_bookkeeping(self.arena, object)
            .without_at(self.arena, &["metadata", "namespace"]);
        match self.options.subresource {
            _ if self.ignores_status() => object.without(self.arena, "status"),
            "status" => object.without(self.arena, "spec"),
            _ => object,
        }
        .into()
    }

    fn ignores_status(&self) -> bool {
        self.options.subresource != "status" && self.kind.is_some_and(|kind| kind.status)
    }

    fn root(&self, versions: Versions<'a>) -> Spot<'a, 'a> {
        Spot::root(self.arena, self.schema, self.kind.map(|kind| kind.ty), versions)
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
    let cure = match warning.code {
        WarningCode::UnknownField => warning.message.split_once("; ").map_or("", |parts| parts.1),
        _ => &warning.message,
    };
    let message = format!("{} ({}: {cure})", error.message(), warning.code);
    let explained = Error::new(error.kind(), message).at(error.path().clone());
    error.status().into_iter().cloned().fold(explained, Error::with_status)
}
