//! `kubepatch migrate LIVE` and `kubepatch extract LIVE`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use kubepatch::internal::call::operations::{EXTRACT, MIGRATE};
use kubepatch::internal::call::options::{FIELD_MANAGER, FROM_MANAGERS, TO_MANAGER};
use kubepatch::internal::{Arena, Node};

use super::{Context, NO_MANAGED_FIELDS, has_managed_fields};
use crate::engine::{Engine, items, text};
use crate::errors::{self, describe};
use crate::input::{Object, Objects};
use crate::output::{self, Layout, Output, printable};
use crate::pairing::Identity;

#[derive(clap::Args)]
pub struct MigrateArguments {
    /// The objects, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
    /// The managers whose updated fields are handed over, such as kubectl-client-side-apply
    #[arg(long, required = true, num_args = 1.., value_name = "MANAGER")]
    from: Vec<String>,
    /// The manager that applies them from now on
    #[arg(long, value_name = "MANAGER")]
    to: String,
}

#[derive(clap::Args)]
pub struct ExtractArguments {
    /// The objects, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
    /// The manager whose applied fields are printed
    #[arg(long, value_name = "MANAGER")]
    field_manager: String,
}

pub fn migrate(arguments: &MigrateArguments, context: &Context<'_>) -> Result<()> {
    let live = tracked_objects(context, &arguments.live)?;
    let schema = context.schema(&[&live])?;
    let is_single = live.items.len() == 1;
    let layout = if is_single { Layout::Single } else { Layout::Entries };
    let mut output = Output::held(context.output, layout);
    for &object in &live.items {
        let (arena, identity) = (&Arena::new(), Identity::of(object.map));
        let from = arena.list(arguments.from.iter().map(String::as_str));
        let options = [(FROM_MANAGERS, from.into()), (TO_MANAGER, arguments.to.as_str().into())];
        let patch = Engine { arena, schema: &schema }
            .run(&MIGRATE, &[object.map.into()], &options)
            .map_err(|error| errors::about(identity, &[object.origin], describe(&error)))?;
        let is_empty = items(Some(patch)).is_empty();
        if is_empty {
            let from = printable(&arguments.from.join(" or "));
            output::note(format!("{identity} has no field that {from} updated"));
        }
        if is_single {
            output.document(patch)?;
        } else if !is_empty {
            output.document(
                identity.entry(arena, [("type", "json").into(), ("patch", patch).into()]),
            )?;
        }
    }
    output.finish()
}

pub fn extract(arguments: &ExtractArguments, context: &Context<'_>) -> Result<()> {
    let live = tracked_objects(context, &arguments.live)?;
    let schema = context.schema(&[&live])?;
    let layout = if live.items.len() == 1 { Layout::Single } else { Layout::Objects };
    let (mut output, manager) = (Output::held(context.output, layout), &*arguments.field_manager);
    for &object in &live.items {
        let (arena, identity) = (&Arena::new(), Identity::of(object.map));
        let manifest = Engine { arena, schema: &schema }
            .run(&EXTRACT, &[object.map.into()], &[(FIELD_MANAGER, manager.into())])
            .map_err(|error| errors::about(identity, &[object.origin], describe(&error)))?;
        if !is_applied_by(object, manager) {
            let manager = printable(manager);
            output::note(format!(
                "{identity} has no field that {manager} applied; see `kubepatch owners`"
            ));
        }
        output.document(manifest)?;
    }
    output.finish()
}

/// Without their owners, both commands would print nothing of use and seem to succeed.
fn tracked_objects<'a>(context: &Context<'a>, path: &Path) -> Result<Objects<'a>> {
    let live = context.files.objects(path)?;
    let is_tracked = live.items.iter().any(|object| has_managed_fields(object.map));
    ensure!(is_tracked, "{} {NO_MANAGED_FIELDS}", live.source);
    Ok(live)
}

fn is_applied_by(object: Object<'_>, manager: &str) -> bool {
    let is_own = |&entry: &Node<'_>| {
        (text(entry, "manager"), text(entry, "operation")) == (manager, "Apply")
    };
    items(object.map.get_at(&["metadata", "managedFields"])).iter().any(is_own)
}
