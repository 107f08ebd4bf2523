//! The objects of a document, which may be an array of them or a `List`.

use super::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};

/// Calls `add` with each object, and with its number from one if the document is a list.
pub fn flatten<'a>(
    arena: &'a Arena,
    document: Node<'a>,
    add: &mut dyn FnMut(Map<'a>, Option<usize>),
) -> Result<()> {
    // A custom resource may be called `AllowList`, but it has a name.
    let is_nameless = document.get("metadata").and_then(|metadata| metadata.get("name")).is_none();
    let item_kind = document.get("kind").and_then(|kind| kind.as_str()?.strip_suffix("List"));
    let item_kind = item_kind.filter(|_| is_nameless);
    let refuse = |problem: String| Err(Error::new(ErrorKind::InvalidValue, problem));
    let items = match (document, item_kind, document.get("items")) {
        (Node::List(items), ..) | (_, Some(_), Some(Node::List(items))) => items,
        (_, Some(_), None | Some(Node::Null)) => return Ok(()),
        (_, Some(_), _) => return refuse("the `items` of a List must be a list".to_owned()),
        (Node::Map(object), ..) => {
            add(object, None);
            return Ok(());
        }
        _ => {
            return refuse(format!("expected a Kubernetes object, found {}", document.type_name()));
        }
    };
    for (index, item) in items.into_iter().enumerate() {
        // A server leaves the type out of the items of a `PodList`.
        let item = match (item, document.get("apiVersion"), item_kind) {
            (Node::Map(item), Some(version), Some(kind))
                if !kind.is_empty() && item.get("kind").is_none() =>
            {
                item.with(arena, "apiVersion", version).with(arena, "kind", kind).into()
            }
            _ => item,
        };
        flatten(arena, item, &mut |object, _| add(object, Some(index + 1)))
            .map_err(|error| error.within(index))
            .map_err(|error| if item_kind.is_some() { error.within("items") } else { error })?;
    }
    Ok(())
}
