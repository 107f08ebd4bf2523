//! What the schema says about patching a member.

use crate::error::{Error, ErrorKind};
use crate::schema::{Field, ListKind, Lookup, Name, Scalar, Schema, Shape, Strategy, Type, TypeId};

/// The type of the map that is being patched.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    schema: &'a Schema,
    /// `None` inside an untyped field, where maps merge and lists are replaced.
    ty: Option<&'a Type>,
}

/// How one member that holds a map or a list is patched.
#[derive(Clone, Copy)]
pub(crate) struct Rule<'a> {
    /// The type of the map, or of the list's items.
    pub(crate) inner: Scope<'a>,
    pub(crate) strategy: Strategy,
    pub(crate) retain_keys: bool,
    pub(crate) merge_keys: &'a [Name],
    /// What tells items apart on the server, such as a port's number and protocol.
    pub(crate) identity: &'a [Name],
}

/// Why there is no rule for a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Miss {
    /// The type has no such field.
    Unknown,
    /// The member is allowed, but Kubernetes does not look inside free-key maps and raw fields.
    Undescribed,
    NotAList,
}

impl From<Miss> for Error {
    fn from(miss: Miss) -> Self {
        let (kind, message) = match miss {
            Miss::Unknown => (
                ErrorKind::UnknownField,
                "the schema has no such field; check its spelling, or load the cluster's own schema",
            ),
            Miss::Undescribed => (
                ErrorKind::UnknownField,
                "Kubernetes cannot merge here, inside a field that has no schema; put \
                 `$patch: replace` in the enclosing object, or use a merge patch",
            ),
            Miss::NotAList => (ErrorKind::InvalidValue, "the schema does not allow a list here"),
        };
        Error::new(kind, message)
    }
}

impl<'a> Scope<'a> {
    pub(crate) fn of(schema: &'a Schema, ty: TypeId) -> Self {
        Self { schema, ty: Some(schema.ty(ty)) }
    }

    pub(crate) fn untyped(schema: &'a Schema) -> Self {
        Self { schema, ty: None }
    }

    /// Equal values of this type add nothing to a patch, and cannot fail.
    #[inline]
    pub(crate) fn is_inert(self) -> bool {
        self.ty.is_none_or(|ty| ty.inert)
    }

    pub(crate) fn is_custom(self) -> bool {
        self.ty.is_some_and(|ty| ty.lookup == Lookup::Custom)
    }

    /// The default of a field, as JSON text.
    pub(crate) fn default_of(self, name: &str) -> Option<&'a str> {
        match &self.ty?.shape {
            Shape::Object(object) => object.field(name)?.default.as_deref(),
            _ => None,
        }
    }

    /// The rule that merges maps and replaces lists.
    pub(crate) fn plain_rule(self) -> Rule<'a> {
        let inner = Self::untyped(self.schema);
        Rule {
            inner,
            strategy: Strategy::Default,
            retain_keys: false,
            merge_keys: &[],
            identity: &[],
        }
    }

    #[inline]
    pub(crate) fn map_rule(self, name: &str) -> Result<Rule<'a>, Miss> {
        self.member(name).map(|(rule, _)| rule)
    }

    #[inline]
    pub(crate) fn list_rule(self, name: &str) -> Result<Rule<'a>, Miss> {
        let (mut rule, field) = self.member(name)?;
        let (Some(parent), Some(ty)) = (self.ty, rule.inner.ty) else { return Ok(rule) };
        let Shape::List(list) = &ty.shape else {
            return match ty.shape {
                _ if tolerates_list(parent.lookup, field, ty) => Ok(rule),
                Shape::Any { .. } => Err(Miss::Undescribed),
                _ => Err(Miss::NotAList),
            };
        };
        rule.inner = Self::of(self.schema, list.item);
        if let ListKind::Map(keys) = &list.kind {
            rule.identity = keys;
            if field.is_none() {
                (rule.strategy, rule.merge_keys) = (Strategy::Merge, keys);
            }
        }
        Ok(rule)
    }

    #[inline]
    fn member(self, name: &str) -> Result<(Rule<'a>, Option<&'a Field>), Miss> {
        let plain = self.plain_rule();
        let Some(ty) = self.ty else { return Ok((plain, None)) };
        let object = match &ty.shape {
            Shape::Object(object) => object,
            Shape::Any { .. } if ty.lookup != Lookup::GoStruct => return Ok((plain, None)),
            _ => return Err(Miss::Undescribed),
        };
        match (object.field(name), object.values) {
            (Some(field), _) => {
                let rule = Rule {
                    inner: Self::of(self.schema, field.ty),
                    strategy: field.strategy,
                    retain_keys: field.retain_keys,
                    merge_keys: &field.merge_keys,
                    identity: &[],
                };
                Ok((rule, Some(field)))
            }
            (None, Some(values)) if ty.lookup == Lookup::Custom => {
                Ok((Rule { inner: Self::of(self.schema, values), ..plain }, None))
            }
            (None, Some(_)) => Err(Miss::Undescribed),
            (None, None) => Err(Miss::Unknown),
        }
    }
}

/// Whether Kubernetes lets a list through where the schema declares `ty`, which is no list.
fn tolerates_list(lookup: Lookup, field: Option<&Field>, ty: &Type) -> bool {
    match (lookup, &ty.shape) {
        (Lookup::GoStruct, Shape::Scalar(Scalar::Bytes)) => true,
        (Lookup::GoStruct, _) => field.is_some_and(|field| field.pointer),
        (_, Shape::Any { .. }) => true,
        (Lookup::OpenApi, _) => !ty.name.is_empty(),
        (Lookup::Custom, _) => false,
    }
}
