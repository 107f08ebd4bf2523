//! `removal-has-no-effect` and `partial-apply-prunes`.

use super::{Site, counted};
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::path::{Path, Quoted, Segment};
use crate::preview::spot::{Spot, Step, Versions, is_filled};
use crate::preview::{Via, Warning, WarningCode};

const MIRRORED: [&str; 2] = ["serviceAccountName", "serviceAccount"];
const MIRRORED_MESSAGE: &str = "the server restores `serviceAccountName` and the deprecated \
    `serviceAccount` from each other; set both to \"\", or name another account";

/// Whether the manifest that this apply follows had something here.
fn was_applied(Site { scene, spot, claims, .. }: &Site<'_, '_>) -> bool {
    match scene.via {
        Via::ClientSide => spot.values.recorded.is_some_and(|value| !value.is_null()),
        _ => claims.were_applied_before(),
    }
}

fn is_mirrored(spot: &Spot<'_, '_>) -> bool {
    spot.step.name().is_some_and(|name| MIRRORED.contains(&name))
        && spot.parent.is_some_and(|parent| parent.type_name() == "PodSpec")
}

/// A field has left the manifest and stays in the object, and not as its default.
pub(super) fn dropped_but_kept(site: &Site<'_, '_>) -> Option<String> {
    let spot = site.spot;
    let Versions { before, after, body, alone, .. } = spot.values;
    if body.is_some() || spot.inside_atomic || !is_filled(after) || !was_applied(site) {
        return None;
    }
    let co_owner = site.claims.co_owner().filter(|_| site.scene.via == Via::ServerSide);
    let stays = spot.is_item() || spot.is_atomic() && before == after;
    if !stays || after == alone && co_owner.is_none() {
        return None;
    }
    Some(match co_owner {
        Some(manager) => format!(
            "this left the manifest but stays, as {} also owns it; have that manager drop it too, \
             or remove it with a patch",
            Quoted(manager)
        ),
        None if is_mirrored(spot) => MIRRORED_MESSAGE.to_owned(),
        None => "this left the manifest but the server keeps it; give it the value that you want"
            .to_owned(),
    })
}

/// The body says `[]`, `{}` or `null`, and nothing goes.
pub(super) fn emptied_but_kept(site: &Site<'_, '_>) -> Option<String> {
    let (spot, via) = (site.spot, site.scene.via);
    let Versions { before, after, body, recorded, alone, .. } = spot.values;
    if is_filled(body) || !is_filled(before) || !is_filled(after) {
        return None;
    }
    let is_patch = matches!(via, Via::Strategic | Via::Merge);
    let is_map = spot.object().is_some_and(|object| object.fields.is_empty()) || spot.ty.is_none();
    let message = match body? {
        _ if is_mirrored(spot) && before == after => MIRRORED_MESSAGE,
        Node::List(_) if via == Via::Strategic && spot.is_merged() => {
            "a strategic patch merges this list, so an empty one removes nothing; set it to null, \
             or send a merge patch"
        }
        Node::List(_) if spot.has_keys() && via.is_apply() && after != alone => {
            if via == Via::ClientSide && recorded == body {
                return None;
            }
            "an apply removes only the items that it added; remove the others with a patch"
        }
        Node::List(_) if is_patch && before == after && spot.step.name() == Some("finalizers") => {
            "the server keeps these; they change only through the `finalize` subresource"
        }
        Node::Map(_) if is_patch && is_map && before == after => {
            "a patch merges objects, so an empty one removes nothing; set it, or each key, to null"
        }
        _ => return None,
    };
    Some(message.to_owned())
}

/// A Secret's `stringData` is only a way to write `data`, so a key that leaves it stays there.
pub(super) fn string_data_kept<'a>(Site { scene, spot, .. }: &Site<'_, 'a>) -> Vec<Warning> {
    if spot.type_name() != "Secret" {
        return Vec::new();
    }
    let Versions { after, body, recorded, .. } = spot.values;
    let section = |object: Option<Node<'a>>, name| {
        object.and_then(|object| object.get(name)?.as_map()).unwrap_or(Map::EMPTY)
    };
    let keys = |map: Map<'a>, null: bool| {
        map.into_iter().filter(move |member| member.value.is_null() == null).map(|m| m.key.into())
    };
    let dropped: HashSet<Segment> = match scene.via {
        Via::ClientSide => keys(section(recorded, "stringData"), false).collect(),
        Via::Strategic | Via::Merge => keys(section(body, "stringData"), true).collect(),
        _ => {
            let applied = scene.writers.previously_applied(&["stringData"]);
            applied.branches().iter().map(|branch| branch.element.segment()).collect()
        }
    };
    let written = ["data", "stringData"].map(|name| keys(section(body, name), false));
    let written: HashSet<Segment> = written.into_iter().flatten().collect();
    let message = "this key left `stringData` but stays in `data`, where the server put it; \
                   remove it from `data` with a patch, and write the manifest with `data`";
    keys(section(after, "data"), false)
        .filter(|key| dropped.contains(key) && !written.contains(key))
        .map(|key| Warning {
            code: WarningCode::RemovalHasNoEffect,
            path: ["data".into(), key].into_iter().collect(),
            message: message.to_owned(),
        })
        .collect()
}

/// How much of the previous manifest an apply repeats and how much it prunes, metadata aside.
#[derive(Default)]
pub(super) struct Omissions {
    repeated: usize,
    pruned: Vec<Path>,
}

impl Omissions {
    pub(super) fn count(&mut self, site: &Site<'_, '_>) {
        let spot = site.spot;
        let Some(parent) = spot.parent.filter(|parent| parent.values.body.is_some()) else {
            return;
        };
        let section = || spot.lineage().last().and_then(|section| section.step.name());
        if spot.inside_atomic || !was_applied(site) || !section().is_some_and(is_content) {
            return;
        }
        let Versions { before, after, body, .. } = spot.values;
        let is_key = match (parent.step, spot.step) {
            (Step::Key(key), Step::Member(name)) => key.get(name).is_some(),
            _ => false,
        };
        if body.is_some() {
            self.repeated += usize::from(spot.is_atomic() && !is_key);
        } else if is_filled(before) && before != after {
            self.pruned.push(spot.path());
        }
    }

    pub(super) fn warning(&self, Site { scene, spot, .. }: &Site<'_, '_>) -> Option<Warning> {
        let first = self.pruned.first().filter(|_| !scene.refused)?;
        let has_content = spot.values.body?.as_map()?.iter().any(|member| is_content(member.key));
        if has_content && self.pruned.len() <= self.repeated.max(1) {
            return None;
        }
        let is_shared = |&(at, segment): &(usize, &Segment)| {
            self.pruned.iter().all(|path| path.segments().get(at) == Some(segment))
        };
        let shared = first.segments().iter().enumerate().take_while(is_shared).count();
        let mut named: Vec<_> = self.pruned.iter().take(3).map(Path::to_string).collect();
        named
            .extend((self.pruned.len() > 3).then(|| counted(self.pruned.len() - 3, "other field")));
        let cure = match scene.via {
            Via::ServerSide => "or apply this part under a field manager of its own",
            _ => "or send this part as a patch",
        };
        let message = format!(
            "the manifest leaves out most of what was applied before, so the apply removes {}; \
             apply the whole manifest, {cure}",
            named.join(", ")
        );
        let path = first.segments()[..shared.max(1)].iter().cloned().collect();
        Some(Warning { code: WarningCode::PartialApplyPrunes, path, message })
    }
}

fn is_content(section: &str) -> bool {
    !matches!(section, "apiVersion" | "kind" | "metadata")
}
