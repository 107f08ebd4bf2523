//! Runs the Rust examples of the manual as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/schemas.md")]
struct SchemasPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/preview.md")]
struct PreviewPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/server.md")]
struct ServerPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/stored-form.md")]
struct StoredFormPage;
