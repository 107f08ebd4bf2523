//! A deploy, cut into steps that can be judged apart.

mod clusters;
mod snapshots;
mod steps;

pub(super) use self::clusters::Cluster;
use self::snapshots::Layers;
pub(super) use self::snapshots::objects_in;
pub use self::snapshots::snapshot_of;
pub(super) use self::steps::Step;
use super::judge::{Judge, Judgement, KnownNeighbours};
use super::{CheckOptions, CheckReport, Object, Outcome, Unreadable, across, helm};
use crate::apiserver::admission::GroupKind;
use crate::document::hash::KeyIndex;
use crate::document::{Arena, Identity, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Schema;
use crate::sort::Sort;

pub(super) const DEFINITION: GroupKind<'_> =
    GroupKind { group: "apiextensions.k8s.io", kind: "CustomResourceDefinition" };
pub(super) const NAMESPACE: &[&str] = &["metadata", "namespace"];

/// What is known of the cluster before the deploy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Before {
    /// Each manifest is judged as a create.
    Unknown,
    /// The previous revision of the manifests, which is applied to an empty cluster first.
    Base,
    /// The objects as a cluster has them.
    Live,
}

/// The objects of a check.
#[derive(Clone, Copy)]
pub struct Deploy<'a> {
    /// In the order in which they are applied.
    pub manifests: &'a [Object<'a>],
    /// What `earlier` is.
    pub before: Before,
    /// The base or the dump.
    pub earlier: &'a [Object<'a>],
    /// For Helm with a dump, the base: the release's current manifest.
    pub released: &'a [Object<'a>],
    /// The files among the manifests whose objects are not known.
    pub unreadable: &'a [Unreadable<'a>],
}

impl<'a> Deploy<'a> {
    /// Only a check of Helm's upgrade has a use for both `base` and `live`.
    pub fn new(
        manifests: &'a [Object<'a>],
        base: Option<&'a [Object<'a>]>,
        live: Option<&'a [Object<'a>]>,
    ) -> Self {
        let alone = Self {
            manifests,
            before: Before::Unknown,
            earlier: &[],
            released: &[],
            unreadable: &[],
        };
        match (base, live) {
            (None, None) => alone,
            (Some(earlier), None) => Self { before: Before::Base, earlier, ..alone },
            (_, Some(earlier)) => {
                Self { before: Before::Live, earlier, released: base.unwrap_or_default(), ..alone }
            }
        }
    }
}

/// A check whose steps are ready to be judged, in any order and on any thread.
pub struct Plan<'a> {
    /// Its objects have the namespaces that kubectl would give them.
    pub(super) deploy: Deploy<'a>,
    pub(super) options: CheckOptions<'a>,
    pub(super) helm: Option<helm::Release<'a>>,
    pub(super) steps: Vec<Step<'a>>,
    /// For each step, that of its [`subject`](Self::subject).
    pub(super) identities: Vec<Identity<'a>>,
    /// The steps by kind. Objects of one kind run the same code, which is a tenth faster while the
    /// processor still has it cached.
    turns: Vec<usize>,
    /// At least one.
    pub(super) clusters: Vec<Cluster>,
    /// For each step, its position in `clusters`.
    cluster_of: Vec<usize>,
    pub(super) neighbours: KnownNeighbours,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    /// Pairs the objects, and learns the kinds that they define.
    pub fn new(arena: &'a Arena, deploy: Deploy<'a>, options: CheckOptions<'a>) -> Result<Self> {
        refuse_senseless(&deploy, &options)?;
        let mut notes = Vec::new();
        let schema = options.schema.unwrap_or_else(|| Schema::shared_builtin());
        let definitions = objects_in(arena, options.snapshot, DEFINITION);
        let shared = Cluster::shared(schema, &definitions, &deploy, &mut notes)?;

        let in_namespaces = |schema, objects: &[Object<'a>]| {
            let placed =
                objects.iter().map(|&it| in_namespace(arena, schema, it, options.namespace));
            &*arena.collect(placed).leak()
        };
        let manifests = in_namespaces(&shared.schema, deploy.manifests);
        let earlier = match deploy.before {
            Before::Base => in_namespaces(&shared.earlier_schema, deploy.earlier),
            Before::Live | Before::Unknown => deploy.earlier,
        };
        let released = in_namespaces(&shared.earlier_schema, deploy.released);
        let deploy = Deploy { manifests, earlier, released, ..deploy };
        let helm = helm::Release::of(&deploy, &options)?;

        let steps = steps::find(&deploy, &options, &shared.schema)?;
        if let Some(identity) = steps.in_several_folders {
            notes.push(format!(
                "{identity} is in several folders, so each folder is taken for a cluster of its \
                 own; check each folder on its own"
            ));
        }
        notes.extend(note_on_moves(&steps.moved(&deploy)));
        let mut clusters = shared.split(&deploy, &steps)?;
        Layers { deploy: &deploy, options: &options, steps: &steps.all }.fill(&mut clusters);
        let mut cluster_of = vec![0; steps.all.len()];
        for (number, cluster) in clusters.iter().enumerate() {
            cluster.steps.iter().for_each(|&step| cluster_of[step] = number);
        }
        let identities = Vec::from_iter(steps.all.iter().map(|it| it.subject(&deploy).identity()));
        Ok(Self {
            deploy,
            turns: by_kind(&identities),
            identities,
            options,
            helm,
            steps: steps.all,
            clusters,
            cluster_of,
            neighbours: KnownNeighbours::default(),
            notes,
        })
    }

    /// Each number below this one is the turn of one step.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Predicts the writes of one step.
    pub fn judge(&self, turn: usize) -> Judgement {
        let step = self.turns[turn];
        let arena = &Arena::for_text(8 << 10);
        let cluster = &self.clusters[self.cluster_of[step]];
        let layers = Layers { deploy: &self.deploy, options: &self.options, steps: &self.steps };
        let own = layers.for_priority_class(cluster, step);
        let objects = own.as_ref().unwrap_or(&cluster.objects);
        Judge { arena, plan: self, cluster, step: &self.steps[step], objects }.run()
    }

    /// `by_turn` has one for each turn, in their order.
    pub fn report(&self, by_turn: Vec<Judgement>) -> CheckReport {
        let mut judgements = Vec::from_iter(self.steps.iter().map(|_| Judgement::default()));
        self.turns.iter().zip(by_turn).for_each(|(&step, judgement)| judgements[step] = judgement);
        for cluster in &self.clusters {
            across::compare(self, cluster, &mut judgements);
        }
        let mut applied = vec![None; self.deploy.manifests.len()];
        let mut removed = Vec::new();
        for (step, Judgement { outcomes, .. }) in self.steps.iter().zip(judgements) {
            let mut outcomes = outcomes.into_iter();
            step.manifests.iter().for_each(|&position| applied[position] = outcomes.next());
            removed.extend(outcomes);
        }
        // `filter_map` collects in place, where `flatten` would copy every outcome.
        #[allow(clippy::filter_map_identity)]
        let mut outcomes: Vec<_> = applied.into_iter().filter_map(|outcome| outcome).collect();
        outcomes.splice(..0, self.deploy.unreadable.iter().map(Outcome::of_unreadable));
        outcomes.append(&mut removed);
        let release = self.clusters[0].schema.release();
        CheckReport::new(outcomes, self.notes.clone(), self.deploy.before, release, &self.options)
    }

    /// The object that the last outcome of a step is about.
    pub(super) fn subject(&self, step: &Step<'_>) -> Object<'a> {
        step.subject(&self.deploy)
    }
}

fn by_kind(identities: &[Identity<'_>]) -> Vec<usize> {
    let mut kinds = KeyIndex::with_capacity(0);
    let numbers = Vec::from_iter(identities.iter().map(|identity| kinds.insert(identity.kind)));
    let mut positions = Vec::from_iter(0..identities.len());
    positions.order_by_key(|&position| numbers[position]);
    positions
}

/// Nothing tells a renamed folder from a cluster that gives way to another.
fn note_on_moves(moved: &[(Object<'_>, Object<'_>)]) -> Option<String> {
    let (&(old, new), others) = moved.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
    Some(format!(
        "{} leaves {} and appears in {}{others}, which counts as another cluster; if it is the \
         same, check the new folder with the old one as its base",
        new.identity(),
        old.origin.file,
        new.origin.file,
    ))
}

fn refuse_senseless(deploy: &Deploy<'_>, options: &CheckOptions<'_>) -> Result<()> {
    let problem = if options.helm.is_some() && (options.prune || options.field_manager.is_some()) {
        "Helm has its own field manager, and prunes what the base has"
    } else if options.force && !options.server_side {
        "only a server-side apply can force conflicts"
    } else if options.prune && deploy.before == Before::Unknown {
        "pruning needs the live objects"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidValue, problem))
}

/// Gives `namespace` to an object that needs one, and takes it from one whose kind has none.
fn in_namespace<'a>(
    arena: &'a Arena,
    schema: &Schema,
    object: Object<'a>,
    namespace: Option<&'a str>,
) -> Object<'a> {
    let identity = object.identity();
    let kind = schema.find_kind(identity.api_version, identity.kind);
    let is_unset = matches!(object.map.get_at(NAMESPACE), None | Some(Node::Null | Node::Str("")));
    let map = match namespace {
        _ if kind.is_some_and(|kind| !kind.namespaced) => object.map.without_at(arena, NAMESPACE),
        Some(name) if is_unset && object.map.get_map("metadata").is_some() => {
            object.map.with_at(arena, NAMESPACE, name)
        }
        _ => object.map,
    };
    Object { map, ..object }
}
