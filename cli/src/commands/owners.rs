//! `kubepatch owners LIVE`

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use kubepatch::internal::call::operations::OWNERS;
use kubepatch::internal::{Arena, List, Map, Node, masked_secret, match_paths, yaml};

use super::{Context, NO_MANAGED_FIELDS, has_managed_fields};
use crate::engine::{Engine, items, text};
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
        let engine = Engine { arena, schema: &schema };
        let owners = engine
            .run(&OWNERS, &[object.map.into()], &[])
            .map_err(|error| errors::about(identity, &[object.origin], describe(&error)))?;
        if context.output.is_some() {
            output.document(identity.entry(arena, [("owners", owners).into()]))?;
            continue;
        }
        let mut shown = object.map.without_at(arena, &["metadata", "managedFields"]);
        if identity.is_secret() && !arguments.show_secrets {
            shown = masked_secret(arena, shown);
        }
        output.text(if position == 0 { "" } else { "---\n" })?;
        let dim = output.style(Style::new().dimmed());
        output.text(&annotated(engine, shown, items(Some(owners)), dim))?;
    }
    output.finish()
}

/// The object as YAML, with a comment on each line that somebody owns.
fn annotated<'a>(engine: Engine<'a>, object: Map<'a>, owners: &[Node<'a>], dim: Style) -> String {
    let segments = |owner: &Node<'a>| owner.get("segments").and_then(Node::as_list);
    let paths: Vec<_> = owners.iter().map(|owner| segments(owner).unwrap_or(List::EMPTY)).collect();
    let matches = match_paths(engine.arena, engine.schema, object, &paths);
    let (text, offsets) = yaml::write_with_offsets(object.into());
    let mut places = offsets.into_iter().zip(matches).peekable();

    let widths = text.lines().map(|line| line.chars().count());
    let width = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let (mut annotated, mut line_end) = (String::new(), 0);
    for line in text.lines() {
        line_end += line.len() + 1;
        // A list item shares its line with its first field.
        let mut managers = BTreeSet::new();
        while let Some((_, matches)) = places.next_if(|&(offset, _)| offset < line_end) {
            managers.extend(matches.into_iter().map(|at| label(owners[at])));
        }
        let _ = match Vec::from_iter(managers).join(", ").as_str() {
            "" => writeln!(annotated, "{line}"),
            managers => writeln!(annotated, "{line:width$}  {dim}# {managers}{dim:#}"),
        };
    }
    annotated
}

/// `ci (Apply)`, or `kubelet (Update status)`.
fn label(owner: Node<'_>) -> String {
    let how = [text(owner, "operation"), text(owner, "subresource")].join(" ");
    printable(&format!("{} ({})", text(owner, "manager"), how.trim_end()))
}
