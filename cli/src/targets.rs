//! The objects that an overlay is for: those that it names itself, or those of `--target` and `-l`.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use kubepatch::internal::{LabelSelector, Map};

use crate::input::Objects;
use crate::output::printable;
use crate::pairing::Identity;

/// An error lists no more objects than this.
const MOST_LISTED: usize = 30;

/// `kind=Deployment,name=web,namespace=shop`. A part that is left out is empty, and matches any.
#[derive(Clone, Default)]
pub struct Target {
    kind: String,
    name: String,
    namespace: String,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut target = Self::default();
        for part in text.split(',') {
            let (key, value) = part.split_once('=').unwrap_or_default();
            let field = match key.trim() {
                "kind" => &mut target.kind,
                "name" => &mut target.name,
                "namespace" => &mut target.namespace,
                _ => bail!(
                    "write kind=KIND,name=NAME,namespace=NAMESPACE, or any of the three; labels go in -l"
                ),
            };
            ensure!(field.is_empty() && !value.trim().is_empty(), "give {} one value", key.trim());
            value.trim().clone_into(field);
        }
        Ok(target)
    }
}

impl Target {
    fn selects(&self, object: Identity<'_>) -> bool {
        (self.kind.is_empty() || self.kind.eq_ignore_ascii_case(object.kind))
            && allows(&self.name, object.name)
            && allows(&self.namespace, object.namespace)
    }
}

fn allows(wanted: &str, found: &str) -> bool {
    wanted.is_empty() || wanted == found
}

/// What a patch may say of its objects. `None` stands for any.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Address<'a> {
    group: Option<&'a str>,
    kind: Option<&'a str>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
}

impl<'a> Address<'a> {
    fn all_of(object: Identity<'a>) -> Vec<Self> {
        let mut all = vec![Self::default()];
        for group in [None, Some(object.group())] {
            for name in [None, Some(object.name)] {
                for namespace in [None, Some(object.namespace)] {
                    all.push(Self { group, kind: Some(object.kind), name, namespace });
                }
            }
        }
        all
    }

    fn given_by(patch: Identity<'a>) -> Self {
        let given = |text: &'a str| Some(text).filter(|text| !text.is_empty());
        Self {
            group: given(patch.api_version).map(|_| patch.group()),
            kind: given(patch.kind),
            name: given(patch.name),
            namespace: given(patch.namespace),
        }
    }
}

pub struct Targets<'a> {
    source: &'a str,
    identities: Vec<Identity<'a>>,
    /// The positions of the objects that the flags select, under each address that they have.
    selected: HashMap<Address<'a>, Vec<usize>>,
    /// The kind that `--target` names, if a flag is given.
    flagged_kind: Option<String>,
}

impl<'a> Targets<'a> {
    pub fn new(
        objects: &'a Objects<'a>,
        target: Option<&Target>,
        labels: Option<&LabelSelector>,
    ) -> Self {
        let identities = Vec::from_iter(objects.items.iter().map(|it| Identity::of(it.map)));
        let mut selected: HashMap<_, Vec<_>> = HashMap::new();
        for (position, (object, &identity)) in objects.items.iter().zip(&identities).enumerate() {
            let own = object.map.get_at(&["metadata", "labels"]).and_then(|it| it.as_map());
            if target.is_none_or(|target| target.selects(identity))
                && labels.is_none_or(|labels| labels.selects(own.unwrap_or(Map::EMPTY)))
            {
                for address in Address::all_of(identity) {
                    selected.entry(address).or_default().push(position);
                }
            }
        }
        let flagged_kind = target.map(|it| it.kind.clone()).or(labels.map(|_| String::new()));
        Self { source: &objects.source, identities, selected, flagged_kind }
    }

    pub fn has_flags(&self) -> bool {
        self.flagged_kind.is_some()
    }

    /// The positions of the objects for a patch that says this of itself. The flags take the place
    /// of its name and namespace, as a target does in kustomize.
    pub fn of(&self, patch: Identity<'a>) -> Result<&[usize]> {
        let wanted = match patch.kind {
            "" => Identity::default(),
            _ if self.has_flags() => Identity { name: "", namespace: "", ..patch },
            _ => patch,
        };
        let (source, count) = (self.source, self.identities.len());
        ensure!(
            !wanted.kind.is_empty() || self.has_flags() || count == 1,
            "{source} holds {count} objects, so give the patch a kind and a metadata.name, or use --target or -l"
        );
        let namespace = |&position: &usize| self.identities[position].namespace;
        let address = Address::given_by(wanted);
        // An object that names no namespace may be meant for any.
        let unplaced = Address { namespace: Some(""), ..address };
        let Some(found) = self.selected.get(&address).or(self.selected.get(&unplaced)) else {
            bail!(self.nothing_matches(wanted));
        };
        ensure!(
            wanted.name.is_empty() || found.iter().all(|it| namespace(it) == namespace(&found[0])),
            "{source} holds {wanted} in several namespaces; say which one is meant, or use --target for all"
        );
        Ok(found)
    }

    /// Lists the objects of the wanted kind, or all of them if there is none.
    fn nothing_matches(&self, wanted: Identity<'_>) -> String {
        let flagged = self.flagged_kind.as_deref().filter(|kind| !kind.is_empty());
        let kind = flagged.unwrap_or(wanted.kind);
        let mut there = self.identities.clone();
        if there.iter().any(|it| it.kind.eq_ignore_ascii_case(kind)) {
            there.retain(|it| it.kind.eq_ignore_ascii_case(kind));
        }
        let what = match wanted.kind {
            "" => "the selection".to_owned(),
            _ if self.has_flags() => format!("both the selection and the patch's kind, {wanted}"),
            _ => wanted.to_string(),
        };
        let mut text = format!("nothing in {} matches {what}; it has", self.source);
        for object in there.iter().take(MOST_LISTED) {
            text += &format!("\n  {object} ({})", printable(object.api_version));
        }
        if there.len() > MOST_LISTED {
            text += &format!("\n  and {} more", there.len() - MOST_LISTED);
        }
        text
    }
}
