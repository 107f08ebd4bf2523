//! One module for each subcommand, and the options that several have.

pub mod apply;
pub mod check;
pub mod completions;
pub mod diff;
pub mod envtest;
pub mod overlay;
pub mod owners;
pub mod ownership;
pub mod patch;
pub mod preview;
pub mod serve;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kubepatch::internal::call::options::{FIELD_MANAGER, FORCE, OptionSpec, SUBRESOURCE};
use kubepatch::internal::{Arena, Map, Node};
use kubepatch::{PatchType, Schema, Via};

use crate::engine::or_null;
use crate::input::{Files, Objects};
use crate::output::{self, Format, Layout};
use crate::pairing::Identity;
use crate::schema::SchemaFiles;
use crate::{errors, patches};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const NO_MANAGED_FIELDS: &str =
    "has no managedFields; kubectl hides them unless you use `kubectl get --show-managed-fields`";
const CANNOT_DELETE: &str = "a server does not delete an object for `$patch: delete`; use `kubectl \
    delete`, or drop the object from the manifests with `kubepatch patch`";

/// What every subcommand works with.
pub struct Context<'a> {
    /// Holds the files. The work on each object has an arena of its own.
    pub arena: &'a Arena,
    pub files: Files<'a>,
    pub schema: SchemaFiles,
    pub output: Option<Format>,
}

impl<'a> Context<'a> {
    fn schema(&self, inputs: &[&Objects<'a>]) -> Result<Schema> {
        self.schema.load(&self.files, inputs)
    }

    /// The layout of `owners`, `preview` and `check`, which print text unless a format is named.
    fn text_or_entries(&self) -> Layout {
        if self.output.is_some() { Layout::Entries } else { Layout::Single }
    }

    /// The objects of a file, with `namespace` for those that name none.
    fn manifests(&self, path: &Path, namespace: Option<&'a str>) -> Result<Objects<'a>> {
        let mut manifests = self.files.objects(path)?;
        for manifest in &mut manifests.items {
            if patches::deletes_object(manifest.map.into()) {
                return Err(errors::about(
                    Identity::of(manifest.map),
                    &[manifest.origin],
                    CANNOT_DELETE,
                ));
            }
            if let Some(namespace) =
                namespace.filter(|_| Identity::of(manifest.map).namespace.is_empty())
            {
                manifest.map =
                    manifest.map.with_at(self.arena, &["metadata", "namespace"], namespace);
            }
        }
        Ok(manifests)
    }
}

#[derive(clap::Args)]
struct PatchOptions {
    /// The patch format
    #[arg(
        long = "type",
        value_name = "TYPE",
        default_value = "strategic",
        value_parser = PossibleValuesParser::new(["strategic", "merge", "json"]).try_map(|name| name.parse::<PatchType>()),
    )]
    patch_type: PatchType,
    /// The type of a fragment that has no apiVersion and kind, such as PodSpec
    #[arg(long, value_name = "DEFINITION")]
    kind: Option<String>,
}

/// The flags that `apply`, `preview` and `check` share with kubectl.
#[derive(clap::Args)]
pub struct WriteOptions {
    /// Apply on the server, which tracks who owns each field
    #[arg(long)]
    server_side: bool,
    /// Who writes [default: kubectl, or kubectl-client-side-apply]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
    /// Take the fields that other managers own
    #[arg(long)]
    force_conflicts: bool,
    /// Write to `status`, `scale`, `ephemeralcontainers`, `resize`, `finalize` or `approval`
    #[arg(long, value_name = "NAME")]
    subresource: Option<String>,
    /// The namespace of the manifests that name none
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
}

impl WriteOptions {
    fn check_force(&self) -> Result<()> {
        ensure!(self.server_side || !self.force_conflicts, "--force-conflicts needs --server-side");
        Ok(())
    }

    fn for_engine(&self) -> Vec<(&'static OptionSpec, Node<'_>)> {
        vec![
            (FIELD_MANAGER, or_null(self.field_manager.as_deref())),
            (FORCE, self.force_conflicts.into()),
            (SUBRESOURCE, or_null(self.subresource.as_deref())),
        ]
    }
}

fn has_managed_fields(object: Map<'_>) -> bool {
    let entries = object.get_at(&["metadata", "managedFields"]);
    entries.and_then(|entries| entries.as_list()).is_some_and(|entries| !entries.is_empty())
}

/// An apply removes only what it knows to have applied, so say when `live` cannot tell it.
fn note_missing_history(live: &Objects<'_>, via: Via) {
    let none_has = |has: fn(Map<'_>) -> bool| {
        !live.items.is_empty() && !live.items.iter().any(|object| has(object.map))
    };
    let has_annotation =
        |object: Map<'_>| object.get_at(&["metadata", "annotations", LAST_APPLIED]).is_some();
    let lack = match via {
        Via::ServerSide | Via::KubectlServerSide if none_has(has_managed_fields) => {
            NO_MANAGED_FIELDS
        }
        Via::ClientSide if none_has(has_annotation) => {
            "has no last-applied annotation, so a client-side apply removes nothing; see --server-side"
        }
        _ => return,
    };
    output::note(format!("{} {lack}", live.source));
}
