//! Server-side apply.

use super::refusal::{Code, Disputes, Refusal};
use super::{Endpoint, OnConflict, Proposal, Verb, last_applied, metadata_text};
use crate::document::Map;
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{Applied, FieldManager, MANAGED_FIELDS, ManagedFields};
use crate::path::Printable;

/// Owns what an object held before anyone tracked its fields.
const FIRST_MANAGER: &str = "before-first-apply";

impl<'a> Endpoint<'a> {
    pub(super) fn apply(&self, manifest: Map<'a>) -> Result<Proposal<'a>> {
        let (arena, writer) = (self.request.arena, self.writer());
        let live = self.live.unwrap_or(Map::EMPTY);
        let before = ManagedFields::of(arena, live.into()).map_err(|error| {
            error.answered_after(Code::Internal, "failed to decode managed fields")
        })?;
        self.check_type(manifest, false).map_err(|error| error.answered(Code::BadRequest))?;
        let failed = |error: Error, step, object| {
            let start = format!("failed to {step} ({})", self.described(object));
            error.answered_after(Code::Internal, start)
        };
        if manifest.get_at(&MANAGED_FIELDS).is_some_and(|entries| !entries.is_null()) {
            ManagedFields::listed(manifest.into())
                .map_err(|error| failed(error, "create typed patch object", manifest))?;
            let words = "metadata.managedFields must be nil";
            let error = Error::new(ErrorKind::Rejected, words).answered(Code::BadRequest);
            return Err(error.at(MANAGED_FIELDS.into_iter().collect()));
        }
        self.check_trackable(live)
            .map_err(|error| failed(error, "create typed live object", live))?;

        let mut entries = before.clone();
        if entries.is_empty() && self.live.is_some() {
            self.check_convertible()?;
            FieldManager { manager: FIRST_MANAGER, ..writer }.update(
                self.form.empty(),
                live,
                &mut entries,
            )?;
        }
        let Applied { object: merged, is_changed, mut conflicts } =
            writer.apply(live, manifest, &mut entries).map_err(|error| match error.status() {
                // A failed conversion already carries the server's `Status`.
                Some(_) => error,
                None => failed(error, "create typed patch object", manifest),
            })?;
        let is_kubectl = self.request.manager == last_applied::UPGRADING_MANAGER;
        match self.request.on_conflict {
            OnConflict::Force => conflicts.clear(),
            _ if is_kubectl => last_applied::forgive(&writer, live, &mut conflicts),
            _ => {}
        }
        let refused = self.request.on_conflict == OnConflict::Refuse && !conflicts.is_empty();
        let disputes = Disputes::new(conflicts)?;
        if refused {
            return Err(disputes.error(self.request.manager));
        }

        if is_changed {
            self.check_convertible()?;
        }
        // An apply that changes nothing goes on with the live object.
        let decoded = if is_changed { self.decode(merged) } else { self.decode_live(merged) };
        let mut object = decoded.map_err(|error| match self.kind.custom {
            true => error.answered(Code::Invalid),
            false => failed(error, "convert new object", merged),
        })?;
        // The field manager has already refused unknown fields.
        let repeated = self.request.environment.refused_fields(&Vec::new);
        if !repeated.is_empty() {
            let start = "error strict decoding YAML: error converting YAML to JSON";
            let message = format!("{start}: yaml: unmarshal errors:\n  {}", repeated.join("\n  "));
            return Err(Error::new(ErrorKind::Syntax, message).answered(Code::BadRequest));
        }
        if is_kubectl {
            object = last_applied::refresh(arena, object, manifest);
        }
        let uid = Printable(metadata_text(object, "uid"));
        if self.live.is_none() && !uid.0.is_empty() {
            let cause = format!(
                "uid mismatch: the provided object specified uid {uid}, and no existing object was found"
            );
            return Err(self.stale("uid", cause));
        }
        let object = self.identified(self.with_type(object))?;
        Ok(Proposal { object, undecoded: merged, entries, before, conflicts: disputes.conflicts() })
    }

    /// Whether this apply changes nothing at the older version of a built-in kind. The server then
    /// keeps its valid stored object, which conversion could have made invalid.
    pub(super) fn skips_conversion(&self, proposal: &Proposal<'a>) -> bool {
        self.request.verb == Verb::Apply
            && self.strategy.conversion().is_some_and(|it| self.kind.api_version == it.older)
            && self.live == Some(proposal.undecoded)
    }

    /// The server cannot turn a custom resource's merged `Scale` back into an object.
    fn check_convertible(&self) -> Result<()> {
        if self.kind.custom || !self.resource.custom {
            return Ok(());
        }
        let message = "a server cannot apply to the scale of a custom resource; send a merge patch";
        Err(Error::new(ErrorKind::Rejected, message).answered(Code::Internal))
    }
}
