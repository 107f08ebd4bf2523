//! What can still be told of an object whose write cannot be predicted.

use super::Judge;
use super::write::{Prediction, causes, is_generated};
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::check::{Finding, Severity, Verdict, cures, path};
use crate::document::{Arena, Decoded, Identity, Map, Node, json};
use crate::error::{ErrorKind, FieldError};
use crate::kubectl::{self, ClientSideOptions};
use crate::patch::{PatchOptions, PatchType};
use crate::path::Quoted;
use crate::preview::WarningCode;
use crate::schema::{NearMiss, Schema};

impl<'a> Judge<'a> {
    /// The outcome of what may be a custom resource whose definition is elsewhere.
    pub(super) fn without_schema(
        self,
        live: Option<Map<'a>>,
        manifest: Map<'a>,
        problem: String,
        near_miss: Option<NearMiss>,
    ) -> Prediction<'a> {
        let errors = self.errors_of_any_kind(live, manifest);
        if !errors.is_empty() {
            return Prediction::refused(errors);
        }
        let mut prediction = self.unchecked(live, manifest, &problem, Some(cures::NO_SCHEMA));
        prediction.findings[0].is_about_kind = true;
        if let Some(NearMiss { key, known }) = near_miss.filter(|_| !is_in_a_cluster(live)) {
            let problem = format!("{} is nearly a known name", Quoted(manifest.text(key)));
            let warning = Finding::warning(WarningCode::NearMiss, path(&[key]), problem);
            prediction
                .findings
                .push(warning.with_cure(format!("did you mean {}?", Quoted(&known))));
        }
        prediction
    }

    /// With no schema, only the merge patch of a client-side apply can tell what would change.
    pub(super) fn unchecked(
        self,
        live: Option<Map<'a>>,
        manifest: Map<'a>,
        problem: &str,
        cure: Option<&str>,
    ) -> Prediction<'a> {
        let version = manifest.text("apiVersion");
        let live = live.map(|live| live.with(self.arena, "apiVersion", version));
        let after = live.map_or(Some(manifest), |live| self.merged(live, manifest));
        let options = self.preview_options();
        let changes = after.and_then(|after| options.untyped_changes(self.arena, live, after).ok());
        let changes = changes.unwrap_or_default();
        let notice = Finding {
            severity: Severity::Notice,
            cure: cure.map(str::to_owned),
            ..Finding::warning(WarningCode::Unchecked, path(&["kind"]), problem)
        };
        Prediction {
            verdict: Verdict::Unchecked,
            findings: vec![notice],
            needs_write: !changes.is_empty(),
            changes,
            object: None,
            exists: live.is_some(),
        }
    }

    fn kubectl(self) -> ClientSideOptions<'a> {
        ClientSideOptions { schema: Some(&self.cluster.schema), ..Default::default() }
    }

    fn merged(self, live: Map<'a>, manifest: Map<'a>) -> Option<Map<'a>> {
        // A manifest may be too large for kubectl's annotation, and is then its own patch.
        let plan = self.kubectl().plan(self.arena, Some(live.into()), manifest.into()).ok();
        let patch = plan.and_then(|plan| plan.patch).unwrap_or(manifest.into());
        PatchOptions::of_type(PatchType::Merge).apply(self.arena, live.into(), patch).ok()?.as_map()
    }

    /// What a server refuses in every custom resource, whatever its definition says.
    fn errors_of_any_kind(self, live: Option<Map<'a>>, manifest: Map<'a>) -> Vec<FieldError> {
        let stand_in = config_map_with_metadata_of(self.arena, manifest, is_in_a_cluster(live));
        let errors =
            match kubectl::validate(self.arena, Schema::shared_builtin(), None, stand_in.into()) {
                Ok(errors) => errors,
                Err(error) => causes(&error),
            };
        let keeps_no_copy = self.plan.options.server_side || self.plan.helm.is_some();
        if !errors.is_empty() || keeps_no_copy || is_generated(manifest) {
            return errors;
        }
        match self.kubectl().plan(self.arena, None, manifest.into()) {
            Err(error) if error.kind() == ErrorKind::Limit => causes(&error),
            _ => Vec::new(),
        }
    }
}

/// An object that a server has stored proves both its kind and its name.
fn is_in_a_cluster(live: Option<Map<'_>>) -> bool {
    live.is_some_and(|live| live.get_at(&["metadata", "uid"]).is_some())
}

/// A ConfigMap has the rules of a custom resource for its metadata, but for what is left out here.
fn config_map_with_metadata_of<'a>(
    arena: &'a Arena,
    manifest: Map<'a>,
    is_in_a_cluster: bool,
) -> Map<'a> {
    let mut metadata = manifest.get("metadata").unwrap_or(Node::Null);
    if let Node::Map(given) = metadata {
        // Only built-in kinds need a finalizer to have a domain, and a dump's owners name fields.
        let mut kept = given.without(arena, "finalizers").without(arena, "managedFields");
        // OpenShift serves its own kinds, whose names may hold a colon or a capital.
        let has_own_names = Identity::of(manifest).group().ends_with(".openshift.io");
        if is_in_a_cluster || has_own_names {
            kept = kept.with(arena, "name", "any");
        }
        metadata = kept.into();
    }
    arena.map([("apiVersion", "v1".into()), ("kind", "ConfigMap".into()), ("metadata", metadata)])
}

/// What a client-side apply leaves of a kind with no schema. The annotation lets a later manifest
/// show which fields it drops.
pub(super) fn as_applied<'a>(arena: &'a Arena, manifest: Map<'a>) -> Map<'a> {
    let recorded = arena.str(&json::write(manifest.into()));
    manifest.with_at(arena, &["metadata", "annotations", LAST_APPLIED], recorded)
}
