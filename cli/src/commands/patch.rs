//! `kubepatch patch FILE PATCH`

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use kubepatch::Patch;
use kubepatch::internal::Node;

use super::{Context, PatchOptions};
use crate::output;
use crate::pairing::Identity;
use crate::patches::{self, Addressed};

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects to patch
    file: PathBuf,
    /// The patches, applied in order; with several objects, each patch names its own
    patch: PathBuf,
    #[command(flatten)]
    options: PatchOptions,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let objects = context.files.objects(&arguments.file)?;
    let patches = patches::read(context.arena, &context.files, &arguments.patch, &objects)?;
    let schema = context.schema(&[&objects])?;
    let patcher = Patch::new().schema(&schema);
    let patcher = arguments.options.kind.as_ref().map_or(patcher, |kind| patcher.kind(kind));

    let mut patched: Vec<_> = objects.items.iter().copied().map(Node::Map).collect();
    for Addressed { target, patch, patch_type } in patches {
        patched[target] = patcher
            .patch_type(patch_type.unwrap_or(arguments.options.patch_type))
            .apply_nodes(context.arena, patched[target], patch)
            .with_context(|| Identity::of(objects.items[target]).to_string())?;
    }
    output::objects(context.arena, context.output, &patched)
}
