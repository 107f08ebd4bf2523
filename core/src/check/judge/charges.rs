//! What a step takes from the quotas of its namespace, before the deploy and after it.

use super::{Judge, is_core};
use crate::apiserver::Workload;
use crate::apiserver::admission::kinds::RESOURCE_QUOTA;
use crate::apiserver::admission::quota::{Usage, covers};
use crate::apiserver::admission::{GroupKind, Lookup, Presence};
use crate::check::pairing::settled;
use crate::document::hash::HashMap;
use crate::document::{Decoded, Identity, Map, json};
use crate::quantity::Amount;
use crate::release::AdmissionPlugin;

/// What one step uses of one resource that one quota limits.
pub(in crate::check) struct Charge {
    pub(in crate::check) limit: Limit,
    pub(in crate::check) payer: Payer,
    pub(in crate::check) before: Amount,
    pub(in crate::check) after: Amount,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::check) struct Limit {
    pub(in crate::check) namespace: String,
    pub(in crate::check) quota: String,
    /// Such as `requests.cpu`.
    pub(in crate::check) resource: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::check) struct Payer {
    /// It is what a controller makes of the manifest, and not the manifest itself.
    pub(in crate::check) is_offspring: bool,
    /// It runs to an end, so what it takes comes back.
    pub(in crate::check) is_batch: bool,
}

/// So many objects that are alike.
struct Consumer<'a> {
    payer: Payer,
    object: Map<'a>,
    copies: i64,
}

impl<'a> Judge<'a> {
    /// `after` is `None` for a removal.
    pub(super) fn charges(self, before: Option<Map<'a>>, after: Option<Map<'a>>) -> Vec<Charge> {
        let Some(identity) = after.or(before).map(Identity::of) else { return Vec::new() };
        let namespace = settled(identity).namespace;
        let quotas = self.objects.list(RESOURCE_QUOTA, namespace);
        if quotas.is_empty() || !self.cluster.schema.release().runs(AdmissionPlugin::ResourceQuota)
        {
            return Vec::new();
        }
        // The Pods that there are got their defaults from the objects that there were.
        let earlier = Self { objects: &self.cluster.earlier_objects, ..self };
        let before = before.or_else(|| earlier.known(settled(identity)));
        let before = before.map(|object| earlier.consumers(object)).unwrap_or_default();
        let after = after.map(|object| self.consumers(object)).unwrap_or_default();

        let mut charges = Vec::new();
        for quota in quotas.iter().filter_map(|it| json::parse(self.arena, it.text).ok()?.as_map())
        {
            let mut paid = self.usage(quota, &before);
            let amounts = self.usage(quota, &after).into_iter();
            let mut amounts = Vec::from_iter(amounts.map(|(key, after)| {
                let before = paid.remove(&key).unwrap_or_default();
                (key, before, after)
            }));
            amounts.extend(paid.into_iter().map(|(key, before)| (key, before, Amount::default())));
            charges.extend(amounts.into_iter().map(|((payer, resource), before, after)| {
                let quota = Identity::of(quota).name.to_owned();
                let limit = Limit { namespace: namespace.to_owned(), quota, resource };
                Charge { limit, payer, before, after }
            }));
        }
        charges
    }

    /// An object that only the snapshot has is in its quota's status all the same.
    fn known(self, identity: Identity<'_>) -> Option<Map<'a>> {
        let kind = GroupKind::of(identity.api_version, identity.kind);
        let Presence::Found(known) = self.objects.get(kind, identity.namespace, identity.name)
        else {
            return None;
        };
        json::parse(self.arena, known.text).ok()?.as_map()
    }

    fn consumers(self, object: Map<'a>) -> Vec<Consumer<'a>> {
        let restart_policy = object.part(&["spec"]).text("restartPolicy");
        let is_batch = is_core(object, "Pod") && matches!(restart_policy, "Never" | "OnFailure");
        let payer = Payer { is_offspring: false, is_batch };
        let mut consumers = vec![Consumer { payer, object, copies: 1 }];
        let Some(workload) = Workload::of(object).filter(|it| !it.is_finished()) else {
            return consumers;
        };
        let payer = Payer { is_offspring: true, is_batch: workload.is_batch() };
        let copies = workload.replicas();
        let made = self.offspring(workload, false).objects;
        consumers.extend(made.into_iter().map(|object| Consumer { payer, object, copies }));
        if object.text("kind") == "Deployment" {
            let object = object.with(self.arena, "kind", "ReplicaSet");
            consumers.push(Consumer { payer, object, copies: 1 });
        }
        consumers
    }

    /// Of each resource that the quota limits.
    fn usage(self, quota: Map<'a>, consumers: &[Consumer<'a>]) -> HashMap<(Payer, String), Amount> {
        let mut hard = quota.part(&["spec", "hard"]).lookup();
        let mut totals: HashMap<_, Amount> = HashMap::default();
        for &Consumer { payer, object, copies } in consumers {
            let Ok(kind) = self.cluster.schema.kind_of(object) else { continue };
            if !kind.namespaced || !covers(quota, kind, object) {
                continue;
            }
            for (resource, amount) in Usage::of(self.arena, kind, object).iter() {
                if hard.get(resource).is_some() {
                    let total = totals.entry((payer, resource.to_owned())).or_default();
                    *total = total.plus(&amount.times(copies));
                }
            }
        }
        totals
    }
}
