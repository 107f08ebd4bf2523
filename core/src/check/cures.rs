//! The cure for an error that brings none, or a better one than it brings.

use super::{Code, Finding, Verdict};
use crate::document::Map;
use crate::document::hash::HashMap;
use crate::error::Reason;
use crate::preview::{WarningCode, data_loss};

pub(super) const CONFLICT: &str =
    "drop the field from the manifest, or take it with --force-conflicts";
pub(super) const NO_SCHEMA: &str = "give a catalogue with --schemas, put its \
    CustomResourceDefinition among the manifests, or name it with --crd";
pub(super) const TWIN: &str = "rename or remove one of the two";

/// Gives each error of one manifest its cure.
pub(super) fn complete(findings: &mut Vec<Finding>, manifest: Map<'_>, verdict: Verdict) {
    merge_unknown_fields(findings);
    for finding in findings {
        let Code::Refusal(reason) = finding.code else { continue };
        let cure = match verdict {
            Verdict::NeedsReplace if data_loss::deleted_with(manifest).is_some() => {
                "undo this change, or save the data before you delete the object and create it again"
            }
            _ if finding.cure.is_some() => continue,
            Verdict::NeedsReplace => "undo this change, or delete the object and create it again",
            _ => for_reason(reason),
        };
        finding.cure = Some(cure.to_owned());
    }
}

pub(super) fn for_reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Required => "set it",
        Reason::Forbidden => "remove it, or what rules it out",
        Reason::Duplicate => "remove or rename one of the two",
        Reason::NotFound => "correct the name, or add what it names",
        Reason::TooLong | Reason::TooMany => "shorten it",
        Reason::Invalid | Reason::TypeInvalid | Reason::NotSupported => "correct the value",
    }
}

/// An unknown field draws both an error and a warning. The warning has looked further for what was
/// meant, so the error takes its cure, and it goes.
fn merge_unknown_fields(findings: &mut Vec<Finding>) {
    let is_warning = |it: &Finding| it.code == Code::Warning(WarningCode::UnknownField);
    let warnings = findings.iter().filter(|finding| is_warning(finding));
    let mut cures: HashMap<_, _> = warnings.map(|it| (it.path.clone(), it.cure.clone())).collect();
    for finding in findings.iter_mut() {
        if finding.code == Code::Refusal(Reason::NotSupported)
            && let Some(cure) = cures.remove(&finding.path)
        {
            finding.cure = cure;
        }
    }
    findings.retain(|finding| !is_warning(finding) || cures.contains_key(&finding.path));
}
