//! The flags of `check`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use kubepatch::{FailOn, WarningCode};

use crate::commands::WriteOptions;

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifests: files, directories or `-`
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// The objects as the cluster has them, from `kubectl get --show-managed-fields -o yaml`; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) live: Vec<PathBuf>,
    /// The previous revision of the manifests, which is applied to an empty cluster first; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(super) base: Vec<PathBuf>,
    /// The previous revision as a commit of git, from which the same paths are read
    #[arg(long, value_name = "REF", conflicts_with = "base")]
    pub(super) base_ref: Option<String>,
    /// Check what this shell command prints for each path, in both revisions; {} is the path
    #[arg(long, value_name = "COMMAND")]
    pub(super) render: Option<String>,
    /// Predict `helm upgrade --install` of this release: Helm 3's, or with --server-side Helm 4's
    #[arg(long, value_name = "RELEASE", conflicts_with_all = ["prune", "field_manager", "subresource"])]
    pub(super) helm: Option<String>,
    /// A catalogue of custom resources' schemas, laid out as GROUP/kind_version.json; may be repeated
    #[arg(long, value_name = "DIR")]
    pub(super) schemas: Vec<PathBuf>,
    /// Skip the files that this pattern matches, as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Read options and waivers from this file [default: the nearest .kubepatch.yaml in the repository]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The cluster's other objects, such as its namespaces, policies and quotas; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(super) snapshot: Vec<PathBuf>,
    /// The cluster has no objects but those that are given, so one that is missing refuses what needs it
    #[arg(long)]
    pub(super) complete: bool,
    /// Report as removed what is only in --live, if this manager or kubectl applied it
    #[arg(long)]
    pub(super) prune: bool,
    /// Also exit with 1 for this; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = fail_on())]
    pub(super) fail_on: Vec<FailOn>,
    /// Leave out the warnings with this code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning_code(), hide_possible_values = true)]
    pub(super) ignore: Vec<WarningCode>,
    #[command(flatten)]
    pub(super) options: WriteOptions,
    /// Print the values of Secrets
    #[arg(long)]
    pub(super) show_secrets: bool,
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    let values = [
        PossibleValue::new("warning").help("Any warning"),
        PossibleValue::new("change").help("An object that is created, changed or removed"),
        PossibleValue::new("unchecked").help("An object or a rule that could not be checked"),
    ];
    PossibleValuesParser::new(values).try_map(|name| name.parse::<FailOn>())
}

fn warning_code() -> impl TypedValueParser<Value = WarningCode> {
    let names = WarningCode::ALL.iter().map(|code| code.as_str());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<WarningCode>())
}
