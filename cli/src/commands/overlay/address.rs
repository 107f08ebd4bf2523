//! Checks of how a patch names its objects. A slip there would leave it with a kind alone, and so
//! widen it to every object of that kind.

use anyhow::{Result, bail, ensure};
use kubepatch::internal::{Map, Node};

use crate::output::printable;
use crate::patches::deletes_object;

/// Refuses a faulty address. With `has_flags`, those take the place of the name and the namespace.
pub fn check(patch: Node<'_>, has_flags: bool) -> Result<()> {
    let Some(patch) = patch.as_map().filter(|patch| patch.get("kind").is_some()) else {
        return Ok(());
    };
    let metadata = patch.get_map("metadata").unwrap_or(Map::EMPTY);
    for key in ["name", "namespace"] {
        ensure!(
            patch.get(key).is_none() || metadata.get(key).is_some(),
            "`{key}` is at the top level; indent it under `metadata`"
        );
    }
    if let Some(other) = patch.get("metadata").filter(|it| it.as_map().is_none()) {
        bail!("`metadata` must be an object, not {}; give it a name", other.type_name());
    }
    check_text("apiVersion", patch.get("apiVersion"))?;
    check_text("kind", patch.get("kind"))?;
    check_text("metadata.name", metadata.get("name"))?;
    if has_flags {
        return Ok(());
    }
    check_text("metadata.namespace", metadata.get("namespace"))?;
    if deletes_object(patch.into()) && metadata.get("name").is_none() {
        let at_top = patch.iter().map(|member| member.key);
        let at_top =
            at_top.filter(|key| !["apiVersion", "kind", "metadata", "$patch"].contains(key));
        let in_metadata =
            metadata.iter().map(|member| member.key).filter(|&key| key != "namespace");
        if let Some(key) = at_top.chain(in_metadata).next() {
            bail!(
                "`{}` does not choose what to delete; give the patch a metadata.name, or use --target or -l",
                printable(key)
            );
        }
    }
    Ok(())
}

pub fn check_text(field: &str, value: Option<Node<'_>>) -> Result<()> {
    match value {
        Some(Node::Null | Node::Str("")) => bail!("`{field}` is empty; give it a value"),
        None | Some(Node::Str(_)) => Ok(()),
        Some(other) if other.is_container() => {
            bail!("`{field}` must be a string, not {}", other.type_name())
        }
        Some(other) => bail!("`{field}` must be a string, not {}; quote it", other.type_name()),
    }
}

/// Whether a strategic patch deletes its object, or a field or an item of it, as replacing may.
pub fn deletes_anything(patch: Node<'_>) -> bool {
    match patch {
        Node::List(items) => items.into_iter().any(deletes_anything),
        Node::Map(members) => {
            deletes_object(patch)
                || members.iter().any(|member| {
                    member.value.is_null()
                        || member.key == "$retainKeys"
                        || member.key == "$patch" && member.value == "replace".into()
                        || member.key.starts_with("$deleteFromPrimitiveList/")
                        || deletes_anything(member.value)
                })
        }
        _ => false,
    }
}
