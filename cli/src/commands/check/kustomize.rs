//! What the kustomizations around some files say of them. Nothing is built.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use kubepatch::internal::check::{Override, Place, Source};
use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Identity, Map, Node};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::text;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// All paths are canonical.
#[derive(Default)]
pub struct Kustomizations {
    /// By a kustomization's folder.
    overrides: HashMap<PathBuf, Vec<Override>>,
    /// For a file or a folder, the folders of the kustomizations that act on it.
    users: HashMap<PathBuf, Vec<PathBuf>>,
    resources: HashSet<PathBuf>,
    /// The patches, and the other files that kustomize reads and does not deploy.
    helpers: HashSet<PathBuf>,
}

impl Kustomizations {
    /// Those in the folders of `files` and above them, as far as the top of their repository.
    pub fn around<'p>(files: impl Iterator<Item = &'p Path>) -> Self {
        let mut all = Self::default();
        let mut seen = HashSet::new();
        for file in files.filter_map(|file| file.canonicalize().ok()) {
            for folder in file.ancestors().skip(1) {
                if !seen.insert(folder.to_owned()) {
                    break;
                }
                let documents = FILE_NAMES.iter().flat_map(|name| read(&folder.join(name)));
                documents.filter_map(Node::as_map).take(1).for_each(|it| all.add(folder, it));
                if folder.join(".git").exists() {
                    break;
                }
            }
        }
        all
    }

    pub fn is_helper(&self, file: &Path) -> bool {
        !self.helpers.is_empty()
            && file
                .canonicalize()
                .is_ok_and(|it| self.helpers.contains(&it) && !self.resources.contains(&it))
    }

    pub fn is_resource(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|it| self.resources.contains(&it))
    }

    /// Of each kustomization that takes the file in, directly or through others. `None` if none does.
    pub fn overrides_of(&self, file: &Path) -> Option<Vec<Override>> {
        let mut pending = vec![file.canonicalize().ok().filter(|it| self.resources.contains(it))?];
        let mut seen = HashSet::new();
        let mut found = HashSet::new();
        while let Some(path) = pending.pop() {
            found.extend(self.overrides.get(&path).into_iter().flatten());
            let users = self.users.get(&path).into_iter().flatten();
            pending.extend(users.filter(|user| seen.insert(*user)).cloned());
        }
        Some(found.into_iter().cloned().collect())
    }

    fn add(&mut self, folder: &Path, kustomization: Map<'_>) {
        let locate = |name: &str| folder.join(name).canonicalize().ok();
        let paths = |key| kustomization.items(key).iter().filter_map(|it| locate(it.as_str()?));
        for resource in paths("resources").chain(paths("bases")).chain(paths("components")) {
            self.users.entry(resource.clone()).or_default().push(folder.to_owned());
            self.resources.insert(resource);
        }
        // A component's patches act on what its user has.
        self.users.entry(folder.to_owned()).or_default().extend(paths("components"));

        let mut overrides = of_fields(kustomization);
        for key in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
            for &entry in kustomization.items(key) {
                let field = |key| entry.get(key).unwrap_or(entry).as_str();
                let file = field("path").and_then(locate);
                let patches = match &file {
                    Some(file) => read(file),
                    None => parse(field("patch").unwrap_or_default()),
                };
                let target = entry.get("target").and_then(Node::as_map);
                patches.into_iter().for_each(|patch| add_patch(patch, target, &mut overrides));
                self.helpers.extend(file);
            }
        }
        for entry in kustomization.objects("replacements") {
            let in_file = entry.get_str("path").and_then(locate).map(|file| read(&file));
            let documents = in_file.unwrap_or(vec![entry.into()]);
            documents.into_iter().for_each(|it| add_replacement(it, &mut overrides));
        }
        self.overrides.insert(folder.to_owned(), overrides);

        self.helpers
            .extend(["transformers", "generators", "validators"].into_iter().flat_map(paths));
        for key in ["configMapGenerator", "secretGenerator"] {
            let files = kustomization.objects(key).flat_map(|generator| generator.items("files"));
            // An entry is a path, perhaps after `KEY=`.
            self.helpers.extend(files.filter_map(|it| locate(it.as_str()?.rsplit('=').next()?)));
        }
    }
}

/// A file that cannot be read says nothing. If it may be a manifest, it gets its own finding.
fn read(file: &Path) -> Vec<Node<'static>> {
    let bytes = file.is_file().then(|| text::bytes_of(file, MAX_TEXT_BYTES).ok()).flatten();
    bytes.and_then(|bytes| text::decode(bytes.leak()).ok()).map(parse).unwrap_or_default()
}

fn parse(text: &str) -> Vec<Node<'_>> {
    let documents = text::documents(Source::default(), text).unwrap_or_default();
    documents.into_iter().map(|(document, _)| document).collect()
}

fn at<'k>(keys: impl IntoIterator<Item = &'k str>) -> Place {
    Place::At(keys.into_iter().map(str::to_owned).collect())
}

/// What the kustomization's own fields set.
fn of_fields(kustomization: Map<'_>) -> Vec<Override> {
    let has = |keys: &[&str]| keys.iter().any(|key| kustomization.get(key).is_some());
    let mut overrides = Vec::new();
    let mut add = |kind: &str, place| {
        overrides.push(Override { kind: kind.to_owned(), name: String::new(), place });
    };
    // A component goes into the namespace of whoever uses it, who may not be among the paths.
    if has(&["namespace"]) || kustomization.text("kind") == "Component" {
        add("Namespace", at(["metadata", "name"]));
        add("", Place::Each("namespace".to_owned()));
    }
    if has(&["namePrefix", "nameSuffix"]) {
        add("", at(["metadata", "name"]));
    }
    let sets_selectors = |entry: Map<'_>| entry.get("includeSelectors") == Some(true.into());
    if has(&["commonLabels"]) || kustomization.objects("labels").any(sets_selectors) {
        add("", Place::MissingSelector);
    }
    let pairs = kustomization.objects("labels").flat_map(|entry| entry.part(&["pairs"]));
    for label in pairs.chain(kustomization.part(&["commonLabels"])) {
        add("", Place::Each(label.key.to_owned()));
    }
    if has(&["replicas"]) {
        add("", at(["spec", "replicas"]));
    }
    overrides
}

/// An override of `place` in the objects that a `target` or a `select` chooses.
fn targeted(target: Map<'_>, place: Place) -> Override {
    // Both may be regular expressions, which are taken to match anything.
    let literal = |key| {
        let text = target.text(key);
        if text.contains(['*', '+', '?', '|', '[', '(', '^', '$']) { "" } else { text }.to_owned()
    };
    Override { kind: literal("kind"), name: literal("name"), place }
}

fn add_patch(patch: Node<'_>, target: Option<Map<'_>>, overrides: &mut Vec<Override>) {
    match patch {
        Node::List(operations) => {
            for pointer in operations.into_iter().filter_map(|it| it.get("path")?.as_str()) {
                let keys = pointer.split('/').skip(1).filter(|key| !is_item(key));
                let keys = keys.map(|key| key.replace("~1", "/").replace("~0", "~"));
                overrides.push(targeted(target.unwrap_or(Map::EMPTY), Place::At(keys.collect())));
            }
        }
        Node::Map(patch) => {
            let identity = Identity::of(patch);
            let mut places = Vec::new();
            add_leaves(patch.into(), &mut Vec::new(), &mut places);
            overrides.extend(places.into_iter().map(|place| match target {
                Some(target) => targeted(target, place),
                None => Override { kind: identity.kind.into(), name: identity.name.into(), place },
            }));
        }
        _ => {}
    }
}

fn is_item(key: &str) -> bool {
    matches!(key, "-" | "*") || key.parse::<usize>().is_ok()
}

fn add_leaves<'a>(value: Node<'a>, keys: &mut Vec<&'a str>, places: &mut Vec<Place>) {
    match (value, &keys[..]) {
        // They only say which object is meant.
        (_, ["apiVersion" | "kind"] | ["metadata", "name" | "namespace"]) => {}
        (Node::Map(members), _) if !members.is_empty() && members.get("$patch").is_none() => {
            for member in members {
                keys.push(member.key);
                add_leaves(member.value, keys, places);
                keys.pop();
            }
        }
        (Node::List(items), _) if !items.is_empty() => {
            items.into_iter().for_each(|item| add_leaves(item, keys, places));
        }
        _ => places.push(at(keys.iter().copied())),
    }
}

/// `replacement` may also be a list of them.
fn add_replacement(replacement: Node<'_>, overrides: &mut Vec<Override>) {
    if let Node::List(several) = replacement {
        return several.into_iter().for_each(|it| add_replacement(it, overrides));
    }
    for target in replacement.as_map().unwrap_or(Map::EMPTY).objects("targets") {
        let fields = target.items("fieldPaths").iter().filter_map(|it| it.as_str());
        for field in Some(Vec::from_iter(fields))
            .filter(|it| !it.is_empty())
            .unwrap_or(vec!["metadata.name"])
        {
            // `[name=web]` is an item, and `[a.b/c]` a key with dots, at which the place can end.
            let keys = field.split('.').filter(|key| !is_item(key) && !key.contains('='));
            let place = at(keys.take_while(|key| !key.starts_with('[')));
            overrides.push(targeted(target.part(&["select"]), place));
        }
    }
}
