//! The built-in kinds of Kubernetes 1.34 to 1.37, for the `kubepatch` crate.
//!
//! The table is private to that crate: its format may change in any release.
//!
//! ```text
//! io.k8s.api.apps.v1.Deployment               a definition; then `atomic`, or the scalar that it is
//! @apps/v1 deployments namespaced status      it is a kind: apiVersion, resource, subresources
//!  ports? []ContainerPort keys=port merge     a field: name, type, then the words below
//! ```
//!
//! | Word | Meaning |
//! |---|---|
//! | `patched` | Ends a definition's line if a `merge` or `replace` lies anywhere below it |
//! | `name?`, `omitzero` | The Go field has `omitempty`, `omitzero` |
//! | `*T`, `[]T`, `{}T` | A pointer, a list, a map. Within one package a name is short |
//! | `~T` | A definition whose map type this field overrides |
//! | `set`, `keys=a,b` | The list type; otherwise a list is atomic |
//! | `atomic`, `granular` | The map type, where the field overrides its definition's |
//! | `merge`, `replace`, `retainKeys`, `by=key` | The patch strategy and merge key |
//! | `=JSON` | The published default; always last |
#![no_std]

/// The table. Definitions are sorted by name, and fields by the length of theirs, then by name.
pub const TABLE: &str = include_str!("builtin.txt");

/// The values of the Go types that are marked `+enum`, by API group, and the fields that are new.
pub mod enums {
    /// Each value, with the minor release that first has it, or 0 if all of the table's do.
    pub type Enum = &'static [(&'static str, u8)];

    include!("enums.rs");
}
