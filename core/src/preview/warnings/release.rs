//! `feature-gated`, and what else depends on the release.

use super::{Advice, Context};
use crate::apiserver::gate_that_drops;
use crate::path::Path;
use crate::preview::{Warning, WarningCode};
use crate::release::{Api, Release};
use crate::schema::Kind;

pub(super) fn feature_gated(Context { cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let (body, after) = (cursor.values.body?, cursor.values.after);
    // Of a mode that is gated, a server stores the ordinary one.
    if body.is_null() || after.is_some_and(|after| after.is_container() || after == body) {
        return None;
    }
    let gate = gate_that_drops(cursor.schema, cursor.parent?.ty?, cursor.step.name()?)?;
    let release = cursor.schema.release();
    let keeper = match release.first_to_enable(gate) {
        Some(minor) if minor == release.minor() => "it is kept by default".to_owned(),
        Some(minor) => format!("1.{minor} keeps it by default"),
        None => "no known release keeps it by default".to_owned(),
    };
    let gate = gate.name();
    Some(Advice::new(
        format!("{release} drops this field while the feature gate {gate} is off; {keeper}"),
        "if your cluster differs, give its version or feature gates",
    ))
}

/// What is true of every write to this kind.
pub(crate) fn about_release(release: &Release, kind: &Kind) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(version) = release.version()
        && release.is_past_newest()
    {
        let message =
            format!("{version} is newer than this kubepatch, which predicts it as {release}");
        warnings.push(Warning::new(WarningCode::Unchecked, Path::default(), message));
    }
    let Kind { api_version, name, .. } = kind;
    if !kind.custom && Api::find(api_version, name).is_some_and(|it| it.is_off_by_default(release))
    {
        let advice = Advice::new(
            format!("{release} does not serve {api_version} by default"),
            format!("the cluster needs it in --runtime-config, and the feature gate of {name}"),
        );
        warnings.push(advice.at(WarningCode::FeatureGated, Path::default()));
    }
    warnings
}
