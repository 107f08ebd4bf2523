//! The kinds of patch that a server accepts.

use std::fmt;
use std::str::FromStr;

use super::subject::object_argument;
use crate::document::Node;
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::schema::Schema;

/// A patch format. It prints and parses as `strategic`, `merge`, `json` or `apply`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatchType {
    /// Strategic merge patch, which merges lists by the keys that the schema gives.
    #[default]
    Strategic,
    /// JSON merge patch (RFC 7386), which replaces lists whole.
    Merge,
    /// JSON patch (RFC 6902), a list of operations.
    Json,
    /// Server-side apply. It is not computed or applied as a patch; see `Write`.
    Apply,
}

impl PatchType {
    /// The name that the Python and JavaScript packages and the command use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Strategic => "strategic",
            Self::Merge => "merge",
            Self::Json => "json",
            Self::Apply => "apply",
        }
    }

    /// The better merging type that a server accepts for the kind of `object`.
    pub(crate) fn accepted_for(schema: &Schema, object: Node<'_>) -> Result<Self> {
        let object = object_argument("the object", object)?;
        let (Some(api_version), Some(kind)) =
            (object.get_str("apiVersion"), object.get_str("kind"))
        else {
            return Err(Error::new(
                ErrorKind::UnknownKind,
                "the object needs an `apiVersion` and a `kind`",
            ));
        };
        let built_in = schema.find_kind(api_version, kind).is_some_and(|kind| !kind.custom);
        Ok(if built_in { Self::Strategic } else { Self::Merge })
    }

    #[cold]
    pub(crate) fn unsupported(self, operation: &str, choices: &str) -> Error {
        Error::new(
            ErrorKind::InvalidValue,
            format!("{operation} takes the type {choices}, not \"{self}\""),
        )
    }
}

impl fmt::Display for PatchType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for PatchType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Strategic, Self::Merge, Self::Json, Self::Apply];
        all.into_iter().find(|patch_type| patch_type.as_str() == name).ok_or_else(|| {
            let message = format!(
                r#"unknown patch type {}; use "strategic", "merge" or "json""#,
                Quoted(name)
            );
            Error::new(ErrorKind::InvalidValue, message)
        })
    }
}

/// The HTTP `Content-Type` with which to send a patch.
///
/// ```
/// use kubepatch::{PatchType, content_type};
///
/// assert_eq!(content_type(PatchType::Merge), "application/merge-patch+json");
/// ```
pub fn content_type(patch_type: PatchType) -> &'static str {
    match patch_type {
        PatchType::Strategic => "application/strategic-merge-patch+json",
        PatchType::Merge => "application/merge-patch+json",
        PatchType::Json => "application/json-patch+json",
        PatchType::Apply => "application/apply-patch+yaml",
    }
}
