//! The native module of the Python package: it converts, calls the engine and translates errors.
//!
//! The package exports these functions as they are, so a call passes through no Python code.
//! Their full documentation is in `_native.pyi`.
#![allow(clippy::too_many_arguments, reason = "the arguments are Python keywords")]

mod answer;
mod call;
mod error;
mod model;
mod package;
mod patches;
mod read;
mod schema;
mod writes;

// The reader relies on the GIL to keep borrowed references alive.
#[pyo3::pymodule(name = "_native", gil_used = true)]
mod native {
    #[pymodule_export]
    use crate::error::error_at;
    #[pymodule_export]
    use crate::patches::{
        client_side_apply, combine, content_type, diff, diff3, load_yaml, patch, patch_type,
    };
    #[pymodule_export]
    use crate::schema::PySchema;
    #[pymodule_export]
    use crate::writes::{
        extract, migrate, owners, preview, server_patch, server_side_apply, server_update,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}

/// Calls a builder's method for each option that was given.
macro_rules! with_options {
    ($builder:expr, $($method:ident: $option:expr),+ $(,)?) => {{
        let builder = $builder;
        $(let builder = match $option {
            Some(value) => builder.$method(value),
            None => builder,
        };)+
        builder
    }};
}
use with_options;
