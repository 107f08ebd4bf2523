//! The WebAssembly module of the npm package, with every operation.

mod exports;
mod snapshot;
mod tape;

use kubepatch::internal::call::operations::find;
