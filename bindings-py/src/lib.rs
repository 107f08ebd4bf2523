//! The native module of the Python package: it converts, calls the engine and translates errors.

mod ancestors;
mod answer;
mod call;
mod cluster;
mod command;
mod error;
mod held;
mod members;
mod model;
mod options;
mod package;
mod patches;
mod read;
mod schema;
mod snapshot;
mod times;

// The reader relies on the GIL to keep borrowed references alive.
#[pyo3::pymodule(name = "_native", gil_used = true)]
mod native {
    #[pymodule_export]
    use crate::call::{call, plain_copy};
    #[pymodule_export]
    use crate::cluster::Server;
    #[pymodule_export]
    use crate::command::command;
    #[pymodule_export]
    use crate::error::error_at;
    #[pymodule_export]
    use crate::patches::{diff, diff3, patch, server_side_apply};
    #[pymodule_export]
    use crate::schema::PySchema;
    #[pymodule_export]
    use crate::snapshot::PySnapshot;

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
