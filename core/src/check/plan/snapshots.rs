//! What admission sees of a cluster: the given snapshot, the base or the dump, and the manifests,
//! each over the one before.

use super::{Before, Cluster, Deploy, Step};
use crate::apiserver::admission::kinds::{
    MUTATING_POLICY, PRIORITY_CLASS, RESOURCE_QUOTA, VALIDATING_POLICY,
};
use crate::apiserver::admission::{GroupKind, Lookup, Snapshot, SnapshotBuilder};
use crate::check::{CheckOptions, Object, Source};
use crate::document::{Arena, Decoded, Map, group_of, json};
use crate::preview::PreviewOptions;

/// Other writers add labels, annotations and keys to these, and a Pod's fate depends on them.
const SHARED_KINDS: [&str; 6] =
    ["Namespace", "ConfigMap", "Secret", "ServiceAccount", "StorageClass", "IngressClass"];

/// No plugin reads their objects, and no Pod refers to one. Only a policy can, as its parameter.
const UNREAD_GROUPS: [&str; 3] = ["apps", "batch", "rbac.authorization.k8s.io"];

/// A snapshot of the objects of some files.
pub fn snapshot_of(objects: &[Object<'_>]) -> Snapshot {
    let mut builder = SnapshotBuilder::over(None);
    objects.iter().for_each(|object| builder.add(object.map));
    builder.build()
}

/// The objects of one kind that a snapshot holds.
pub(in crate::check) fn objects_in<'a>(
    arena: &'a Arena,
    snapshot: Option<&'a Snapshot>,
    kind: GroupKind<'_>,
) -> Vec<Object<'a>> {
    let origin = Source { file: "the snapshot", folder: "" }.origin();
    let known = snapshot.map(|snapshot| snapshot.list(kind, "")).unwrap_or_default();
    let maps = known.iter().filter_map(|known| json::parse(arena, known.text).ok()?.as_map());
    maps.map(|map| Object { map, origin }).collect()
}

pub(super) struct Layers<'l, 'a> {
    pub(super) deploy: &'l Deploy<'a>,
    pub(super) options: &'l CheckOptions<'a>,
    pub(super) steps: &'l [Step<'a>],
}

impl Layers<'_, '_> {
    /// Gives each cluster its objects before and after the deploy.
    pub(super) fn fill(&self, clusters: &mut [Cluster]) {
        let mut common = SnapshotBuilder::over(self.options.snapshot);
        common.with_default_accounts();
        if self.deploy.before == Before::Live {
            self.deploy.earlier.iter().for_each(|object| common.add(object.map));
        }
        if self.options.complete {
            common.complete();
        }
        let mut common = common.build();
        if clusters.len() > 1 {
            // What one folder lacks, another may hold.
            common = common.complete(false);
        }
        for cluster in clusters {
            cluster.earlier_objects = self.before(&common, cluster);
            cluster.objects = with_boundless_quotas(self.after(cluster));
        }
    }

    fn before(&self, common: &Snapshot, cluster: &Cluster) -> Snapshot {
        if self.deploy.before != Before::Base {
            return common.clone();
        }
        let mut builder = SnapshotBuilder::over(Some(common));
        for step in cluster.steps.iter().map(|&position| &self.steps[position]) {
            step.earlier.iter().for_each(|&at| add(&mut builder, self.deploy.earlier[at].map));
        }
        builder.build()
    }

    fn after(&self, cluster: &Cluster) -> Snapshot {
        let mut builder = SnapshotBuilder::over(Some(&cluster.earlier_objects));
        let steps = || cluster.steps.iter().map(|&position| &self.steps[position]);
        // The removals come first, so that an object that only moves between folders stays.
        for step in steps().filter(|step| step.manifests.is_empty()) {
            step.earlier.iter().for_each(|&at| builder.remove(self.deploy.earlier[at].map));
        }
        let has_policies = self.has_policies(cluster);
        for step in steps() {
            let Some(&last) = step.manifests.last() else { continue };
            let group = group_of(self.deploy.manifests[last].map.text("apiVersion"));
            if UNREAD_GROUPS.contains(&group) && !has_policies {
                continue;
            }
            let arena = &Arena::new();
            let manifest = step.placed(arena, self.deploy.manifests[last]).map;
            add(&mut builder, self.over_live(arena, cluster, step, manifest).unwrap_or(manifest));
        }
        builder.build()
    }

    fn has_policies(&self, cluster: &Cluster) -> bool {
        [VALIDATING_POLICY, MUTATING_POLICY].into_iter().any(|kind| {
            !cluster.earlier_objects.list(kind, "").is_empty()
                || self.deploy.manifests.iter().any(|it| it.map.text("kind") == kind.kind)
        })
    }

    /// What the apply makes of the live object, where that matters to others.
    fn over_live<'r>(
        &'r self,
        arena: &'r Arena,
        cluster: &'r Cluster,
        step: &Step<'_>,
        manifest: Map<'r>,
    ) -> Option<Map<'r>> {
        if self.deploy.before != Before::Live || !SHARED_KINDS.contains(&manifest.text("kind")) {
            return None;
        }
        let live = self.deploy.earlier[*step.earlier.last()?].map;
        let options = PreviewOptions { force: true, ..self.options.for_preview(&cluster.schema) };
        options.run(arena, Some(live.into()), manifest.into()).ok()?.object.as_map()
    }

    /// A server refuses a second default PriorityClass, so each class sees only those before it.
    pub(super) fn for_priority_class(&self, cluster: &Cluster, step: usize) -> Option<Snapshot> {
        let class_of = |step: usize| {
            let manifest = self.deploy.manifests[*self.steps[step].manifests.last()?];
            let identity = manifest.identity();
            (GroupKind::of(identity.api_version, identity.kind) == PRIORITY_CLASS)
                .then_some(manifest.map)
        };
        class_of(step)?;
        let mut builder = SnapshotBuilder::over(Some(&cluster.earlier_objects));
        let before = cluster.steps.iter().take_while(|&&other| other < step);
        before.filter_map(|&other| class_of(other)).for_each(|class| add(&mut builder, class));
        Some(builder.build())
    }
}

/// Admission sees one write at a time, so a check adds up the whole deploy itself. What is left for
/// the plugin is that a container must state what a quota limits, for which it reads the `status`.
fn with_boundless_quotas(objects: Snapshot) -> Snapshot {
    let arena = &Arena::new();
    let quotas = objects_in(arena, Some(&objects), RESOURCE_QUOTA);
    if quotas.is_empty() {
        return objects.clone();
    }
    let mut builder = SnapshotBuilder::over(Some(&objects));
    for quota in quotas {
        let hard = quota.map.part(&["spec", "hard"]);
        let each = |amount| arena.map(hard.iter().map(|resource| (resource.key, amount)));
        let status = arena.map([("hard", each("9E")), ("used", each("0"))]);
        builder.add(quota.map.with(arena, "status", status));
    }
    builder.build()
}

/// A manifest that lacks its kind or name has a finding of its own, and is no gap in the snapshot.
fn add(builder: &mut SnapshotBuilder, object: Map<'_>) {
    let name = object.part(&["metadata"]).text("name");
    if ![object.text("apiVersion"), object.text("kind"), name].contains(&"") {
        builder.add(object);
    }
}
