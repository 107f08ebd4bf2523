//! What the schema says about patching each field. It does the job of
//! `strategicpatch.LookupPatchMeta`.

use super::list_keys::default_value;
use crate::document::{Arena, Node};
use crate::error::{Error, ErrorKind};
use crate::schema::{Field, ListKind, Lookup, Name, Scalar, Schema, Shape, Strategy, Type, TypeId};

/// The type of the map that is being patched.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    schema: &'a Schema,
    /// `None` inside an untyped field, where maps merge and lists are replaced.
    ty: Option<&'a Type>,
}

/// How a field that holds a map or a list is patched (`strategicpatch.PatchMeta`).
#[derive(Clone, Copy)]
pub(crate) struct PatchMeta<'a> {
    /// The type of the map, or of the list's items.
    pub(crate) inner: Scope<'a>,
    pub(crate) strategy: Strategy,
    pub(crate) retain_keys: bool,
    pub(crate) merge_keys: &'a [Name],
    /// What tells items apart on the server, such as a port's number and protocol.
    pub(crate) identity: &'a [Name],
}

/// Why the schema cannot say how a field is patched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unpatchable {
    /// The type has no such field.
    Unknown,
    /// The member is allowed, but Kubernetes does not look inside free-key maps and raw fields.
    Undescribed,
    NotAList,
}

impl From<Unpatchable> for Error {
    fn from(reason: Unpatchable) -> Self {
        let (kind, message) = match reason {
            Unpatchable::Unknown => (
                ErrorKind::UnknownField,
                "the schema has no such field; check its spelling, or load the cluster's own schema",
            ),
            Unpatchable::Undescribed => (
                ErrorKind::UnknownField,
                "Kubernetes cannot merge here, inside a field that has no schema; put \
                 `$patch: replace` in the enclosing object, or use a merge patch",
            ),
            Unpatchable::NotAList => {
                (ErrorKind::InvalidValue, "the schema does not allow a list here")
            }
        };
        Error::new(kind, message)
    }
}

impl<'a> Scope<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of(schema: &'a Schema, ty: TypeId) -> Self {
        Self { schema, ty: Some(schema.ty(ty)) }
    }

    pub(crate) fn untyped(schema: &'a Schema) -> Self {
        Self { schema, ty: None }
    }

    /// Whether a diff may skip two equal values of this type. It may not if a field below has a
    /// patch strategy, as Kubernetes' diff can refuse or send such a field even when unchanged.
    #[inline]
    pub(crate) fn is_inert(self) -> bool {
        self.ty.is_none_or(|ty| ty.inert)
    }

    pub(crate) fn is_custom(self) -> bool {
        self.ty.is_some_and(|ty| ty.lookup == Lookup::Custom)
    }

    /// The value that the schema gives a field when a map of this type leaves it out.
    pub(crate) fn default_of(self, arena: &'a Arena, name: &str) -> Option<Node<'a>> {
        default_value(arena, &self.ty?.shape, name)
    }

    /// For a field that the schema does not describe: maps are merged, and lists are replaced.
    pub(crate) fn plain_meta(self) -> PatchMeta<'a> {
        let inner = Self::untyped(self.schema);
        PatchMeta {
            inner,
            strategy: Strategy::Default,
            retain_keys: false,
            merge_keys: &[],
            identity: &[],
        }
    }

    /// For a field that holds a map (`LookupPatchMetadataForStruct`).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn map_meta(self, name: &str) -> Result<PatchMeta<'a>, Unpatchable> {
        self.member(name).map(|(meta, _)| meta)
    }

    /// The part of a field's [`PatchMeta`] that tells whether a diff looks inside `value`.
    #[inline(always)]
    pub(crate) fn patched_field(self, name: &str, value: Node<'_>) -> Option<(Strategy, Self)> {
        let (meta, field) = self.member(name).ok()?;
        let meta = if value.as_list().is_some() { self.as_list(meta, field).ok()? } else { meta };
        Some((meta.strategy, meta.inner))
    }

    /// For a field that holds a list (`LookupPatchMetadataForSlice`).
    #[inline]
    pub(crate) fn list_meta(self, name: &str) -> Result<PatchMeta<'a>, Unpatchable> {
        let (meta, field) = self.member(name)?;
        self.as_list(meta, field)
    }

    #[inline(always)]
    fn as_list(
        self,
        mut meta: PatchMeta<'a>,
        field: Option<&Field>,
    ) -> Result<PatchMeta<'a>, Unpatchable> {
        let (Some(parent), Some(ty)) = (self.ty, meta.inner.ty) else { return Ok(meta) };
        let Shape::List(list) = &ty.shape else {
            return match ty.shape {
                _ if tolerates_list(parent.lookup, field, ty) => Ok(meta),
                Shape::Any { .. } => Err(Unpatchable::Undescribed),
                _ => Err(Unpatchable::NotAList),
            };
        };
        meta.inner = Self::of(self.schema, list.item);
        if let ListKind::Map(keys) = &list.kind {
            meta.identity = keys;
            if field.is_none() {
                (meta.strategy, meta.merge_keys) = (Strategy::Merge, keys);
            }
        }
        Ok(meta)
    }

    #[inline(always)]
    fn member(self, name: &str) -> Result<(PatchMeta<'a>, Option<&'a Field>), Unpatchable> {
        let plain = self.plain_meta();
        let Some(ty) = self.ty else { return Ok((plain, None)) };
        let object = match &ty.shape {
            Shape::Object(object) => object,
            Shape::Any { .. } if ty.lookup != Lookup::GoStruct => return Ok((plain, None)),
            _ => return Err(Unpatchable::Undescribed),
        };
        match (object.fields.get(name), object.values) {
            (Some(field), _) => {
                let meta = PatchMeta {
                    inner: Self::of(self.schema, field.ty),
                    strategy: field.strategy,
                    retain_keys: field.retain_keys,
                    merge_keys: &field.merge_keys,
                    identity: &[],
                };
                Ok((meta, Some(field)))
            }
            (None, Some(values)) if ty.lookup == Lookup::Custom => {
                Ok((PatchMeta { inner: Self::of(self.schema, values), ..plain }, None))
            }
            (None, Some(_)) => Err(Unpatchable::Undescribed),
            (None, None) => Err(Unpatchable::Unknown),
        }
    }
}

/// Whether `LookupPatchMetadataForSlice` accepts a list where the schema declares `ty`, which is no
/// list. Its versions for Go structs and for OpenAPI differ in this.
fn tolerates_list(lookup: Lookup, field: Option<&Field>, ty: &Type) -> bool {
    match (lookup, &ty.shape) {
        (Lookup::GoStruct, Shape::Scalar(Scalar::Bytes)) => true,
        (Lookup::GoStruct, _) => field.is_some_and(|field| field.pointer),
        (_, Shape::Any { .. }) => true,
        (Lookup::OpenApi, _) => !ty.name.is_empty(),
        (Lookup::Custom, _) => false,
    }
}
