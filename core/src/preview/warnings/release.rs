//! `feature-gated`, and what else depends on the release.

use super::Context;
use crate::apiserver::gate_that_drops;
use crate::path::Path;
use crate::preview::{Warning, WarningCode};
use crate::release::{Api, Release};
use crate::schema::Kind;

pub(super) fn feature_gated(Context { cursor, .. }: &Context<'_, '_>) -> Option<String> {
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
    Some(format!(
        "{release} drops this field while the feature gate {} is off; {keeper}. If your cluster \
         differs, give its version or feature gates",
        gate.name()
    ))
}

/// What is true of every write to this kind.
pub(crate) fn about_release(release: &Release, kind: &Kind) -> Option<Vec<Warning>> {
    let (version, mut warnings) = (release.version()?, Vec::new());
    let mut warn = |code, message| warnings.push(Warning { code, path: Path::default(), message });
    if release.is_past_newest() {
        let message =
            format!("{version} is newer than this kubepatch, which predicts it as {release}");
        warn(WarningCode::Unchecked, message);
    }
    let Kind { api_version, name, .. } = kind;
    if !kind.custom && Api::find(api_version, name).is_some_and(|it| it.is_off_by_default(release))
    {
        let message = format!(
            "{release} does not serve {api_version} by default; the cluster needs it in \
             --runtime-config, and the feature gate of {name}"
        );
        warn(WarningCode::FeatureGated, message);
    }
    Some(warnings)
}
