//! Which manifest meets which earlier object, and which earlier objects are left over.

use std::cell::OnceCell;

use super::{Before, Deploy, NAMESPACE};
use crate::check::pairing::{Namesakes, settled};
use crate::check::{CheckOptions, Object, helm};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Identity, same_name};
use crate::error::{Error, ErrorKind, Result};
use crate::kubectl;
use crate::schema::Schema;

/// All that a deploy does to one object of one cluster.
pub struct Step<'a> {
    /// Positions among the manifests, which are applied in turn. A removal has none.
    pub(in crate::check) manifests: Vec<usize>,
    /// Positions in the base or the dump.
    pub(in crate::check) earlier: Vec<usize>,
    /// For Helm with a dump, the object in the release's current manifest.
    pub(in crate::check) released: Option<&'a Object<'a>>,
    pub(in crate::check) folder: &'a str,
    /// Where a dump shows that a manifest with no namespace goes.
    namespace: Option<&'a str>,
}

impl<'a> Step<'a> {
    fn removal(earlier: Vec<usize>, folder: &'a str) -> Self {
        Self { manifests: Vec::new(), earlier, released: None, folder, namespace: None }
    }

    /// The object that its last outcome is about.
    pub(super) fn subject<'d>(&self, deploy: &Deploy<'d>) -> Object<'d> {
        match (self.manifests.last(), self.earlier.last()) {
            (Some(&last), _) => deploy.manifests[last],
            (None, last) => deploy.earlier[*last.expect("a step has an object")],
        }
    }

    /// One of its manifests, in the namespace that it goes to.
    pub(in crate::check) fn placed(&self, arena: &'a Arena, manifest: Object<'a>) -> Object<'a> {
        match self.namespace {
            Some(name) => Object { map: manifest.map.with_at(arena, NAMESPACE, name), ..manifest },
            None => manifest,
        }
    }
}

pub(super) struct Steps<'a> {
    /// Those that apply come first, in the order of the manifests.
    pub(super) all: Vec<Step<'a>>,
    /// An object that is in several folders, which shows that the paths hold several clusters.
    pub(super) in_several_folders: Option<Identity<'a>>,
}

impl<'a> Steps<'a> {
    /// Each object that is removed from one folder and created in another, as its two selves.
    pub(super) fn moved(&self, deploy: &Deploy<'a>) -> Vec<(Object<'a>, Object<'a>)> {
        let address = |object: Object<'a>| {
            let identity = settled(object.identity());
            (identity.key(), identity.namespace)
        };
        let removals = self.all.iter().filter(|step| step.manifests.is_empty());
        let removed = removals.map(|step| deploy.earlier[step.earlier[0]]);
        let mut removed: HashMap<_, _> = removed.map(|object| (address(object), object)).collect();
        if removed.is_empty() {
            return Vec::new();
        }
        let creations = self.all.iter().filter(|step| step.earlier.is_empty());
        let created = creations.map(|step| deploy.manifests[step.manifests[0]]);
        created.filter_map(|new| Some((removed.remove(&address(new))?, new))).collect()
    }
}

/// The objects of one side, gathered by identity and folder.
struct Twins<'a> {
    /// Each has the positions of one identity in one folder.
    groups: Vec<Vec<usize>>,
    objects: &'a [Object<'a>],
    /// Its positions are those of `groups`. One folder with no base never needs it.
    namesakes: OnceCell<Namesakes<'a>>,
}

impl<'a> Twins<'a> {
    fn of(objects: &'a [Object<'a>]) -> Self {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut numbers = HashMap::default();
        numbers.reserve(objects.len());
        for (position, object) in objects.iter().enumerate() {
            let identity = settled(object.identity());
            // Each object with no name is one of its own.
            let nameless = identity.name.is_empty().then_some(position);
            let key = (identity.key(), identity.namespace, object.origin.folder, nameless);
            let number = *numbers.entry(key).or_insert(groups.len());
            if number == groups.len() {
                groups.push(Vec::new());
            }
            groups[number].push(position);
        }
        Self { namesakes: OnceCell::new(), groups, objects }
    }

    fn first(&self, group: usize) -> Object<'a> {
        self.objects[self.groups[group][0]]
    }

    /// The groups that have this identity, each in another folder.
    fn named(&self, identity: Identity<'a>) -> &[usize] {
        let identities = (0..self.groups.len()).map(|group| settled(self.first(group).identity()));
        self.namesakes.get_or_init(|| Namesakes::of(identities)).exactly(settled(identity))
    }

    /// The first object of each group that has a namesake in another folder.
    fn in_several_folders(&self) -> impl Iterator<Item = Object<'a>> {
        let firsts = (0..self.groups.len()).map(|group| self.first(group));
        let in_one_folder = self
            .objects
            .iter()
            .all(|it| same_name(it.origin.folder, self.objects[0].origin.folder));
        firsts.filter(move |object| !in_one_folder && self.named(object.identity()).len() > 1)
    }
}

pub(super) fn find<'a>(
    deploy: &Deploy<'a>,
    options: &CheckOptions<'_>,
    schema: &Schema,
) -> Result<Steps<'a>> {
    let manifests = Twins::of(deploy.manifests);
    let mut all = Vec::from_iter(manifests.groups.iter().map(|group| Step {
        manifests: group.clone(),
        earlier: Vec::new(),
        released: None,
        folder: deploy.manifests[group[0]].origin.folder,
        namespace: None,
    }));
    let mut in_several_folders = manifests.in_several_folders().next();
    match deploy.before {
        Before::Unknown => {}
        Before::Base => {
            let base = Twins::of(deploy.earlier);
            in_several_folders = in_several_folders.or(base.in_several_folders().next());
            pair_with_base(&mut all, &manifests, &base);
        }
        Before::Live => pair_with_dump(&mut all, deploy, options, schema)?,
    }
    let is_removed = |&position: &usize| {
        let object = deploy.earlier[position];
        let is_kept = options.helm.is_some() && helm::is_kept(object.map);
        !is_kept && !may_be_in_unreadable_file(deploy, object)
    };
    all.retain(|step| !step.manifests.is_empty() || step.earlier.iter().all(is_removed));
    Ok(Steps { all, in_several_folders: in_several_folders.map(Object::identity) })
}

/// Such an object is not known to be removed.
fn may_be_in_unreadable_file(deploy: &Deploy<'_>, earlier: Object<'_>) -> bool {
    fn name(file: &str) -> Option<&str> {
        file.rsplit(['/', '\\']).next()
    }
    deploy.unreadable.iter().any(|it| {
        deploy.before == Before::Live
            || it.source.folder == earlier.origin.folder
                && name(it.source.file) == name(earlier.origin.file)
    })
}

/// `steps` has one for each group of `manifests`.
fn pair_with_base<'a>(steps: &mut Vec<Step<'a>>, manifests: &Twins<'a>, base: &Twins<'a>) {
    let shared = manifests.in_several_folders().chain(base.in_several_folders());
    let clusters: HashSet<_> = shared.map(|object| object.origin.folder).collect();
    let address = |object: Object<'a>| {
        let identity = settled(object.identity());
        (identity.key(), identity.namespace, object.origin.folder)
    };
    let named = (0..base.groups.len()).filter(|&it| !base.first(it).identity().name.is_empty());
    // An object with no name was never applied.
    let named = Vec::from_iter(named);
    let mut unpaired: HashMap<_, _> =
        named.iter().map(|&group| (address(base.first(group)), group)).collect();

    for (group, step) in steps.iter_mut().enumerate() {
        let manifest = manifests.first(group);
        let identity = manifest.identity();
        let partner = match (manifests.named(identity), base.named(identity)) {
            // A file may move, but not from one cluster's folder to another's.
            ([_], &[only]) => Some(base.first(only)).filter(|earlier| {
                let folders = [earlier.origin.folder, step.folder];
                !folders.iter().all(|folder| clusters.contains(folder))
            }),
            _ => None,
        };
        if let Some(partner) = unpaired.remove(&address(partner.unwrap_or(manifest))) {
            step.earlier = base.groups[partner].clone();
        }
    }
    for group in named {
        let object = base.first(group);
        if unpaired.contains_key(&address(object)) {
            steps.push(Step::removal(base.groups[group].clone(), object.origin.folder));
        }
    }
}

fn pair_with_dump<'a>(
    steps: &mut Vec<Step<'a>>,
    deploy: &Deploy<'a>,
    options: &CheckOptions<'_>,
    schema: &Schema,
) -> Result<()> {
    let refuse = |object: Object<'_>, problem: String, cure| {
        Err(Error::new(ErrorKind::InvalidValue, problem).in_context(object.origin).with_cure(cure))
    };
    for &object in deploy.earlier {
        // It would meet no manifest, and so every update would pass as a create.
        let Identity { api_version, kind, name, .. } = object.identity();
        if [api_version, kind, name].contains(&"") {
            let problem = "a live object needs its apiVersion, kind and name".to_owned();
            return refuse(object, problem, "use `kubectl get -o yaml`");
        }
    }
    let manifests = Namesakes::of(deploy.manifests.iter().map(|object| object.identity()));
    let dump = Namesakes::of(deploy.earlier.iter().map(|object| object.identity()));
    let mut is_kept = vec![false; deploy.earlier.len()];
    for step in steps.iter_mut() {
        let manifest = deploy.manifests[step.manifests[0]];
        let identity = manifest.identity();
        let Ok(partners) = dump.partners(identity, &manifests) else {
            let problem = format!("{identity} has no namespace, and the dump holds it in several");
            return refuse(manifest, problem, "name one with --namespace");
        };
        // Of an object that a dump holds twice, the last counts.
        if let Some(&last) = partners.last() {
            is_kept[last] = true;
            step.earlier.push(last);
        }
    }
    infer_namespaces(steps, deploy, schema);
    // Helm deletes what its last manifest had, and this one has not.
    let released = Namesakes::of(deploy.released.iter().map(|object| object.identity()));
    let step_of: HashMap<_, _> = steps
        .iter()
        .enumerate()
        .filter_map(|(at, step)| Some((*step.earlier.last()?, at)))
        .collect();
    for object in deploy.released {
        let partners = dump.partners(object.identity(), &released).unwrap_or_default();
        let Some(&live) = partners.last() else { continue };
        match step_of.get(&live) {
            Some(&step) => steps[step].released = Some(object),
            None if std::mem::replace(&mut is_kept[live], true) => {}
            None => steps.push(Step::removal(vec![live], object.origin.folder)),
        }
    }
    for (position, object) in deploy.earlier.iter().enumerate() {
        if options.prune
            && !is_kept[position]
            && dump.exactly(object.identity()).last() == Some(&position)
            && kubectl::was_applied(&Arena::new(), object.map, options.field_manager)
        {
            steps.push(Step::removal(vec![position], object.origin.folder));
        }
    }
    Ok(())
}

/// A manifest with no namespace goes where its live object is. A new one joins the others, if they
/// are all in one namespace.
fn infer_namespaces<'a>(steps: &mut [Step<'a>], deploy: &Deploy<'a>, schema: &Schema) {
    let is_unplaced = |step: &&mut Step<'a>| {
        let manifest = deploy.manifests[step.manifests[0]];
        let Identity { api_version, kind, namespace, .. } = manifest.identity();
        namespace.is_empty()
            && manifest.map.get_map("metadata").is_some()
            && schema.find_kind(api_version, kind).is_some_and(|kind| kind.namespaced)
    };
    let mut found = HashSet::default();
    for step in steps.iter_mut().filter(is_unplaced) {
        let live = step.earlier.last().map(|&at| deploy.earlier[at].identity().namespace);
        step.namespace = live.filter(|namespace| !namespace.is_empty());
        found.extend(step.namespace);
    }
    if let [only] = Vec::from_iter(found)[..] {
        let new = steps.iter_mut().filter(is_unplaced).filter(|step| step.earlier.is_empty());
        new.for_each(|step| step.namespace = Some(only));
    }
}
