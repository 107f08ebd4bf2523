//! `kubepatch diff OLD NEW`

use std::path::PathBuf;

use anyhow::Result;
use kubepatch::PatchType;
use kubepatch::internal::call::operations::{DIFF, PATCH_TYPE};
use kubepatch::internal::call::options::{FAITHFUL, KIND, LOCK, TYPE};
use kubepatch::internal::{Arena, Node};

use super::{Context, PatchOptions};
use crate::engine::{Engine, or_null};
use crate::errors::{self, describe};
use crate::input::Object;
use crate::output::{self, Layout, Output};
use crate::pairing::{self, Identity};

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects as they are
    old: PathBuf,
    /// The objects as they should be
    new: PathBuf,
    #[command(flatten)]
    options: PatchOptions,
    /// Put the resourceVersion of OLD in the patch, so that a stale write is refused [default: only
    /// in a patch that replaces a list with duplicate keys]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    lock: Option<bool>,
    /// Give Kubernetes' own patch even where it loses list items
    #[arg(long)]
    faithful: bool,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let (old, new) =
        (context.files.objects(&arguments.old)?, context.files.objects(&arguments.new)?);
    let schema = context.schema(&[&old, &new])?;
    if let Some((old, new)) = pairing::sole_pair(&old, &new).filter(are_comparable) {
        let (from, to) = (Identity::of(old.map), Identity::of(new.map));
        if (from.namespace, from.name) != (to.namespace, to.name) {
            output::note(format!(
                "{from} has no partner of the same name, so it is compared with {to}"
            ));
        }
        let mut output = Output::streamed(context.output, Layout::Single);
        output.document(diff(
            Engine { arena: context.arena, schema: &schema },
            arguments,
            old,
            new,
        )?)?;
        return output.finish();
    }
    let mut output = Output::held(context.output, Layout::Entries);
    for (partner, object) in pairing::pairs(&old, &new)? {
        match partner {
            None => pairing::note_unpaired(object, &new),
            Some(partner) if partner.map == object.map => {}
            Some(partner) => {
                let arena = Arena::new();
                let patch =
                    diff(Engine { arena: &arena, schema: &schema }, arguments, partner, object)?;
                let patch_type = arguments.options.patch_type.as_str();
                let rest = [("type", patch_type).into(), ("patch", patch).into()];
                output.document(Identity::of(partner.map).entry(&arena, rest))?;
            }
        }
    }
    output.finish()
}

fn diff<'a>(
    engine: Engine<'a>,
    arguments: &'a Arguments,
    old: Object<'a>,
    new: Object<'a>,
) -> Result<Node<'a>> {
    let (identity, PatchOptions { patch_type, kind }) = (Identity::of(new.map), &arguments.options);
    let options = [
        (TYPE, patch_type.as_str().into()),
        (KIND, or_null(kind.as_deref())),
        (LOCK, or_null(arguments.lock)),
        (FAITHFUL, arguments.faithful.into()),
    ];
    let patch = engine
        .run(&DIFF, &[old.map.into(), new.map.into()], &options)
        .map_err(|error| errors::about(identity, &[old.origin, new.origin], describe(&error)))?;
    let accepted = engine.run(&PATCH_TYPE, &[new.map.into()], &[]);
    let server_refuses = accepted == Ok(PatchType::Merge.as_str().into());
    if *patch_type == PatchType::Strategic && server_refuses && old.map != new.map {
        output::note(format!(
            "a server takes no strategic patch for {identity}; to send one, use --type merge"
        ));
    }
    Ok(patch)
}

fn are_comparable((old, new): &(Object<'_>, Object<'_>)) -> bool {
    let (old, new) = (Identity::of(old.map), Identity::of(new.map));
    old.kind == new.kind || old.kind.is_empty() || new.kind.is_empty()
}
