//! Every write but an apply: the writer takes what it changes, and never conflicts.

use super::kinds::strategy::{Behavior, When};
use super::prepare::TEMPLATE_GENERATION;
use super::refusal::{Code, Refusal, RefusedObject};
use super::{Endpoint, NewOwners, Proposal, Verb, object};
use crate::document::{Map, Node};
use crate::error::{Error, ErrorKind, FieldError, Hint, Reason, Result};
use crate::fieldmanager::{MANAGED_FIELDS, ManagedFields};
use crate::patch::Scope;
use crate::patch::json::SERVER_MAX_OPERATIONS;
use crate::patch::strategic::Strategic;
use crate::patch::{PatchType, json as json_patch, merge as merge_patch};
use crate::path::{Quoted, Segment};
use crate::validation::unknown_fields;

impl<'a> Endpoint<'a> {
    /// PUT or POST.
    pub(super) fn replace(&self, body: Map<'a>) -> Result<Proposal<'a>> {
        let object = self.read(body).map_err(|error| {
            // The kind of a custom resource is left to validation.
            let is_misnamed =
                self.kind.custom && body.get_str("kind").is_some_and(|kind| kind != self.kind.name);
            error.answered(if is_misnamed { Code::Invalid } else { Code::BadRequest })
        })?;
        self.check_fields(body).map_err(|error| {
            let (name, version) = (&self.kind.name, Quoted(self.kind.version()));
            let start = format!("{name} in version {version} cannot be handled as a {name}");
            error.answered_after(Code::BadRequest, start)
        })?;
        let object = self.identified(object)?;
        if self.request.verb == Verb::Create {
            let assigned = ["uid", "deletionTimestamp", "deletionGracePeriodSeconds"];
            let without =
                |object: Map<'a>, key| object.without_at(self.request.arena, &["metadata", key]);
            return self.update(assigned.into_iter().fold(object, without), body);
        }
        let may_create =
            self.strategy.has(Behavior::AllowCreateOnUpdate) && self.request.subresource.is_empty();
        if self.live.is_none() && !may_create {
            return Err(self.not_found());
        }
        self.check_uid(object)?;
        self.update(object, body)
    }

    pub(super) fn patch(&self, patch: Node<'a>, patch_type: PatchType) -> Result<Proposal<'a>> {
        let arena = self.request.arena;
        self.check_patch_type(patch_type)?;
        let live = self.live.ok_or_else(|| self.not_found())?;
        let patched = match patch_type {
            PatchType::Json => json_patch::apply(arena, live.into(), operations(patch)?)
                .map_err(|error| error.answered(Code::Invalid))?,
            PatchType::Strategic => {
                let strategic =
                    Strategic { arena, scope: Scope::of(self.request.schema, self.kind.ty) };
                let patched = strategic.apply(live, object(patch, "a strategic patch")?);
                let patched = patched.map_err(refused_strategic)?;
                // Here the endpoint names the type, whichever text the patch has.
                let is_text =
                    |key| matches!(patched.get(key), None | Some(Node::Null | Node::Str(_)));
                if is_text("kind") && is_text("apiVersion") {
                    self.with_type(patched)
                } else {
                    patched
                }
                .into()
            }
            _ => merge_patch::apply(arena, live.into(), object(patch, "a merge patch")?.into())?,
        };
        let patched = object(patched, "the patched object").map_err(undecodable)?;
        let object = self.read(patched).map_err(|error| {
            // After a strategic patch, conversion is a step of its own.
            let in_conversion =
                patch_type == PatchType::Strategic && self.check_template_count(patched).is_err();
            if in_conversion { error.answered(Code::Internal) } else { undecodable(error) }
        })?;
        self.check_fields(patched).map_err(undecodable)?;
        self.update(self.identified(object)?, patched)
    }

    /// `fieldValidation`, for what decoding drops from `body`.
    fn check_fields(&self, body: Map<'a>) -> Result<()> {
        let refused = self.request.environment.refused_fields(&|| {
            let findings = self
                .context(body)
                .validate(body, |object| unknown_fields::check(object, self.kind.ty));
            findings
                .errors
                .iter()
                .map(|it| format!("unknown field {}", Quoted(&it.field)))
                .collect()
        });
        if refused.is_empty() {
            return Ok(());
        }
        let message = format!("strict decoding error: {}", refused.join(", "));
        Err(Error::new(ErrorKind::UnknownField, message))
    }

    pub(super) fn check_patch_type(&self, patch_type: PatchType) -> Result<()> {
        if patch_type != PatchType::Strategic || !self.kind.custom {
            return Ok(());
        }
        let message = "a server takes no strategic patch for a custom resource";
        Err(Error::new(ErrorKind::Rejected, message)
            .with_hint(Hint::UseMergePatch)
            .answered(Code::UnsupportedMediaType))
    }

    fn read(&self, body: Map<'a>) -> Result<Map<'a>> {
        self.check_type(body, !self.kind.custom)?;
        ManagedFields::listed(body.into())?;
        let object = self.decode(self.with_type(body))?;
        // Conversion writes the annotation whether or not the body had it, so the writer owns it.
        if self.strategy.has(Behavior::TemplateGeneration)
            && object.get_at(&TEMPLATE_GENERATION).is_none()
        {
            return Ok(object.with_at(self.request.arena, &TEMPLATE_GENERATION, "0"));
        }
        Ok(object)
    }

    /// Records the ownership of `object`, which was decoded from `body`.
    fn update(&self, object: Map<'a>, body: Map<'a>) -> Result<Proposal<'a>> {
        let arena = self.request.arena;
        if self.live.is_none() && self.request.new_owners == NewOwners::Omitted {
            let entries = ManagedFields::none(arena);
            let before = entries.clone();
            return Ok(Proposal {
                object,
                undecoded: body,
                entries,
                before,
                conflicts: Vec::new(),
            });
        }
        let writer = self.writer();
        let live = self.live.unwrap_or_else(|| self.form.empty());
        ManagedFields::listed(live.into()).map_err(|error| error.answered(Code::Internal))?;
        let before =
            ManagedFields::of(arena, live.into()).unwrap_or_else(|_| ManagedFields::none(arena));
        let mut entries = self.given_entries(body).unwrap_or_else(|| before.clone());
        // An object without entries stays untracked until its first apply.
        if self.live.is_none() || !entries.is_empty() {
            let tracked = self.check_trackable(object).and_then(|()| {
                self.check_trackable(live)?;
                writer.update(live, self.form.as_compared(body, object), &mut entries)
            });
            // `UpdateNoErrors`: the write goes on, and before 1.37 the object loses all its entries.
            if tracked.is_err() {
                let keeps = self.request.schema.release().meets(&[When::Since(37)]);
                entries = if keeps { before.clone() } else { ManagedFields::none(arena) };
            }
        }
        Ok(Proposal { object, undecoded: body, entries, before, conflicts: Vec::new() })
    }

    /// The entries with which a body replaces the live ones, if it does.
    fn given_entries(&self, body: Map<'a>) -> Option<ManagedFields<'a>> {
        let arena = self.request.arena;
        let given = body.get_at(&MANAGED_FIELDS).filter(|_| self.request.subresource.is_empty())?;
        if self
            .live
            .and_then(|live| live.get_at(&MANAGED_FIELDS))
            .is_some_and(|live| live.same(given))
        {
            return None;
        }
        let is_blank = |entry: Node<'a>| {
            let members = entry.as_map().unwrap_or(Map::EMPTY);
            members.iter().all(|member| matches!(member.value, Node::Null | Node::Str("")))
        };
        match *given.as_list()? {
            // A custom resource loses an empty list before anything looks at it.
            [] => (!self.kind.custom).then(|| ManagedFields::none(arena)),
            [entry] if is_blank(entry) => Some(ManagedFields::none(arena)),
            _ => ManagedFields::of(arena, body.into()).ok(),
        }
    }
}

/// A patched object that cannot be decoded is blamed on the `patch`, which belongs to no kind.
#[cold]
fn undecodable(error: Error) -> Error {
    let cause = FieldError::at(error.path().clone(), Reason::Invalid, error.problem());
    let nobody = RefusedObject { group: "", kind: "", name: "" };
    nobody.answer_invalid(error, vec![FieldError { field: "patch".to_owned(), ..cause }])
}

/// Refuses what a server cannot read as a JSON patch.
fn operations(patch: Node<'_>) -> Result<Node<'_>> {
    let malformed = |message: &str| Error::new(ErrorKind::InvalidPatch, message);
    let operations = match patch {
        Node::Null => return Ok(patch),
        _ => patch.as_list().ok_or_else(|| malformed("a JSON patch is a list of operations"))?,
    };
    for (index, operation) in operations.into_iter().enumerate() {
        let is_text = |key| matches!(operation.get(key), None | Some(Node::Null | Node::Str(_)));
        let is_object = matches!(operation, Node::Map(_) | Node::Null);
        if !(is_object && ["op", "path", "from"].into_iter().all(is_text)) {
            return Err(malformed("an operation is an object whose op, path and from are text")
                .within(index));
        }
    }
    if operations.len() > SERVER_MAX_OPERATIONS {
        let message =
            format!("a server takes at most {SERVER_MAX_OPERATIONS} operations in a JSON patch");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(patch)
}

/// The server tells a misspelled directive and a broken `$retainKeys` from every other failure.
fn refused_strategic(error: Error) -> Error {
    let bare = ["$deleteFromPrimitiveList", "$setElementOrder", "$retainKeys"].map(Segment::from);
    let is_malformed = error.kind() == ErrorKind::InvalidPatch
        && (error.path().segments().iter().any(|segment| bare.contains(segment))
            || error.hints().contains(&Hint::RetainField));
    error.answered(if is_malformed { Code::BadRequest } else { Code::Internal })
}
