//! Which manifest meets which earlier object, and which earlier objects are left over.

use std::collections::HashMap;

use anyhow::{Result, bail};
use kubepatch::Schema;
use kubepatch::internal::call::operations::{IS_NAMESPACED, WAS_APPLIED};
use kubepatch::internal::{Arena, Node};

use super::deploy::{Deploy, Previous};
use crate::engine::Engine;
use crate::input::{Object, Objects};
use crate::pairing::Identity;

const NAMESPACE: &[&str] = &["metadata", "namespace"];

pub enum Step<'a> {
    Apply {
        manifest: Object<'a>,
        /// Its namesake in the base or the dump.
        earlier: Option<Object<'a>>,
        /// Another manifest with its identity.
        twin: Option<Object<'a>>,
    },
    Remove(Object<'a>),
}

/// A step for each manifest, in order, and then for each object that is removed.
pub fn steps<'a>(
    deploy: Deploy<'_>,
    arena: &'a Arena,
    mut manifests: Objects<'a>,
    mut earlier: Objects<'a>,
) -> Result<Vec<Step<'a>>> {
    let (arguments, previous) = (deploy.arguments, deploy.arguments.previous());
    let namespace = arguments.options.namespace.as_deref().map(|name| arena.str(name));
    settle_namespaces(arena, deploy.schema, &mut manifests, namespace)?;
    if previous == Previous::Base {
        settle_namespaces(arena, deploy.earlier_schema, &mut earlier, namespace)?;
    }
    // It would meet no manifest, and so every update would pass as a create.
    let is_nobody = |object: &&Object<'_>| {
        let Identity { api_version, kind, name, .. } = Identity::of(object.map);
        previous == Previous::Live && [api_version, kind, name].contains(&"")
    };
    if let Some(Object { origin, .. }) = earlier.items.iter().find(is_nobody) {
        bail!(
            "{origin}: a live object needs its apiVersion, kind and name; use `kubectl get -o yaml`"
        );
    }
    let (in_manifests, in_earlier) = (Namesakes::of(&manifests), Namesakes::of(&earlier));
    let (mut steps, mut is_kept) = (Vec::new(), vec![false; earlier.items.len()]);
    for (position, &manifest) in manifests.items.iter().enumerate() {
        let identity = Identity::of(manifest.map);
        let Ok(partners) = in_earlier.partners(identity, &in_manifests) else {
            bail!(
                "{}: {identity} has no namespace, and {} holds it in several; name one with --namespace",
                manifest.origin,
                earlier.source,
            )
        };
        // Twins share their partners, which need marking only once.
        if partners.first().is_some_and(|&first| !is_kept[first]) {
            partners.iter().for_each(|&partner| is_kept[partner] = true);
        }
        let twin = in_manifests.exactly(identity).iter().find(|&&other| other != position);
        let placed = |Object { map, origin }: Object<'a>| match identity.namespace {
            "" => Object { map, origin },
            namespace => Object { map: map.with_at(arena, NAMESPACE, namespace), origin },
        };
        steps.push(Step::Apply {
            manifest,
            earlier: partners.last().map(|&partner| placed(earlier.items[partner])),
            twin: twin.map(|&other| manifests.items[other]),
        });
    }
    for (position, &object) in earlier.items.iter().enumerate() {
        // An object with no name was never applied, and of twins the last counts.
        let counts = in_earlier.exactly(Identity::of(object.map)).last() == Some(&position);
        let is_pruned = || {
            let engine = Engine { arena: &Arena::new(), schema: deploy.schema };
            let answer =
                engine.run(&WAS_APPLIED, &[object.map.into()], &arguments.options.for_engine());
            answer == Ok(true.into())
        };
        if counts
            && !is_kept[position]
            && (previous == Previous::Base || arguments.prune && is_pruned())
        {
            steps.push(Step::Remove(object));
        }
    }
    Ok(steps)
}

/// Gives `namespace` to the objects that need one, and takes it from those whose kind has none.
fn settle_namespaces<'a>(
    arena: &'a Arena,
    schema: &Schema,
    objects: &mut Objects<'a>,
    namespace: Option<&'a str>,
) -> Result<()> {
    for Object { map, .. } in &mut objects.items {
        let is_global = Engine { arena, schema }.run(&IS_NAMESPACED, &[(*map).into()], &[])?
            == Node::Bool(false);
        let is_unset = matches!(map.get_at(NAMESPACE), None | Some(Node::Null | Node::Str("")));
        match namespace {
            _ if is_global => *map = map.without_at(arena, NAMESPACE),
            Some(name) if is_unset && map.get_map("metadata").is_some() => {
                *map = map.with_at(arena, NAMESPACE, name);
            }
            _ => {}
        }
    }
    Ok(())
}

/// The positions of the named objects, by group, kind and name, and then by namespace.
struct Namesakes<'a>(HashMap<[&'a str; 3], HashMap<&'a str, Vec<usize>>>);

struct Ambiguous;

impl<'a> Namesakes<'a> {
    fn of(objects: &Objects<'a>) -> Self {
        let mut all: HashMap<_, HashMap<_, Vec<_>>> = HashMap::new();
        let identities = objects.items.iter().map(|object| Identity::of(object.map));
        for (position, identity) in identities.enumerate().filter(|(_, it)| !it.name.is_empty()) {
            let namesakes = all.entry(identity.key()).or_default();
            namesakes.entry(identity.namespace).or_default().push(position);
        }
        Self(all)
    }

    fn exactly(&self, identity: Identity<'a>) -> &[usize] {
        let found = self.0.get(&identity.key()).and_then(|it| it.get(identity.namespace));
        found.map_or(&[], Vec::as_slice)
    }

    /// The objects that a manifest stands for. A namespace that one side leaves out matches one that
    /// no other of the `manifests` names. Of several, kubectl's `default` is meant.
    fn partners(&self, identity: Identity<'a>, manifests: &Self) -> Result<&[usize], Ambiguous> {
        let within = |namespace| self.exactly(Identity { namespace, ..identity });
        let is_free = |namespace| manifests.exactly(Identity { namespace, ..identity }).is_empty();
        let Some(namesakes) = self.0.get(&identity.key()) else { return Ok(&[]) };
        if let Some(same) = namesakes.get(identity.namespace) {
            return Ok(same);
        }
        if !identity.namespace.is_empty() {
            let is_alone = manifests.0.get(&identity.key()).is_some_and(|it| it.len() == 1);
            let is_heir = is_alone || identity.namespace == "default" && is_free("");
            return Ok(if is_heir { within("") } else { &[] });
        }
        let mut free = namesakes.keys().copied().filter(|&namespace| is_free(namespace));
        match (free.next(), free.next()) {
            (Some(only), None) => Ok(within(only)),
            (Some(_), Some(_)) if !namesakes.contains_key("default") => Err(Ambiguous),
            _ => Ok(within("default")),
        }
    }
}
