//! Reading and moving the ownership of an object's fields, as clients do from `managedFields`.

use base64::Engine;

use crate::apiserver::stored::BASE64;
use crate::apiserver::{VersionConverter, object};
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{
    self, EntryIdentity, FieldSet, ManagedFields, ManagedFieldsEntry, TypeRef, fits,
};
use crate::operation::Operation;
use crate::path::{Path, Quoted};
use crate::schema::{Kind, Schema};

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

pub(crate) fn owners<'a>(arena: &'a Arena, live: Node<'a>) -> Result<Vec<Owner>> {
    let (mut owners, budget) = (Vec::new(), ResultBudget::default());
    for entry in read(arena, live)?.1.iter() {
        owners.extend(
            entry
                .fields
                .paths(&budget, entry.manager.len() + entry.subresource.len())?
                .into_iter()
                .map(|path| Owner {
                    path,
                    manager: entry.manager.to_owned(),
                    operation: entry.operation,
                    subresource: Some(entry.subresource.to_owned()).filter(|name| !name.is_empty()),
                }),
        );
    }
    Ok(owners)
}

pub(crate) fn extract<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    live: Node<'a>,
    manager: &str,
) -> Result<Node<'a>> {
    let (live, entries) = read(arena, live)?;
    let kind = schema.kind_of(live)?;
    let own = entries.iter().find(|entry| is_applier(entry, manager));
    let Some(own) = own.filter(|own| own.api_version != kind.api_version) else {
        return extract_at(arena, (schema, kind), live, &entries, manager);
    };
    let versions = VersionConverter::new(arena, schema, kind);
    let is_portable = fits(TypeRef::root(schema, kind.ty), own.fields);
    // A custom resource that was read at this version has lost the fields that the version lacks.
    match versions.convertible(own.api_version).filter(|_| is_portable || !kind.custom) {
        Some(applied_at) => {
            let converted = versions.read_at(live, applied_at)?;
            let exact = extract_at(arena, (schema, applied_at), converted, &entries, manager)?;
            // The manifest has the live object's version if it reads the same there.
            let here = extract_at(arena, (schema, kind), live, &entries, manager).ok();
            let content =
                |manifest: Node<'a>| Some(manifest.as_map()?.without(arena, "apiVersion"));
            Ok(here.filter(|&here| is_portable && content(here) == content(exact)).unwrap_or(exact))
        }
        None if is_portable => extract_at(arena, (schema, kind), live, &entries, manager),
        None => Err(needs_conversion(own, kind)),
    }
}

fn is_applier(entry: &ManagedFieldsEntry<'_>, manager: &str) -> bool {
    entry.identity() == EntryIdentity::of_applier(manager, "")
}

/// Reads the paths of every entry as paths of `kind`, which is the version of `live`.
fn extract_at<'a>(
    arena: &'a Arena,
    (schema, kind): (&'a Schema, &Kind),
    mut live: Map<'a>,
    entries: &ManagedFields<'a>,
    manager: &str,
) -> Result<Node<'a>> {
    let identity: [&[&str]; 4] =
        [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
    let present = identity.into_iter().filter(|keys| live.get_at(keys).is_some());
    let mut owned = arena.collect(present.map(|keys| FieldSet::of_fields(arena, keys)));
    let mut foreign = arena.vec(entries.len());
    let type_ref = TypeRef::root(schema, kind.ty);
    for entry in entries.iter() {
        if is_applier(entry, manager) { &mut owned } else { &mut foreign }.push(entry.fields);
    }
    let [owned, foreign] = [owned, foreign].map(|sets| FieldSet::union_of(arena, &sets));
    if kind.name == "Secret" && !kind.custom {
        live = live.with(
            arena,
            "stringData",
            as_text(arena, live.get_map("data").unwrap_or(Map::EMPTY)),
        );
    }
    fieldmanager::extract(arena, type_ref, live, owned, foreign).map(Node::Map)
}

pub(crate) fn migrate<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    live: Node<'a>,
    from: &[&str],
    to: &str,
) -> Result<Node<'a>> {
    let (live, mut entries) = read(arena, live)?;
    if to.is_empty() {
        return Err(Error::new(ErrorKind::InvalidValue, "the manager to migrate to needs a name"));
    }
    let kind = schema.kind_of(live).ok();
    let type_ref = kind.map(|kind| TypeRef::root(schema, kind.ty));
    let convert = |entry: &ManagedFieldsEntry<'a>, to: &str| {
        VersionConverter::new(arena, schema, kind?).convert_fields(
            live,
            entry.fields,
            [entry.api_version, to],
        )
    };
    let api_version = live.get_str("apiVersion").unwrap_or_default();
    if !fieldmanager::migrate(
        arena,
        (type_ref, api_version),
        &mut entries,
        from,
        arena.str(to),
        convert,
    ) {
        return Ok(crate::document::List::EMPTY.into());
    }
    let replace = |path, value| crate::patch::json::operation(arena, "replace", path, Some(value));
    // A stale `replace` gets 409, where a failed `test` would get 422.
    let version = live.get_at(&["metadata", "resourceVersion"]);
    let lock = version.map(|version| replace("/metadata/resourceVersion", version));
    let hand_over = replace("/metadata/managedFields", entries.encode(arena).into());
    Ok(arena.list([hand_over].into_iter().chain(lock)).into())
}

fn read<'a>(arena: &'a Arena, live: Node<'a>) -> Result<(Map<'a>, ManagedFields<'a>)> {
    Ok((object(live, "the live object")?, ManagedFields::of(arena, live)?))
}

/// A manifest without the fields that this version lacks would prune them.
fn needs_conversion(entry: &ManagedFieldsEntry<'_>, live: &Kind) -> Error {
    let (manager, version) = (Quoted(entry.manager), Quoted(entry.api_version));
    let message = format!(
        "{manager} applied fields of {version} that {} lacks; read the object as {version}",
        Quoted(&live.api_version)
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
