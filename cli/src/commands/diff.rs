//! `kubepatch diff OLD NEW`

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use kubepatch::internal::{Map, Node};
use kubepatch::{Diff, PatchType};

use super::{Context, PatchOptions};
use crate::output;
use crate::pairing::{self, Identity};

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects as they are
    old: PathBuf,
    /// The objects as they should be
    new: PathBuf,
    #[command(flatten)]
    options: PatchOptions,
    /// Put the resourceVersion of OLD in the patch, so that a stale write is refused
    #[arg(long)]
    lock: bool,
    /// Give Kubernetes' own patch even where it loses list items
    #[arg(long)]
    faithful: bool,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let (arena, PatchOptions { patch_type, kind }) = (context.arena, &arguments.options);
    let (old, new) =
        (context.files.objects(&arguments.old)?, context.files.objects(&arguments.new)?);
    let schema = context.schema(&[&old, &new])?;
    let diff = Diff::new().schema(&schema).patch_type(*patch_type);
    let diff = diff.lock(arguments.lock).faithful(arguments.faithful);
    let diff = kind.as_ref().map_or(diff, |kind| diff.kind(kind));
    let patch_between = |old, new| {
        let (identity, old, new) = (Identity::of(new), Node::Map(old), Node::Map(new));
        let patch = diff.two_way_nodes(arena, old, new).with_context(|| identity.to_string())?;
        let server_refuses =
            schema.patch_type_nodes(new).is_ok_and(|best| best == PatchType::Merge);
        if *patch_type == PatchType::Strategic && server_refuses && old != new {
            output::note(format!(
                "a server takes no strategic patch for {identity}; to send one, use --type merge"
            ));
        }
        anyhow::Ok(patch)
    };

    if let Some((old, new)) = pairing::sole_pair(&old, &new).filter(are_comparable) {
        let (from, to) = (Identity::of(old), Identity::of(new));
        if (from.namespace, from.name) != (to.namespace, to.name) {
            output::note(format!(
                "{from} has no partner of the same name, so it is compared with {to}"
            ));
        }
        return output::document(context.output, patch_between(old, new)?);
    }
    let mut entries = Vec::new();
    for (partner, object) in pairing::pairs(&old, &new)? {
        match partner {
            None => pairing::note_unpaired(object, &new),
            Some(partner) if partner == object => {}
            Some(partner) => {
                let patch = patch_between(partner, object)?;
                let rest = [("type", patch_type.as_str()).into(), ("patch", patch).into()];
                entries.push(Identity::of(partner).entry(arena, rest));
            }
        }
    }
    output::document(context.output, arena.list(entries).into())
}

fn are_comparable(&(old, new): &(Map<'_>, Map<'_>)) -> bool {
    let (old, new) = (Identity::of(old), Identity::of(new));
    old.kind == new.kind || old.kind.is_empty() || new.kind.is_empty()
}
