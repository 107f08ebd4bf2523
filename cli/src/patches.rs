//! The patches of a file, and the object that each is for.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kubepatch::PatchType;
use kubepatch::internal::{Arena, Node};

use crate::input::{Files, Objects, Origin, source_name};
use crate::output;
use crate::pairing::{Identity, Index};

pub struct Addressed<'a> {
    /// The position of the object to patch.
    pub target: usize,
    pub patch: Node<'a>,
    pub origin: Origin<'a>,
    /// An entry of `kubepatch diff` knows its type.
    pub patch_type: Option<PatchType>,
}

/// The patches of `path`, in order. A note names each one that has no object.
pub fn read<'a>(
    arena: &'a Arena,
    files: &Files<'a>,
    path: &Path,
    objects: &Objects<'a>,
) -> Result<Vec<Addressed<'a>>> {
    let (source, documents) = (source_name(path), files.documents(path)?);
    ensure!(!documents.is_empty(), "{source} holds no patch");
    let patches = split(arena, documents)?;
    let (index, count) = (Index::of(objects), patches.len());
    let mut addressed = Vec::new();
    for (document, origin) in patches {
        let (identity, patch, patch_type) = open(document).with_context(|| origin.to_string())?;
        let target = match objects.items[..] {
            _ if !identity.kind.is_empty()
                && !identity.name.is_empty()
                && !identity.api_version.is_empty() =>
            {
                index.find(identity, origin)?
            }
            [object] => ["", Identity::of(object.map).kind].contains(&identity.kind).then_some(0),
            _ => bail!(
                "{origin}: {} holds {} objects, so each patch needs an apiVersion, a kind and a metadata.name",
                objects.source,
                objects.items.len(),
            ),
        };
        match target {
            Some(target) => addressed.push(Addressed { target, patch, origin, patch_type }),
            None => output::note(format!(
                "the patch for {identity} has no partner in {}",
                objects.source
            )),
        }
    }
    ensure!(
        count == 0 || !addressed.is_empty(),
        "no patch of {source} is for an object of {}",
        objects.source
    );
    Ok(addressed)
}

/// An array is one JSON patch, unless it is the entries of `kubepatch diff` or holds objects.
pub fn split<'a>(
    arena: &'a Arena,
    documents: Vec<(Node<'a>, Origin<'a>)>,
) -> Result<Vec<(Node<'a>, Origin<'a>)>> {
    let mut patches = Vec::new();
    for (document, origin) in documents {
        match document {
            Node::List(items) if items.iter().any(|item| item.get("kind").is_none()) => {
                patches.push((document, origin))
            }
            _ => {
                let mut objects = Vec::new();
                origin.add_objects(arena, document, &mut objects)?;
                patches
                    .extend(objects.into_iter().map(|object| (object.map.into(), object.origin)));
            }
        }
    }
    Ok(patches)
}

/// Whether a strategic patch is `$patch: delete` for the whole object, as kustomize writes it.
pub fn deletes_object(patch: Node<'_>) -> bool {
    patch.get("$patch") == Some("delete".into())
}

/// What a patch says of its object, the patch itself, and its type if an entry of `diff` gives it.
pub fn open(document: Node<'_>) -> Result<(Identity<'_>, Node<'_>, Option<PatchType>)> {
    let Some(map) = document.as_map() else { return Ok((Identity::default(), document, None)) };
    Ok(match (map.get("patch"), map.get_str("type"), map.get("name"), map.get("metadata")) {
        (Some(patch), Some(patch_type), Some(_), None) => {
            (Identity::from_parts(map, map), patch, Some(patch_type.parse()?))
        }
        _ => (Identity::of(map), document, None),
    })
}
