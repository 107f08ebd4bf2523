//! The built-in kinds and feature gates of Kubernetes 1.31 to 1.37, for the `kubepatch` crate.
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
//!
//! The other files have rows that start with one letter for each of [`RELEASES`], oldest first. A dot
//! says that the release lacks the row's subject.
#![no_std]

/// The table, which merges 1.34 with the later releases. Definitions are sorted by name, and fields
/// by the length of theirs, then by name.
pub const TABLE: &str = include_str!("builtin.txt");

/// How each release's own table departs from [`TABLE`]. A row names a definition, and the indented
/// rows below it are those of its lines that differ. `+` marks the releases that have each.
pub const DIFFERENCES: &str = include_str!("differences.txt");

/// The resources and subresources that not every release serves by default: `+` is on, and `-` is
/// off by default. A row may end in `removed=`, `deprecated=` and `unavailable=` with a release, and
/// `use=APIVERSION`.
pub const APIS: &str = include_str!("apis.txt");

macro_rules! gates {
    ($releases:expr; $($states:literal $name:ident)*) => {
        /// The minor versions of Kubernetes that are known.
        pub const RELEASES: core::ops::RangeInclusive<u8> = $releases;

        /// A feature gate of any known release.
        #[allow(missing_docs)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Gate { $($name),* }

        impl Gate {
            /// Each gate, with its name.
            pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
                const GATES: &[Gate] = &[$(Gate::$name),*];
                GATES.iter().copied().zip(concat!($(stringify!($name), " "),*).split(' '))
            }

            /// The gate with exactly this name.
            pub fn named(name: &str) -> Option<Self> {
                Self::all().find(|&(_, known)| known == name).map(|(gate, _)| gate)
            }

            /// As `--feature-gates` spells it.
            pub fn name(self) -> &'static str {
                Self::all().nth(self as usize).map_or("", |(_, name)| name)
            }

            /// For each release: alpha, beta, stable or deprecated, or locked (`a`, `b`, `s`, `l`).
            /// A capital is on by default.
            pub fn states(self) -> &'static [u8] {
                const COUNT: usize = (*RELEASES.end() - *RELEASES.start() + 1) as usize;
                const STATES: &[[u8; COUNT]] = &[$(*$states),*];
                &STATES[self as usize]
            }
        }
    };
}

include!("gates.rs");

/// The values of the Go types that are marked `+enum`, by API group.
pub mod enums {
    /// Each value, with the minor release that first has it, or 0 if all of the table's do.
    pub type Enum = &'static [(&'static str, u8)];

    include!("enums.rs");
}
