//! `kubepatch apply LIVE MANIFEST`

use std::path::PathBuf;

use anyhow::{Result, bail};
use kubepatch::internal::Arena;
use kubepatch::internal::call::operations::{KUBECTL_APPLY, KUBECTL_APPLY_SERVER_SIDE};
use kubepatch::internal::call::options::{FAITHFUL, VALIDATE};
use kubepatch::{ErrorKind, Via};

use super::{Context, WriteOptions, note_missing_history};
use crate::engine::{Engine, or_null};
use crate::errors::{self, describe};
use crate::output::{self, Layout, Output};
use crate::pairing::{self, Identity};

const SCALED: &str = "the `scale` subresource is how autoscalers and `kubectl scale` set the \
    replicas, so forcing the apply would undo their scaling";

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
    /// With false, store a sketch that a server's validation or admission would refuse
    #[arg(
        long,
        value_name = "true|false",
        action = clap::ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value_t = true,
        default_missing_value = "true",
        hide_possible_values = true,
    )]
    validate: bool,
}

pub fn run<'a>(arguments: &'a Arguments, context: &Context<'a>) -> Result<()> {
    let options = &arguments.options;
    options.check_force()?;
    let live = context.files.objects_if_any(&arguments.live)?;
    let manifests = context.manifests(&arguments.manifest, options.namespace.as_deref())?;
    let schema = context.schema(&[&live, &manifests])?;
    let (via, operation) = match options.server_side {
        true => (Via::KubectlServerSide, &KUBECTL_APPLY_SERVER_SIDE),
        false => (Via::ClientSide, &KUBECTL_APPLY),
    };
    note_missing_history(&live, via);
    let mut flags = options.for_engine();
    flags.push((FAITHFUL, arguments.faithful.into()));
    flags.push((VALIDATE, arguments.validate.into()));
    let pairs = match pairing::sole_pair(&live, &manifests) {
        Some((live, manifest)) => vec![(Some(live), manifest)],
        None => pairing::pairs(&live, &manifests)?,
    };

    let layout = if pairs.len() == 1 { Layout::Single } else { Layout::Objects };
    let mut output = Output::held(context.output, layout);
    let (mut failures, mut has_conflicts, mut was_scaled) = (Vec::new(), false, false);
    for (partner, manifest) in pairs {
        let (arena, identity) = (Arena::new(), Identity::of(manifest.map));
        if partner.is_none() {
            output::note(format!("{identity} has no partner in {}, so it is created", live.source));
        }
        let documents = [or_null(partner.map(|partner| partner.map)), manifest.map.into()];
        match (Engine { arena: &arena, schema: &schema }).run(operation, &documents, &flags) {
            Ok(stored) if failures.is_empty() => output.document(stored)?,
            Ok(_) => {}
            Err(error) => {
                has_conflicts |= error.kind() == ErrorKind::Conflict;
                was_scaled |=
                    error.conflicts().iter().any(|it| it.subresource.as_deref() == Some("scale"));
                let failure = errors::about(identity, &[manifest.origin], describe(&error));
                failures.push(failure.to_string());
            }
        }
    }
    if failures.is_empty() {
        return output.finish();
    }
    if was_scaled {
        failures.push(SCALED.into());
    }
    if has_conflicts {
        failures.push(
            "drop those fields from the manifest, or take them with --force-conflicts".into(),
        );
    }
    bail!(failures.join("\n"))
}
