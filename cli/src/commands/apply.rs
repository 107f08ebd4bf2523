//! `kubepatch apply LIVE MANIFEST`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use kubepatch::internal::{Arena, Node};
use kubepatch::{ClientSideApply, ErrorKind, Schema, Via, Write};

use super::{Context, WriteOptions, note_missing_history};
use crate::errors::{self, describe};
use crate::output::{self, Layout, Output};
use crate::pairing::{self, Identity};

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects as the cluster has them; those that it lacks are created
    live: PathBuf,
    /// The objects to apply
    manifest: PathBuf,
    #[command(flatten)]
    options: WriteOptions,
    /// Damage lists with duplicate keys, as kubectl's client-side apply does
    #[arg(long, conflicts_with = "server_side")]
    faithful: bool,
}

pub fn run<'a>(arguments: &'a Arguments, context: &Context<'a>) -> Result<()> {
    let options = &arguments.options;
    ensure!(
        options.server_side || !options.force_conflicts,
        "--force-conflicts needs --server-side"
    );
    let live = context.files.objects_if_any(&arguments.live)?;
    let manifests = context.manifests(&arguments.manifest, options.namespace.as_deref())?;
    let schema = context.schema(&[&live, &manifests])?;
    note_missing_history(
        &live,
        if options.server_side { Via::ServerSide } else { Via::ClientSide },
    );
    let pairs = match pairing::sole_pair(&live, &manifests) {
        Some((live, manifest)) => vec![(Some(live), manifest)],
        None => pairing::pairs(&live, &manifests)?,
    };

    let layout = if pairs.len() == 1 { Layout::Single } else { Layout::Objects };
    let mut output = Output::held(context.output, layout);
    let (mut failures, mut has_conflicts) = (Vec::new(), false);
    for (partner, manifest) in pairs {
        let (arena, identity) = (Arena::new(), Identity::of(manifest.map));
        if partner.is_none() {
            output::note(format!("{identity} has no partner in {}, so it is created", live.source));
        }
        let partner = partner.map(|partner| partner.map.into());
        match apply(arguments, &arena, &schema, partner, manifest.map.into()) {
            Ok(stored) if failures.is_empty() => output.document(stored)?,
            Ok(_) => {}
            Err(error) => {
                has_conflicts |= error.kind() == ErrorKind::Conflict;
                let failure = errors::about(identity, &[manifest.origin], describe(&error));
                failures.push(failure.to_string());
            }
        }
    }
    if failures.is_empty() {
        return output.finish();
    }
    if has_conflicts {
        failures.push(
            "drop those fields from the manifest, or take them with --force-conflicts".into(),
        );
    }
    bail!(failures.join("\n"))
}

fn apply<'a>(
    arguments: &'a Arguments,
    arena: &'a Arena,
    schema: &'a Schema,
    live: Option<Node<'a>>,
    manifest: Node<'a>,
) -> kubepatch::Result<Node<'a>> {
    let WriteOptions { server_side, field_manager, force_conflicts, subresource, .. } =
        &arguments.options;
    let kubectl = if *server_side { "kubectl" } else { "kubectl-client-side-apply" };
    let manager = field_manager.as_deref().unwrap_or(kubectl);
    let write =
        Write::by(manager).schema(schema).subresource(subresource.as_deref().unwrap_or_default());
    if *server_side {
        return write.force(*force_conflicts).apply_nodes(arena, live, manifest);
    }
    let planner = ClientSideApply::new().schema(schema).faithful(arguments.faithful);
    let plan = planner.plan_nodes(arena, live, manifest)?;
    match plan.patch {
        Some(patch) => write.patch_nodes(arena, live, patch, plan.patch_type),
        None => write.create_nodes(arena, plan.manifest),
    }
}
