//! The previous revision, as a cluster would hold it by now.

use super::filled_in::{self, StandIn};
use super::write::Prediction;
use super::{Judge, is_core, is_service, schemaless};
use crate::apiserver::{Request, Verb, WriteOptions};
use crate::check::options::ANY_TIME;
use crate::check::{Code, Finding, Object, Verdict, cures, helm, path};
use crate::document::{Arena, Decoded, Identity, Map, Node};
use crate::error::Result;
use crate::kubectl::{self, ClientSideOptions};
use crate::preview::WarningCode;
use crate::schema::Schema;

const REQUESTED_STORAGE: &[&str] = &["spec", "resources", "requests", "storage"];

impl<'a> Judge<'a> {
    /// What the cluster holds after `base` is applied. What a server cannot read changes nothing.
    pub(super) fn apply_base(self, stored: Option<Map<'a>>, base: Map<'a>) -> Option<Map<'a>> {
        let schema = &self.cluster.earlier_schema;
        let base = self.as_sent(base, None);
        if schema.kind_of(base).is_err() {
            return Some(schemaless::as_applied(self.arena, base));
        }
        let with_stand_ins = || filled_in::with_stand_ins(self.arena, schema, base, StandIn::Low);
        let sent =
            self.send_base(stored, base).or_else(|_| self.send_base(stored, with_stand_ins()));
        sent.map(|object| settled(self.arena, object)).ok().or(stored)
    }

    fn send_base(self, stored: Option<Map<'a>>, base: Map<'a>) -> Result<Map<'a>> {
        let schema = Some(&self.cluster.earlier_schema);
        let options = WriteOptions {
            schema,
            objects: Some(&self.cluster.earlier_objects),
            manager: match self.plan.helm {
                Some(_) => helm::MANAGER,
                None => self.preview_options().manager().unwrap_or_default(),
            },
            now: Some(ANY_TIME.into()),
            // A pull request may repair its base, so only a twin can be refused.
            validate: stored.is_some(),
            ..WriteOptions::default()
        };
        let request = options.request(self.arena, Verb::Apply)?;
        let live = stored.map(Node::Map);
        let outcome = if self.plan.options.server_side {
            kubectl::apply_server_side(request, live, base.into())
        } else if self.plan.helm.is_some() {
            Request { verb: Verb::Create, ..request }.send(None, base.into())
        } else {
            let kubectl = ClientSideOptions { schema, faithful: true, ..Default::default() };
            kubectl.plan(self.arena, live, base.into())?.send(request, live)
        };
        Ok(outcome?.object)
    }

    pub(super) fn after_base(
        self,
        stored: Option<Map<'a>>,
        manifest: Object<'a>,
    ) -> Prediction<'a> {
        let mut prediction = self.predict(stored, manifest);
        let Some(&base) = self.step.earlier.first() else { return prediction };
        let base =
            Object { map: self.as_sent(self.plan.deploy.earlier[base].map, None), ..manifest };
        match prediction.verdict {
            // An invalid base never reached the cluster, so it has no field that must stay.
            Verdict::NeedsReplace
                if !self.faults(&self.cluster.earlier_schema, base).is_empty() =>
            {
                return self.predict(None, manifest);
            }
            // A server lets a fault stay in an object that it already has.
            Verdict::Changed | Verdict::Unchanged => {
                let faults = self.faults(&self.cluster.schema, manifest);
                prediction.findings.extend(faults.into_iter().map(cannot_be_created));
            }
            _ => {}
        }
        if let Some((before, after)) = stored.zip(prediction.object) {
            prediction.findings.extend(assumed_binding(before, after));
            if prediction.verdict.is_applied() {
                prediction.findings.extend(pinned_choices(before, after));
            }
        }
        prediction
    }

    /// Why an object could not be created, apart from what is filled in later.
    fn faults(self, schema: &'a Schema, object: Object<'a>) -> Vec<Finding> {
        let errors = kubectl::validate(self.arena, schema, None, object.map.into());
        let errors = errors.unwrap_or_default().into_iter().map(Finding::of_error);
        errors.filter(|error| self.filler_of(object, error).is_none()).collect()
    }
}

fn cannot_be_created(fault: Finding) -> Finding {
    let problem =
        format!("{}; this passes only if the cluster already has the object", fault.message);
    let cure = match fault.code {
        Code::Refusal(reason) => fault.cure.or(Some(cures::for_reason(reason).to_owned())),
        _ => fault.cure,
    };
    Finding { cure, ..Finding::warning(WarningCode::CannotBeCreated, fault.path, problem) }
}

fn is_claim(object: Map<'_>) -> bool {
    is_core(object, "PersistentVolumeClaim")
}

/// With the status that controllers soon give an object, where a later write depends on that.
fn settled<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    if is_claim(object) {
        let request = object.get_at(REQUESTED_STORAGE).unwrap_or(Node::Null);
        let object = object.with_at(arena, &["status", "phase"], "Bound");
        return object.with_at(arena, &["status", "capacity", "storage"], request);
    }
    if Identity::of(object).group() == "apiextensions.k8s.io" {
        let established = arena.map([("type", "Established"), ("status", "True")]);
        return object.with_at(arena, &["status", "conditions"], arena.list([established]));
    }
    object
}

/// Says what [`settled`] took for granted, where the verdict rests on it.
fn assumed_binding(before: Map<'_>, after: Map<'_>) -> Option<Finding> {
    if !is_claim(before) {
        return None;
    }
    let needs_binding = [REQUESTED_STORAGE, &["spec", "volumeAttributesClassName"]];
    let keys = needs_binding.into_iter().find(|keys| before.get_at(keys) != after.get_at(keys))?;
    let problem = "the claim is assumed to be bound, with the base's request as its capacity";
    let warning = Finding::warning(WarningCode::Unchecked, path(keys), problem);
    Some(warning.with_cure("check against the live claim to be sure"))
}

/// The fields that the base left for the cluster to choose once, and that the manifest now sets.
fn pinned_choices(before: Map<'_>, after: Map<'_>) -> Vec<Finding> {
    let (old, new) = (before.part(&["spec"]), after.part(&["spec"]));
    let mut chosen = Vec::new();
    if is_service(before) && old.text("type") != "ExternalName" {
        chosen.push("clusterIP");
        if old.text("type") == "LoadBalancer" && old.text("externalTrafficPolicy") == "Local" {
            chosen.push("healthCheckNodePort");
        }
    } else if is_claim(before) {
        chosen.extend(["volumeName", "storageClassName"]);
    }
    let pinned = chosen.into_iter().filter(|key| old.get(key).is_none() && new.get(key).is_some());
    let warning = |key| {
        let problem = "the base left this for the cluster to choose, and a server refuses any \
            other value than the one that it chose";
        Finding::warning(WarningCode::ChosenByCluster, path(&["spec", key]), problem)
            .with_cure("give the live value, or check against the live object")
    };
    pinned.map(warning).collect()
}
