//! Volumes whose driver is gone, or whose files hide each other.

use crate::apiserver::kinds::warnings;
use crate::path::Quoted;
use crate::sort::Sort;
use crate::validation::{Field, Gate};

/// The members of a projection that name a file.
const FILE_KEYS: [&str; 4] = ["path", "certificateChainPath", "keyPath", "credentialBundlePath"];

pub(super) fn volume(volume: Field<'_>) {
    let name = volume.get("name").text();
    for (key, source) in volume.members() {
        match key {
            "gitRepo" if source.is_since(33) && !source.is_enabled(Gate::GitRepoVolumeDriver) => {
                source.warn_of("deprecated in v1.11, and disabled by default in v1.33+");
            }
            "gitRepo" => source.warn_of("deprecated in v1.11"),
            "ephemeral" => warnings::claim_spec(source.at(&["volumeClaimTemplate", "spec"])),
            "configMap" | "secret" | "downwardAPI" if source.is_since(32) => {
                overlaps(name, files(source))
            }
            "projected" if source.is_since(32) => {
                let sources = source.get("sources").items();
                for empty in sources.clone().filter(|source| source.map().is_empty()) {
                    empty.warn(format_args!(
                        "volume {} (Projected) has no sources provided",
                        Quoted(name)
                    ));
                }
                overlaps(
                    name,
                    sources.flat_map(Field::members).flat_map(|(_, projection)| files(projection)),
                );
            }
            _ => warnings::retired_source(key, source),
        }
    }
}

/// The paths of the files that a source or a projection writes.
fn files(source: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let own = FILE_KEYS.into_iter().filter_map(move |key| source.optional(key));
    source.get("items").items().map(|item| item.get("path")).chain(own)
}

/// Warns of each file that has the path of another, or lies below it.
fn overlaps<'a>(volume: &str, paths: impl Iterator<Item = Field<'a>>) {
    let as_folder = |path: Field<'a>| format!("{}/", path.text().trim_end_matches('/'));
    let mut paths: Vec<_> = paths.map(|path| (as_folder(path), path)).collect();
    // In this order, all that lies below a path follows it directly.
    paths.order_by(|(a, _), (b, _)| a.cmp(b));
    let mut outermost: Option<&(String, Field<'a>)> = None;
    for entry @ (folder, path) in &paths {
        match outermost {
            Some((above, other)) if folder.starts_with(above) => path.warn(format_args!(
                "volume {}: overlapping paths: {} with {}",
                Quoted(volume),
                path.shown(path.value),
                other.shown(other.value),
            )),
            _ => outermost = Some(entry),
        }
    }
}
