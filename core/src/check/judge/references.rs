//! `missing-reference`: the objects and keys that a Pod needs, and that are not there.

use std::sync::{Mutex, PoisonError};

use super::Judge;
use crate::apiserver::Workload;
use crate::apiserver::admission::{GroupKind, Known, Lookup, Presence};
use crate::check::Finding;
use crate::check::pairing::settled;
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Decoded, Identity, Map, json};
use crate::path::{Path, Quoted, Segment};
use crate::preview::WarningCode;
use crate::spelling::nearest;

/// Keeps the search for a nearest name short in a crowded namespace.
const MOST_CANDIDATES: usize = 200;

/// What a namespace has of the kind of a missing object.
#[derive(Clone)]
struct Neighbours {
    are_none: bool,
    similar: Option<String>,
}

/// By folder, namespace and name. Many workloads may miss one object, and its neighbours may be many.
#[derive(Default)]
pub(in crate::check) struct KnownNeighbours(Mutex<HashMap<(Needed, [String; 3]), Neighbours>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Needed {
    ServiceAccount,
    ConfigMap,
    Secret,
    Claim,
    PriorityClass,
    RuntimeClass,
}

impl Needed {
    fn kind(self) -> GroupKind<'static> {
        let (group, kind) = match self {
            Self::ServiceAccount => ("", "ServiceAccount"),
            Self::ConfigMap => ("", "ConfigMap"),
            Self::Secret => ("", "Secret"),
            Self::Claim => ("", "PersistentVolumeClaim"),
            Self::PriorityClass => ("scheduling.k8s.io", "PriorityClass"),
            Self::RuntimeClass => ("node.k8s.io", "RuntimeClass"),
        };
        GroupKind { group, kind }
    }

    fn is_in_every_cluster(self, name: &str) -> bool {
        matches!(
            (self, name),
            (Self::ConfigMap, "kube-root-ca.crt")
                | (Self::PriorityClass, "system-cluster-critical" | "system-node-critical")
        )
    }
}

/// A place in a manifest. Its path is only made for a finding.
#[derive(Clone, Copy)]
struct Place<'a> {
    map: Map<'a>,
    parent: Option<&'a Place<'a>>,
    key: &'a str,
    index: Option<usize>,
}

impl<'a> Place<'a> {
    fn get(&'a self, arena: &'a Arena, key: &'a str) -> &'a Self {
        arena.alloc(Self { map: self.map.part(&[key]), parent: Some(self), key, index: None })
    }

    fn items(&'a self, arena: &'a Arena, key: &'a str) -> impl Iterator<Item = &'a Self> {
        self.map.objects(key).enumerate().map(move |(index, map)| {
            arena.alloc(Self { map, parent: Some(self), key, index: Some(index) })
        })
    }

    fn path_to(&self, key: &str) -> Path {
        let mut path = Path::from_iter([key]);
        for place in std::iter::successors(Some(self), |place| place.parent) {
            place.index.into_iter().for_each(|index| path.prepend(Segment::Index(index)));
            if place.parent.is_some() {
                path.prepend(place.key.into());
            }
        }
        path
    }
}

struct Reference<'a> {
    needed: Needed,
    place: &'a Place<'a>,
    /// The member of `place` that holds the name.
    name_key: &'static str,
}

/// What a manifest's Pods need and the check has not found.
#[derive(Default)]
pub(in crate::check) struct Missing {
    pub(in crate::check) findings: Vec<Finding>,
    /// Those of whose kind nothing at all is known, which says little: the check may have been
    /// given one file of many. Each has its path, and its kind and name.
    pub(in crate::check) elsewhere: Vec<(Path, String)>,
}

/// The keys of a ConfigMap or a Secret. `None` if a controller adds them.
struct Keys(Option<HashSet<String>>);

impl<'a> Judge<'a> {
    pub(super) fn missing_references(self, manifest: Map<'a>) -> Missing {
        let mut missing = Missing::default();
        let mut seen = HashSet::default();
        for reference in references(self.arena, manifest) {
            let Reference { needed, place, name_key } = reference;
            let name = place.map.text(name_key);
            let is_optional = place.map.get("optional") == Some(true.into());
            if name.is_empty() || is_optional || needed.is_in_every_cluster(name) {
                continue;
            }
            let namespace = match needed {
                Needed::PriorityClass | Needed::RuntimeClass => "",
                _ => settled(Identity::of(manifest)).namespace,
            };
            match self.objects.get(needed.kind(), namespace, name) {
                Presence::Found(known) => {
                    missing.findings.extend(self.missing_keys(&reference, known))
                }
                _ if !seen.insert((needed, name)) => {}
                presence => {
                    let is_absent = matches!(presence, Presence::Absent);
                    self.note_missing_object(&reference, namespace, is_absent, &mut missing);
                }
            }
        }
        missing
    }

    fn note_missing_object(
        self,
        reference: &Reference<'a>,
        namespace: &str,
        is_absent: bool,
        missing: &mut Missing,
    ) {
        let Reference { needed, place, name_key } = *reference;
        let (kind, name) = (needed.kind(), place.map.text(name_key));
        let mut everywhere =
            self.plan.clusters.iter().map(|it| it.objects.get(kind, namespace, name));
        if !is_absent && everywhere.any(|presence| matches!(presence, Presence::Found(_))) {
            return;
        }
        let Neighbours { are_none, similar } = self.neighbours(needed, namespace, name);
        let similar = similar.as_deref();
        let subject = format!("{} {}", kind.kind, Quoted(name));
        let problem = match needed {
            _ if is_absent => format!("the Pod needs the {subject}, which will not be there"),
            // A Secret often comes from elsewhere, under a name much like those of the release.
            Needed::Secret if similar.is_none_or(|it| strsim::osa_distance(name, it) > 2) => return,
            _ if are_none => {
                return missing.elsewhere.push((place.path_to(name_key), subject));
            }
            _ => format!("the Pod needs the {subject}, which is not among the known objects"),
        };
        missing.findings.push(warning(place.path_to(name_key), problem, similar));
    }

    fn missing_keys(self, reference: &Reference<'a>, known: Known<'_>) -> Vec<Finding> {
        let Reference { needed, place, .. } = *reference;
        let wanted = [place].into_iter().chain(place.items(self.arena, "items"));
        let wanted = Vec::from_iter(wanted.filter(|it| !it.map.text("key").is_empty()));
        if wanted.is_empty() {
            return Vec::new();
        }
        let keys = known.prepared(self.cluster.schema.release(), || keys_of(known.text));
        let Keys(Some(keys)) = &*keys else { return Vec::new() };
        let lacking = wanted.into_iter().filter(|it| !keys.contains(it.map.text("key")));
        let finding = |place: &Place<'_>| {
            let key = place.map.text("key");
            let (kind, name) = (needed.kind().kind, Quoted(known.name));
            let problem =
                format!("the Pod needs the key {}, which the {kind} {name} lacks", Quoted(key));
            // Past the limit, which keys are tried would depend on the hash table's order.
            let candidates =
                keys.iter().map(String::as_str).filter(|_| keys.len() <= MOST_CANDIDATES);
            warning(place.path_to("key"), problem, similar_name(key, candidates))
        };
        lacking.map(finding).collect()
    }

    fn neighbours(self, needed: Needed, namespace: &str, name: &str) -> Neighbours {
        let key = (needed, [self.step.folder, namespace, name].map(str::to_owned));
        let found = || self.plan.neighbours.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(neighbours) = found().get(&key) {
            return neighbours.clone();
        }
        let known = self.objects.list(needed.kind(), namespace);
        let similar = similar_name(name, known.iter().map(|known| known.name)).map(str::to_owned);
        let neighbours = Neighbours { are_none: known.is_empty(), similar };
        found().insert(key, neighbours.clone());
        neighbours
    }
}

fn warning(path: Path, problem: String, similar: Option<&str>) -> Finding {
    let cure = match similar {
        Some(name) => format!("did you mean {}?", Quoted(name)),
        None => "add it, or correct the name".to_owned(),
    };
    Finding::warning(WarningCode::MissingReference, path, problem).with_cure(cure)
}

fn similar_name<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let is_of_like_length =
        |known: &&str| known.len().abs_diff(name.len()) <= name.len().div_ceil(4);
    // Any two names of one or two letters are near each other.
    nearest(name, known.filter(is_of_like_length).take(MOST_CANDIDATES)).filter(|_| name.len() > 2)
}

fn keys_of(text: &str) -> Keys {
    let arena = &Arena::new();
    let object = json::parse(arena, text).ok().and_then(|it| it.as_map()).unwrap_or(Map::EMPTY);
    if object.text("type") == "kubernetes.io/service-account-token" {
        return Keys(None);
    }
    let members =
        ["data", "binaryData", "stringData"].into_iter().flat_map(|key| object.part(&[key]));
    Keys(Some(members.map(|member| member.key.to_owned()).collect()))
}

/// Those of a Pod, or of a workload's template.
fn references<'a>(arena: &'a Arena, manifest: Map<'a>) -> Vec<Reference<'a>> {
    let workload = Workload::of(manifest);
    let keys = match workload {
        Some(workload) => workload.template_keys(),
        None if super::is_core(manifest, "Pod") => &[],
        None => return Vec::new(),
    };
    let root = arena.alloc(Place { map: manifest, parent: None, key: "", index: None });
    let spec = keys.iter().fold(root, |place, key| place.get(arena, key)).get(arena, "spec");

    let mut found = Vec::new();
    let mut add = |needed, place, name_key| found.push(Reference { needed, place, name_key });
    let has_new_key = !spec.map.text("serviceAccountName").is_empty();
    let account_key = if has_new_key { "serviceAccountName" } else { "serviceAccount" };
    add(Needed::ServiceAccount, spec, account_key);
    add(Needed::PriorityClass, spec, "priorityClassName");
    add(Needed::RuntimeClass, spec, "runtimeClassName");
    for container in spec.items(arena, "initContainers").chain(spec.items(arena, "containers")) {
        for source in container.items(arena, "env").map(|it| it.get(arena, "valueFrom")) {
            add(Needed::ConfigMap, source.get(arena, "configMapKeyRef"), "name");
            add(Needed::Secret, source.get(arena, "secretKeyRef"), "name");
        }
        for source in container.items(arena, "envFrom") {
            add(Needed::ConfigMap, source.get(arena, "configMapRef"), "name");
            add(Needed::Secret, source.get(arena, "secretRef"), "name");
        }
    }
    // A StatefulSet's claim takes the place of a volume of its name.
    let templates = workload.into_iter().flat_map(Workload::claim_templates);
    let replaced: HashSet<_> = templates.map(|it| it.part(&["metadata"]).text("name")).collect();
    for volume in spec.items(arena, "volumes").filter(|it| !replaced.contains(it.map.text("name")))
    {
        add(Needed::ConfigMap, volume.get(arena, "configMap"), "name");
        add(Needed::Secret, volume.get(arena, "secret"), "secretName");
        add(Needed::Claim, volume.get(arena, "persistentVolumeClaim"), "claimName");
        for source in volume.get(arena, "projected").items(arena, "sources") {
            add(Needed::ConfigMap, source.get(arena, "configMap"), "name");
            add(Needed::Secret, source.get(arena, "secret"), "name");
        }
    }
    found
}
