//! `kubepatch owners LIVE`

use std::collections::BTreeSet;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use kubepatch::Owner;
use kubepatch::internal::call::operations::OWNERS;
use kubepatch::internal::{Arena, owned_lines};

use super::{Context, NO_MANAGED_FIELDS, has_managed_fields};
use crate::engine::Engine;
use crate::errors::{self, describe};
use crate::output::{self, Output, printable};
use crate::pairing::Identity;

/// The managers stand in one column, but no further right than this.
const WIDEST: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
    /// Print the values and annotations of Secrets
    #[arg(long)]
    show_secrets: bool,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let live = context.files.objects(&arguments.live)?;
    let schema = context.schema(&[&live])?;
    let mut output = Output::held(context.output, context.text_or_entries());
    for (position, object) in live.items.iter().enumerate() {
        let (arena, identity) = (&Arena::new(), Identity::of(object.map));
        if !has_managed_fields(object.map) {
            output::note(format!("{identity} {NO_MANAGED_FIELDS}"));
        }
        let failure = |error| errors::about(identity, &[object.origin], describe(&error));
        if context.output.is_some() {
            let engine = Engine { arena, schema: &schema };
            let owners = engine.run(&OWNERS, &[object.map.into()], &[]).map_err(failure)?;
            output.document(identity.entry(arena, [("owners", owners).into()]))?;
            continue;
        }
        let lines =
            owned_lines(arena, &schema, object.map, arguments.show_secrets).map_err(failure)?;
        output.text(if position == 0 { "" } else { "---\n" })?;
        let dim = output.style(Style::new().dimmed());
        let widths = lines.iter().map(|line| line.text.chars().count());
        let width = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
        for line in &lines {
            let text = &line.text;
            output.text(&match managers(&line.owners).as_str() {
                "" => format!("{text}\n"),
                managers => format!("{text:width$}  {dim}# {managers}{dim:#}\n"),
            })?;
        }
    }
    output.finish()
}

/// As in `ci (Apply), kubelet (Update status)`.
fn managers(owners: &[Owner]) -> String {
    let label = |Owner { manager, operation, subresource, .. }: &Owner| match subresource {
        Some(subresource) => format!("{manager} ({} {subresource})", operation.as_str()),
        None => format!("{manager} ({})", operation.as_str()),
    };
    let labels = BTreeSet::from_iter(owners.iter().map(|owner| printable(&label(owner))));
    Vec::from_iter(labels).join(", ")
}
