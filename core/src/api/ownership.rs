//! Reading and moving the ownership of an object's fields.

use base64::Engine;

use crate::apiserver::object;
use crate::apiserver::stored::BASE64;
use crate::document::{Arena, Document, Form, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{self, Entries, Entry, FieldSet, Operation, Typed, fits};
use crate::path::{Path, Quoted};
use crate::schema::Schema;

/// One manager's ownership of one field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owner {
    /// The field. A map or a list item is owned apart from what it holds.
    pub path: Path,
    /// The field manager's name.
    pub manager: String,
    /// How it wrote the field.
    pub operation: Operation,
    /// The subresource that it wrote through, such as `status`.
    pub subresource: Option<String>,
}

/// Who owns each field of `live`, entry by entry of its `metadata.managedFields`.
///
/// ```
/// use serde_json::json;
///
/// let manifest = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": {"a": "1"}});
/// let live = kubepatch::Write::by("ci").apply(None, &manifest)?;
/// let owners = kubepatch::owners(&live)?;
/// assert_eq!((owners[0].path.to_string().as_str(), owners[0].manager.as_str()), (".data.a", "ci"));
/// assert_eq!(kubepatch::extract(&live, "ci")?, manifest);
/// # Ok::<(), kubepatch::Error>(())
/// ```
///
/// # Errors
///
/// When `metadata.managedFields` is damaged.
pub fn owners<F: Form>(live: &(impl Document<F> + ?Sized)) -> Result<Vec<Owner>> {
    Ownership::new().owners(live)
}

/// The fields that `manager` has applied, as a manifest that changes nothing when it is applied again.
///
/// Fields that it wrote in other ways or through a subresource are left out. See [`owners`] for an example.
///
/// # Errors
///
/// When `metadata.managedFields` is damaged, the kind is unknown, or `manager` applied fields that
/// only another `apiVersion` has.
pub fn extract<F: Form>(live: &(impl Document<F> + ?Sized), manager: &str) -> Result<F::Patch> {
    Ownership::new().extract(live, manager)
}

/// A JSON patch that hands what the managers in `from` updated to the applier `to`.
///
/// After it, a field that `to` drops from its manifest is really removed. The patch is refused if
/// the object has changed since `live` was read. It is empty when there is nothing to hand over.
///
/// ```
/// use kubepatch::{PatchType, Write};
/// use serde_json::json;
///
/// let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "a"}});
/// let labelled = kubepatch::patch(&role, &json!({"metadata": {"labels": {"old": "yes"}}}))?;
/// let live = Write::by("script").update(None, &labelled)?;
///
/// let patch = kubepatch::migrate(&live, &["script"], "ci")?;
/// let live = Write::by("ci").patch(Some(&live), &patch, PatchType::Json)?;
/// let stored = Write::by("ci").apply(Some(&live), &role)?;
/// assert_eq!(stored["metadata"].get("labels"), None);
/// # Ok::<(), kubepatch::Error>(())
/// ```
///
/// # Errors
///
/// When `metadata.managedFields` is damaged, or `to` is empty.
pub fn migrate<F: Form>(
    live: &(impl Document<F> + ?Sized),
    from: &[&str],
    to: &str,
) -> Result<F::Patch> {
    Ownership::new().migrate(live, from, to)
}

/// [`owners`], [`extract`] and [`migrate`] with options.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Ownership<'o> {
    schema: &'o Schema,
}

impl Default for Ownership<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'o> Ownership<'o> {
    /// The default options.
    pub fn new() -> Self {
        Self { schema: Schema::shared_builtin() }
    }

    /// The kinds to know. The default is [`Schema::builtin`].
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self { schema }
    }

    /// See [`owners`].
    pub fn owners<F: Form>(&self, live: &(impl Document<F> + ?Sized)) -> Result<Vec<Owner>> {
        let arena = Arena::for_text(live.text_bytes());
        self.owners_nodes(&arena, live.read_into(&arena)?)
    }

    /// See [`extract`].
    pub fn extract<F: Form>(
        &self,
        live: &(impl Document<F> + ?Sized),
        manager: &str,
    ) -> Result<F::Patch> {
        let arena = Arena::for_text(live.text_bytes());
        self.extract_nodes(&arena, live.read_into(&arena)?, manager).map(F::write_patch)
    }

    /// See [`migrate`].
    pub fn migrate<F: Form>(
        &self,
        live: &(impl Document<F> + ?Sized),
        from: &[&str],
        to: &str,
    ) -> Result<F::Patch> {
        let arena = Arena::for_text(live.text_bytes());
        self.migrate_nodes(&arena, live.read_into(&arena)?, from, to).map(F::write_patch)
    }

    #[doc(hidden)]
    pub fn owners_nodes<'a>(&self, arena: &'a Arena, live: Node<'a>) -> Result<Vec<Owner>> {
        let mut owners = Vec::new();
        for entry in read(arena, live)?.1.iter() {
            owners.extend(entry.fields.paths().into_iter().map(|path| Owner {
                path,
                manager: entry.manager.to_owned(),
                operation: entry.operation,
                subresource: Some(entry.subresource.to_owned()).filter(|name| !name.is_empty()),
            }));
        }
        Ok(owners)
    }

    #[doc(hidden)]
    pub fn extract_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Node<'a>,
        manager: &str,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        let (mut live, entries) = read(arena, live)?;
        let kind = self.schema.kind_of(live)?;
        let identity: [&[&str]; 4] =
            [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
        let present = identity.into_iter().filter(|keys| live.get_at(keys).is_some());
        let mut owned = arena.collect(present.map(|keys| FieldSet::of_fields(arena, keys)));
        let mut foreign = arena.vec(entries.len());
        let typed = Typed::root(self.schema, kind.ty);
        for entry in entries.iter() {
            let is_own = entry.identity() == (manager, Operation::Apply, "", "");
            if is_own && entry.api_version != &*kind.api_version && !fits(typed, entry.fields) {
                return Err(needs_conversion(entry));
            }
            if is_own { &mut owned } else { &mut foreign }.push(entry.fields);
        }
        let [owned, foreign] = [owned, foreign].map(|sets| FieldSet::union_of(arena, &sets));
        if kind.name == "Secret" && !kind.custom {
            live = live.with(
                arena,
                "stringData",
                as_text(arena, live.get_map("data").unwrap_or(Map::EMPTY)),
            );
        }
        fieldmanager::extract(arena, typed, live, owned, foreign).map(Node::Map)
    }

    #[doc(hidden)]
    pub fn migrate_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Node<'a>,
        from: &[&str],
        to: &str,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        let (live, mut entries) = read(arena, live)?;
        if to.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "the manager to migrate to needs a name",
            ));
        }
        let typed = self.schema.kind_of(live).ok().map(|kind| Typed::root(self.schema, kind.ty));
        let api_version = live.get_str("apiVersion").unwrap_or_default();
        if !fieldmanager::migrate(arena, (typed, api_version), &mut entries, from, arena.str(to)) {
            return Ok(crate::document::List::EMPTY.into());
        }
        let replace =
            |path, value| crate::patch::json::operation(arena, "replace", path, Some(value));
        // A stale `replace` gets 409, where a failed `test` would get 422.
        let version = live.get_at(&["metadata", "resourceVersion"]);
        let lock = version.map(|version| replace("/metadata/resourceVersion", version));
        let hand_over = replace("/metadata/managedFields", entries.encode(arena).into());
        Ok(arena.list([hand_over].into_iter().chain(lock)).into())
    }
}

fn read<'a>(arena: &'a Arena, live: Node<'a>) -> Result<(Map<'a>, Entries<'a>)> {
    Ok((object(live, "the live object")?, Entries::of(arena, live)?))
}

/// A manifest without the fields that this version lacks would prune them.
fn needs_conversion(entry: &Entry<'_>) -> Error {
    let (manager, version) = (Quoted(entry.manager), Quoted(entry.api_version));
    let message = format!(
        "{manager} applied fields of {version} that this version lacks; read the object as {version}"
    );
    Error::new(ErrorKind::Unrepresentable, message)
}

/// A Secret's `data` as `stringData`, which a manager can own though it is never stored.
fn as_text<'a>(arena: &'a Arena, data: Map<'a>) -> Map<'a> {
    arena.map(data.into_iter().filter_map(|Member { key, value }| {
        let bytes = BASE64.decode(value.as_str()?).ok()?;
        Some((key, arena.str(str::from_utf8(&bytes).ok()?)))
    }))
}
