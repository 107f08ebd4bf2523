//! The schemas of a catalogue's folder, `GROUP/kind_version.json`. Only those that are needed are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kubepatch::Schema;
use kubepatch::internal::call::schemas;
use kubepatch::internal::{Arena, Identity, Node, json, yaml};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::input::{Object, source_name};
use crate::text;

/// `schema` with the kinds of `objects` that it lacks, each from the first catalogue that has it.
pub fn extend<'a>(
    mut schema: Schema,
    catalogues: &[PathBuf],
    objects: impl Iterator<Item = &'a Object<'a>>,
    notes: &mut Vec<String>,
) -> Result<Schema> {
    for folder in catalogues {
        ensure!(folder.is_dir(), "--schemas: {} is no directory", source_name(folder));
    }
    let mut seen = HashSet::new();
    for identity in objects.map(|object| Identity::of(object.map)) {
        let Identity { api_version, kind, .. } = identity;
        if !seen.insert((api_version, kind)) || !schema.needs_json_schema(api_version, kind) {
            continue;
        }
        let Some(name) = file_name(identity) else { continue };
        let mut files = catalogues.iter().map(|folder| folder.join(&name));
        let Some(file) = files.find(|file| file.is_file()) else { continue };
        match with_file(&schema, &format!("{api_version}/{kind}"), &file) {
            Ok(extended) => schema = extended,
            // The catalogue is somebody else's, and the other kinds can still be checked.
            Err(error) => notes.push(format!("{} is not used: {error:#}", source_name(&file))),
        }
    }
    Ok(schema)
}

/// `None` for names that no kind has, and that might lead out of the catalogue.
fn file_name(identity: Identity<'_>) -> Option<PathBuf> {
    let (group, version) = identity.api_version.split_once('/')?;
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-')
    };
    let file = format!("{}_{version}.json", identity.kind.to_ascii_lowercase());
    [group, version, identity.kind].into_iter().all(is_name).then(|| Path::new(group).join(file))
}

fn with_file(schema: &Schema, key: &str, file: &Path) -> Result<Schema> {
    let arena = &Arena::new();
    let bytes = text::bytes_of(file, MAX_TEXT_BYTES)?;
    let text = yaml::decode_text(arena, &bytes)?;
    let document = json::parse(arena, text)?.as_map().context("it is no JSON schema")?;
    let keyed = arena.map([(key, document)]).into();
    Ok(schemas::build("withJsonSchemas", schema, &[keyed], Node::Null)?)
}
