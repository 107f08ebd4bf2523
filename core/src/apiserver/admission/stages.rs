//! The two stages of a write that run the plugins, and what becomes of a refusal.

use super::snapshot::DEFAULT_NAMESPACE;
use super::{Admission, AdmissionOperation, MUTATING, Step, Surroundings, VALIDATING};
use crate::apiserver::environment::Origin;
use crate::apiserver::refusal::RefusedObject;
use crate::apiserver::undeclared::with_undeclared;
use crate::apiserver::{Endpoint, Proposal, Request, Validation, metadata_text, set};
use crate::document::{Decoded, Map};
use crate::error::{Error, FieldError, Reason, Result};
use crate::fieldmanager::{MANAGED_FIELDS, ManagedFields};
use crate::path::{Path, Quoted};
use crate::release::AdmissionPlugin;
use crate::validation::{Denial, Findings};

const REPLICAS: [&str; 2] = ["spec", "replicas"];

impl<'a> Endpoint<'a> {
    /// The admission of this request, which has no object yet.
    pub(in crate::apiserver) fn admission(&self, operation: AdmissionOperation) -> Admission<'a> {
        let Request { arena, schema, environment, subresource, surroundings, .. } = self.request;
        let Surroundings { objects, user, authorizer, webhooks } = surroundings;
        let is_unplaced = self.kind.namespaced && self.namespace.is_empty();
        Admission {
            arena,
            schema,
            operation,
            namespace: if is_unplaced { DEFAULT_NAMESPACE } else { self.namespace },
            name: self.name,
            subresource,
            object: Map::EMPTY,
            user,
            dry_run: !environment.reaches_storage(),
            is_reinvoked: false,
            resource: self.kind,
            environment,
            field_manager: self.request.manager,
            live: self.live.map(|live| self.as_admitted(live)),
            decoded_live: Default::default(),
            own_namespace: None,
            objects,
            authorizer,
            webhooks,
            is_replaced: false,
            reinvocable: None,
            webhook_reinvocation: Default::default(),
            uncalled_mutator: None,
            findings: Findings::default(),
        }
    }

    /// Runs the mutating plugins on a write. A webhook sees its `managedFields`, and may change them.
    pub(in crate::apiserver) fn mutate_proposal(
        &self,
        admission: &mut Admission<'a>,
        proposal: &mut Proposal<'a>,
    ) -> Result<()> {
        // Encoding them takes time, which no other write should spend.
        if self.scale_paths().is_some() || !admission.may_call_webhooks() {
            proposal.object = self.mutating_admission(admission, proposal.object)?;
            return Ok(());
        }
        let arena = self.request.arena;
        let entries = &mut proposal.entries;
        entries.sort();
        let recorded = (!entries.is_empty()).then(|| entries.encode(arena).into());
        let with_recorded = |object| set(arena, object, &MANAGED_FIELDS, recorded);
        proposal.object = self.mutating_admission(admission, with_recorded(proposal.object))?;
        if proposal.object.get_at(&MANAGED_FIELDS) == recorded {
            return Ok(());
        }
        match ManagedFields::of(arena, proposal.object.into()) {
            Ok(changed) => proposal.entries = changed,
            Err(error) => {
                let message =
                    format!("admission left invalid managedFields, so they are put back: {error}");
                admission.warn(Path::default(), message);
                proposal.object = with_recorded(proposal.object);
                admission.object = with_recorded(admission.object);
            }
        }
        Ok(())
    }

    /// A policy or a webhook may name a new object, but cannot rename one.
    pub(in crate::apiserver) fn check_not_renamed(&self, mutated: Map<'a>) -> Result<()> {
        let name = metadata_text(mutated, "name");
        if self.live.is_none() || name == self.name {
            return Ok(());
        }
        let path = ["metadata", "name"].into_iter().collect();
        let detail = format!("{}: field is immutable", Quoted(name));
        let cause = FieldError::at(path, Reason::Invalid, &detail);
        Err(RefusedObject { name, ..self.subject() }.invalid(vec![cause]))
    }

    /// Runs the mutating plugins, and returns the object that they leave.
    pub(in crate::apiserver) fn mutating_admission(
        &self,
        admission: &mut Admission<'a>,
        object: Map<'a>,
    ) -> Result<Map<'a>> {
        let given = self.as_admitted(object);
        admission.object = given;
        self.run_plugins(admission, MUTATING)?;
        if admission.is_replaced {
            admission.is_reinvoked = true;
            self.run_plugins(admission, MUTATING)?;
        }
        match self.scale_paths() {
            _ if admission.object.same(given) => Ok(object),
            Some(keys) => {
                let replicas = admission.object.part(&REPLICAS[..1]).number(REPLICAS[1]);
                Ok(object.with_at(self.request.arena, keys, replicas))
            }
            // Storage must learn of any gated field that a policy or a webhook has added.
            None if admission.is_replaced => self.decode(admission.object),
            None => Ok(admission.object),
        }
    }

    /// Runs the validating plugins on the object as it would be stored, unless it is already refused.
    pub(in crate::apiserver) fn validating_admission(
        &self,
        admission: &mut Admission<'a>,
        object: Map<'a>,
    ) -> Result<()> {
        if self.request.validation == Validation::Skip || !admission.findings.errors.is_empty() {
            return Ok(());
        }
        let owners = admission.object.get_at(&MANAGED_FIELDS);
        admission.object = match admission.unpruned_object() {
            Some(unpruned) => {
                let Request { arena, schema, .. } = self.request;
                with_undeclared(arena, schema, self.kind, object, self.within_subresource(unpruned))
            }
            None => self.as_admitted(object),
        };
        // A write to the status may have taken the rest of the metadata from the live object.
        if admission.subresource == "status" && admission.may_call_webhooks() {
            admission.object = set(self.request.arena, admission.object, &MANAGED_FIELDS, owners);
        }
        if admission.name.is_empty() {
            admission.name = metadata_text(object, "name");
        }
        admission.is_reinvoked = false;
        self.run_plugins(admission, VALIDATING)?;
        let objects = self.request.surroundings.objects;
        for message in objects.map_or(&[][..], |objects| objects.unreadable()) {
            admission.unchecked(Path::default(), message.clone());
        }
        Ok(())
    }

    fn run_plugins(
        &self,
        admission: &mut Admission<'a>,
        steps: &[(AdmissionPlugin, Step)],
    ) -> Result<()> {
        let release = admission.release();
        let is_admitted = self.request.environment.origin() == Origin::Dump;
        let runs = |plugin| {
            release.runs(plugin) && (!is_admitted || plugin == AdmissionPlugin::NamespaceLifecycle)
        };
        for &(plugin, step) in steps.iter().filter(|(plugin, _)| runs(*plugin)) {
            let sent_warnings = admission.findings.warnings.len();
            let outcome = step(admission);
            // A report goes on past a refusal, but a server never reaches the later plugins.
            if admission.findings.denial.is_some() {
                admission.findings.warnings.truncate(sent_warnings);
            }
            let Err(error) = outcome else { continue };
            match self.request.validation {
                Validation::Skip => {}
                _ if admission.uncalled_mutator.is_some() => {
                    admission.doubt(error.path().clone(), error.message());
                }
                Validation::Refuse => return Err(error),
                Validation::Report => admission.deny(plugin, error),
            }
        }
        Ok(())
    }

    /// Where the parent keeps its replicas, if the write goes to its `Scale`.
    fn scale_paths(&self) -> Option<&'a [&'a str]> {
        let paths = self.kind.scale.as_ref().filter(|_| self.request.subresource == "scale")?;
        Some(self.keys(&paths.spec_replicas))
    }

    /// Policies and webhooks see a `Scale` in place of its parent. No other plugin looks at it.
    fn as_admitted(&self, object: Map<'a>) -> Map<'a> {
        match &self.kind.scale {
            Some(paths) if self.request.subresource == "scale" => {
                self.read_scale(paths, object).unwrap_or(Map::EMPTY)
            }
            _ => object,
        }
    }
}

impl<'a> Admission<'a> {
    /// Takes what validation found. Its errors stand unless a webhook might have prevented them.
    pub(in crate::apiserver) fn add_findings(&mut self, found: Findings) {
        self.findings.unchecked.extend(found.unchecked);
        self.findings.warnings.extend(found.warnings);
        match self.uncalled_mutator {
            None => self.findings.errors.extend(found.errors),
            Some(_) => found.errors.into_iter().for_each(|it| self.doubt(it.path, &it.message)),
        }
    }

    pub(in crate::apiserver) fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    /// The custom resource as a policy or a webhook left it, with what storage will prune.
    pub(in crate::apiserver) fn unpruned_object(&self) -> Option<Map<'a>> {
        let is_custom = self.resource.custom && self.subresource != "scale";
        (is_custom && self.is_replaced).then_some(self.object)
    }

    /// Only the first refusal counts, as it ends the write on a server.
    fn deny(&mut self, plugin: AdmissionPlugin, error: Error) {
        if self.findings.denial.is_none() {
            let mut cause = FieldError::of_error(&error, Reason::Forbidden);
            cause.cure = cause.cure.or_else(|| cure_for(plugin).map(str::to_owned));
            self.findings.errors.push(cause);
            self.findings.denial = Some(Denial { plugin, error });
        }
    }

    fn doubt(&mut self, path: Path, refusal: &str) {
        let mutator = self.uncalled_mutator.as_deref().unwrap_or_default();
        self.unchecked(path, format!("refused, unless {mutator} mends it: {refusal}"));
    }
}

/// A plugin's refusal rests on another object, so changing that one is often the cure.
fn cure_for(plugin: AdmissionPlugin) -> Option<&'static str> {
    use AdmissionPlugin::*;
    Some(match plugin {
        NamespaceLifecycle => "correct the namespace, or create it",
        LimitRanger => "keep within the namespace's LimitRange, or widen it",
        ServiceAccount => "name a ServiceAccount that exists, and only what it allows",
        PodSecurity => "meet the standard, or correct the namespace's Pod Security labels",
        Priority | RuntimeClass => "name a class that exists, and agree with the classes there are",
        PersistentVolumeClaimResize => "set allowVolumeExpansion in the claim's StorageClass",
        ResourceQuota => "state each request and limit that the quota counts, and keep within it",
        MutatingAdmissionPolicy | ValidatingAdmissionPolicy => {
            "meet the policy, or leave the object out of its binding"
        }
        _ => return None,
    })
}
