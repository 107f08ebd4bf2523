//! What a check is asked.

use std::str::FromStr;

use super::{Code, Outcome, Severity, Verdict, Waiver};
use crate::apiserver::admission::Snapshot;
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::preview::{PreviewOptions, Via, WarningCode};
use crate::schema::Schema;

/// With no cluster, the time of a write means nothing, and a fixed one keeps the output the same.
pub(super) const ANY_TIME: &str = "2000-01-01T00:00:00Z";

/// [`Check`](crate::Check) explains each.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct CheckOptions<'a> {
    pub schema: Option<&'a Schema>,
    pub snapshot: Option<&'a Snapshot>,
    pub complete: bool,
    pub server_side: bool,
    pub helm: Option<&'a str>,
    pub field_manager: Option<&'a str>,
    pub force: bool,
    pub subresource: &'a str,
    pub namespace: Option<&'a str>,
    pub prune: bool,
    pub fail_on: &'a [FailOn],
    pub ignore: &'a [WarningCode],
    /// Only the command has these, from its configuration.
    pub waivers: &'a [Waiver],
    pub show_secrets: bool,
    /// The report will not be printed as data, so it keeps only what the other formats show.
    pub is_for_reading: bool,
}

impl<'a> CheckOptions<'a> {
    /// They know no other objects yet.
    pub(super) fn for_preview(&self, schema: &'a Schema) -> PreviewOptions<'a> {
        PreviewOptions {
            schema: Some(schema),
            via: if self.server_side { Via::KubectlServerSide } else { Via::ClientSide },
            field_manager: self.field_manager,
            force: self.force,
            subresource: self.subresource,
            now: Some(ANY_TIME.into()),
            show_secrets: self.show_secrets,
            ..PreviewOptions::default()
        }
    }
}

/// What fails a check, besides a write that fails. It parses from `warning`, `change` or `unchecked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailOn {
    /// Any warning.
    Warning,
    /// An object that is created, changed or removed.
    Change,
    /// An object or a rule that could not be checked.
    Unchecked,
}

impl FailOn {
    pub(super) fn is_met_by(self, outcome: &Outcome) -> bool {
        match self {
            Self::Warning => outcome.findings.iter().any(|it| it.severity == Severity::Warning),
            Self::Change => outcome.changed,
            Self::Unchecked => {
                let unchecked = Code::Warning(WarningCode::Unchecked);
                let mut reasons =
                    outcome.findings.iter().filter(|it| it.code == unchecked).peekable();
                match reasons.peek() {
                    Some(_) => reasons.any(|reason| reason.waiver.is_none()),
                    None => outcome.verdict == Verdict::Unchecked,
                }
            }
        }
    }
}

impl FromStr for FailOn {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "warning" => Ok(Self::Warning),
            "change" => Ok(Self::Change),
            "unchecked" => Ok(Self::Unchecked),
            _ => {
                let problem = format!("a check cannot fail on {}", Quoted(name));
                let error = Error::new(ErrorKind::InvalidValue, problem);
                Err(error.with_cure("use warning, change or unchecked"))
            }
        }
    }
}
