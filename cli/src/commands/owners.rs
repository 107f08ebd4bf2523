//! `kubepatch owners LIVE`

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use kubepatch::internal::{Arena, Map, Node, json, masked_secret, match_paths, yaml};
use kubepatch::{Owner, Ownership, Schema};

use super::{Context, NO_MANAGED_FIELDS, has_managed_fields};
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
        let owners = Ownership::new().schema(&schema).owners_nodes(arena, object.map.into());
        let owners =
            owners.map_err(|error| errors::about(identity, &[object.origin], describe(&error)))?;
        if context.output.is_some() {
            let owners: Result<Vec<_>> = owners.iter().map(|owner| to_node(arena, owner)).collect();
            output.document(identity.entry(arena, [("owners", arena.list(owners?)).into()]))?;
            continue;
        }
        let mut shown = object.map.without_at(arena, &["metadata", "managedFields"]);
        if identity.is_secret() && !arguments.show_secrets {
            shown = masked_secret(arena, shown);
        }
        output.text(if position == 0 { "" } else { "---\n" })?;
        let dim = output.style(Style::new().dimmed());
        output.text(&annotated(arena, &schema, shown, &owners, dim))?;
    }
    output.finish()
}

fn to_node<'a>(arena: &'a Arena, owner: &Owner) -> Result<Node<'a>> {
    let owner = serde_json::json!({
        "path": owner.path.to_string(),
        "segments": owner.path.to_json(),
        "manager": owner.manager,
        "operation": owner.operation.as_str(),
        "subresource": owner.subresource,
    });
    Ok(json::parse(arena, arena.str(&owner.to_string()))?)
}

/// The object as YAML, with a comment on each line that somebody owns.
fn annotated(
    arena: &Arena,
    schema: &Schema,
    object: Map<'_>,
    owners: &[Owner],
    dim: Style,
) -> String {
    let paths: Vec<_> = owners.iter().map(|owner| &owner.path).collect();
    let (text, offsets) = yaml::write_with_offsets(object.into());
    let mut places = offsets.into_iter().zip(match_paths(arena, schema, object, &paths)).peekable();

    let widths = text.lines().map(|line| line.chars().count());
    let width = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let (mut annotated, mut line_end) = (String::new(), 0);
    for line in text.lines() {
        line_end += line.len() + 1;
        // A list item shares its line with its first field.
        let mut managers = BTreeSet::new();
        while let Some((_, matches)) = places.next_if(|&(offset, _)| offset < line_end) {
            managers.extend(matches.into_iter().map(|at| label(&owners[at])));
        }
        let _ = match Vec::from_iter(managers).join(", ").as_str() {
            "" => writeln!(annotated, "{line}"),
            managers => writeln!(annotated, "{line:width$}  {dim}# {managers}{dim:#}"),
        };
    }
    annotated
}

fn label(owner: &Owner) -> String {
    let subresource = owner.subresource.as_ref().map_or(String::new(), |name| format!(" {name}"));
    printable(&format!("{} ({}{subresource})", owner.manager, owner.operation))
}
