//! `kubepatch patch FILE PATCH`

use std::path::PathBuf;

use anyhow::Result;
use kubepatch::PatchType;
use kubepatch::internal::call::operations::PATCH;
use kubepatch::internal::call::options::{KIND, TYPE};
use kubepatch::internal::{Arena, InTurn, Node};

use super::{Context, PatchOptions};
use crate::engine::{Engine, or_null};
use crate::errors::{self, describe};
use crate::input::Object;
use crate::output::{Layout, Output};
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
    let mut by_object: Vec<_> = objects.items.iter().map(|_| Vec::new()).collect();
    patches.into_iter().for_each(|patch| by_object[patch.target].push(patch));

    let options = &arguments.options;
    let layout = match &by_object[..] {
        [patches] if !patches.iter().any(|patch| deletes(options, patch)) => Layout::Single,
        _ => Layout::Objects,
    };
    let mut output = Output::held(context.output, layout);
    for (&object, patches) in objects.items.iter().zip(&by_object) {
        let arena = Arena::new();
        if let Some(patched) =
            patched(Engine { arena: &arena, schema: &schema }, options, object, patches)?
        {
            output.document(patched)?;
        }
    }
    output.finish()
}

fn type_of(options: &PatchOptions, patch: &Addressed<'_>) -> PatchType {
    patch.patch_type.unwrap_or(options.patch_type)
}

fn deletes(options: &PatchOptions, patch: &Addressed<'_>) -> bool {
    type_of(options, patch) == PatchType::Strategic && patches::deletes_object(patch.patch)
}

/// The object after its patches, or `None` if the last of them deletes it.
fn patched<'a>(
    engine: Engine<'a>,
    options: &'a PatchOptions,
    object: Object<'a>,
    patches: &[Addressed<'a>],
) -> Result<Option<Node<'a>>> {
    let failure = |patch: &Addressed<'_>, problem: &str| {
        errors::about(Identity::of(object.map), &[object.origin, patch.origin], problem)
    };
    let deletion = patches.iter().position(|patch| deletes(options, patch));
    let (edits, deletions) = patches.split_at(deletion.unwrap_or(patches.len()));
    if let Some(late) = deletions.iter().find(|patch| !deletes(options, patch)) {
        return Err(failure(late, "an earlier patch deletes this object; remove one of the two"));
    }
    let kind = options.kind.as_deref();
    if let Some(deletion) = deletions.first().filter(|_| kind.is_some()) {
        let problem = "a fragment cannot be deleted on its own; patch the object that holds it";
        return Err(failure(deletion, problem));
    }

    let mut patched = Node::Map(object.map);
    for patches in edits.chunk_by(|a, b| type_of(options, a) == type_of(options, b)) {
        let patch_type = type_of(options, &patches[0]);
        let flags = [(TYPE, patch_type.as_str().into()), (KIND, or_null(kind))];
        let apply = |object, patch| engine.run(&PATCH, &[object, patch], &flags);
        let documents: Vec<_> = patches.iter().map(|patch| patch.patch).collect();
        patched =
            InTurn { arena: engine.arena, schema: engine.schema, kind, patch_type, apply: &apply }
                .run(patched, &documents)
                .map_err(|(at, error)| failure(&patches[at], &describe(&error)))?;
    }
    Ok(deletions.is_empty().then_some(patched))
}
