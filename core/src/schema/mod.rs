//! What Kubernetes knows about each kind and field.

mod types;

use std::sync::Arc;

pub(crate) use types::*;

use crate::document::Map;
use crate::error::{Error, ErrorKind, Result};

/// The patch metadata and types of a set of kinds. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Schema(Arc<Vec<Type>>);

/// One version of a kind.
#[derive(Clone, Debug)]
pub(crate) struct Kind {
    pub(crate) ty: TypeId,
    /// A custom resource, for which a server refuses strategic patches.
    pub(crate) custom: bool,
}

impl Schema {
    /// The built-in kinds.
    pub fn builtin() -> Self {
        Self::shared_builtin().clone()
    }

    /// The built-in kinds, without touching a reference count.
    pub(crate) fn shared_builtin() -> &'static Self {
        static BUILTIN: std::sync::OnceLock<Schema> = std::sync::OnceLock::new();
        BUILTIN.get_or_init(|| Self(Arc::default()))
    }

    #[inline]
    pub(crate) fn ty(&self, id: TypeId) -> &Type {
        &self.0[id.0 as usize]
    }

    /// On the hot path of every call: it must not allocate.
    pub(crate) fn find_kind(&self, _api_version: &str, _kind: &str) -> Option<&Kind> {
        None
    }

    /// The kind that `object` names, or an `unknown-kind` error with the cures.
    pub(crate) fn kind_of(&self, _object: Map<'_>) -> Result<&Kind> {
        Err(Error::new(ErrorKind::UnknownKind, "no schema"))
    }

    /// The definition with this short or full name, for `kind=`.
    pub(crate) fn definition(&self, _name: &str) -> Result<TypeId> {
        Err(Error::new(ErrorKind::UnknownKind, "no schema"))
    }
}
