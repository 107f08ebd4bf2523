//! `removal-has-no-effect`, `client-side-leftover` and `partial-apply-prunes`.

use super::{Advice, Context, WriteFacts, counted};
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::path::{Path, Quoted, Segment};
use crate::preview::cursor::{Cursor, Sides, Step, is_filled};
use crate::preview::{Via, Warning, WarningCode};

const MIRRORED: [&str; 2] = ["serviceAccountName", "serviceAccount"];

fn about_mirrored() -> Advice {
    Advice::new(
        "the server restores `serviceAccountName` and the deprecated `serviceAccount` from each other",
        "set both to \"\", or name another account",
    )
}

/// Whether the manifest that this apply follows had something here.
fn was_applied(Context { write, cursor, owners, drops_nothing, .. }: &Context<'_, '_>) -> bool {
    // An item that leaves its whole key to the defaults seems absent, and is still applied.
    let only_seems_absent = *drops_nothing && cursor.values.body.is_none();
    let is_last_applied = cursor.values.last_applied.is_some_and(|value| !value.is_null());
    match write.via {
        Via::ClientSide => is_last_applied,
        // A client-side apply also owns the defaults, which were in no manifest.
        _ => {
            owners.were_applied_before() && !only_seems_absent
                || is_last_applied && owners.are_migrated()
        }
    }
}

fn is_mirrored(cursor: &Cursor<'_, '_>) -> bool {
    cursor.step.name().is_some_and(|name| MIRRORED.contains(&name))
        && cursor.parent.is_some_and(|parent| parent.type_name() == "PodSpec")
}

/// Whether [`dropped_but_kept`] or [`emptied_but_kept`] may look at the decoded body. Decoding
/// would add a tenth to the many previews that neither drop nor empty anything.
pub(in crate::preview) fn need_decoded_body(write: &WriteFacts<'_>, root: &Cursor<'_, '_>) -> bool {
    fn holds_empty_list(node: Node<'_>) -> bool {
        match node {
            Node::List(list) => list.is_empty() || list.into_iter().any(holds_empty_list),
            Node::Map(map) => map.iter().any(|member| holds_empty_list(member.value)),
            _ => false,
        }
    }
    write.dropped.is_none_or(|dropped| !dropped.is_empty())
        || root.values.last_applied.is_some()
        || root.values.body.is_some_and(holds_empty_list)
}

/// A field has left the manifest and stays in the object, and not as its default.
pub(super) fn dropped_but_kept(context: &Context<'_, '_>) -> Option<Advice> {
    let cursor = context.cursor;
    let Sides { before, after, body, decoded_body, .. } = cursor.values;
    if body.is_some() || cursor.inside_atomic || !is_filled(after) || !was_applied(context) {
        return None;
    }
    let co_owner = context.owners.co_owner().filter(|_| context.write.via.is_server_side());
    let stays = cursor.is_item() || cursor.is_atomic() && before == after;
    if !stays || after == decoded_body && co_owner.is_none() {
        return None;
    }
    Some(match co_owner {
        Some(manager) => Advice::new(
            format!("this left the manifest but stays, as {} also owns it", Quoted(manager)),
            "have that manager drop it too, or remove it with a patch",
        ),
        None if is_mirrored(cursor) => about_mirrored(),
        None => Advice::new(
            "this left the manifest but the server keeps it",
            "give it the value that you want",
        ),
    })
}

/// One server-side apply keeps a field that kubectl's whole sequence would remove or reset.
pub(super) fn client_side_leftover(Context { cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let Sides { after, body, migrated, .. } = cursor.values;
    cursor.ancestors().last()?.parent?.values.migrated?;
    let would_go = migrated.is_none() || cursor.is_atomic() && migrated != after;
    (body.is_none() && is_filled(after) && would_go).then(|| {
        Advice::new(
            "this is not in the manifest but stays, as a client-side apply still owns it",
            "`kubectl apply --server-side` would remove it (preview that via \
             `kubectl-server-side`), and so would this apply after `migrate`",
        )
    })
}

/// The body says `[]`, `{}` or `null`, and nothing goes.
pub(super) fn emptied_but_kept(context: &Context<'_, '_>) -> Option<Advice> {
    let (cursor, via) = (context.cursor, context.write.via);
    let Sides { before, after, body, last_applied, decoded_body, .. } = cursor.values;
    if is_filled(body) || !is_filled(before) || !is_filled(after) {
        return None;
    }
    let is_patch = matches!(via, Via::Strategic | Via::Merge);
    let is_map =
        cursor.object().is_some_and(|object| object.fields.is_empty()) || cursor.ty.is_none();
    Some(match body? {
        _ if is_mirrored(cursor) && before == after => about_mirrored(),
        Node::List(_) if via == Via::Strategic && cursor.is_merged() => Advice::new(
            "a strategic patch merges this list, so an empty one removes nothing",
            "set it to null, or send a merge patch",
        ),
        Node::List(_) if cursor.has_keys() && via.is_apply() && after != decoded_body => {
            if via == Via::ClientSide && last_applied == body {
                return None;
            }
            Advice::new(
                "an apply removes only the items that it added",
                "remove the others with a patch",
            )
        }
        Node::List(_)
            if is_patch && before == after && cursor.step.name() == Some("finalizers") =>
        {
            Advice::new(
                "the server keeps these",
                "they change only through the `finalize` subresource",
            )
        }
        Node::Map(_) if is_patch && is_map && before == after => Advice::new(
            "a patch merges objects, so an empty one removes nothing",
            "set it, or each key, to null",
        ),
        _ => return None,
    })
}

/// A Secret's `stringData` is only a way to write `data`, so a key that leaves it stays there.
pub(super) fn string_data_kept<'a>(
    Context { write, cursor, .. }: &Context<'_, 'a>,
) -> Vec<Warning> {
    if cursor.type_name() != "Secret" {
        return Vec::new();
    }
    let Sides { after, body, last_applied, .. } = cursor.values;
    let section = |object: Option<Node<'a>>, name| {
        object.and_then(|object| object.get(name)?.as_map()).unwrap_or(Map::EMPTY)
    };
    let keys = |map: Map<'a>, null: bool| {
        map.into_iter().filter(move |member| member.value.is_null() == null).map(|m| m.key.into())
    };
    let dropped: HashSet<Segment> = match write.via {
        Via::ClientSide => keys(section(last_applied, "stringData"), false).collect(),
        Via::Strategic | Via::Merge => keys(section(body, "stringData"), true).collect(),
        _ => {
            let applied = write.managers.previously_applied(&["stringData"]);
            applied.branches().iter().map(|branch| branch.element.segment()).collect()
        }
    };
    let written = ["data", "stringData"].map(|name| keys(section(body, name), false));
    let written: HashSet<Segment> = written.into_iter().flatten().collect();
    let problem = "this key left `stringData` but stays in `data`, where the server put it";
    let cure = "remove it from `data` with a patch, and write the manifest with `data`";
    keys(section(after, "data"), false)
        .filter(|key| dropped.contains(key) && !written.contains(key))
        .map(|key| Path::from_iter(["data".into(), key]))
        .map(|path| Advice::new(problem, cure).at(WarningCode::RemovalHasNoEffect, path))
        .collect()
}

/// How much of the previous manifest an apply repeats and how much it prunes, metadata aside.
#[derive(Default)]
pub(super) struct Omissions<'a> {
    repeated: usize,
    /// The steps to each place, which borrow their names where a `Path` would copy them.
    pruned: Vec<Vec<Step<'a>>>,
}

impl<'a> Omissions<'a> {
    pub(super) fn count(&mut self, context: &Context<'_, 'a>) {
        let cursor = context.cursor;
        let Some(parent) = cursor.parent.filter(|parent| parent.values.body.is_some()) else {
            return;
        };
        let section = || cursor.ancestors().last().and_then(|section| section.step.name());
        if cursor.inside_atomic || !was_applied(context) || !section().is_some_and(is_content) {
            return;
        }
        let Sides { before, after, body, .. } = cursor.values;
        let is_key = match (parent.step, cursor.step) {
            (Step::Key(key), Step::Member(name)) => key.get(name).is_some(),
            _ => false,
        };
        if body.is_some() {
            self.repeated += usize::from(cursor.is_atomic() && !is_key);
        } else if is_filled(before) && before != after {
            self.pruned.push(cursor.steps());
        }
    }

    /// Whether the places that a walk passed over could still outweigh what it saw pruned.
    pub(super) fn need_a_full_count(&self) -> bool {
        self.pruned.len() > self.repeated.max(1)
    }

    pub(super) fn warning(
        &self,
        Context { write, cursor, .. }: &Context<'_, '_>,
    ) -> Option<Warning> {
        let first = self.pruned.first().filter(|_| !write.refused)?;
        let has_content = cursor.values.body?.as_map()?.iter().any(|member| is_content(member.key));
        if has_content && self.pruned.len() <= self.repeated.max(1) {
            return None;
        }
        let is_shared = |&(at, step): &(usize, &Step<'a>)| {
            self.pruned.iter().all(|steps| steps.get(at).is_some_and(|other| other.same(*step)))
        };
        let shared = first.iter().enumerate().take_while(is_shared).count();
        let path_of =
            |steps: &[Step<'_>]| -> Path { steps.iter().map(|step| step.segment()).collect() };
        let mut named: Vec<_> =
            self.pruned.iter().take(3).map(|steps| path_of(steps).to_string()).collect();
        named
            .extend((self.pruned.len() > 3).then(|| counted(self.pruned.len() - 3, "other field")));
        let cure = match write.via {
            via if via.is_server_side() => "or apply this part under a field manager of its own",
            _ => "or send this part as a patch",
        };
        let problem = format!(
            "the manifest leaves out most of what was applied before, so the apply removes {}",
            named.join(", ")
        );
        let path = path_of(&first[..shared.max(1)]);
        let advice = Advice::new(problem, format!("apply the whole manifest, {cure}"));
        Some(advice.at(WarningCode::PartialApplyPrunes, path))
    }
}

fn is_content(section: &str) -> bool {
    !matches!(section, "apiVersion" | "kind" | "metadata")
}
