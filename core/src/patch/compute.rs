//! Computing a patch of any type.

use super::strategic::directive::holds_replacement;
use super::subject::{Subject, object_argument};
use super::{PatchType, json as json_patch, merge as merge_patch};
use super::{Scope, Versions};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};

const RESOURCE_VERSION: &[&str] = &["metadata", "resourceVersion"];

/// [`Diff`](crate::Diff) explains each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DiffOptions<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) patch_type: PatchType,
    /// `None` locks only a patch that replaces what a strategic patch would merge.
    pub(crate) lock: Option<bool>,
    pub(crate) faithful: bool,
    pub(crate) report_conflicts: bool,
}

impl<'a> DiffOptions<'a> {
    pub(crate) fn two_way(
        &self,
        arena: &'a Arena,
        original: Node<'a>,
        modified: Node<'a>,
    ) -> Result<Node<'a>> {
        let original = object_argument("the original", original)?;
        let mut modified = object_argument("the modified object", modified)?;
        let original = original.read_for(arena, modified)?;
        let lock = self.lock_on(original)?;
        if let Some(version) = resource_version(original)
            && (lock.is_some() || (!self.faithful && resource_version(modified).is_none()))
            && matches!(modified.get("metadata"), None | Some(Node::Null | Node::Map(_)))
        {
            modified = modified.with_at(arena, RESOURCE_VERSION, version);
        }
        let patch = match self.patch_type {
            PatchType::Strategic => match self.subject.strategic(arena, &[original, modified])? {
                strategic if self.faithful => strategic.faithful_diff(original, modified)?,
                strategic => strategic.diff(original, modified)?,
            },
            PatchType::Merge => merge_patch::diff(arena, original, modified),
            PatchType::Json => {
                let scope = match self.subject.scope(&[original, modified]) {
                    Err(_) if self.subject.kind.is_none() => Scope::untyped(self.subject.schema()),
                    scope => scope?,
                };
                let test = lock.map(|version| {
                    json_patch::operation(arena, "test", "/metadata/resourceVersion", Some(version))
                });
                let operations = json_patch::diff(arena, original.into(), modified.into(), scope)?;
                return Ok(arena.list(test.into_iter().chain(operations)).into());
            }
            other => return Err(other.unsupported("a diff", r#""strategic", "merge" or "json""#)),
        };
        locked(arena, patch, lock.or_else(|| self.lock_needed_by(patch, original)))
    }

    pub(crate) fn three_way(
        &self,
        arena: &'a Arena,
        original: Node<'a>,
        modified: Node<'a>,
        current: Node<'a>,
    ) -> Result<Node<'a>> {
        let mut versions = Versions {
            original: object_argument("the original", original)?,
            modified: object_argument("the modified object", modified)?,
            current: object_argument("the current object", current)?,
        };
        versions.current = versions
            .current
            .read_for(arena, versions.original)?
            .read_for(arena, versions.modified)?;
        let lock = self.lock_on(versions.current)?;
        let current = versions.current;
        if lock.is_some() || (!self.faithful && resource_version(versions.modified).is_none()) {
            versions = sparing_resource_version(arena, versions);
        }
        let overwrite = !self.report_conflicts;
        let mut may_replace = false;
        let patch = match self.patch_type {
            PatchType::Strategic => {
                match self
                    .subject
                    .strategic(arena, &[versions.current, versions.modified, versions.original])?
                {
                    strategic if self.faithful => strategic.faithful_diff3(versions, overwrite)?,
                    strategic => {
                        let found = strategic.diff3(versions, overwrite)?;
                        may_replace = found.doubtful;
                        found.patch
                    }
                }
            }
            PatchType::Merge => merge_patch::diff3(arena, versions, overwrite, self.faithful)?,
            other => return Err(other.unsupported("a three-way diff", r#""strategic" or "merge""#)),
        };
        let needed = || if may_replace { self.lock_needed_by(patch, current) } else { None };
        locked(arena, patch, lock.or_else(needed))
    }

    /// The version to lock `patch` on though nobody asked: one that replaces a whole list, to keep its
    /// duplicate keys, would also undo what others have written to it since `object` was read.
    fn lock_needed_by(&self, patch: Map<'a>, object: Map<'a>) -> Option<Node<'a>> {
        if self.lock.is_some() || self.faithful || self.patch_type != PatchType::Strategic {
            return None;
        }
        let version = resource_version(object).filter(|&version| version != "".into())?;
        (holds_replacement(patch.into()) && resource_version(patch).is_none()).then_some(version)
    }

    /// The version to lock on because the caller asked.
    fn lock_on(&self, object: Map<'a>) -> Result<Option<Node<'a>>> {
        match resource_version(object) {
            _ if self.lock != Some(true) => Ok(None),
            Some(version) if version != "".into() => Ok(Some(version)),
            _ => {
                let message =
                    "a lock needs the version; pass the object as it was read from the server";
                Err(Error::new(ErrorKind::InvalidValue, message)
                    .at(RESOURCE_VERSION.iter().copied().collect()))
            }
        }
    }
}

fn resource_version(object: Map<'_>) -> Option<Node<'_>> {
    object.get_at(RESOURCE_VERSION).filter(|version| !version.is_null())
}

/// The documents changed so that their patch says nothing of the `resourceVersion`.
fn sparing_resource_version<'a>(arena: &'a Arena, versions: Versions<'a>) -> Versions<'a> {
    let original = versions.original.without_at(arena, RESOURCE_VERSION);
    let mut modified = versions.modified.without_at(arena, RESOURCE_VERSION);
    let deletes_metadata =
        modified.get("metadata").map_or(original.get("metadata").is_some(), Node::is_null);
    let mut current = versions.current;
    if resource_version(current).is_none() {
        current = current.without_at(arena, RESOURCE_VERSION);
    } else if deletes_metadata {
        modified = modified.with(arena, "metadata", Map::EMPTY);
    }
    Versions { original, modified, current }
}

fn locked<'a>(arena: &'a Arena, patch: Map<'a>, lock: Option<Node<'a>>) -> Result<Node<'a>> {
    // A patch that replaces the metadata repeats `managedFields`, which may have been skimmed.
    let patch = patch.fully_read(arena)?;
    Ok(lock.map_or(patch, |version| patch.with_at(arena, RESOURCE_VERSION, version)).into())
}
