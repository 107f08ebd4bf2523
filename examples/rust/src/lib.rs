//! A reconciler's step. The Rust examples of the manual also run here, as doctests.

mod reconcile;

pub use reconcile::reconcile;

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

#[cfg(doctest)]
#[doc = include_str!("../../../docs/overlay.md")]
struct OverlayPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct TestingPage;
