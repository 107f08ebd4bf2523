//! The Pods and claims that a workload's controller makes of it.

use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Identity, Map, Node};
use crate::path::{Path, Segment};

const REVISION_LABEL: &str = "controller-revision-hash";
const POD_NAME_LABEL: &str = "statefulset.kubernetes.io/pod-name";
const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";
/// For an owner that no server has stored.
const ANY_UID: &str = "00000000-0000-0000-0000-000000000000";
/// Leaves room in a name for a ReplicaSet's hash.
const LONGEST_PREFIX: usize = 240;

/// A stored object from which a controller makes Pods.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    kind: Kind,
    object: Map<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Deployment,
    /// Also a ReplicationController.
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    Job,
    CronJob,
}

/// What a controller chooses for one Pod.
#[derive(Clone, Copy)]
pub struct Replica<'a> {
    /// Counts from zero, in a StatefulSet or an indexed Job.
    pub index: i64,
    /// The hash of the template, or the minutes in the name of a CronJob's Job.
    pub revision: &'a str,
    /// Where a DaemonSet's Pod is to run.
    pub node: &'a str,
}

impl<'a> Workload<'a> {
    /// `None` for an object of any other kind.
    pub fn of(object: Map<'a>) -> Option<Self> {
        let identity = Identity::of(object);
        let kind = match (identity.group(), identity.kind) {
            ("apps", "Deployment") => Kind::Deployment,
            ("apps", "ReplicaSet") | ("", "ReplicationController") => Kind::ReplicaSet,
            ("apps", "StatefulSet") => Kind::StatefulSet,
            ("apps", "DaemonSet") => Kind::DaemonSet,
            ("batch", "Job") => Kind::Job,
            ("batch", "CronJob") => Kind::CronJob,
            _ => return None,
        };
        Some(Self { kind, object })
    }

    /// Where the Pod's template is.
    pub(crate) fn template_keys(self) -> &'static [&'static str] {
        match self.kind {
            Kind::CronJob => &["spec", "jobTemplate", "spec", "template"],
            _ => &["spec", "template"],
        }
    }

    /// Whether its Pods run to an end.
    pub(crate) fn is_batch(self) -> bool {
        matches!(self.kind, Kind::Job | Kind::CronJob)
    }

    /// Whether it is a Job that will make no more Pods.
    pub(crate) fn is_finished(self) -> bool {
        let ends = |it: Map<'_>| {
            matches!(it.text("type"), "Complete" | "Failed") && it.text("status") == "True"
        };
        self.kind == Kind::Job && self.object.part(&["status"]).objects("conditions").any(ends)
    }

    /// How many Pods it wants at once. A DaemonSet counts as one.
    pub fn replicas(self) -> i64 {
        let spec = self.spec();
        let or_one = |key| spec.get(key).and_then(Node::as_int).unwrap_or(1);
        let is_suspended = |spec: Map<'_>| spec.get("suspend") == Some(true.into());
        match self.kind {
            Kind::Deployment | Kind::ReplicaSet | Kind::StatefulSet => or_one("replicas"),
            Kind::DaemonSet => 1,
            _ if is_suspended(spec) || is_suspended(self.object.part(&["spec"])) => 0,
            Kind::Job | Kind::CronJob => {
                let completions = spec.get("completions").and_then(Node::as_int);
                or_one("parallelism").min(completions.unwrap_or(i64::MAX))
            }
        }
    }

    /// What the controller sends to create a Pod. For a Deployment or a CronJob, it is the Pod of
    /// the ReplicaSet or the Job in between.
    pub fn pod(self, arena: &'a Arena, replica: Replica<'a>) -> Map<'a> {
        let template = self.object.part(self.template_keys());
        let owner = self.owner(arena, replica);
        let mut metadata = arena.map([
            ("generateName", Node::Str(arena.concat(&[owner.text("name"), "-"]))),
            ("ownerReferences", arena.list([owner]).into()),
        ]);
        for key in ["labels", "annotations", "finalizers"] {
            metadata = metadata.set(arena, key, template.get_at(&["metadata", key]));
        }
        let pod = self.new_object(arena, "Pod", metadata, template.part(&["spec"]));
        match self.kind {
            Kind::ReplicaSet => pod,
            Kind::Deployment => labelled(arena, pod, "pod-template-hash", replica.revision),
            Kind::StatefulSet => self.with_identity(arena, pod, replica),
            Kind::DaemonSet => self.on_node(arena, pod, replica),
            Kind::Job | Kind::CronJob => self.of_job(arena, pod, owner, replica),
        }
    }

    /// The claims that a StatefulSet makes before the Pod of this index, one for each of its templates.
    pub fn claims(self, arena: &'a Arena, index: i64) -> Vec<Map<'a>> {
        let selected = self.spec().part(&["selector", "matchLabels"]);
        let claim = |template: Map<'a>| {
            let metadata = template.part(&["metadata"]);
            let name = arena.concat(&[metadata.text("name"), "-", self.pod_name(arena, index)]);
            let labels = selected.filled_from(arena, metadata.part(&["labels"]));
            let metadata = metadata.with(arena, "name", name).with(arena, "labels", labels);
            self.new_object(arena, "PersistentVolumeClaim", metadata, template.part(&["spec"]))
        };
        self.claim_templates().map(claim).collect()
    }

    pub(crate) fn claim_templates(self) -> impl Iterator<Item = Map<'a>> + Clone {
        let spec = if self.kind == Kind::StatefulSet { self.spec() } else { Map::EMPTY };
        spec.objects("volumeClaimTemplates")
    }

    /// The place in the workload that a place in its Pod comes from.
    pub(crate) fn source_of(self, in_pod: &Path) -> Path {
        let names = in_pod.segments().iter().map(|segment| match segment {
            Segment::Field(name) => name.as_str(),
            _ => "",
        });
        let keys: &[&str] = match (self.kind, &Vec::from_iter(names)[..]) {
            (_, ["metadata", "name" | "generateName" | "namespace"]) => {
                return in_pod.clone();
            }
            (Kind::StatefulSet, ["spec", "subdomain"]) => &["spec", "serviceName"],
            (
                Kind::StatefulSet,
                ["spec", "hostname"] | ["metadata", "labels", REVISION_LABEL | POD_NAME_LABEL],
            ) => &["metadata", "name"],
            _ => {
                let template = self.template_keys().iter().map(|&key| Segment::from(key));
                return template.chain(in_pod.segments().iter().cloned()).collect();
            }
        };
        keys.iter().copied().collect()
    }

    /// The spec that holds the Pod's template.
    fn spec(self) -> Map<'a> {
        let keys = self.template_keys();
        self.object.part(&keys[..keys.len() - 1])
    }

    fn new_object(
        self,
        arena: &'a Arena,
        kind: &'a str,
        metadata: Map<'a>,
        spec: Map<'a>,
    ) -> Map<'a> {
        let namespace = self.object.get_at(&["metadata", "namespace"]);
        object(arena, kind, metadata.set(arena, "namespace", namespace), spec)
    }

    fn owner(self, arena: &'a Arena, replica: Replica<'a>) -> Map<'a> {
        let Identity { api_version, kind, name, .. } = Identity::of(self.object);
        let prefix = name.get(..LONGEST_PREFIX).unwrap_or(name).trim_end_matches(['.', '-']);
        let in_between = arena.concat(&[prefix, "-", replica.revision]);
        let uid = self.object.part(&["metadata"]).get_str("uid").unwrap_or(ANY_UID);
        let (kind, name, uid) = match self.kind {
            Kind::Deployment => ("ReplicaSet", in_between, ANY_UID),
            Kind::CronJob => ("Job", in_between, ANY_UID),
            _ => (kind, name, uid),
        };
        let owner =
            arena.map([("apiVersion", api_version), ("kind", kind), ("name", name), ("uid", uid)]);
        owner.with(arena, "controller", true).with(arena, "blockOwnerDeletion", true)
    }

    fn ordinal(self, arena: &'a Arena, index: i64) -> &'a str {
        let start = self.spec().part(&["ordinals"]).number("start");
        arena.str(&start.saturating_add(index).to_string())
    }

    fn pod_name(self, arena: &'a Arena, index: i64) -> &'a str {
        arena.concat(&[Identity::of(self.object).name, "-", self.ordinal(arena, index)])
    }

    /// A StatefulSet's Pod has a lasting name and storage, whatever the template says.
    fn with_identity(self, arena: &'a Arena, pod: Map<'a>, replica: Replica<'a>) -> Map<'a> {
        let name = self.pod_name(arena, replica.index);
        let revision = arena.concat(&[Identity::of(self.object).name, "-", replica.revision]);
        let mut pod = pod.with_at(arena, &["metadata", "name"], name);
        pod = labelled(arena, pod, POD_NAME_LABEL, name);
        pod = labelled(
            arena,
            pod,
            "apps.kubernetes.io/pod-index",
            self.ordinal(arena, replica.index),
        );
        pod = labelled(arena, pod, REVISION_LABEL, revision);

        let volume_names = self.claim_templates().map(|it| it.part(&["metadata"]).text("name"));
        let claimed = volume_names.clone().map(|volume| {
            let source = arena.map([("claimName", arena.concat(&[volume, "-", name]))]);
            arena.map([("name", Node::Str(volume)), ("persistentVolumeClaim", source.into())])
        });
        let taken: HashSet<_> = volume_names.collect();
        let spec = pod.part(&["spec"]);
        let others = spec.objects("volumes").filter(|volume| !taken.contains(volume.text("name")));
        let spec = spec
            .with(arena, "hostname", name)
            .with(arena, "subdomain", self.spec().text("serviceName"))
            .with(arena, "volumes", arena.list(claimed.chain(others)));
        pod.with(arena, "spec", spec)
    }

    /// A DaemonSet's Pod is tied to its node, and stays there whatever ails the node.
    fn on_node(self, arena: &'a Arena, pod: Map<'a>, replica: Replica<'a>) -> Map<'a> {
        const TERMS: &[&str] = &[
            "affinity",
            "nodeAffinity",
            "requiredDuringSchedulingIgnoredDuringExecution",
            "nodeSelectorTerms",
        ];
        let generation = self.object.part(&["metadata"]).number("generation").max(1);
        let pod = labelled(arena, pod, REVISION_LABEL, replica.revision);
        let pod =
            labelled(arena, pod, "pod-template-generation", arena.str(&generation.to_string()));
        let spec = pod.part(&["spec"]);

        let this_node = arena.map([("key", "metadata.name"), ("operator", "In")]);
        let this_node = this_node.with(arena, "values", arena.list([replica.node]));
        let terms = arena.list([arena.map([("matchFields", arena.list([this_node]))])]);

        let mut tolerated = vec![
            ("not-ready", "NoExecute"),
            ("unreachable", "NoExecute"),
            ("disk-pressure", "NoSchedule"),
            ("memory-pressure", "NoSchedule"),
            ("pid-pressure", "NoSchedule"),
            ("unschedulable", "NoSchedule"),
        ];
        if spec.get("hostNetwork") == Some(true.into()) {
            tolerated.push(("network-unavailable", "NoSchedule"));
        }
        let mut tolerations = Vec::from_iter(spec.objects("tolerations"));
        for (condition, effect) in tolerated {
            let key = arena.concat(&["node.kubernetes.io/", condition]);
            let wanted = arena.map([("key", key), ("operator", "Exists"), ("effect", effect)]);
            let is_alike = |it: &&mut Map<'a>| {
                ["key", "operator", "effect"].iter().all(|key| it.text(key) == wanted.text(key))
            };
            match tolerations.iter_mut().find(is_alike) {
                Some(own) => *own = wanted,
                None => tolerations.push(wanted),
            }
        }
        let spec =
            spec.with_at(arena, TERMS, terms).with(arena, "tolerations", arena.list(tolerations));
        pod.with(arena, "spec", spec)
    }

    fn of_job(
        self,
        arena: &'a Arena,
        mut pod: Map<'a>,
        job: Map<'a>,
        replica: Replica<'a>,
    ) -> Map<'a> {
        let name = job.text("name");
        if self.spec().get("manualSelector") != Some(true.into()) {
            for (key, value) in [("job-name", name), ("controller-uid", job.text("uid"))] {
                pod = labelled(arena, pod, key, value);
                pod = labelled(arena, pod, arena.concat(&["batch.kubernetes.io/", key]), value);
            }
        }
        let finalizers = pod.part(&["metadata"]).items("finalizers").iter().copied();
        let finalizers = arena.list(finalizers.chain(["batch.kubernetes.io/job-tracking".into()]));
        pod = pod.with_at(arena, &["metadata", "finalizers"], finalizers);
        if self.spec().text("completionMode") != "Indexed" {
            return pod;
        }

        let index = arena.str(&replica.index.to_string());
        let hostname = arena.concat(&[name, "-", index]);
        let field = arena.concat(&["metadata.labels['", COMPLETION_INDEX, "']"]);
        let variable = arena.map([("name", "JOB_COMPLETION_INDEX")]);
        let variable = variable.with_at(arena, &["valueFrom", "fieldRef", "fieldPath"], field);
        let with_variable = |container: Map<'a>| {
            let own = container.objects("env");
            let is_set = own.clone().any(|it| it.text("name") == variable.text("name"));
            container.with(arena, "env", arena.list(own.chain((!is_set).then_some(variable))))
        };
        let spec = pod
            .part(&["spec"])
            .with(arena, "hostname", hostname)
            .edit_each(arena, "initContainers", with_variable)
            .edit_each(arena, "containers", with_variable);
        labelled(arena, pod, COMPLETION_INDEX, index)
            .with_at(arena, &["metadata", "annotations", COMPLETION_INDEX], index)
            .with_at(arena, &["metadata", "generateName"], arena.concat(&[hostname, "-"]))
            .with(arena, "spec", spec)
    }
}

/// The claim that is made for an ephemeral volume of a stored Pod. `None` for any other volume.
pub(crate) fn ephemeral_claim<'a>(
    arena: &'a Arena,
    pod: Map<'a>,
    volume: Map<'a>,
) -> Option<Map<'a>> {
    let template = volume.get_at(&["ephemeral", "volumeClaimTemplate"])?.as_map()?;
    let name = arena.concat(&[Identity::of(pod).name, "-", volume.text("name")]);
    let metadata = template.part(&["metadata"]).with(arena, "name", name);
    let metadata = metadata.set(arena, "namespace", pod.get_at(&["metadata", "namespace"]));
    Some(object(arena, "PersistentVolumeClaim", metadata, template.part(&["spec"])))
}

fn object<'a>(arena: &'a Arena, kind: &'a str, metadata: Map<'a>, spec: Map<'a>) -> Map<'a> {
    let typed = arena.map([("apiVersion", "v1"), ("kind", kind)]);
    typed.with(arena, "metadata", metadata).with(arena, "spec", spec)
}

fn labelled<'a>(arena: &'a Arena, pod: Map<'a>, key: &'a str, value: &'a str) -> Map<'a> {
    pod.with_at(arena, &["metadata", "labels", key], value)
}
