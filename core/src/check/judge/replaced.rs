//! The objects that their deploy tool deletes and creates again, so that no field is immutable.

use super::write::Prediction;
use crate::check::{Code, Finding, Severity, Verdict, helm, path};
use crate::document::{Decoded, Map};
use crate::preview::WarningCode;

const HELM_DELETION: &str = "helm.sh/hook-delete-policy";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const ARGO_DELETION: &str = "argocd.argoproj.io/hook-delete-policy";
const ARGO_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

/// The words of an annotation that is a list with commas.
pub(super) fn listed<'a>(object: Map<'a>, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = object.part(&["metadata", "annotations"]).text(key);
    text.split(',').map(str::trim).filter(|word| !word.is_empty())
}

pub(super) fn is_argo_hook(manifest: Map<'_>) -> bool {
    listed(manifest, ARGO_HOOK).any(|phase| phase != "Skip")
}

/// Whether the last run of a hook is gone before the next. That is the default of both tools.
fn is_cleared(hook: Map<'_>, key: &str, clearing: [&str; 2]) -> bool {
    listed(hook, key).next().is_none() || listed(hook, key).any(|it| clearing.contains(&it))
}

pub(super) fn is_cleared_by_helm(hook: Map<'_>) -> bool {
    is_cleared(hook, HELM_DELETION, ["before-hook-creation", "hook-succeeded"])
}

/// The tool that replaces the object, and the annotation that says so.
fn replacer(manifest: Map<'_>) -> Option<(&'static str, &'static str)> {
    let forces =
        |key| manifest.part(&["metadata", key]).text(FLUX_FORCE).eq_ignore_ascii_case("enabled");
    if is_argo_hook(manifest)
        && is_cleared(manifest, ARGO_DELETION, ["BeforeHookCreation", "HookSucceeded"])
    {
        Some(("Argo CD", ARGO_HOOK))
    } else if listed(manifest, ARGO_OPTIONS).any(|option| option == "Force=true") {
        // `Replace=true` alone is a PUT, which meets the same rules as an apply.
        Some(("Argo CD", ARGO_OPTIONS))
    } else if forces("annotations") || forces("labels") {
        Some(("Flux", FLUX_FORCE))
    } else if helm::is_hook(manifest) && is_cleared_by_helm(manifest) {
        Some(("Helm", helm::HOOK))
    } else {
        None
    }
}

/// Lets a change pass that needs the replacement which the manifest asks for.
pub(super) fn allow_intended(manifest: Map<'_>, prediction: &mut Prediction<'_>) {
    if prediction.verdict != Verdict::NeedsReplace {
        return;
    }
    let Some((tool, key)) = replacer(manifest) else { return };
    prediction.verdict = Verdict::Changed;
    prediction.findings.retain(|finding| matches!(finding.code, Code::Warning(_)));
    let problem = format!("{tool} deletes the object and creates it again to make this change");
    let notice =
        Finding::warning(WarningCode::Replaced, path(&["metadata", "annotations", key]), problem);
    prediction.findings.push(Finding { severity: Severity::Notice, ..notice });
}
