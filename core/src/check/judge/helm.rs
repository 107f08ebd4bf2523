//! What `helm upgrade --install` sends: Helm 3's patch, or Helm 4's server-side apply.

use super::Judge;
use super::replaced::{self, listed};
use super::write::{Prediction, causes};
use crate::apiserver::at_version_of;
use crate::check::helm::{self, MANAGER, Release};
use crate::check::{Before, Object, Verdict, path};
use crate::document::{Identity, Map, Node};
use crate::error::{FieldError, Reason, Result};
use crate::kubectl;
use crate::patch::{DiffOptions, PatchOptions, PatchType, Subject};
use crate::preview::{PreviewOptions, Via};

impl<'a> Judge<'a> {
    /// The answer for a manifest that Helm does not send, or refuses to.
    pub(super) fn stopped_by_helm(
        self,
        release: Release<'a>,
        live: Option<Map<'a>>,
        manifest: Map<'a>,
    ) -> Option<Prediction<'a>> {
        let refused = |keys: &[&str], problem: &str, cure: &str| {
            let error = FieldError::at(path(keys), Reason::Forbidden, problem);
            Some(Prediction::refused([FieldError { cure: Some(cure.to_owned()), ..error }]))
        };
        if helm::is_hook(manifest) {
            let action = if release.is_installed { "upgrade" } else { "install" };
            if !listed(manifest, helm::HOOK).any(|event| event.ends_with(action)) {
                return Some(Prediction { verdict: Verdict::Unchanged, ..Prediction::refused([]) });
            }
            if live.is_none() || replaced::is_cleared_by_helm(manifest) {
                return None;
            }
            // Helm 4 applies a hook, where Helm 3 creates it.
            return refused(
                &["metadata", "annotations", helm::HOOK],
                "Helm creates this hook, and its last run is still there",
                "add before-hook-creation to its helm.sh/hook-delete-policy",
            )
            .filter(|_| !self.plan.options.server_side);
        }
        let is_foreign = self.plan.deploy.before == Before::Live
            && self.last_released().is_none()
            && !release.owns(live?);
        refused(
            &["metadata", "name"],
            "the object exists and is not of this release, so Helm refuses to adopt it",
            "give the live object Helm's label and annotations, or delete it",
        )
        .filter(|_| is_foreign)
    }

    /// The object in the release's current manifest, which Helm keeps without its own metadata.
    fn last_released(self) -> Option<Map<'a>> {
        let released = match self.plan.deploy.before {
            Before::Base => self.step.earlier.last().map(|&at| self.plan.deploy.earlier[at]),
            Before::Live | Before::Unknown => self.step.released.copied(),
        };
        released.map(|object: Object<'a>| self.step.placed(self.arena, object).map)
    }

    pub(super) fn send_by_helm(self, live: Option<Map<'a>>, target: Map<'a>) -> Prediction<'a> {
        let options = PreviewOptions { field_manager: Some(MANAGER), ..self.preview_options() };
        if self.plan.options.server_side {
            // A hook is deleted first, and its owners with it.
            let force = options.force || helm::is_hook(target);
            let options = PreviewOptions { via: Via::ServerSide, force, ..options };
            return self.preview(options, live.map(|live| self.handed_over(live)), target.into());
        }
        let create = PreviewOptions { via: Via::Update, creates: true, ..options };
        let Some(live) = live else { return self.preview(create, None, target.into()) };
        let mut prediction = match self.helm_patch(live, target) {
            Ok((via, patch)) => self.preview(PreviewOptions { via, ..options }, Some(live), patch),
            Err(error) => Prediction::refused(causes(&error)),
        };
        if prediction.verdict.fails() {
            let is_creatable = !self.preview(create, None, target.into()).verdict.fails();
            prediction.verdict =
                if is_creatable { Verdict::NeedsReplace } else { Verdict::Refused };
        }
        prediction
    }

    /// Helm 4 takes what an earlier Helm 3 owned for its own, before its first apply.
    fn handed_over(self, live: Map<'a>) -> Map<'a> {
        let schema = &self.cluster.schema;
        let patch = kubectl::migrate(self.arena, schema, live.into(), &[MANAGER], MANAGER);
        let json = PatchOptions::of_type(PatchType::Json);
        let migrated = patch.and_then(|patch| json.apply(self.arena, live.into(), patch));
        migrated.ok().and_then(Node::as_map).unwrap_or(live)
    }

    fn helm_patch(self, live: Map<'a>, target: Map<'a>) -> Result<(Via, Node<'a>)> {
        let schema = &self.cluster.schema;
        // An object that Helm adopts is taken to have had the new manifest.
        let original = self.last_released().unwrap_or(target).into();
        // Helm has the Go type of every built-in kind but this one.
        let has_type = PatchType::accepted_for(schema, target.into())? == PatchType::Strategic
            && Identity::of(target).kind != "APIService";
        let diff = DiffOptions {
            subject: Subject { schema: Some(schema), kind: None },
            patch_type: if has_type { PatchType::Strategic } else { PatchType::Merge },
            faithful: true,
            lock: Some(false),
            report_conflicts: false,
        };
        if !has_type {
            // It does not look at the live object, so drift in a custom resource stays.
            return Ok((Via::Merge, diff.two_way(self.arena, original, target.into())?));
        }
        let current = at_version_of(self.arena, schema, live, target.into())?.into();
        let patch = diff.three_way(self.arena, original, target.into(), current)?;
        Ok((Via::Strategic, patch))
    }
}
